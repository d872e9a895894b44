// Formats rule files, and locates findings.

#include <string>

#include "format/format.hpp"
#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "options.hpp"
#include "rendering/finding_locator.hpp"
#include "unicode.hpp"

namespace gatelang::node {
namespace {

napi_value format_rules(NapiEnv js, const Arguments& args) {
  const tooling::FormattedText formatted = tooling::format_rule_file(js.get_string(args[1]), js.get_string(args[0]));
  if (!formatted) throw RuleError(formatted.error());
  return js.make_string(*formatted);
}

/// The arguments are the guard, the answer as a string, and the given data.
napi_value locate_findings(NapiEnv js, const Arguments& args) {
  const std::u16string_view units = js.get_utf16(args[1]).value();
  ScratchBuffer<OffsetMapping> mappings;
  std::string answer(3 * units.size(), '\0');
  answer.resize(static_cast<std::size_t>(to_utf8(units, answer.data(), &mappings) - answer.data()));
  const Result result = js.get_handle_payload<Guard>(args[0]).check(answer, read_given(js, args[2]));
  const tooling::FindingLocator locator(result, answer);
  OffsetConverter converter(mappings.items());
  const auto& findings = HandleAccess::get_data(result)->check_result.findings;
  return js.make_tape([&](Tape& tape) {
    tape.put_count(findings.size());
    for (const runtime::Finding& finding : findings) {
      const std::optional<tooling::TextRange> range = locator.locate_finding(finding);
      tape.put(runtime::Value::boolean(range.has_value()));
      if (range) {
        tape.put_count(converter.to_utf16_offset(range->begin));
        tape.put_count(converter.to_utf16_offset(range->end));
      }
      tape.put(runtime::Value::boolean(finding.line != 0));
      if (finding.line == 0) continue;
      tape.put_text(finding.file);
      tape.put_count(finding.line);
    }
  });
}

constexpr ExportedFunction editing_table[] = {
    {"formatRules", format_rules},
    {"locateFindings", locate_findings},
};

}  // namespace

std::span<const ExportedFunction> get_editing_exports() { return editing_table; }

}  // namespace gatelang::node
