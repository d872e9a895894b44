// Type-checks calls of built-ins, host functions and special forms.

#include <fmt/format.h>

#include <algorithm>

#include "expressions/ambiguities.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "syntax/syntax_hints.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

namespace accepts = runtime::accepts;
using runtime::Builtin;
using runtime::ReturnType;

struct SpecialForm {
  std::string_view name;
  ExprKind kind;
};

constexpr SpecialForm special_forms[] = {
    {"all", ExprKind::all},       {"any", ExprKind::any}, {"count", ExprKind::count},     {"find", ExprKind::find},
    {"filter", ExprKind::filter}, {"map", ExprKind::map}, {"present", ExprKind::present},
};

const SpecialForm* find_special_form(std::string_view name) {
  const auto* form = std::ranges::find(special_forms, name, &SpecialForm::name);
  return form == std::end(special_forms) ? nullptr : form;
}

/// For these, `f(list, x => …)` is `f(map(list, x => …))`.
bool is_aggregate(std::string_view name) {
  constexpr std::string_view aggregates[] = {"sum", "min", "max", "avg", "median", "product"};
  return std::ranges::contains(aggregates, name);
}

/// Returns a Builtin with the argument counts of `if`, `and` or `or`, which only formulas can call.
Builtin describe_formula_form(std::string_view name) {
  const bool is_conditional = name == "if";
  return {name,
          {},
          static_cast<std::uint8_t>(is_conditional ? 3 : 2),
          is_conditional ? std::uint8_t{3} : Builtin::variadic,
          ReturnType::any,
          nullptr,
          {},
          {}};
}

std::string describe_argument_count(const Builtin& builtin) {
  if (builtin.max_arguments == Builtin::variadic) return fmt::format("at least {}", builtin.min_arguments);
  if (builtin.max_arguments == builtin.min_arguments) return fmt::format("{}", builtin.min_arguments);
  return fmt::format("{} to {}", builtin.min_arguments, builtin.max_arguments);
}

bool has_datetime_elements(const Expr* argument) { return is_datetime_type(get_element_type(*argument->type)); }

}  // namespace

bool is_special_form(std::string_view name) { return name == "if" || find_special_form(name) != nullptr; }

bool ExpressionChecker::is_math_prefix(const Node& node) const {
  return is_formula() && node.is(NodeKind::name) && (node.text == "Math" || node.text == "math");
}

bool ExpressionChecker::is_callable(const Builtin& builtin) const {
  if (!is_formula()) return true;
  if (builtin.function == nullptr) return false;
  if ((formula == nullptr || formula->allows_all_functions) && builtin.context == nullptr) return true;
  if (formula == nullptr) return false;
  // `to_fixed` is `round` with a text result.
  const bool is_rounding = builtin.name == "to_fixed" && builtin.context == nullptr;
  return std::ranges::contains(formula->functions, &builtin) ||
         (is_rounding && std::ranges::contains(formula->functions, "round", &Builtin::name));
}

const Expr& ExpressionChecker::check_call(const Node& node) {
  const Span span = get_span(node);
  const Nodes arguments = node.children.subspan(1);
  const Node& callee = node[0].is(NodeKind::member) && is_math_prefix(node[0][0]) ? node[0].last() : node[0];
  if (!callee.is(NodeKind::name)) {
    const Expr* call = is_formula() && callee.is(NodeKind::member) ? check_method_call(node) : nullptr;
    return call != nullptr ? *call : report_method_call(callee);
  }
  if (const FunctionDeclaration* function = find_declared_function(callee))
    return check_function_call(*function, arguments, span);

  std::string_view name = callee.text;
  const auto is_capital = [](char character) { return character >= 'A' && character <= 'Z'; };
  if (is_formula() && std::ranges::any_of(name, is_capital)) name = ir_.arena.copy_text(runtime::to_lower(name));

  const Builtin* builtin = functions_.find(name);
  if (builtin != nullptr && !is_callable(*builtin)) return report_unknown_function(name, get_span(callee));
  if (builtin != nullptr || (is_formula() && (name == "if" || name == "and" || name == "or"))) {
    auto error = find_separator_in_call(node, builtin != nullptr ? *builtin : describe_formula_form(name), *source,
                                        is_formula());
    if (!error && is_formula() && name == "log" && builtin->context == nullptr)
      error = find_spreadsheet_logarithm(node, *source);
    if (error) return report_error(std::move(*error));
  } else if (const Expr* call = is_formula() ? check_function_alias(name, node) : nullptr) {
    return *call;
  }
  if (builtin == nullptr) return check_special_form(name, get_span(callee), arguments, span);
  if (globals != nullptr) globals->record_reference({get_span(callee), {}, nullptr, builtin});
  return check_builtin(*builtin, arguments, span);
}

const Expr& ExpressionChecker::check_special_form(std::string_view name, Span callee, Nodes arguments, Span span) {
  if (is_formula() && name == "if") {
    if (arguments.size() == 3) return check_conditional(arguments, span);
    return report_error(
        span, fmt::format("`if` takes 3 arguments (a condition and two results), but got {}", arguments.size()),
        "write `if(condition, a, b)`", FailureCode::wrong_arguments);
  }
  if (is_formula() && (name == "and" || name == "or") && arguments.size() > 1) {
    const Exprs parts = allocate_operands(arguments.size());
    std::ranges::transform(arguments, parts.begin(),
                           [&](const Node* part) { return &check_as(*part, accepts::boolean, "a condition"); });
    return make_expr(name == "and" ? ExprKind::logical_and : ExprKind::logical_or,
                     get_primitive_type(TypeKind::boolean), span, parts);
  }
  const SpecialForm* form = find_special_form(name);
  const bool allowed =
      formula == nullptr || formula->allows_all_functions || std::ranges::contains(formula->special_forms, name);
  if (form == nullptr || !allowed) return report_unknown_function(name, callee);
  if (form->kind != ExprKind::present) return check_comprehension(form->kind, name, arguments, span);
  if (arguments.size() != 1)
    return report_error(span, fmt::format("`present` takes 1 argument, but got {}", arguments.size()), {},
                        FailureCode::wrong_arguments);
  return make_expr(ExprKind::present, get_primitive_type(TypeKind::boolean), span,
                   make_operands({&check(*arguments[0])}));
}

const Expr& ExpressionChecker::report_method_call(const Node& callee) {
  if (!callee.is(NodeKind::member)) {
    return report_error(get_span(callee), fmt::format("{} is not a function", quote_code(get_span(callee).summarize())),
                        "write `*` to multiply", FailureCode::syntax);
  }
  const std::string_view suggestion = suggest_function_name(callee.last().text);
  const std::string_view method = suggestion.empty() ? callee.last().text : suggestion;
  const std::string owner = get_span(callee[0]).summarize();
  const Builtin* builtin = functions_.find(method);
  std::string hint = "call a function, as in `round(x, 2)`";
  if (builtin != nullptr || is_special_form(method)) {
    const bool takes_more_arguments = builtin == nullptr || builtin->max_arguments > 1;
    hint = owner == "Math" ? fmt::format("write `{}(…)`", method)
                           : fmt::format("write `{}({}{})`", method, owner, takes_more_arguments ? ", …" : "");
  }
  if (!is_formula() && (method == "test" || method == "match")) hint = "write `text matches /pattern/`";
  if (owner.starts_with("Date") || method == "getTime") hint = date_object_hint;
  return report_error(get_span(callee),
                      is_formula() ? fmt::format("the method {} is not supported", quote_code(callee.last().text))
                                   : "values have no methods",
                      hint, FailureCode::unknown_function);
}

const Expr& ExpressionChecker::report_unknown_function(std::string_view name, Span span) {
  if (diagnostics_.is_full()) return report_error(span, {});
  NameSuggester suggester(name);
  std::string allowed;
  const bool restricted = formula != nullptr && !formula->allows_all_functions;
  const auto add_candidate = [&](std::string_view known) {
    suggester.add_candidate(known);
    if (restricted) allowed += fmt::format("{}{}", allowed.empty() ? "the functions are " : ", ", known);
  };
  for (const std::span<const Builtin> table : {functions_.standard, functions_.host}) {
    for (const Builtin& builtin : table) {
      if (is_callable(builtin)) add_candidate(builtin.name);
    }
  }
  for (const SpecialForm& form : special_forms) {
    if (!restricted || std::ranges::contains(formula->special_forms, form.name)) add_candidate(form.name);
  }
  if (formula != nullptr) {
    for (const FunctionDeclaration* function : formula->declared_functions) add_candidate(function->name);
  }
  if (globals != nullptr) globals->suggest_functions(suggester);
  if (functions_.find(name) != nullptr || find_special_form(name) != nullptr) {
    return report_error(span, fmt::format("the function {} is not allowed here", quote_code(name)), allowed,
                        FailureCode::unknown_function);
  }
  std::string hint = suggester.format_hint(allowed);
  const Builtin* suggestion = functions_.find(suggest_function_name(name));
  if (suggestion != nullptr && is_callable(*suggestion)) hint = fmt::format("write {}", quote_code(suggestion->usage));
  if (name == "if") hint = "write `condition ? a : b`";
  return report_error(span, fmt::format("unknown function {}", quote_code(name)), hint, FailureCode::unknown_function);
}

const Expr& ExpressionChecker::check_comprehension(ExprKind kind, std::string_view name, Nodes arguments, Span span) {
  if (arguments.size() != 2 || !arguments[1]->is(NodeKind::lambda)) {
    return report_error(span, fmt::format("{} takes a list and a lambda", quote_code(name)),
                        fmt::format("write `{}(items, item => …)`{}", name, name == "count" ? ", or `len(items)`" : ""),
                        FailureCode::wrong_arguments);
  }
  const Expr& list = check_as(*arguments[0], accepts::list, quote_code(name));
  const Type& container = strip_nullable(*list.type);
  const Type& element = container.is(TypeKind::list)      ? *container.element->type
                        : container.is(TypeKind::unknown) ? container
                                                          : get_primitive_type(TypeKind::any);
  const Node& lambda = *arguments[1];
  const Variable& variable = ir_.make_variable(lambda[0].text, element, get_span(lambda[0]));
  scope.push_back(&variable);
  const Expr& body = kind == ExprKind::map ? check(lambda[1]) : check_as(lambda[1], accepts::boolean, quote_code(name));
  scope.pop_back();

  const Type* type = &get_primitive_type(TypeKind::boolean);
  if (kind == ExprKind::count) type = &get_primitive_type(TypeKind::integer);
  if (kind == ExprKind::find) type = &element;
  if (kind == ExprKind::filter) type = &ir_.make_list_type(element);
  if (kind == ExprKind::map) type = &check_depth(ir_.make_list_type(*body.type), span);
  Expr& expr = make_expr(kind, *type, span, make_operands({&list, &body}));
  expr.variable = &variable;
  return expr;
}

const Expr& ExpressionChecker::check_builtin(const Builtin& declared, Nodes arguments, Span span) {
  const bool has_mapper = arguments.size() == 2 && arguments[1]->is(NodeKind::lambda) && is_aggregate(declared.name);
  const Exprs parts = allocate_operands(has_mapper ? 1 : arguments.size());
  const Builtin* builtin = &declared;
  if (parts.size() < declared.min_arguments ||
      (declared.max_arguments != Builtin::variadic && parts.size() > declared.max_arguments)) {
    return report_error(span,
                        fmt::format("{} cannot take {} argument{}: it takes {}", quote_code(declared.name),
                                    parts.size(), parts.size() == 1 ? "" : "s", describe_argument_count(declared)),
                        fmt::format("write {}", quote_code(declared.usage)), FailureCode::wrong_arguments);
  }
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (has_mapper) {
      parts[index] = &check_comprehension(ExprKind::map, declared.name, arguments, span);
    } else if (index == 1 && declared.pattern_function != nullptr) {
      parts[index] = &check_pattern_argument(builtin, *arguments[index]);
      if (builtin->function == nullptr) return make_error_node(span);
    } else {
      parts[index] = &check(*arguments[index]);
    }
  }
  return make_builtin_call(*builtin, parts, span);
}

// If `node` is a valid pattern, replaces `builtin` with a copy that is bound to it.
const Expr& ExpressionChecker::check_pattern_argument(const Builtin*& builtin, const Node& node) {
  const Span span = get_span(node);
  if (!node.is(NodeKind::pattern)) {
    if (builtin->function != nullptr) return check(node);
    return report_error(span, fmt::format("{} needs a pattern between slashes", quote_code(builtin->usage)));
  }
  const auto& pattern = ir_.store(compile_pattern(node, runtime::PatternUse::extract));
  if (pattern == nullptr) return make_error_node(span);
  if (builtin->name == "capture" && pattern->get_group_count() == 0) {
    return report_error(span, "`capture` needs a pattern with a group",
                        "put parentheses around the part to return, or write `find_all(text, pattern)`");
  }
  Builtin& bound = ir_.store(*builtin);
  bound.function = bound.pattern_function;
  bound.context = pattern.get();
  builtin = &bound;
  return make_constant(Value::string(ir_.arena.copy_text(node.text)), span);
}

const Expr& ExpressionChecker::make_builtin_call(const Builtin& declared, Exprs parts, Span span) {
  const bool orders_instants = declared.context == nullptr &&
                               (declared.name == "min" || declared.name == "max" || declared.name == "sort") &&
                               std::ranges::any_of(parts, has_datetime_elements);
  const Builtin& builtin = orders_instants ? *find_instant_function(declared.name) : declared;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (orders_instants) require_instant(*parts[index]);
    // Test the mask first, so that the role string is not formatted for a valid argument.
    const bool is_accepted = (get_parameter_mask(*parts[index]->type) & builtin.get_parameter_mask(index)) != 0;
    if (!is_accepted && !require_type(*parts[index], builtin.get_parameter_mask(index), quote_code(builtin.usage)))
      return make_error_node(span);
  }
  if (builtin.name == "contains" || builtin.name == "index_of") {
    const Type& searched = strip_nullable(*parts[0]->type);
    if (is_formula() && parts[0]->is(ExprKind::list) && strip_nullable(*parts[1]->type).is(TypeKind::set)) {
      for (const Expr* item : parts[0]->operands) require_comparable(*item, *parts[1]->type);
    } else if (searched.is(TypeKind::list)) {
      require_comparable(*parts[1], *searched.element->type);
    }
  }
  Expr& expr = make_expr(ExprKind::call, infer_result_type(builtin, parts), span, parts);
  expr.builtin = &builtin;
  if (builtin.name == "index_of" && parts.size() == 2) expr.item_list_type = &ir_.make_list_type(*parts[1]->type);
  return expr;
}

const Type& ExpressionChecker::infer_result_type(const Builtin& builtin, Exprs arguments) {
  switch (builtin.return_type) {
    case ReturnType::boolean: return get_primitive_type(TypeKind::boolean);
    case ReturnType::integer: return get_primitive_type(TypeKind::integer);
    case ReturnType::number: return get_primitive_type(TypeKind::number);
    case ReturnType::text: return get_primitive_type(TypeKind::string);
    case ReturnType::date: return get_primitive_type(TypeKind::date);
    case ReturnType::integers: return ir_.make_list_type(get_primitive_type(TypeKind::integer));
    case ReturnType::texts: {
      const Type* key =
          builtin.name == "keys" && !arguments.empty() ? strip_nullable(*arguments[0]->type).key : nullptr;
      return ir_.make_list_type(key != nullptr && is_datetime_type(*key) ? get_datetime_type()
                                                                         : get_primitive_type(TypeKind::string));
    }
    case ReturnType::any: return get_primitive_type(TypeKind::any);
    default: break;
  }
  const Type& first = strip_nullable(*arguments[0]->type);
  if (builtin.return_type == ReturnType::same_as_first)
    return get_parameter_mask(first) == accepts::text ? get_primitive_type(TypeKind::string) : first;
  if (builtin.return_type == ReturnType::values_of_first) {
    return ir_.make_list_type(first.is(TypeKind::map) ? *first.element->type : get_primitive_type(TypeKind::any));
  }
  const Type* type = &get_primitive_type(TypeKind::unknown);
  for (const Expr* argument : arguments) {
    const Type& argument_type = strip_nullable(*argument->type);
    type = argument_type.element != nullptr ? &unify_or_any(*type, *argument_type.element->type)
                                            : &unify_branch(*type, *argument, "the arguments");
  }
  return *type;
}

}  // namespace gatelang::lang
