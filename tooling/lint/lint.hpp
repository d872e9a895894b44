#pragma once

#include <string_view>
#include <vector>

#include "gatelang/diagnostic.hpp"
#include "ir/compilation_unit.hpp"

namespace gatelang::tooling {

/// `message` describes the weakness, and `hint` the fix.
struct LintWarning : Diagnostic {
  /// The name of the check, as `# allow(…)` takes it.
  std::string_view check;
};

/// Returns the unsuppressed warnings of `unit`, sorted by file and offset. `unit` must have no compile errors. A
/// warning can be in an imported file, because a type is linted with the guards whose output uses it.
std::vector<LintWarning> lint_unit(const lang::CompilationUnit& unit);

}  // namespace gatelang::tooling
