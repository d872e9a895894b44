// The methods, properties and function names of JavaScript, Python and spreadsheets that a formula may use. Each
// becomes a call of a standard function. One whose meaning differs between those languages is not listed.

#include <algorithm>
#include <numbers>
#include <utility>

#include "expressions/ambiguities.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/type_queries.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

/// A foreign name in lower case, and the function that it calls.
using Alias = std::pair<std::string_view, std::string_view>;

/// These are valid both as functions and as methods.
constexpr Alias shared_aliases[] = {
    {"endswith", "ends_with"}, {"every", "all"},        {"exists", "any"},        {"flat", "flatten"},
    {"includes", "contains"},  {"indexof", "index_of"}, {"length", "len"},        {"padstart", "pad_start"},
    {"replaceall", "replace"}, {"size", "len"},         {"some", "any"},          {"startswith", "starts_with"},
    {"strip", "trim"},         {"tofixed", "to_fixed"}, {"tolowercase", "lower"}, {"tostring", "text"},
    {"touppercase", "upper"},
};
constexpr Alias function_aliases[] = {
    {"average", "avg"},       {"ceiling", "ceil"},  {"fabs", "abs"},           {"fact", "factorial"},
    {"float", "number"},      {"isblank", "blank"}, {"lowercase", "lower"},    {"mean", "avg"},
    {"parsefloat", "number"}, {"power", "pow"},     {"prod", "product"},       {"sorted", "sort"},
    {"str", "text"},          {"string", "text"},   {"substitute", "replace"}, {"unique", "distinct"},
    {"uppercase", "upper"},   {"value", "number"},
};
constexpr Alias method_aliases[] = {{"getdate", "day"}, {"getfullyear", "year"}, {"isoweekday", "weekday"}};
/// Not `replace`, which changes one occurrence in JavaScript and all in Python; `sort`, which orders numbers as text in
/// JavaScript; or `weekday`, which starts at 0 in Python.
constexpr std::string_view standard_methods[] = {
    "abs",   "all",   "any",         "contains", "ends_with", "filter", "find",   "index_of", "join",
    "keys",  "len",   "lower",       "map",      "max",       "min",    "repeat", "reverse",  "round",
    "slice", "split", "starts_with", "sum",      "to_fixed",  "trim",   "upper",  "values",
};

std::string_view find_alias(std::span<const Alias> aliases, std::string_view name) {
  const auto alias = std::ranges::find(aliases, name, &Alias::first);
  return alias == aliases.end() ? std::string_view() : alias->second;
}

/// Whether `substring` has the same result as `slice`: its bounds are literals in ascending order.
bool has_ascending_bounds(std::span<const Node* const> bounds) {
  const auto get_key = [](const Node* bound) { return std::pair(bound->text.size(), bound->text); };
  return std::ranges::all_of(bounds, [](const Node* bound) { return bound->is(NodeKind::number); }) &&
         std::ranges::is_sorted(bounds, {}, get_key);
}

}  // namespace

const Expr& ExpressionChecker::call_standard(std::string_view name, std::initializer_list<const Expr*> arguments,
                                             Span span) {
  const runtime::Builtin& builtin = *FunctionRegistry{functions_.standard}.find(name);
  return is_callable(builtin) ? make_builtin_call(builtin, make_operands(arguments), span)
                              : report_unknown_function(name, span);
}

const Expr& ExpressionChecker::check_renamed_call(std::string_view name, Span callee, Nodes arguments, Span span) {
  const runtime::Builtin* builtin = FunctionRegistry{functions_.standard}.find(name);
  if (builtin == nullptr) return check_special_form(name, callee, arguments, span);
  return is_callable(*builtin) ? check_builtin(*builtin, arguments, span) : report_unknown_function(name, callee);
}

const Expr* ExpressionChecker::check_method_call(const Node& node) {
  const Node& method = node[0].last();
  const std::string lower_name = runtime::to_lower(method.text);
  const std::span<const Node*> arguments = ir_.arena.copy_array(node.children);
  arguments[0] = &node[0][0];

  std::string_view name = find_alias(shared_aliases, lower_name);
  if (name.empty()) name = find_alias(method_aliases, lower_name);
  if (name.empty() && std::ranges::contains(standard_methods, method.text)) name = method.text;
  if (lower_name == "substring" && has_ascending_bounds(arguments.subspan(1))) name = "slice";
  if (name.empty() || arguments[0]->text == "Date") return nullptr;

  if (arguments.size() == 2) {
    // Python's `", ".join(items)` and `text.find(part)`.
    if (name == "join" && arguments[0]->is(NodeKind::string)) std::swap(arguments[0], arguments[1]);
    if (name == "find" && !arguments[1]->is(NodeKind::lambda)) name = "index_of";
    if (name == "map" && arguments[1]->is(NodeKind::name) && !has_variable(arguments[1]->text)) {
      // `items.map(Number)` is `items.map(Number => Number(Number))`.
      const Node* function = arguments[1];
      const auto make_node = [&](NodeKind kind, const Node* second) {
        const Node* const children[] = {function, second};
        return &ir_.store(Node{.kind = kind,
                               .begin = function->begin,
                               .end = function->end,
                               .children = ir_.arena.copy_array(std::span<const Node* const>(children))});
      };
      arguments[1] = make_node(NodeKind::lambda, make_node(NodeKind::call, function));
    }
  }
  return &check_renamed_call(name, get_span(method), arguments, get_span(node));
}

const Expr* ExpressionChecker::check_function_alias(std::string_view name, const Node& node) {
  const Span span = get_span(node);
  const Nodes arguments = node.children.subspan(1);
  const bool is_decimal =
      arguments.size() == 1 || (arguments.size() == 2 && name == "parseint" && arguments[1]->text == "10");
  if ((name == "int" || name == "parseint") && is_decimal) {
    const Expr* number = &check(*arguments[0]);
    if (get_parameter_mask(*number->type) != runtime::accepts::number)
      number = &call_standard("number", {number}, span);
    // A spreadsheet's INT rounds down, and Python's rounds toward zero.
    const bool is_spreadsheet = name == "int" && (node[0].text != "int" || is_cell_formula(*source));
    return &call_standard(is_spreadsheet ? "floor" : "trunc", {number}, span);
  }
  std::string_view standard_name = find_alias(shared_aliases, name);
  if (standard_name.empty()) standard_name = find_alias(function_aliases, name);
  if (standard_name.empty()) return nullptr;
  if (const runtime::Builtin* builtin = functions_.find(standard_name)) {
    if (auto error = find_separator_in_call(node, *builtin, *source, true)) return &report_error(std::move(*error));
  }
  return &check_renamed_call(standard_name, get_span(node[0]), arguments, span);
}

const Expr* ExpressionChecker::check_property(const Node& node, const Expr& owner) {
  const std::string_view key = node.last().text;
  const Span span = get_span(node);
  if (key == "length" && owner.type->is(TypeKind::any) && is_callable(*functions_.find("len"))) {
    // The owner may be an object with a field of this name, so its kind decides at run time.
    const Variable& variable = ir_.make_variable({}, *owner.type, owner.span);
    const Expr& use = make_variable_use(variable, owner.span);
    Expr& has_length = make_predicate(ExprKind::is_type, span, {&use});
    has_length.slot = runtime::make_kind_mask(Kind::string, Kind::list);
    const Exprs parts =
        make_operands({&has_length, &call_standard("len", {&use}, span), &select_field(node, use, key, span)});
    return &make_binding(variable, owner, make_expr(ExprKind::conditional, *owner.type, span, parts), span);
  }
  const runtime::ParameterTypeMask mask = get_parameter_mask(*owner.type);
  if ((mask & runtime::accepts::object) != 0) return nullptr;
  if (key == "length") return &call_standard("len", {&owner}, span);
  if ((mask & runtime::accepts::date) != 0 && (key == "year" || key == "month" || key == "day"))
    return &call_standard(key, {&owner}, span);
  return key == "days" && is_date_difference(owner) ? &owner : nullptr;
}

const Expr* ExpressionChecker::check_formula_constant(const Node& name, Span span) {
  if (name.text == "pi" || name.text == "PI" || name.text == "Pi" || name.text == "π")
    return &make_constant(Value::approximate(std::numbers::pi), span);
  if (name.text == "None" || name.text == "undefined") return &make_constant(Value::null(), span);
  return name.text == "today" || name.text == "TODAY" ? &call_standard("today", {}, span) : nullptr;
}

const Expr& ExpressionChecker::check_slice(const Node& node) {
  const Span span = get_span(node);
  const Nodes bounds = node.children.subspan(node[1].is(NodeKind::question) ? 2 : 1);
  const Expr& owner = check(node[0]);
  const Expr& start =
      bounds.front()->is(NodeKind::operator_) ? make_constant(Value::integer(0), span) : check(*bounds.front());
  if (bounds.back()->is(NodeKind::operator_)) return call_standard("slice", {&owner, &start}, span);
  return call_standard("slice", {&owner, &start, &check(*bounds.back())}, span);
}

}  // namespace gatelang::lang
