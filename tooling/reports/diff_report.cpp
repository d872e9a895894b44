#include "reports/diff_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "json/stream_writer.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

void write_contract_change(runtime::JsonWriter& writer, const ContractChange& change) {
  writer.write_member("path", change.path).write_member("kind", change.kind).write_member("message", change.message);
  writer.write_key("breaks").begin_array();
  if (change.breaks == BreakingScope::model || change.breaks == BreakingScope::both) writer.write_value("model");
  if (change.breaks == BreakingScope::consumer || change.breaks == BreakingScope::both) writer.write_value("consumer");
  writer.end_array();
}

void write_guard_diff(runtime::JsonWriter& writer, const GuardDiff& diff) {
  writer.write_member("guard", diff.guard);
  writer.write_member("old_version", diff.old_version).write_member("new_version", diff.new_version);
  writer.write_member("breaking", diff.is_breaking()).write_member("ok", diff.is_allowed());
  writer.write_objects("changes", diff.changes, write_contract_change);
}

std::string format_diff_heading(const GuardDiff& diff) {
  const std::uint32_t first_version = diff.old_version ? *diff.old_version : diff.new_version.value();
  const bool has_new_version = diff.new_version.value_or(first_version) != first_version;
  return fmt::format("{} v{}{}", diff.guard, first_version,
                     has_new_version ? fmt::format(" -> v{}", *diff.new_version) : "");
}

std::string format_compatibility(const GuardDiff& diff, const Styler& styler) {
  if (diff.changes.empty()) return styler.apply(TextStyle::dim, "no changes");
  if (!diff.is_breaking()) return styler.apply(TextStyle::success, "compatible");
  if (diff.is_allowed()) return styler.apply(TextStyle::info, "breaking, with a higher version");
  if (!diff.new_version) return styler.apply(TextStyle::error, "breaking");
  return styler.apply(TextStyle::error, fmt::format("breaking; it needs a version above v{}", *diff.old_version));
}

std::string format_guard_diff(const GuardDiff& diff, const Styler& styler) {
  static constexpr std::array scope_labels{"compatible", "breaks model", "breaks consumer", "breaks both"};
  Table table({{}, {}, {}});
  for (const ContractChange& change : diff.changes) {
    table.add_row(
        {scope_labels[std::to_underlying(change.breaks)], runtime::escape_for_display(change.path), change.message});
  }
  return fmt::format("{}: {}\n{}", styler.apply(TextStyle::bold, format_diff_heading(diff)),
                     format_compatibility(diff, styler), table.render(styler));
}

}  // namespace

std::string format_diff_text(std::span<const GuardDiff> diffs, const Styler& styler) {
  std::string out;
  for (const GuardDiff& diff : diffs) out += format_guard_diff(diff, styler);
  return out;
}

std::string format_diff_json(std::span<const GuardDiff> diffs) {
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_member("ok", std::ranges::all_of(diffs, &GuardDiff::is_allowed));
  writer.write_objects("guards", diffs, write_guard_diff).end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
