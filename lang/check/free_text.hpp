#pragma once

#include <memory>

#include "ir/compilation_unit.hpp"
#include "ir/compile_options.hpp"

namespace gatelang::runtime {
class PatternSet;
}  // namespace gatelang::runtime

namespace gatelang::lang {

/// Each compiles its standard list on the first call in the process.
const runtime::PatternSet& get_standard_secrets(const CompileOptions& options);
const runtime::PatternSet& get_standard_personal_data(const CompileOptions& options);

/// Returns the patterns of every `without` in `unit`, which may have compile errors, or null if there are none.
std::shared_ptr<const runtime::PatternSet> make_without_pattern_set(const CompilationUnit& unit);

}  // namespace gatelang::lang
