#include "formula/formula.hpp"

#include <fmt/format.h>

#include "syntax/parser.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {

std::expected<void, CompileError> CompiledFormula::compile_text(std::string_view text,
                                                                std::span<const FormulaInput> inputs,
                                                                const FormulaType* contract,
                                                                const FunctionRegistry& functions,
                                                                const Limits& limits) {
  ir_.clear();
  linker_.clear();
  const bool too_long = text.size() > limits.formula_bytes;
  const Source& source = source_.emplace("formula", ir_.arena.copy_text(too_long ? "" : text));
  if (too_long) {
    return std::unexpected(
        CompileError{{&source},
                     fmt::format("the formula has {} bytes, and the limit is {}", text.size(), limits.formula_bytes),
                     {},
                     FailureCode::size});
  }
  DiagnosticSink diagnostics;
  const Node* syntax = parse_formula(source, limits.formula_depth, ir_.arena, diagnostics);
  if (syntax == nullptr) return std::unexpected(diagnostics.errors().front());

  ExpressionChecker checker(ir_, diagnostics, functions, limits.formula_depth);
  checker.source = &source;
  checker.formula = contract;
  checker.scope = std::move(scope_);
  checker.scope.clear();
  for (const FormulaInput& input : inputs) checker.scope.push_back(&ir_.make_variable(input.name, *input.type, {}));
  const Expr& root = checker.check(*syntax);
  if (contract != nullptr && contract->result_type != nullptr && diagnostics.empty())
    checker.require_comparable(root, *contract->result_type);
  scope_ = std::move(checker.scope);
  if (!diagnostics.empty()) return std::unexpected(diagnostics.errors().front());
  root_ = &root;
  try {
    emit(root, scope_);
  } catch (const ProgramTooLargeError& error) {
    return std::unexpected(CompileError{{&source}, error.what(), {}, FailureCode::size});
  }
  return {};
}

void CompiledFormula::emit(const Expr& root, std::span<const Variable* const> inputs) {
  static constexpr runtime::DiagnosticInfo site{.file = {}, .gate = Gate::sandbox, .code = FailureCode::not_evaluable};
  // The formula must be procedure 0, and a call of an `fn` appends more.
  const std::uint32_t procedure = Linker::append(program_.procedures, {"formula"});
  expressions_.begin_procedure();
  code_.begin_procedure(inputs.size());
  code_.source.diagnostic = &site;
  for (const Variable* input : inputs) expressions_.bind_variable(*input, static_cast<Register>(input->id));
  code_.end_procedure(expressions_.emit_expression(root), program_, procedure);
  is_input_used_.assign(inputs.size(), false);
  any_subexpression(root, [&](const Expr& subexpression) {
    if (subexpression.is(ExprKind::variable) && subexpression.variable->id < is_input_used_.size())
      is_input_used_[subexpression.variable->id] = true;
    return false;
  });
}

CompileError CompiledFormula::get_runtime_error(const runtime::Machine& machine) const {
  const std::uint32_t offset = machine.get_failure_offset();
  return {{&*source_, offset, offset + 1}, std::string(machine.get_failure_message()), {}, FailureCode::not_evaluable};
}

std::string format_formula_error(const CompileError& error, std::string_view context) {
  constexpr std::size_t excerpt_length = 24;
  std::string out = error.message;
  const std::string_view text = error.span.source != nullptr ? error.span.source->text() : "";
  const std::string_view before = text.substr(0, error.span.begin);
  const std::string_view rest = text.substr(error.span.begin);
  if (!text.empty()) out += fmt::format(" at character {}", runtime::count_code_points(before) + 1);
  if (error.code == FailureCode::not_evaluable)
    out += fmt::format(" (`{}`)", runtime::escape_for_display(rest, excerpt_length));
  out += context;
  if (!error.hint.empty()) out += "; " + error.hint;
  return out;
}

}  // namespace gatelang::lang
