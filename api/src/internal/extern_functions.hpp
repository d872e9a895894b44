#pragma once

// Calls of the functions that a rule file declares with `extern fn`.

#include <expected>
#include <string>

#include "gatelang/rules.hpp"
#include "ir/compile_options.hpp"
#include "ir/expr.hpp"

namespace gatelang {

/// Returns the `CompileOptions::link_extern` that checks declarations against `options.functions`.
decltype(lang::CompileOptions::link_extern) make_extern_linker(const Options& options);

/// Replaces extern functions on the current thread for as long as it exists.
class ExternOverride {
 public:
  ExternOverride();
  ExternOverride(const ExternOverride&) = delete;
  ExternOverride& operator=(const ExternOverride&) = delete;
  virtual ~ExternOverride();

  /// Returns the result of the call, or an absent value if `function` is not replaced.
  virtual runtime::Value call_function(const lang::FunctionDeclaration& function, runtime::CallContext& call) = 0;

 private:
  ExternOverride* previous_;
};

}  // namespace gatelang
