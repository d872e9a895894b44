// The procedures of `fn` declarations, and their calls.

#include "emit/expression_emitter.hpp"
#include "vm/function_body.hpp"

namespace gatelang::lang {

std::uint32_t ExpressionEmitter::define_function(const FunctionDeclaration& function) {
  const std::uint32_t procedure = linker_.link_function(function);
  // Only the outermost call empties the work list, so a long chain of functions needs no recursion.
  if (is_in_function_ || linker_.pending_functions.empty()) return procedure;
  Assembler assembler;
  ExpressionEmitter emitter(assembler, linker_);
  emitter.is_in_function_ = true;
  while (!linker_.pending_functions.empty()) {
    const FunctionDeclaration& next = *linker_.pending_functions.back();
    linker_.pending_functions.pop_back();
    emitter.emit_function_body(next);
  }
  return procedure;
}

void ExpressionEmitter::emit_function_body(const FunctionDeclaration& function) {
  begin_procedure();
  assembler_.begin_procedure(function.parameters.size());
  assembler_.source.diagnostic = &runtime::function_body_diagnostic;
  for (std::size_t index = 0; index < function.parameters.size(); ++index)
    bind_variable(*function.parameters[index], static_cast<Register>(index));
  assembler_.end_procedure(emit_expression(*function.body), linker_.program, linker_.link_function(function));
}

void ExpressionEmitter::emit_function_call(Register target, const Expr& call) {
  // The callee's frame starts at the first argument, which then receives the result.
  const Register frame = emit_consecutive(call.operands);
  if (call.operands.empty()) emit_constant(assembler_.reserve_registers(), Value::null());
  emit_for_expression(call, {Opcode::call, frame, frame, 0, define_function(*call.function)});
  assembler_.emit({Opcode::move, target, frame});
}

}  // namespace gatelang::lang
