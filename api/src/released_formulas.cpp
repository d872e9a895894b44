// The formulas of a Result. They are compiled on demand, from the text, inputs and type that they were validated with.

#include <unordered_set>

#include "formula/sample_validator.hpp"
#include "internal/formula_data.hpp"
#include "internal/handles.hpp"
#include "json/writer.hpp"

namespace gatelang {
namespace {

std::optional<std::vector<std::string>> collect_allowed_functions(const lang::FormulaType& contract) {
  if (contract.allows_all_functions) return std::nullopt;
  std::vector<std::string> names(contract.special_forms.begin(), contract.special_forms.end());
  for (const runtime::Builtin* function : contract.functions) names.emplace_back(function->name);
  for (const lang::FunctionDeclaration* function : contract.declared_functions) names.emplace_back(function->name);
  return names;
}

void load_released_form(Formula::Data& data, const lang::FormulaType& contract, runtime::Value declarations) {
  // The Formula may outlive the Result, so it needs its own copy of the declarations.
  std::string json;
  runtime::write_json(json, declarations);
  const runtime::ParseResult copy = parse_json_copy(json, data.arena, SIZE_MAX);
  if (!copy) throw FormulaError("bad_input", "cannot copy the inputs of the formula at " + data.path);
  runtime::Budget unlimited_budget;
  const auto status = data.form.load_inputs(contract, copy->value, unlimited_budget);
  if (!status) throw FormulaError("bad_input", status.error());
}

void copy_used_definitions(Formula::Data& data, lang::LinkedFormula::Definitions definitions) {
  for (std::size_t index = 0; index < definitions.size(); ++index) {
    if (!data.compiled.uses_input(data.form.inputs.size() + index)) continue;
    const runtime::CheckedFormula& definition = *definitions[index];
    data.definitions.push_back(
        {std::string(definition.name.text()), std::string(definition.text), &lang::get_stored_result_type(definition)});
  }
}

}  // namespace

std::vector<Formula> Result::formulas() const {
  std::vector<Formula> formulas;
  std::unordered_set<std::string> names;
  for (const auto& [formula, path] : runtime::collect_released_formulas(data_->check_result)) {
    const lang::FormulaType& contract = lang::get_formula_type(*formula->validator);
    auto data = std::make_shared<Formula::Data>();
    data->rules_owner = data_->guard;
    data->functions = lang::get_function_registry(*formula->validator);
    data->limits = *data_->guard->limits;
    data->today = data_->guard->today;
    data->calls = collect_allowed_functions(contract);
    data->path = path;
    data->name =
        formula->name.is(runtime::Kind::string) ? formula->name.text() : path.substr(path.starts_with("$.") ? 2 : 0);
    if (names.contains(data->name)) data->name = path;
    // A model can choose a name that equals a path.
    while (!names.insert(data->name).second) data->name += '_';
    load_released_form(*data, contract, formula->inputs);
    compile_formula_data(*data, formula->text, contract, formula->definitions);
    copy_used_definitions(*data, formula->definitions);
    formulas.push_back(HandleAccess::make_handle<Formula>(std::shared_ptr<const Formula::Data>(std::move(data))));
  }
  return formulas;
}

}  // namespace gatelang
