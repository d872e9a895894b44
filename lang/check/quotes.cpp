// `quote from`, which looks up text in given data.

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "check/checker.hpp"
#include "quotes/quote_validator.hpp"

namespace gatelang::lang {
namespace {

/// Finds the variable through which text that the model wrote can reach the value of an expression. A condition, an
/// index or a predicate only selects among the host's values, so it may read any field.
class ModelTextFinder {
 public:
  explicit ModelTextFinder(std::span<const Record* const> records) : records_(records) {}

  /// Returns null if the value of `expr` is the host's.
  const Expr* find_model_text(const Expr& expr) {
    if (expr.is(ExprKind::variable)) return is_host_variable(*expr.variable) ? nullptr : &expr;
    // A lambda's parameter is an element of the first operand, which is searched too.
    if (expr.variable != nullptr) host_variables_.insert(expr.variable);
    for (std::size_t index = 0; index < expr.operands.size(); ++index) {
      if (is_selector(expr, index)) continue;
      if (const Expr* found = find_model_text(expr[index])) return found;
    }
    return nullptr;
  }

 private:
  static bool is_selector(const Expr& expr, std::size_t index) {
    if (expr.is(ExprKind::conditional)) return index % 2 == 0 && index + 1 < expr.operands.size();
    return index == 1 && (expr.is(ExprKind::element) || expr.is(ExprKind::find) || expr.is(ExprKind::filter));
  }

  static bool has_only_host_values(const Type& type) {
    if (type.is(TypeKind::union_type))
      return std::ranges::all_of(type.alternatives, [](const Type* item) { return has_only_host_values(*item); });
    if (type.is(TypeKind::list)) return has_only_host_values(*type.element->type);
    return type.is(TypeKind::ref) || type.is(TypeKind::set) || type.is(TypeKind::null) || type.is(TypeKind::unknown) ||
           std::ranges::contains(type.constraints, StringConstraint::Kind::quote, &StringConstraint::kind);
  }

  bool is_host_field(const Field& field) {
    if (field.computed == nullptr) return has_only_host_values(*field.type);
    const auto is_host_value = [&](const Expr* value) {
      return value == nullptr || find_model_text(*value) == nullptr;
    };
    return is_host_value(field.computed) && std::ranges::all_of(field.fallbacks, is_host_value, &Fallback::value);
  }

  bool is_host_variable(const Variable& variable) {
    if (host_variables_.contains(&variable)) return true;
    for (const Record* record : records_) {
      for (const Field& field : record->fields) {
        if (field.binding != &variable && field.variable != &variable) continue;
        if (field.variable == &variable && !is_host_field(field)) return false;
        host_variables_.insert(&variable);
        return true;
      }
    }
    return false;
  }

  std::span<const Record* const> records_;
  VariableSet host_variables_;
};

/// Returns the type of the NAME of `as NAME`, and sets `keys` to the keys of its fields.
const Type& make_span_type(IrContext& ir, runtime::QuoteValidator::SpanKeys& keys) {
  constexpr std::string_view name = "a quote's span";
  const Type& integer = get_primitive_type(TypeKind::integer);
  Record& record = ir.store(Record{.name = name});
  for (std::size_t index = 0; index < keys.size(); ++index) {
    keys[index] = ir.intern(runtime::QuoteValidator::span_field_names[index]);
    Field field{{&integer}, keys[index], {}};
    field.variable = &ir.make_variable(keys[index].text(), integer, {});
    record.add_field(std::move(field));
  }
  return ir.store(Type{.kind = TypeKind::record, .name = name, .record = &record});
}

}  // namespace

const Type& Checker::check_quote_type(const Node& node) {
  const Expr& source = expressions_.check_as(node[0], runtime::accepts::text, "the source of a quote");
  if (const Expr* model_text = ModelTextFinder(unit_.records).find_model_text(source)) {
    diagnostics_.add(model_text->span,
                     fmt::format("the source of a quote must be the host's text, but {} holds what the model wrote",
                                 quote_code(model_text->variable->name)),
                     "quote from a `given`, or from the record that `ref … as NAME` selects");
  }
  Type type{.kind = TypeKind::string, .span = get_span(node)};
  runtime::QuoteValidator::SpanKeys span_keys;
  if (const Node* binding = node.find_child(NodeKind::binding))
    type.binding = declare_binding(*binding, make_span_type(ir_, span_keys));
  type.constraints.push_back(
      {.kind = StringConstraint::Kind::quote,
       .span = get_span(node),
       .arguments = {&source},
       .validator = std::make_shared<runtime::QuoteValidator>(std::string(source.span.summarize()), span_keys)});
  return ir_.store(std::move(type));
}

}  // namespace gatelang::lang
