#pragma once

#include <cstddef>
#include <expected>
#include <optional>
#include <string_view>

#include "gatelang/result.hpp"
#include "memory/arena.hpp"
#include "rendering/json_locator.hpp"
#include "results/check_result.hpp"
#include "salvage/salvage.hpp"

namespace gatelang::tooling {

/// Maps the findings of a result to ranges of the answer that was checked.
class FindingLocator {
 public:
  FindingLocator(const Result& result, std::string_view answer);

  /// A copy of the answer with arena padding. It is empty if the answer was not parsed as JSON.
  std::string_view get_json_text() const { return text_; }
  /// Returns `std::nullopt` if `finding` is about no part of a JSON answer.
  std::optional<TextRange> locate_finding(const runtime::Finding& finding) const;

 private:
  runtime::Arena arena_;
  std::string_view text_;
  std::size_t max_depth_ = 0;
  /// Empty if the answer was not parsed as JSON.
  std::optional<std::expected<runtime::SalvagedJson, runtime::SalvageError>> salvage_result_;
};

}  // namespace gatelang::tooling
