// Type-checks names, literals, and field and index accesses.

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <unordered_set>
#include <utility>

#include "expressions/ambiguities.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/standard_cache.hpp"
#include "ir/type_queries.hpp"
#include "syntax/syntax_hints.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

TypeKind get_scalar_type_kind(Value value) {
  switch (value.kind()) {
    case Kind::null: return TypeKind::null;
    case Kind::boolean: return TypeKind::boolean;
    case Kind::integer: return TypeKind::integer;
    case Kind::string: return TypeKind::string;
    default: return value.is_number() ? TypeKind::number : TypeKind::any;
  }
}

/// A `?.` short-circuits the rest of its chain, as in JavaScript: in `a?.b.c`, both accesses are optional.
std::uint8_t get_optional_chain_flag(const Node& access) {
  for (const Node* link = &access; link->is(NodeKind::member) || link->is(NodeKind::index); link = &(*link)[0]) {
    if (link != &access && link->parenthesised) break;
    if (link->find_child(NodeKind::question) != nullptr) return Expr::optional_chain;
  }
  return 0;
}

}  // namespace

const Expr& ExpressionChecker::check(const Node& node) {
  switch (node.kind) {
    case NodeKind::name: return apply_narrowings(check_name(node));
    case NodeKind::number: return make_constant(parse_number(node), get_span(node));
    case NodeKind::string: return make_constant(Value::string(ir_.arena.copy_text(node.text)), get_span(node));
    case NodeKind::template_string: return check_template_string(node);
    case NodeKind::list: return check_list(node);
    case NodeKind::record: return check_record(node);
    case NodeKind::member: return check_member(node);
    case NodeKind::index: return check_index(node);
    case NodeKind::unary: return check_unary(node);
    case NodeKind::chain: return check_chain(node);
    case NodeKind::conditional: return check_conditional(node.children, get_span(node));
    case NodeKind::call: return check_call(node);
    case NodeKind::bindings: return check_bindings(node);
    case NodeKind::pattern:
      return report_error(
          get_span(node),
          "a pattern can only follow `matches`, or be the second argument of `find_all`, `capture` or `replace`");
    case NodeKind::lambda: return report_error(get_span(node), "this function does not take a lambda (`=>`)");
    default: return make_error_node(get_span(node));
  }
}

ExpressionChecker::Exprs ExpressionChecker::make_operands(std::initializer_list<const Expr*> list) {
  return ir_.arena.copy_array(std::span(list.begin(), list.size()));
}

Expr& ExpressionChecker::make_expr(ExprKind kind, const Type& type, Span span, std::span<const Expr* const> parts) {
  return *ir_.arena.create<Expr>(kind, std::uint8_t{0}, runtime::Register{0}, &type, span, parts);
}

const Expr& ExpressionChecker::report_error(Span span, std::string message, std::string hint, FailureCode code) {
  return report_error({span, std::move(message), std::move(hint), code});
}

const Expr& ExpressionChecker::report_error(CompileError error) {
  const Span span = error.span;
  diagnostics_.add(std::move(error));
  return make_error_node(span);
}

const Expr& ExpressionChecker::make_constant(Value value, Span span) {
  Expr& expr = make_expr(ExprKind::constant, get_primitive_type(get_scalar_type_kind(value)), span);
  expr.constant_value = value;
  return expr;
}

const Expr& ExpressionChecker::make_variable_use(const Variable& variable, Span span) {
  Expr& expr = make_expr(ExprKind::variable, *variable.type, span);
  expr.variable = &variable;
  // A form omits an unchecked checkbox.
  if (is_formula() && variable.type->is(TypeKind::boolean)) expr.flags = Expr::skips_falsy;
  return expr;
}

Value ExpressionChecker::parse_number(const Node& node) {
  // Rewrite `.5` and `007` as JSON numbers for `runtime::parse_number`.
  std::string_view digits = node.text;
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative ? 1 : 0);
  while (digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9') digits.remove_prefix(1);
  if (!negative && digits[0] != '.') return runtime::parse_number(ir_.arena.copy_text(digits));
  const std::string json = fmt::format("{}{}{}", negative ? "-" : "", digits[0] == '.' ? "0" : "", digits);
  return runtime::parse_number(ir_.arena.copy_text(json));
}

std::shared_ptr<const runtime::Pattern> ExpressionChecker::compile_pattern(const Node& node, runtime::PatternUse use) {
  const std::size_t close = node.text.rfind('/');
  const auto make_pattern = [&] {
    return std::make_shared<const runtime::Pattern>(node.text.substr(1, close - 1), node.text.substr(close + 1), use);
  };
  static StandardCache<const char*, runtime::Pattern> standard(SIZE_MAX);
  try {
    return source->is_standard() ? standard.get(node.text.data(), make_pattern) : make_pattern();
  } catch (const runtime::PatternError& error) {
    const auto offset =
        static_cast<std::uint32_t>(std::min<std::size_t>(node.begin + 1 + error.offset(), node.end - 1));
    diagnostics_.add({source, offset, offset + 1}, fmt::format("invalid pattern: {}", error.what()));
    return nullptr;
  }
}

const Expr& ExpressionChecker::check_name(const Node& node) {
  const Span span = get_span(node);
  // Further errors are only counted, and searching a long scope for each unknown name would be quadratic.
  constexpr std::size_t max_scope_after_errors = 256;
  if (diagnostics_.is_full() && scope.size() > max_scope_after_errors) return make_error_node(span);
  const auto variable = std::ranges::find(scope.rbegin(), scope.rend(), node.text, &Variable::name);
  if (variable != scope.rend()) {
    if (globals != nullptr) globals->record_reference({span, (*variable)->span, (*variable)->type});
    return make_variable_use(**variable, span);
  }
  const std::string literal = is_formula() ? runtime::to_lower(node.text) : std::string(node.text);
  if (literal == "true" || literal == "false") return make_constant(Value::boolean(literal == "true"), span);
  if (literal == "null") return make_constant(Value::null(), span);
  const auto name_end = static_cast<std::uint32_t>(node.text.data() + node.text.size() - source->text().data());
  const Span name{source, name_end - static_cast<std::uint32_t>(node.text.size()), name_end};
  // The declaration may be checked now, and the enclosing conditions do not apply to it.
  std::vector<Narrowing> narrowings = std::exchange(narrowings_, {});
  const Expr* global = is_formula() ? check_formula_constant(node, span) : globals->find_value(name);
  narrowings_ = std::move(narrowings);
  return global != nullptr ? *global : report_unknown_name(node);
}

const Expr& ExpressionChecker::report_unknown_name(const Node& node) {
  if (diagnostics_.is_full()) return report_error(get_span(node), {});
  NameSuggester suggester(node.text);
  for (const Variable* variable : scope) suggester.add_candidate(variable->name);
  for (const std::string_view literal : {"true", "false", "null"}) suggester.add_candidate(literal);
  std::string hint;
  if (globals != nullptr) {
    globals->suggest_values(suggester);
    hint = globals->explain_unusable(node.text);
    if (hint.empty()) hint = find_value_name_hint(node.text);
    if (hint.empty()) hint = suggester.format_hint("write a string or a set member between double quotes");
  } else {
    std::string inputs;
    for (const Variable* variable : scope)
      inputs += (inputs.empty() ? "the inputs are " : ", ") + quote_code(variable->name);
    hint = suggester.format_hint(inputs.empty() ? "there are no inputs" : inputs);
  }
  const runtime::Builtin* builtin = functions_.find(runtime::to_lower(node.text));
  if (builtin != nullptr && is_formula() && is_callable(*builtin) && suggester.nearest().empty()) {
    hint = fmt::format("it is a function: write {}", quote_code(builtin->usage));
  }
  if (node.text == "now") hint = "write `today()` for the current date";
  if (node.text == "Date") hint = date_object_hint;
  return report_error(get_span(node), fmt::format("unknown name {}", quote_code(node.text)), hint,
                      FailureCode::unknown_name);
}

const Expr& ExpressionChecker::check_template_string(const Node& node) {
  namespace accepts = runtime::accepts;
  const Exprs parts = allocate_operands(node.children.size());
  std::size_t count = 0;
  for (const Node* part : node.children) {
    if (part->is(NodeKind::string) && part->text.empty()) continue;
    parts[count++] = &check_as(*part, accepts::text | accepts::number | accepts::date | accepts::boolean, "`${…}`");
  }
  return make_expr(ExprKind::template_string, get_primitive_type(TypeKind::string), get_span(node), parts.first(count));
}

const Expr& ExpressionChecker::check_list(const Node& node) {
  if (auto error = is_formula() ? find_separator_in_list(node, *source) : std::nullopt)
    return report_error(std::move(*error));
  const Exprs items = allocate_operands(node.children.size());
  const Type* element = &get_primitive_type(TypeKind::unknown);
  for (std::size_t index = 0; index < items.size(); ++index) {
    items[index] = &check(node[index]);
    element = &unify_or_any(*element, *items[index]->type);
  }
  Expr& list =
      make_expr(ExprKind::list, check_depth(ir_.make_list_type(*element), get_span(node)), get_span(node), items);
  if (std::ranges::all_of(items, &Expr::has_constant_value)) {
    auto* values = ir_.arena.allocate_array<Value>(items.size());
    std::ranges::transform(items, values, &Expr::constant_value);
    list.constant_value = Value::list(values, items.size());
  }
  return list;
}

const Expr& ExpressionChecker::check_record(const Node& node) {
  std::vector<Value> keys;
  std::vector<const Expr*> values;
  std::unordered_set<std::string_view> seen_keys;
  for (const Node* entry : node.children) {
    const Node& key = (*entry)[0];
    const Expr& value = check((*entry)[1]);
    if (!seen_keys.insert(key.text).second) {
      diagnostics_.add(get_span(key), fmt::format("the key {} appears twice", quote_code(key.text)));
      continue;
    }
    keys.push_back(ir_.intern(key.text));
    values.push_back(&value);
  }
  return make_record(keys, values, get_span(node));
}

const Expr& ExpressionChecker::make_record(const std::vector<Value>& keys, const std::vector<const Expr*>& values,
                                           Span span) {
  Record& record = ir_.store(Record{.span = span});
  Type type{.kind = TypeKind::record, .record = &record};
  auto* members = ir_.arena.allocate_array<runtime::Member>(keys.size());
  for (std::uint32_t slot = 0; slot < keys.size(); ++slot) {
    record.add_field({{values[slot]->type}, keys[slot], values[slot]->span});
    type.depth = std::max(type.depth, values[slot]->type->depth + 1);
    members[slot] = {keys[slot], values[slot]->constant_value};
  }
  Expr& expr =
      make_expr(ExprKind::record, check_depth(ir_.store(std::move(type)), span), span, ir_.store_array(values));
  if (std::ranges::all_of(values, &Expr::has_constant_value)) expr.constant_value = Value::object(members, keys.size());
  return expr;
}

const Expr& ExpressionChecker::check_member(const Node& node) {
  const Node& key = node.last();
  if (is_math_prefix(node[0]) && (key.text == "PI" || key.text == "E" || !has_variable(node[0].text))) {
    if (key.text == "E" || key.text == "e") return make_constant(Value::approximate(std::numbers::e), get_span(node));
    if (const Expr* constant = check_formula_constant(key, get_span(node))) return *constant;
  }
  const Expr& owner = check(node[0]);
  const Expr* property = is_formula() ? check_property(node, owner) : nullptr;
  return property != nullptr ? *property : select_field(node, owner, key.text, get_span(key));
}

const Expr& ExpressionChecker::select_field(const Node& node, const Expr& owner, std::string_view key, Span key_span) {
  const Field* declared = nullptr;
  const Type* type = find_field_type(*owner.type, key, &declared);
  if (type == nullptr) {
    report_unknown_field(*owner.type, key, key_span);
    return make_error_node(get_span(node));
  }
  if (declared != nullptr && globals != nullptr) globals->record_reference({key_span, declared->span, type});
  Expr& expr = make_expr(ExprKind::field, *type, get_span(node), make_operands({&owner}));
  expr.value = ir_.intern(key);
  expr.flags = get_optional_chain_flag(node);
  const Type& record = strip_nullable(*owner.type);
  if (record.is(TypeKind::record)) expr.slot = record.record->get_slot(*declared);
  return apply_narrowings(expr);
}

const Expr& ExpressionChecker::check_index(const Node& node) {
  namespace accepts = runtime::accepts;
  if (node.find_child(NodeKind::operator_) != nullptr) return check_slice(node);
  const Expr& owner = check_as(node[0], accepts::list | accepts::object, "`[…]`");
  const Type& container = strip_nullable(*owner.type);
  const runtime::ParameterTypeMask mask = get_parameter_mask(container);
  const auto expected =
      static_cast<runtime::ParameterTypeMask>(((mask & accepts::list) != 0 ? accepts::number : 0) |
                                              ((mask & accepts::object) != 0 ? accepts::text | accepts::date : 0));
  const Expr& key = check_as(node.last(), expected, "this `[…]`");
  if (container.is(TypeKind::map)) require_comparable(key, *container.key);
  if (is_formula() && key.constant_value.is(Kind::integer) && key.constant_value.as_integer() == -1 &&
      get_optional_chain_flag(node) == 0)
    return call_standard("last", {&owner}, get_span(node));
  if (container.is(TypeKind::list) && key.constant_value.is_number() && runtime::get_sign(key.constant_value) < 0) {
    return report_error(
        key.span, fmt::format("a list index cannot be negative, but this is {}", quote_code(key.span.summarize())),
        "write `last(list)`, or `slice(list, -2)`");
  }
  if (key.constant_value.is(Kind::string)) return select_field(node, owner, key.constant_value.text(), key.span);

  const Type* type = container.is(TypeKind::unknown) ? &container : &get_primitive_type(TypeKind::any);
  if (container.element != nullptr) type = container.element->type;
  if (container.is(TypeKind::record) && strip_nullable(*key.type).is(TypeKind::set))
    type = &infer_dynamic_field_type(owner, key);
  Expr& expr = make_expr(ExprKind::element, *type, get_span(node), make_operands({&owner, &key}));
  expr.flags = get_optional_chain_flag(node);
  return expr;
}

const Type& ExpressionChecker::infer_dynamic_field_type(const Expr& owner, const Expr& key) {
  const Type* type = &get_primitive_type(TypeKind::unknown);
  for (const Value member : strip_nullable(*key.type).members) {
    if (!member.is(Kind::string)) continue;
    if (const Type* field = find_field_type(*owner.type, member.text())) {
      type = &unify_or_any(*type, *field);
    } else {
      report_unknown_field(*owner.type, member.text(), key.span);
    }
  }
  return *type;
}

}  // namespace gatelang::lang
