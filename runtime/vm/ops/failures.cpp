// The instructions that record failures and findings, and the failures that several instructions share.

#include <utility>

#include "json/value_formatting.hpp"
#include "vm/function_body.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

/// A register is marked as failed if it holds an empty list at this address.
const Value failed_marker;

}  // namespace

Machine::InstructionPointer Machine::fail_type(const Instruction& instr, Value actual) {
  const bool is_missing = actual.is(Kind::absent);
  return recorder_.record_failure(instr, is_missing ? FailureCode::missing : FailureCode::wrong_type, actual,
                                  [&](std::string& message) {
                                    const std::string_view expected = get_diagnostic(instr)->subject;
                                    if (is_missing)
                                      return append_parts(message, "expected ", expected, ", but the field is missing");
                                    append_parts(message, "expected ", expected, ", got ", actual);
                                  });
}

Machine::InstructionPointer Machine::fail_evaluation(const Instruction& instr, std::string_view reason) {
  const DiagnosticInfo* diagnostic = get_diagnostic(instr);
  if (diagnostic == nullptr) return instr.on_failure();
  if (diagnostic == &function_body_diagnostic && !stack_.frames.empty()) {
    // Record the failure in the frame of the caller, and then unwind as usual.
    const CallStack::Frame caller = stack_.frames.back();
    Value* const registers = std::exchange(stack_.current, stack_.registers.data() + caller.base);
    stack_.frames.pop_back();
    fail_evaluation(*caller.call, reason);
    stack_.frames.push_back(caller);
    stack_.current = registers;
    return instr.on_failure();
  }
  recorder_.record_failure(instr, {diagnostic->gate, diagnostic->code}, {}, [&] {
    if (diagnostic->subject.empty()) return std::string(reason);
    return fmt::format("cannot evaluate {}: {}", diagnostic->subject, reason);
  });
  if (!diagnostic->subject.empty()) recorder_.set_feedback(std::string(reason));
  return instr.on_failure();
}

Machine::InstructionPointer Machine::fail_condition(const Instruction& instr, Value actual) {
  return fail_evaluation(instr, fmt::format("a condition must be a bool, not {}", get_kind_name(actual)));
}

void Machine::throw_call_depth_exceeded() const {
  throw LimitExceeded(LimitKind::depth,
                      fmt::format("the checks are nested too deeply: {} calls, with limits.answer_depth = {}",
                                  stack_.frames.size(), environment.limits->answer_depth));
}

void Machine::coerce_value(const Instruction& instr, Value& value, Value coerced, FailureCode code) {
  recorder_.record_finding(instr, code, Action::coerced, value, coerced, [&](std::string& message) {
    append_parts(message, "read ", value, " as ");
    coerced.is(Kind::absent) ? append_part(message, "absent") : append_part(message, coerced);
  });
  value = coerced;
}

Machine::InstructionPointer Machine::op_fail(const Instruction& instr, Value* regs) {
  const DiagnosticInfo* diagnostic = get_diagnostic(instr);
  if (diagnostic == nullptr) return instr.on_failure();
  const Value actual = instr.has(FailFlags::has_value) ? regs[instr.b] : Value();
  const Value* quoted = regs + instr.a;
  const bool is_verbatim = instr.has(FailFlags::verbatim) && quoted->is(Kind::string);
  recorder_.record_failure(instr, {diagnostic->gate, diagnostic->code}, actual, [&](std::string& message) {
    if (is_verbatim) return append_part(message, quoted->text());
    for (std::size_t index = 0; index < diagnostic->message_parts.size(); ++index) {
      const std::size_t preview_start = message.size();
      if (index > 0) append_part(message, quoted[index - 1]);
      if (!diagnostic->feedback_parts.empty()) {
        append_parts(recorder_.get_feedback_buffer(), std::string_view(message).substr(preview_start),
                     diagnostic->feedback_parts[index]);
      }
      append_part(message, diagnostic->message_parts[index]);
    }
  });
  return instr.on_failure();
}

Machine::InstructionPointer Machine::op_defer_failure(const Instruction& instr, Value* regs) {
  regs[instr.a] = Value::list(&failed_marker, 0);
  if (recorder_.report_unhandled_failure()) return instr.target();
  result_.reset();
  static constexpr Instruction stop{};
  return &stop;
}

Machine::InstructionPointer Machine::op_jump_if_failed(const Instruction& instr, Value* regs) {
  if (!regs[instr.a].is(Kind::list) || regs[instr.a].items().data() != &failed_marker) return instr.next();
  recorder_.mark_failure_reported();
  return instr.target();
}

Machine::InstructionPointer Machine::op_fail_deferred(const Instruction& instr, Value*) {
  recorder_.mark_failure_reported();
  return instr.on_failure();
}

Machine::InstructionPointer Machine::op_push_failure(const Instruction& instr, Value*) {
  recorder_.push_failure();
  return instr.next();
}

Machine::InstructionPointer Machine::op_pop_failure(const Instruction& instr, Value*) {
  recorder_.pop_failure(instr.has(PopFlags::explain));
  return instr.next();
}

Machine::InstructionPointer Machine::op_rollback(const Instruction& instr, Value* regs) {
  recorder_.discard_findings_after(static_cast<std::size_t>(regs[instr.a].as_integer()));
  return instr.next();
}

Machine::InstructionPointer Machine::op_report(const Instruction& instr, Value* regs) {
  const auto action = static_cast<Action>(instr.flags);
  // A downgrade that leaves the value unchanged is only a warning.
  if (action == Action::escalated) {
    recorder_.report_last_failure(instr, action, {}, {});
  } else if (action == Action::warned ||
             (action == Action::downgraded && equal(regs[instr.a], regs[instr.b], budget()))) {
    recorder_.report_last_failure(instr, Action::warned, {}, {});
  } else {
    recorder_.report_last_failure(instr, action, regs[instr.b], regs[instr.a]);
  }
  return instr.next();
}

Machine::InstructionPointer Machine::op_record_probe(const Instruction& instr, Value*) {
  environment.result->findings.push_back({.code = program().constants[instr.operand].text()});
  return instr.next();
}

}  // namespace gatelang::runtime
