// The clauses of `formula over …`.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "formula/form.hpp"
#include "formula/sample_validator.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {
namespace {

const Node* find_clause(const Node& formula, std::string_view keyword) {
  const auto clause = std::ranges::find(formula.children, keyword, [](const Node* item) { return (*item)[0].text; });
  return clause == formula.children.end() ? nullptr : &(**clause)[1];
}

}  // namespace

const Type& Checker::check_formula_type(const Node& node) {
  FormulaType& formula = ir_.store(FormulaType());
  for (const Node* clause : node.children) {
    if (find_clause(node, (*clause)[0].text) != &(*clause)[1])
      diagnostics_.add(get_span(*clause), fmt::format("the clause {} appears twice", quote_code((*clause)[0].text)));
  }
  check_formula_inputs(formula, node);
  const Node* calls = find_clause(node, "calls");
  formula.allows_all_functions = calls == nullptr;
  if (calls != nullptr) check_formula_calls(formula, *calls);
  if (const Node* result = find_clause(node, "returns")) {
    const TopLevelScope top_level(*this, expressions_.source);
    formula.result_type = &check_type(*result);
    const TypeKind kind = formula.result_type->kind;
    const bool is_primitive = formula.result_type->is_primitive() && formula.result_type == &get_primitive_type(kind) &&
                              kind != TypeKind::blank && kind != TypeKind::null;
    if (!is_primitive && kind != TypeKind::set) {
      diagnostics_.add(
          get_span(*result),
          fmt::format("`returns` must be `number`, `int`, `bool`, `string`, `date`, a set or `any`, but it is {}",
                      quote_code(get_span(*result).summarize())));
    }
  }
  if (const Node* samples = find_clause(node, "samples")) {
    const Expr& samples_expr = expressions_.check_as(*samples, runtime::accepts::list, "`samples`");
    formula.samples = evaluate_constant(samples_expr, "`samples`");
    const auto is_record = [](Value sample) { return sample.is(Kind::object); };
    if (formula.samples.is(Kind::list) && !std::ranges::all_of(formula.samples.items(), is_record)) {
      diagnostics_.add(samples_expr.span, "each sample must be a record of inputs, as in [{ a: 1, b: 0 }]");
    } else if (formula.input_record != nullptr) {
      deferred_checks_.emplace_back(
          [this, &samples_expr, &formula] { check_samples(samples_expr, *formula.input_record); });
    }
  }
  if (const Node* examples = find_clause(node, "examples")) check_formula_examples(formula, *examples);
  if (const Node* name = find_clause(node, "defines")) {
    if (context_.record != nullptr && context_.record->find_field(name->text) != nullptr) {
      formula.name = &expressions_.check_as(*name, runtime::accepts::text, "`defines`");
    } else {
      diagnostics_.add(get_span(*name), fmt::format("`defines` needs a field of the same record, but {} is not one",
                                                    quote_code(name->text)));
    }
  }
  formula.validator = make_formula_validator(formula, options_.functions);
  return ir_.store(Type{.kind = TypeKind::formula, .span = get_span(node), .formula = &formula});
}

void Checker::check_samples(const Expr& samples, const Record& inputs) {
  if (!samples.is(ExprKind::list)) return;
  const Type type{.kind = TypeKind::record, .name = inputs.name, .record = &inputs};
  for (const Expr* sample : samples.operands) {
    if (!sample->is(ExprKind::record)) continue;
    for (const Field& member : sample->type->record->fields) {
      if (const Field* input = inputs.find_field(member.key.text())) {
        check_value((*sample)[sample->type->record->get_slot(member)], *input->type);
      } else {
        expressions_.report_unknown_field(type, member.key.text(), member.span);
      }
    }
  }
}

void Checker::check_formula_inputs(FormulaType& formula, const Node& node) {
  const Node& over = *find_clause(node, "over");
  const Node* by = find_clause(node, "by");
  const Node* typed = find_clause(node, "typed");
  if (by == nullptr && typed == nullptr) {
    const bool is_field = over.is(NodeKind::name) && expressions_.has_variable(over.text);
    if (is_field) return diagnostics_.add(get_span(over), "a list of inputs needs `by`", "write `by id typed type`");
    const Type& inputs = check_type(over);
    formula.input_record = inputs.record;
    if (inputs.record == nullptr && !inputs.is(TypeKind::unknown)) {
      diagnostics_.add(
          get_span(over),
          fmt::format("`over` needs a record type, or a list field with `by`, but this is {}", describe_type(inputs)));
    }
    return;
  }
  if (by == nullptr || !over.is(NodeKind::name)) {
    return diagnostics_.add(get_span(node), "write `formula over LIST by NAME_FIELD typed TYPE_FIELD`");
  }
  formula.input_list = &expressions_.check_as(over, runtime::accepts::list, "`formula over`");
  const Type& list = strip_nullable(*formula.input_list->type);
  const Type& input = list.is(TypeKind::list) ? *list.element->type : list;
  runtime::Register unused_slot = 0;
  check_key(input, *by, unused_slot);
  formula.name_key = ir_.intern(by->text);
  if (typed == nullptr) return;
  formula.type_key = ir_.intern(typed->text);
  const Type* type_names = check_key(input, *typed, unused_slot);
  for (const Value type_name : type_names != nullptr ? type_names->members : std::span<const Value>()) {
    if (type_name.is(Kind::string) && is_form_type_name(type_name.text())) continue;
    diagnostics_.add(get_span(*typed), fmt::format("{} is not a valid input type", runtime::format_preview(type_name)),
                     "the types are number, int, date, time, datetime, text, bool and select");
  }
}

void Checker::check_formula_calls(FormulaType& formula, const Node& name) {
  const Type& set = check_type(name);
  if (!set.is(TypeKind::set) && !set.is(TypeKind::unknown))
    diagnostics_.add(get_span(name),
                     fmt::format("`calls` needs a set of function names, but this is {}", describe_type(set)));
  for (const Value member : set.members) {
    const std::string_view function = member.is(Kind::string) ? member.text() : "";
    if (const FunctionDeclaration* declared = find_function_by_name(function, get_span(name))) {
      formula.declared_functions.push_back(declared);
      if (declared->reads_given) {
        diagnostics_.add(get_span(name),
                         fmt::format("a formula cannot call {}, because it reads given data", quote_code(function)),
                         "a released formula runs without the given data");
      }
    } else if (const runtime::Builtin* builtin = options_.functions.find(function)) {
      formula.functions.push_back(builtin);
    } else if (is_special_form(function)) {
      formula.special_forms.push_back(function);
    } else {
      NameSuggester suggester(function);
      for (const runtime::Builtin& known : options_.functions.standard) suggester.add_candidate(known.name);
      diagnostics_.add(get_span(name), fmt::format("{} in this set is not a function", runtime::format_preview(member)),
                       suggester.format_hint());
    }
  }
}

void Checker::check_formula_examples(FormulaType& formula, const Node& name) {
  formula.examples = &expressions_.check_as(name, runtime::accepts::list, "`examples`");
  const Type& list = strip_nullable(*formula.examples->type);
  if (!list.is(TypeKind::list)) return;
  for (const std::string_view key : {"inputs", "expected"}) {
    if (expressions_.find_field_type(*list.element->type, key) != nullptr) continue;
    return diagnostics_.add(get_span(name), "each example needs the fields `inputs` and `expected`",
                            "write `[{ inputs: { [string]: any }, expected: any }]`");
  }
}

}  // namespace gatelang::lang
