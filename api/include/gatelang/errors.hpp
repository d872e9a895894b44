#pragma once

// The library's exceptions. An invalid answer never throws: it is reported in a Result.

#include <stdexcept>
#include <string>
#include <vector>

#include "gatelang/diagnostic.hpp"

namespace gatelang {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rule file cannot be read or does not compile. `what()` lists every diagnostic.
class RuleError : public Error {
 public:
  explicit RuleError(std::vector<Diagnostic> diagnostics);
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// The host's `given` data is not JSON, or does not match the guard's declarations.
class GivenError : public Error {
 public:
  using Error::Error;
};

/// A check called an `extern fn` that has no implementation. See `Options::allow_unregistered_functions`.
class UnregisteredFunctionError : public Error {
 public:
  using Error::Error;
};

}  // namespace gatelang
