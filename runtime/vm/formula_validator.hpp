#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/limits.hpp"
#include "memory/budget.hpp"
#include "results/checked_formula.hpp"
#include "results/failure_code.hpp"
#include "values/date.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

struct FormulaDiagnostic {
  FindingCode code;
  std::string message;
};

struct FormulaValidationRequest {
  /// The caller sets its validator, text, inputs and name. A successful validation sets what it derives from them.
  CheckedFormula& formula;
  const Limits& limits;
  /// The answer's budget and arena.
  Budget& budget;
  Arena& arena;
  Value examples = {};
  /// The date of the examples; if it is empty, the system's date.
  std::optional<Days> today = {};
  /// The retained elements before this one in the enclosing list, and the formulas that have been validated so far.
  Value preceding_elements = {};
  const CheckedFormulas* checked_formulas = nullptr;
};

struct FormulaValidationResult {
  /// Its code is empty if the formula is valid.
  FormulaDiagnostic failure;
  std::vector<FormulaDiagnostic> warnings;
  /// The failure is an exceeded limit, which no `else` may handle.
  bool exceeds_limit = false;
};

/// Validates the formulas of one `formula over …` type. It is an interface because validation needs the compiler, which
/// the runtime cannot depend on.
class FormulaValidator {
 public:
  virtual ~FormulaValidator() = default;
  /// Charges the steps that it uses to `request.budget`.
  virtual FormulaValidationResult validate_formula(const FormulaValidationRequest& request) const = 0;
};

}  // namespace gatelang::runtime
