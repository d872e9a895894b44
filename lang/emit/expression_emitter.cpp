#include "emit/expression_emitter.hpp"

#include "ir/instants.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

using runtime::make_kind_mask;

void ExpressionEmitter::bind_variable(const Variable& variable, Register index) {
  if (variable.id >= bindings_.size()) bindings_.resize(variable.id + 1);
  bindings_[variable.id] = {procedure_, index};
}

Register ExpressionEmitter::get_register(const Variable& variable) {
  if (variable.id < bindings_.size() && bindings_[variable.id].procedure == procedure_)
    return bindings_[variable.id].index;
  has_free_variables_ = true;
  return 0;
}

void ExpressionEmitter::emit_for_expression(const Expr& expr, Instruction instruction, Label target) {
  assembler_.source.offset = expr.span.begin;
  assembler_.emit(instruction, target);
}

Register ExpressionEmitter::emit_expression(const Expr& expr) {
  if (expr.is(ExprKind::variable)) return get_register(*expr.variable);
  const Register result = assembler_.reserve_registers();
  emit_into_register(result, expr);
  return result;
}

Register ExpressionEmitter::emit_consecutive(std::span<const Expr* const> parts) {
  const Register first = assembler_.reserve_registers(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index)
    emit_into_register(static_cast<Register>(first + index), *parts[index]);
  return first;
}

void ExpressionEmitter::emit_into_register(Register target, const Expr& expr) {
  if (expr.has_constant_value()) return emit_constant(target, expr.constant_value);
  const Assembler::Scope scope(assembler_);
  runtime::Program& program = linker_.program;
  const auto count = static_cast<Register>(expr.operands.size());
  switch (expr.kind) {
    case ExprKind::variable: return emit_for_expression(expr, {Opcode::move, target, get_register(*expr.variable)});
    case ExprKind::given:
      return emit_for_expression(expr, {Opcode::load_given, target, 0, 0, linker_.link_given(*expr.given)});
    case ExprKind::negate: return emit_for_expression(expr, {Opcode::negate, target, emit_expression(expr[0])});
    case ExprKind::arithmetic: return emit_arithmetic(target, expr);
    case ExprKind::coalesce: return emit_coalesce(target, expr);
    case ExprKind::conditional: return emit_conditional(target, expr);
    case ExprKind::in_collection: {
      const Type* key = strip_nullable(*expr[1].type).key;
      return emit_membership(target, expr, expr[0], emit_expression(expr[1]),
                             key != nullptr ? *key : get_element_type(*expr[1].type));
    }
    case ExprKind::in_set:
      if (is_datetime_type(*expr[0].type)) {
        const Register members = assembler_.reserve_registers();
        emit_constant(members, expr.value);
        return emit_membership(target, expr, expr[0], members, *expr[0].type);
      }
      return emit_for_expression(
          expr, {Opcode::in_set, target, emit_expression(expr[0]), 0, linker_.link_key_table(expr.value.items())});
    case ExprKind::matches:
      return emit_for_expression(expr, {Opcode::match_pattern, target, emit_expression(expr[0]), 0,
                                        Linker::append(program.patterns, *expr.pattern)});
    case ExprKind::field:
      return emit_for_expression(expr, {Opcode::get_field, flag_if(expr.flags != 0, AccessFlags::optional_chain),
                                        target, emit_expression(expr[0]), expr.slot, linker_.add_constant(expr.value)});
    case ExprKind::element:
      return emit_for_expression(expr, {Opcode::get_element, flag_if(expr.flags != 0, AccessFlags::optional_chain),
                                        target, emit_expression(expr[0]), emit_expression(expr[1])});
    case ExprKind::list:
      return emit_for_expression(expr, {Opcode::make_list, target, emit_consecutive(expr.operands), count});
    case ExprKind::template_string:
      return emit_for_expression(expr, {Opcode::concatenate, target, emit_consecutive(expr.operands), count});
    case ExprKind::record:
      return emit_for_expression(expr, {Opcode::make_record, target, emit_consecutive(expr.operands), 0,
                                        linker_.link_record_keys(*expr.type->record)});
    case ExprKind::call: return emit_call(target, expr);
    case ExprKind::call_function: return emit_function_call(target, expr);
    case ExprKind::bind:
      bind_variable(*expr.variable, emit_expression(expr[0]));
      return emit_into_register(target, expr[1]);
    case ExprKind::count:
    case ExprKind::find:
    case ExprKind::filter:
    case ExprKind::map: return emit_comprehension(target, expr);
    default: return emit_condition_value(target, expr);
  }
}

std::uint32_t ExpressionEmitter::link_builtin(const runtime::Builtin& builtin) {
  return Linker::append(linker_.program.builtins, runtime::LinkedBuiltin::from_builtin(&builtin));
}

Register ExpressionEmitter::emit_unary_call(const runtime::Builtin& builtin, Register argument) {
  const Register result = assembler_.reserve_registers();
  assembler_.emit({Opcode::call_builtin, result, argument, 1, link_builtin(builtin)});
  return result;
}

Register ExpressionEmitter::emit_equality_key(Register source, const Type& lhs, const Type& rhs) {
  return emit_unary_call(make_equality_key_function(lhs, rhs, linker_.program.arena), source);
}

void ExpressionEmitter::emit_call(Register target, const Expr& call) {
  const auto count = static_cast<Register>(call.operands.size());
  const runtime::Builtin& builtin = *call.builtin;
  const bool is_search = builtin.name == "contains" || builtin.name == "index_of";
  const bool compares_elements = (is_search || builtin.name == "distinct") && builtin.context == nullptr &&
                                 strip_nullable(*call[0].type).is(TypeKind::list);
  if (!compares_elements || !(contains_datetime(*call[0].type) || contains_datetime(*call.operands.back()->type))) {
    return emit_for_expression(
        call, {Opcode::call_builtin, target, count == 1 ? emit_expression(call[0]) : emit_consecutive(call.operands),
               count, link_builtin(builtin)});
  }
  const Type& list = *call[0].type;
  const Type& element = get_element_type(list);
  if (builtin.name == "contains") return emit_membership(target, call, call[1], emit_expression(call[0]), element);

  const Register arguments = assembler_.reserve_registers(2);
  const auto second = static_cast<Register>(arguments + 1);
  emit_into_register(arguments, call[0]);
  if (is_search) {
    assembler_.emit({Opcode::move, arguments, emit_equality_key(arguments, list, *call.item_list_type)});
    assembler_.emit({Opcode::move, second, emit_equality_key(emit_expression(call[1]), element, *call[1].type)});
  } else {
    assembler_.emit({Opcode::move, second, emit_equality_key(arguments, list, list)});
  }
  emit_for_expression(call, {Opcode::call_builtin, target, arguments, 2,
                             link_builtin(is_search ? builtin : *find_instant_function(builtin.name))});
}

void ExpressionEmitter::emit_membership(Register target, const Expr& expr, const Expr& item, Register container,
                                        const Type& element) {
  Instruction contains{Opcode::contains, target, emit_expression(item), container};
  if (contains_datetime(*item.type) || contains_datetime(element))
    contains.operand = link_builtin(make_equality_key_function(*item.type, element, linker_.program.arena));
  emit_for_expression(expr, contains);
}

void ExpressionEmitter::emit_comparison(const Expr& comparison, bool jump_when, Label target) {
  using runtime::Relation;
  const Type& lhs = *comparison[0].type;
  const Type& rhs = *comparison[1].type;
  Register operands[] = {emit_expression(comparison[0]), emit_expression(comparison[1])};
  if (!lhs.is(TypeKind::null) && !rhs.is(TypeKind::null) && (contains_datetime(lhs) || contains_datetime(rhs))) {
    const bool is_equality = comparison.flags == Relation::equal || comparison.flags == Relation::not_equal;
    assembler_.source.offset = comparison.span.begin;
    for (Register& operand : operands)
      operand = is_equality ? emit_equality_key(operand, lhs, rhs) : emit_unary_call(get_order_key_function(), operand);
  }
  const auto relation = static_cast<CompareFlags>(jump_when ? comparison.flags : comparison.flags ^ Relation::all);
  emit_for_expression(comparison, {Opcode::jump_compare, relation, 0, operands[0], operands[1]}, target);
}

void ExpressionEmitter::emit_condition_value(Register target, const Expr& condition) {
  const Label end_label = assembler_.make_label();
  emit_constant(target, Value::boolean(false));
  emit_branch(condition, false, end_label);
  emit_constant(target, Value::boolean(true));
  assembler_.bind_label(end_label);
}

void ExpressionEmitter::emit_arithmetic(Register target, const Expr& expr) {
  Register left = emit_expression(expr[0]);
  for (std::size_t index = 1; index < expr.operands.size(); ++index) {
    const Assembler::Scope scope(assembler_);
    const ArithmeticStep& step = expr.steps[index - 1];
    const Register right = emit_expression(expr[index]);
    assembler_.source.offset = step.offset;
    if (step.date_function == nullptr && step.op != Opcode::concatenate) {
      assembler_.emit({step.op, target, left, right});
    } else {
      const Register pair = assembler_.reserve_registers(2);
      assembler_.emit({Opcode::move, pair, step.swaps_operands ? right : left});
      assembler_.emit({step.negates_right ? Opcode::negate : Opcode::move, static_cast<Register>(pair + 1),
                       step.swaps_operands ? left : right});
      assembler_.emit(step.date_function == nullptr
                          ? Instruction{step.op, target, pair, 2}
                          : Instruction{Opcode::call_builtin, target, pair, 2, link_builtin(*step.date_function)});
    }
    left = target;
  }
}

void ExpressionEmitter::emit_conditional(Register target, const Expr& expr) {
  const Label end_label = assembler_.make_label();
  for (std::size_t index = 0; index + 1 < expr.operands.size(); index += 2) {
    const Label otherwise = assembler_.make_label();
    emit_branch(expr[index], false, otherwise);
    emit_into_register(target, expr[index + 1]);
    assembler_.emit_jump(end_label);
    assembler_.bind_label(otherwise);
  }
  emit_into_register(target, *expr.operands.back());
  assembler_.bind_label(end_label);
}

void ExpressionEmitter::emit_coalesce(Register target, const Expr& expr) {
  const Label end_label = assembler_.make_label();
  for (std::size_t index = 0; index < expr.operands.size(); ++index) {
    if (index > 0 && expr.flags == Expr::skips_falsy) {
      const Assembler::Scope scope(assembler_);
      const Label next_label = assembler_.make_label();
      const Register falsy = assembler_.reserve_registers();
      assembler_.emit_jump_if_kind(target, runtime::null_or_absent_kinds, next_label);
      for (const Value value :
           {Value::integer(0), Value::boolean(false), Value::string(linker_.program.arena.copy_text({}))}) {
        if (!value.is_any(get_kind_mask(*expr[index - 1].type))) continue;
        emit_constant(falsy, value);
        assembler_.emit({Opcode::jump_compare, CompareFlags::equal, 0, target, falsy}, next_label);
      }
      assembler_.emit_jump(end_label);
      assembler_.bind_label(next_label);
    } else if (index > 0) {
      assembler_.emit_jump_if_kind(target, runtime::complement_mask(runtime::null_or_absent_kinds), end_label);
    }
    emit_into_register(target, expr[index]);
  }
  assembler_.bind_label(end_label);
}

void ExpressionEmitter::emit_type_test(const Expr& test, bool jump_when, Label target) {
  const Register value = emit_expression(test[0]);
  const runtime::KindMask other_kinds = runtime::complement_mask(test.slot);
  if (test.operands.size() == 1)
    return assembler_.emit_jump_if_kind(value, jump_when ? test.slot : other_kinds, target);
  const Label skip_label = assembler_.make_label();
  assembler_.emit_jump_if_kind(value, other_kinds, jump_when ? skip_label : target);
  bind_variable(*test.variable, value);
  emit_branch(test[1], jump_when, target);
  assembler_.bind_label(skip_label);
}

void ExpressionEmitter::emit_branch(const Expr& condition, bool jump_when, Label target) {
  const Assembler::Scope scope(assembler_);
  switch (condition.kind) {
    case ExprKind::logical_not: return emit_branch(condition[0], !jump_when, target);
    case ExprKind::all:
    case ExprKind::any: return emit_quantifier_branch(condition, jump_when, target);
    case ExprKind::present:
      return assembler_.emit_jump_if_kind(
          emit_expression(condition[0]),
          jump_when ? runtime::complement_mask(make_kind_mask(Kind::absent)) : make_kind_mask(Kind::absent), target);
    case ExprKind::compare: return emit_comparison(condition, jump_when, target);
    case ExprKind::is_type: return emit_type_test(condition, jump_when, target);
    case ExprKind::logical_and:
    case ExprKind::logical_or: {
      // The operand value that short-circuits the expression.
      const bool short_circuit_value = condition.is(ExprKind::logical_or);
      const Label skip_label = assembler_.make_label();
      for (const Expr* part : condition.operands.first(condition.operands.size() - 1)) {
        emit_branch(*part, short_circuit_value, short_circuit_value == jump_when ? target : skip_label);
      }
      emit_branch(*condition.operands.back(), jump_when, target);
      return assembler_.bind_label(skip_label);
    }
    default: {
      const Register value = emit_expression(condition);
      const Label skip_label = assembler_.make_label();
      if (condition.is(ExprKind::variable) && condition.flags == Expr::skips_falsy)
        assembler_.emit_jump_if_kind(value, runtime::null_or_absent_kinds, jump_when ? skip_label : target);
      emit_for_expression(condition, {jump_when ? Opcode::jump_if_true : Opcode::jump_if_false, value}, target);
      return assembler_.bind_label(skip_label);
    }
  }
}

ExpressionEmitter::Loop ExpressionEmitter::emit_loop_begin(const Expr& expr, bool collects, Label end) {
  const Register source = emit_expression(expr[0]);
  Loop loop{assembler_.reserve_registers(3), assembler_.reserve_registers(), assembler_.make_label(), 0};
  emit_for_expression(expr[0], {Opcode::loop_begin, flag_if(collects, LoopFlags::collects), loop.state, source});
  assembler_.bind_label(loop.head);
  loop.next_instruction = assembler_.emit({Opcode::loop_next, loop.state, loop.element}, end);
  bind_variable(*expr.variable, loop.element);
  return loop;
}

void ExpressionEmitter::emit_loop_end(const Loop& loop) {
  assembler_.emit_jump(loop.head);
  assembler_.patch_loop_cost(loop.next_instruction);
}

void ExpressionEmitter::emit_quantifier_branch(const Expr& expr, bool jump_when, Label target) {
  const bool short_circuit_value = expr.is(ExprKind::any);
  const Label skip_label = assembler_.make_label();
  const Loop loop = emit_loop_begin(expr, false, short_circuit_value == jump_when ? skip_label : target);
  emit_branch(expr[1], short_circuit_value, short_circuit_value == jump_when ? target : skip_label);
  emit_loop_end(loop);
  assembler_.bind_label(skip_label);
}

void ExpressionEmitter::emit_comprehension(Register target, const Expr& expr) {
  const bool collects = expr.is(ExprKind::filter) || expr.is(ExprKind::map);
  const Label end = assembler_.make_label();
  if (!collects) emit_constant(target, expr.is(ExprKind::count) ? Value::integer(0) : Value::null());
  const Loop loop = emit_loop_begin(expr, collects, end);
  const Register scratch = assembler_.reserve_registers();
  if (!expr.is(ExprKind::map)) emit_branch(expr[1], false, loop.head);
  if (expr.is(ExprKind::count)) {
    emit_constant(scratch, Value::integer(1));
    assembler_.emit({Opcode::add, target, target, scratch});
  } else if (expr.is(ExprKind::find)) {
    assembler_.emit({Opcode::move, target, loop.element});
    assembler_.emit_jump(end);
  } else if (expr.is(ExprKind::filter)) {
    assembler_.emit({Opcode::append, loop.state, loop.element}, loop.head);
  } else {
    // A list has no absent elements.
    const Label append_label = assembler_.make_label();
    emit_into_register(scratch, expr[1]);
    assembler_.emit_jump_if_kind(scratch, runtime::complement_mask(make_kind_mask(Kind::absent)), append_label);
    emit_constant(scratch, Value::null());
    assembler_.bind_label(append_label);
    assembler_.emit({Opcode::append, loop.state, scratch}, loop.head);
  }
  emit_loop_end(loop);
  assembler_.bind_label(end);
  if (collects) assembler_.emit({Opcode::move, target, static_cast<Register>(loop.state + 2)});
}

}  // namespace gatelang::lang
