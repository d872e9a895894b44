#pragma once

#include "internal/compiled_rules.hpp"
#include "internal/extern_functions.hpp"

namespace gatelang::tooling {

/// Runs the stubs of `test` in place of their extern functions, on the current thread, for as long as it exists.
class StubScope final : ExternOverride {
 public:
  explicit StubScope(const lang::TestDeclaration& test) : test_(test) {}

 private:
  /// Throws Error if the stub cannot be evaluated.
  runtime::Value call_function(const lang::FunctionDeclaration& function, runtime::CallContext& call) override;

  const lang::TestDeclaration& test_;
  Limits limits_;
  bool is_running_stub_ = false;
};

}  // namespace gatelang::tooling
