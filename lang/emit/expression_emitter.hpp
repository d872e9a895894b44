#pragma once

#include <string>
#include <vector>

#include "emit/assembler.hpp"
#include "emit/linker.hpp"
#include "ir/expr.hpp"

namespace gatelang::lang {

/// Emits expressions. An evaluation error jumps to the assembler's current handler.
class ExpressionEmitter {
 public:
  ExpressionEmitter(Assembler& assembler, Linker& linker) : assembler_(assembler), linker_(linker) {}

  /// Unbinds the variables of the previous procedure.
  void begin_procedure() {
    ++procedure_;
    has_free_variables_ = false;
  }
  void bind_variable(const Variable& variable, Register index);
  Register get_register(const Variable& variable);
  /// Returns true if the procedure reads an unbound variable, in which case it must not be run.
  bool has_free_variables() const { return has_free_variables_; }

  /// Returns the register that holds the result: the variable's register if `expr` is a variable, otherwise a new one.
  Register emit_expression(const Expr& expr);
  /// `target` must be a register that the expression does not read.
  void emit_into_register(Register target, const Expr& expr);
  void emit_constant(Register target, Value value) {
    assembler_.emit({Opcode::load_constant, target, 0, 0, linker_.add_constant(value)});
  }
  void emit_branch(const Expr& condition, bool jump_when, Label target);
  /// Returns a register that holds `source` with its date-times replaced by keys that are equal for equal instants.
  /// `source` has the type `lhs` or `rhs`.
  Register emit_equality_key(Register source, const Type& lhs, const Type& rhs);
  /// Returns the procedure of `function`, whose arguments are its first registers. The first call defines it and the
  /// functions that it calls, also while another procedure is being emitted.
  std::uint32_t define_function(const FunctionDeclaration& function);

  /// Emits a check that fails, with the assembler's current diagnostic, if `condition` is false. The failure's text is
  /// `message` or, if that is null, a description of the operands.
  void emit_assertion(const Expr& condition, const Expr* message = nullptr);
  /// Emits `fail` with the assembler's current diagnostic. `message_parts` surround the quoted values.
  /// If they quote source text, `feedback_parts` must replace each of them in the text for the model.
  void emit_failure(const std::vector<std::string>& message_parts, Instruction fail,
                    const std::vector<std::string>& feedback_parts = {});

 private:
  struct RegisterBinding {
    std::uint32_t procedure = 0;
    Register index = 0;
  };
  struct Loop {
    Register state;
    Register element;
    Label head;
    std::size_t next_instruction;
  };

  void emit_for_expression(const Expr& expr, Instruction instruction, Label target = {});
  Register emit_consecutive(std::span<const Expr* const> parts);
  std::uint32_t link_builtin(const runtime::Builtin& builtin);
  Register emit_unary_call(const runtime::Builtin& builtin, Register argument);
  void emit_call(Register target, const Expr& call);
  void emit_membership(Register target, const Expr& expr, const Expr& item, Register container, const Type& element);
  void emit_comparison(const Expr& comparison, bool jump_when, Label target);
  void emit_condition_value(Register target, const Expr& condition);
  void emit_arithmetic(Register target, const Expr& expr);
  void emit_conditional(Register target, const Expr& expr);
  void emit_coalesce(Register target, const Expr& expr);
  void emit_type_test(const Expr& test, bool jump_when, Label target);
  void emit_comprehension(Register target, const Expr& expr);
  void emit_quantifier_branch(const Expr& expr, bool jump_when, Label target);
  Loop emit_loop_begin(const Expr& expr, bool collects, Label end);
  void emit_loop_end(const Loop& loop);

  // functions.cpp
  void emit_function_call(Register target, const Expr& call);
  void emit_function_body(const FunctionDeclaration& function);

  // failure_messages.cpp. `premise` is the left operand of the enclosing `implies`, or null.
  void emit_split_assertion(const Expr& condition, const Variable* element, const Expr* premise = nullptr);
  void emit_explained_failure(const Expr& condition, const Variable* element, const Expr* premise);

  Assembler& assembler_;
  Linker& linker_;
  /// Indexed by `Variable::id`.
  std::vector<RegisterBinding> bindings_;
  std::uint32_t procedure_ = 0;
  bool has_free_variables_ = false;
  bool is_in_function_ = false;
};

}  // namespace gatelang::lang
