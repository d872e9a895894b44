#include "formula/linked_formula.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/sample_validator.hpp"
#include "ir/instants.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

void store_result_type(const CompiledFormula& compiled, runtime::CheckedFormula& formula) {
  const Type& type = strip_nullable(compiled.get_result_type());
  TypeKind kind = type.is_primitive() && type.kind >= TypeKind::boolean ? type.kind : TypeKind::any;
  if (type.is(TypeKind::set) && get_parameter_mask(type) == runtime::accepts::number) kind = TypeKind::number;
  if (type.is(TypeKind::set) && get_parameter_mask(type) == runtime::accepts::text) kind = TypeKind::string;
  formula.result_kind = static_cast<std::uint8_t>(kind);
  formula.returns_datetime = kind == TypeKind::string && is_datetime_type(type);
}

const Type& get_stored_result_type(const runtime::CheckedFormula& formula) {
  return formula.returns_datetime ? get_datetime_type()
                                  : get_primitive_type(static_cast<TypeKind>(formula.result_kind));
}

std::expected<void, CompileError> LinkedFormula::compile_text(std::string_view text,
                                                              std::span<const FormulaInput> inputs,
                                                              Definitions definitions, const FormulaType& contract,
                                                              const FunctionRegistry& functions, const Limits& limits) {
  dependencies_.clear();
  std::vector<FormulaInput> extended_scope;
  if (!definitions.empty()) extended_scope.assign(inputs.begin(), inputs.end());
  for (const runtime::CheckedFormula* definition : definitions) {
    extended_scope.push_back({definition->name.text(), &get_stored_result_type(*definition)});
  }
  const std::span<const FormulaInput> scope = definitions.empty() ? inputs : extended_scope;
  if (auto status = main_.compile_text(text, scope, &contract, functions, limits); !status) return status;
  is_argument_used_.assign(scope.size(), false);
  argument_count_ = scope.size();
  mark_used_arguments(main_, scope.size());
  return link_definitions(scope, definitions, contract, functions, limits);
}

void LinkedFormula::mark_used_arguments(const CompiledFormula& formula, std::size_t argument_count) {
  for (std::size_t index = 0; index < argument_count; ++index) {
    if (formula.uses_input(index)) is_argument_used_[index] = true;
  }
}

// A definition can name only earlier ones, so one backward pass finds all the dependencies.
std::expected<void, CompileError> LinkedFormula::link_definitions(std::span<const FormulaInput> scope,
                                                                  Definitions definitions, const FormulaType& contract,
                                                                  const FunctionRegistry& functions,
                                                                  const Limits& limits) {
  const std::span<const FormulaInput> inputs = scope.first(scope.size() - definitions.size());
  for (std::size_t index = definitions.size(); index-- > 0;) {
    if (!is_argument_used_[inputs.size() + index]) continue;
    const runtime::CheckedFormula& definition = *definitions[index];
    if (std::ranges::contains(inputs, definition.name.text(), &FormulaInput::name)) {
      return std::unexpected(
          CompileError{{},
                       fmt::format("{} names both an input and an earlier formula", quote_code(definition.name.text())),
                       "rename one of them",
                       FailureCode::bad_input});
    }
    const Dependency& dependency = dependencies_.emplace_back(
        std::string(definition.name.text()), inputs.size() + index,
        inputs.size() + std::min(index, definition.definitions.size()), std::make_unique<CompiledFormula>());
    auto status = dependency.formula->compile_text(
        definition.text, scope.first(dependency.argument_count),
        definition.validator != nullptr ? &get_formula_type(*definition.validator) : &contract, functions, limits);
    if (!status) return status;
    mark_used_arguments(*dependency.formula, dependency.argument_count);
  }
  std::ranges::reverse(dependencies_);
  return {};
}

std::size_t LinkedFormula::count_dependency_bytes() const {
  std::size_t byte_count = 0;
  for (const Dependency& dependency : dependencies_) byte_count += dependency.formula->get_text().size();
  return byte_count;
}

std::expected<void, LinkedFormula::FailedStep> LinkedFormula::run_dependencies(runtime::Machine& machine,
                                                                               std::span<Value> arguments) const {
  for (std::size_t step = 0; step < dependencies_.size(); ++step) {
    const Dependency& dependency = dependencies_[step];
    machine.environment.budget.charge(1 + dependency.argument_count / 16);
    const std::optional<Value> value = dependency.formula->run(machine, arguments.first(dependency.argument_count));
    if (!value) return std::unexpected(step);
    arguments[dependency.argument_index] = *value;
  }
  return {};
}

std::string LinkedFormula::format_runtime_error(FailedStep step, const runtime::Machine& machine,
                                                std::string_view context) const {
  if (step == dependencies_.size()) return format_formula_error(main_.get_runtime_error(machine), context);
  const Dependency& dependency = dependencies_[step];
  return format_formula_error(dependency.formula->get_runtime_error(machine),
                              fmt::format(" of {}{}", quote_code(dependency.name), context));
}

}  // namespace gatelang::lang
