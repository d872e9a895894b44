#include "rendering/finding_locator.hpp"

#include <algorithm>

#include "internal/handles.hpp"
#include "json/syntax_errors.hpp"
#include "results/failure_code.hpp"

namespace gatelang::tooling {

FindingLocator::FindingLocator(const Result& result, std::string_view answer) {
  const Result::Data& data = *HandleAccess::get_data(result);
  const Guard::Data& guard = *data.guard;
  if (guard.entry->takes_text || data.check_result.gate == Gate::call || data.check_result.gate == Gate::limit) return;
  // Tool arguments may have been parsed with the response, under the default depth limit.
  max_depth_ = std::max(guard.limits->answer_depth, Limits().answer_depth);
  text_ = arena_.copy_text(answer);
  runtime::JsonReader reader;
  salvage_result_ = runtime::salvage_json(text_, guard.entry->expected_shape, reader, arena_, max_depth_);
}

std::optional<TextRange> FindingLocator::locate_finding(const runtime::Finding& finding) const {
  // A filled row and the `on failure` value do not appear in the answer.
  if (!salvage_result_ || finding.action == Action::filled || finding.code == runtime::FailureCode::bad_fallback)
    return std::nullopt;
  const auto& salvaged = *salvage_result_;
  if (!salvaged && salvaged.error().code == runtime::FailureCode::empty) return std::nullopt;
  const std::size_t offset = std::min(salvaged ? salvaged->offset : salvaged.error().offset, text_.size());
  if (!salvaged) return TextRange{offset, offset};
  const bool has_mark = text_.substr(offset).starts_with(runtime::byte_order_mark);
  return locate_json_value(text_, offset + (has_mark ? runtime::byte_order_mark.size() : 0), finding.path, max_depth_);
}

}  // namespace gatelang::tooling
