#include "rendering/tool_call_renderer.hpp"

#include <fmt/format.h>

#include "internal/tool_set.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

std::string render_tool_call(std::string_view heading, const Result& result, const Styler& styler) {
  std::string out =
      fmt::format("{} {}\n", styler.apply(get_outcome_style(result.outcome()), name(result.outcome())), heading);
  for (const Finding& finding : result.findings()) {
    const std::string label = fmt::format("[{}: {}]", name(finding.gate), runtime::escape_for_display(finding.code));
    out += fmt::format("  {} {}: {} {}\n", name(finding.action), runtime::escape_for_display(finding.path),
                       runtime::escape_for_display(finding.message), styler.apply(TextStyle::dim, label));
  }
  const bool has_arguments = result.ok() || result.outcome() == Outcome::escalated;
  return has_arguments ? fmt::format("{}  {}\n", out, result.value().json()) : out;
}

}  // namespace

std::string render_tool_calls(const ToolCalls& checked, const Styler& styler) {
  constexpr std::size_t max_name_bytes = 128;
  if (checked.failure) return render_tool_call("the whole response", *checked.failure, styler);
  std::string out;
  for (const ToolCall& call : checked.calls) {
    const std::string qualified_name = qualify_tool_name(call.name_space, call.name);
    std::string heading = styler.apply(TextStyle::bold, runtime::escape_for_display(qualified_name, max_name_bytes));
    if (!call.id.empty()) heading += fmt::format(" ({})", runtime::escape_for_display(call.id, max_name_bytes));
    out += render_tool_call(heading, call.result, styler);
  }
  return out.empty() ? "the response calls no tool\n" : out;
}

}  // namespace gatelang::tooling
