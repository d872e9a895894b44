#pragma once

// The formulas that a check has validated. A released formula is identified by the address of its text, so one that
// was dropped or replaced needs no bookkeeping: it is not in the released value.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "values/value.hpp"

namespace gatelang::runtime {

class Arena;
class FormulaValidator;
struct CheckResult;
struct Finding;

/// It is stored in the result's arena, with everything that it points to but `validator`.
struct CheckedFormula {
  const FormulaValidator* validator = nullptr;
  std::string_view text = {};
  /// The list of `over LIST`, or absent for `over RECORD_TYPE`.
  Value inputs = {};
  /// The value of the field that `defines` names, or absent.
  Value name = {};
  /// The named formulas of the preceding list elements, in order.
  std::span<const CheckedFormula* const> definitions = {};
  /// The compiler's `TypeKind` of the result, and whether the result is a date-time.
  std::uint8_t result_kind = 0;
  bool returns_datetime = false;
  /// The text of a failed formula is never released. It is recorded to explain why its name is unknown.
  bool has_failed = false;
  /// The names of the elements of `inputs` that it does not read, in declaration order.
  std::span<const std::string_view> unused_inputs = {};
  /// The `unused_input` finding, without its message. Null if `unused_inputs` is empty or the check is quiet.
  const Finding* unused_input_warning = nullptr;
};

/// The key is `CheckedFormula::text.data()`.
using CheckedFormulas = std::unordered_map<const char*, const CheckedFormula*>;

/// Returns null unless `value` is the text of one of `formulas`.
const CheckedFormula* find_checked_formula(const CheckedFormulas& formulas, Value value);

struct ReleasedFormula {
  const CheckedFormula* formula;
  /// The location in the released value, such as `$.outputs[1].expression`.
  std::string path;
};

/// Returns the formulas in `result.value`, in document order.
std::vector<ReleasedFormula> collect_released_formulas(const CheckResult& result);

/// Appends a warning for each list of inputs that has an element which no released formula reads.
void warn_of_unused_inputs(CheckResult& result, Arena& arena, std::size_t max_findings);

}  // namespace gatelang::runtime
