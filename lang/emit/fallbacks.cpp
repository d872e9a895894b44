// The handlers for `else`, which catch a failure and replace the value.

#include <algorithm>

#include "emit/emitter.hpp"
#include "emit/nested_types.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

using runtime::make_kind_mask;

void Emitter::emit_slot_check(const Slot& slot, const CheckContext& context, const Field* field) {
  const Assembler::Scope scope(assembler_);
  CheckContext inner = context;
  inner.expected = {};
  const auto find_repair = [&](Fallback::Kind kind) {
    const auto repair = std::ranges::find(slot.fallbacks, kind, &Fallback::kind);
    return context.mode.repairs == CheckMode::Repairs::all && repair != slot.fallbacks.end() ? &*repair : nullptr;
  };
  inner.clamp = find_repair(Fallback::Kind::clamp);
  inner.redact = find_repair(Fallback::Kind::redact);
  const bool has_handler = slot.has_fallback(Fallback::Kind::value) || slot.has_fallback(Fallback::Kind::drop);
  if (!has_handler || context.mode.repairs == CheckMode::Repairs::none) return emit_check(*slot.type, inner);

  // Save the finding count and the original value. If the fallback runs, it rolls back the nested findings and reports
  // the original value as `was`.
  const bool is_container = (get_kind_mask(*slot.type) & make_kind_mask(Kind::list, Kind::object)) != 0;
  const bool saves_original = is_container || std::ranges::any_of(slot.fallbacks, &Fallback::it);
  const Register checkpoint = saves_original ? assembler_.reserve_registers(2) : Register{0};
  if (saves_original) assembler_.emit({Opcode::checkpoint, checkpoint, context.value});
  inner.mode.collects = false;
  const Register was = saves_original ? static_cast<Register>(checkpoint + 1) : context.value;
  const Label failed = assembler_.make_label();
  const Label end_label = assembler_.make_label();
  emit_check(*slot.type, inner.with_handler(failed));
  assembler_.bind_label(end_label);

  const Assembler::ColdSection cold_section(assembler_, failed);
  if (context.mode.repairs == CheckMode::Repairs::only_missing) {
    assembler_.emit_jump_if_kind(was, runtime::complement_mask(make_kind_mask(Kind::absent)), context.on_failure);
  }
  if (saves_original) emit_rollback(checkpoint);
  emit_fallback_chain(slot, inner, was, end_label, field);
}

void Emitter::emit_fallback_chain(const Slot& slot, const CheckContext& context, Register was, Label end_label,
                                  const Field* field) {
  const Register now = assembler_.reserve_registers();
  for (const Fallback& fallback : slot.fallbacks) {
    if (fallback.kind == Fallback::Kind::clamp || fallback.kind == Fallback::Kind::redact) continue;
    const Label next = assembler_.make_label();
    if (field != nullptr && field->binding != nullptr)
      expressions_.emit_constant(expressions_.get_register(*field->binding), {});
    if (fallback.it != nullptr) {
      emit_conversion(slot, fallback, context.with_handler(next), was, end_label);
      assembler_.bind_label(next);
      continue;
    }
    if (fallback.kind == Fallback::Kind::drop) {
      expressions_.emit_constant(now, {});
    } else {
      const bool is_computed = field != nullptr && field->computed != nullptr;
      emit_fallback_value(fallback, is_computed ? nullptr : slot.type,
                          {.value = now, .on_failure = next, .mode = CheckMode::for_fallback(true)});
    }
    emit_report(fallback.kind == Fallback::Kind::drop ? Action::dropped : Action::defaulted, context, now, was);
    emit_probe(&fallback, context.mode);
    assembler_.emit({Opcode::move, context.value, now});
    assembler_.emit_jump(end_label);
    assembler_.bind_label(next);
  }
  assembler_.emit_jump(context.on_failure);
}

// The converted value comes from the model, so it has the same checks as the original, including the junk scan.
void Emitter::emit_conversion(const Slot& slot, const Fallback& fallback, const CheckContext& context, Register was,
                              Label end_label) {
  const Assembler::Scope scope(assembler_);
  const bool reports = !context.mode.quiet;
  const Register checkpoint = assembler_.reserve_registers(2);
  CheckContext converted = context.with_register(assembler_.reserve_registers()).with_handler(assembler_.make_label());
  converted.span = fallback.span;
  if (reports) {
    assembler_.emit({Opcode::checkpoint, checkpoint, was});
    assembler_.emit({Opcode::push_failure});
  }
  expressions_.bind_variable(*fallback.it, was);
  set_diagnostic(converted, Gate::rule, {});
  expressions_.emit_into_register(converted.value, *fallback.value);
  emit_report(Action::converted, context, converted.value, was);
  emit_check(*slot.type, converted);
  if (reports) assembler_.emit({Opcode::pop_failure});
  emit_probe(&fallback, context.mode);
  assembler_.emit({Opcode::move, context.value, converted.value});
  assembler_.emit_jump(end_label);

  assembler_.bind_label(converted.on_failure);
  if (!reports) return;
  emit_rollback(checkpoint);
  assembler_.emit({Opcode::pop_failure, PopFlags::explain});
}

void Emitter::emit_fallback_value(const Fallback& fallback, const Type* type, CheckContext context) {
  // A result knows only the formulas that were validated in its own run.
  const auto has_formula = [&] {
    return type != nullptr && fallback.folded_value.is_any(make_kind_mask(Kind::string, Kind::list, Kind::object)) &&
           any_nested_type(*type, [](const Type& nested) { return nested.is(TypeKind::formula); });
  };
  if (!fallback.folded_value.is(Kind::absent) && !has_formula())
    return expressions_.emit_constant(context.value, fallback.folded_value);
  const Assembler::Scope scope(assembler_);
  context.span = fallback.span;
  set_diagnostic(context, Gate::rule, fallback.value->span.summarize());
  expressions_.emit_into_register(context.value, *fallback.value);
  if (type != nullptr) emit_check(*type, context);
}

void Emitter::emit_report(Action action, const CheckContext& context, Register now, Register was) {
  if (context.mode.quiet) return;
  const Assembler::Scope scope(assembler_);
  set_diagnostic(context, Gate::schema, {});
  assembler_.emit({Opcode::report, action, now, was});
}

void Emitter::emit_rollback(Register checkpoint) {
  if (options_.coverage == nullptr || !options_.coverage->retains_discarded_findings)
    assembler_.emit({Opcode::rollback, checkpoint});
}

std::string_view Emitter::find_probe_code(const void* node, CheckMode mode) const {
  return mode.quiet ? std::string_view() : get_probe_code(options_.coverage, node);
}

void Emitter::emit_probe(const void* node, CheckMode mode) {
  const std::string_view code = find_probe_code(node, mode);
  if (code.empty()) return;
  assembler_.emit(
      {Opcode::record_probe, 0, 0, 0, linker_.add_constant(Value::string(linker_.program.arena.copy_text(code)))});
}

}  // namespace gatelang::lang
