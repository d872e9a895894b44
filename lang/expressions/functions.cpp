// Type-checks the bodies and the calls of `fn` and `extern fn` declarations.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "expressions/expression_checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// Compares the structure of two types. Modifiers are ignored, and one matching alternative of a union is enough.
class ShapeComparer {
 public:
  bool is_assignable(const Type& actual, const Type& expected) {
    const std::vector<const Type*> targets = flatten_union(expected);
    for (const Type* source : flatten_union(actual)) {
      for (const Type* target : targets) {
        if (is_leaf_assignable(*source, *target)) return true;
      }
    }
    return false;
  }

 private:
  bool is_leaf_assignable(const Type& actual, const Type& expected) {
    if (actual.is_dynamic() || expected.is_dynamic()) return true;
    if ((get_kind_mask(actual) & get_kind_mask(expected)) == 0) return false;
    if (actual.record != nullptr && actual.record == expected.record) return true;
    // A pair that is being compared is assumed to match, which ends the comparison of recursive types.
    const auto [entry, is_new] = results_.try_emplace({&actual, &expected}, true);
    if (!is_new || depth_ == max_depth) return entry->second;
    ++depth_;
    if (actual.element != nullptr && expected.element != nullptr) {
      entry->second = is_assignable(*actual.element->type, *expected.element->type);
    } else if (actual.record != nullptr && expected.record != nullptr) {
      entry->second = std::ranges::all_of(expected.record->fields, [&](const Field& field) {
        // The type of a field is null while its record is being checked.
        const Field* source = actual.record->find_field(field.key.text());
        if (field.is_hidden || source == nullptr) return field.is_hidden || field.optional;
        return source->type == nullptr || field.type == nullptr || source->type->is(TypeKind::null) ||
               is_assignable(*source->type, *field.type);
      });
    }
    --depth_;
    return entry->second;
  }

  static constexpr std::size_t max_depth = 64;
  std::map<std::pair<const Type*, const Type*>, bool> results_;
  std::size_t depth_ = 0;
};

}  // namespace

bool ExpressionChecker::require_assignable(const Expr& expr, const Type& type) {
  if (type.is_dynamic() || expr.type->is_dynamic()) return true;
  if (!require_comparable(expr, type)) return false;
  const bool is_rounded = expr.is(ExprKind::call) && expr.builtin->name == "round" && expr.operands.size() == 1;
  const bool may_have_fraction = strip_nullable(*expr.type).is(TypeKind::number) && !is_rounded;
  const bool needs_rounding = may_have_fraction && strip_nullable(type).is(TypeKind::integer);
  if (!needs_rounding && ShapeComparer().is_assignable(*expr.type, type)) return true;
  diagnostics_.add(expr.span,
                   fmt::format("expected {}, but {} is {}", describe_type(type), quote_code(expr.span.summarize()),
                               describe_type(*expr.type)),
                   needs_rounding ? "write `round(x)` or `floor(x)`, or declare a `number`" : "");
  return false;
}

void ExpressionChecker::check_function_body(FunctionDeclaration& function, const Node& body) {
  const std::size_t outer_count = scope.size();
  scope.insert(scope.end(), function.parameters.begin(), function.parameters.end());
  function.body = &check(body);
  scope.resize(outer_count);
  function.has_error =
      !require_assignable(*function.body, *function.result_type) || any_subexpression(*function.body, is_error_node);
  function.is_constant = !depends_on_host(*function.body);
  function.reads_given = any_subexpression(*function.body, [](const Expr& part) {
    return part.is(ExprKind::given) || (part.is(ExprKind::call_function) && part.function->reads_given);
  });
}

const FunctionDeclaration* ExpressionChecker::find_declared_function(const Node& name) {
  if (is_formula()) {
    if (formula == nullptr) return nullptr;
    const auto found = std::ranges::find(formula->declared_functions, name.text, &FunctionDeclaration::name);
    return found == formula->declared_functions.end() ? nullptr : *found;
  }
  // The declaration may be checked now, and the enclosing conditions do not apply to it.
  std::vector<Narrowing> narrowings = std::exchange(narrowings_, {});
  const FunctionDeclaration* function = globals->find_function(get_span(name));
  narrowings_ = std::move(narrowings);
  return function;
}

const Expr& ExpressionChecker::check_function_call(const FunctionDeclaration& function, Nodes arguments, Span span) {
  if (function.has_error || (function.body == nullptr && function.builtin == nullptr)) return make_error_node(span);
  if (arguments.size() != function.parameters.size()) {
    std::string parameters;
    for (const Variable* parameter : function.parameters)
      parameters += fmt::format("{}{}", parameters.empty() ? "" : ", ", parameter->name);
    return report_error(span,
                        fmt::format("{} cannot take {} argument{}: it takes {}", quote_code(function.name),
                                    arguments.size(), arguments.size() == 1 ? "" : "s", function.parameters.size()),
                        fmt::format("write `{}({})`", function.name, parameters), FailureCode::wrong_arguments);
  }
  const Exprs parts = allocate_operands(arguments.size());
  bool is_valid = true;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    parts[index] = &check(*arguments[index]);
    is_valid = require_assignable(*parts[index], *function.parameters[index]->type) && is_valid;
  }
  if (!is_valid) return make_error_node(span);
  Expr& expr = make_expr(function.body != nullptr ? ExprKind::call_function : ExprKind::call, *function.result_type,
                         span, parts);
  expr.function = &function;
  expr.builtin = function.builtin;
  return expr;
}

}  // namespace gatelang::lang
