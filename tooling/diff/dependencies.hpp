#pragma once

#include <map>
#include <string_view>

#include "ir/compilation_unit.hpp"

namespace gatelang::tooling {

/// The declarations that a guard uses, directly or through its types and functions, by name.
struct GuardDependencies {
  std::map<std::string_view, const lang::GivenDeclaration*> givens;
  std::map<std::string_view, const lang::FunctionDeclaration*> functions;
};

GuardDependencies collect_dependencies(const lang::GuardDeclaration& guard);

}  // namespace gatelang::tooling
