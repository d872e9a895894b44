#include "formula/description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <vector>

#include "ir/expr.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {
namespace {

std::string describe_formula_names(const FormulaType& formula) {
  if (formula.input_list != nullptr) {
    return fmt::format(" It reads each input in `{}` by its `{}`.", formula.input_list->span.summarize(),
                       formula.name_key.text());
  }
  if (formula.input_record == nullptr) return {};
  std::vector<std::string> inputs;
  for (const Field& field : formula.input_record->fields) {
    if (field.is_hidden) continue;
    inputs.push_back(fmt::format("{} ({}{})", field.key.text(), describe_shape(*field.type),
                                 field.optional ? ", may be missing" : ""));
  }
  return fmt::format(" Its inputs are {}.", fmt::join(inputs, ", "));
}

std::string describe_formula_functions(const FormulaType& formula) {
  if (formula.allows_all_functions) {
    return " It may call standard functions such as round(x, digits?), floor(x), ceil(x), abs(x), min(a, b), "
           "max(a, b), sqrt(x), pow(x, y), exp(x), ln(x), log10(x), len(text), split(text, separator), number(text), "
           "today(), days_between(from, to), years_between(from, to) and add_days(date, n).";
  }
  std::vector<std::string> usages;
  for (const runtime::Builtin* function : formula.functions) usages.emplace_back(function->usage);
  for (const std::string_view special_form : formula.special_forms) usages.emplace_back(special_form);
  for (const FunctionDeclaration* function : formula.declared_functions) {
    const auto parameter_names = function->parameters | std::views::transform(&Variable::name);
    usages.push_back(fmt::format("{}({})", function->name, fmt::join(parameter_names, ", ")));
  }
  return usages.empty() ? " It may call no function." : fmt::format(" It may call only {}.", fmt::join(usages, ", "));
}

}  // namespace

std::string describe_formula(const FormulaType& formula) {
  std::string out =
      "A formula: one expression, such as (a + b) / 2, with + - * / % ^, comparisons, && || !, condition ? a : b, and "
      "a ?? b for a missing input.";
  out += describe_formula_names(formula);
  if (formula.name != nullptr)
    out += fmt::format(" It may read the result of an earlier formula by its `{}`.", formula.name->span.summarize());
  out += describe_formula_functions(formula);
  if (const Type* result = formula.result_type; result != nullptr && !result->is_dynamic()) {
    out +=
        fmt::format(" Its result must be {}.", result->is(TypeKind::set) ? runtime::format_alternatives(result->members)
                                                                         : describe_shape(*result));
  }
  return out;
}

}  // namespace gatelang::lang
