#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/expr.hpp"

namespace gatelang::tooling {

/// Returns equal strings for equal values. Throws `std::length_error` if the string would exceed 8 MiB.
std::string format_canonical(runtime::Value value);
/// Returns `/source/flags`, with the flags sorted.
std::string format_canonical(const runtime::Pattern& pattern);

/// Prints expressions in a form that can be compared across files. The output does not depend on whitespace, comments,
/// or the names of constants, sets, parameters and `as` bindings.
class CanonicalPrinter {
 public:
  /// Must be called before formatting an expression of `record`.
  void declare_bindings(const lang::Record& record);
  std::string format_expression(const lang::Expr& expr);
  std::string format_function(const lang::FunctionDeclaration& function);

 private:
  std::string format_type_test(const lang::Expr& expr);
  std::string format_operand(const lang::Expr& expr);
  std::string join_operands(const lang::Expr& expr, std::string_view separator);
  std::string format_arithmetic(const lang::Expr& expr);
  std::string format_conditional(const lang::Expr& expr);
  std::string format_record(const lang::Expr& expr);
  std::string format_comprehension(const lang::Expr& expr, std::string_view function);
  std::string format_variable(const lang::Variable& variable) const;

  std::unordered_map<const lang::Variable*, std::string> canonical_names_;
  unsigned lambda_depth_ = 0;
};

}  // namespace gatelang::tooling
