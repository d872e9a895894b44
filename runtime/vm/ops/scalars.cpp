// The slow paths (coercion and failure) of the checks of strings, numbers, bools, set members, ids and formulas.

#include <cmath>

#include "json/value_formatting.hpp"
#include "text/name_matching.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"
#include "values/number.hpp"
#include "vm/machine.hpp"
#include "vm/string_validator.hpp"

namespace gatelang::runtime {
namespace {

/// True if `value` is a string that equals the lowercase `literal`, apart from padding and letter case.
bool is_quoted_literal(Value value, std::string_view literal) {
  if (!value.is(Kind::string)) return false;
  const std::string_view text = trim_padding(value.text());
  return text.size() == literal.size() && to_lower(text) == literal;
}

Value parse_quoted_bool(Value value) {
  if (is_quoted_literal(value, "true")) return Value::boolean(true);
  return is_quoted_literal(value, "false") ? Value::boolean(false) : Value();
}

/// True for text such as `1.200`, in which the point may be a thousands separator.
bool has_ambiguous_point(std::string_view text) {
  text = trim_padding(text);
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t point = text.find('.');
  return point <= 3 && text.size() == point + 4 && !text.starts_with('0') && !text.contains('e') &&
         !text.contains('E') && try_parse_number(text).is_number();
}

/// Returns absent unless `text`, ignoring padding, is an unambiguous JSON number.
Value parse_quoted_number(std::string_view text) {
  return has_ambiguous_point(text) ? Value() : try_parse_number(trim_padding(text));
}

bool fits_double(Value number) {
  return (!number.is(Kind::big) && !has_large_exponent(number)) || std::isfinite(to_double(number));
}

/// `number` must be inside `range`. Describes the native type that it exceeds at an open end of the range, or returns
/// an empty string.
std::string_view find_exceeded_type(Value number, const Range& range, bool is_int) {
  const bool is_positive = get_sign(number) > 0;
  if (number.is(Kind::integer) || (is_positive ? range.high : range.low).is_number()) return {};
  // A bound that itself exceeds the type, as in `int in 1e30..`, disables the type's limit.
  const Value bound = is_positive ? range.low : range.high;
  const bool has_bound = bound.is_number() && (get_sign(bound) > 0) == is_positive;
  if (is_int && (!has_bound || to_integer(bound))) return "an int that fits 64 bits";
  return fits_double(number) || (has_bound && !fits_double(bound)) ? "" : "a number that fits a finite double";
}

/// Returns the bound that `number` violates, or absent.
Value find_exceeded_bound(Value number, const Range& range) {
  if (!range.low.is(Kind::absent) && compare_numbers(number, range.low) < 0) return range.low;
  if (!range.high.is(Kind::absent) && compare_numbers(number, range.high) > 0) return range.high;
  return {};
}

std::string format_range(const Range& range) {
  if (range.high.is(Kind::absent)) return "at least " + format_preview(range.low);
  if (range.low.is(Kind::absent)) return "at most " + format_preview(range.high);
  if (compare_numbers(range.low, range.high) == 0) return "exactly " + format_preview(range.low);
  return format_preview(range.low) + " to " + format_preview(range.high);
}

/// Returns true if `visit` returns true for any string or key within `value`.
template <class Visit>
bool any_nested_string(Value value, Budget& budget, Visit& visit) {
  budget.charge(1);
  if (value.is(Kind::string)) return visit(value);
  if (value.is(Kind::list)) {
    for (const Value item : value.items()) {
      if (any_nested_string(item, budget, visit)) return true;
    }
  } else if (value.is(Kind::object)) {
    for (const Member& member : value.members()) {
      if (visit(member.key) || any_nested_string(member.value, budget, visit)) return true;
    }
  }
  return false;
}

}  // namespace

Machine::InstructionPointer Machine::op_jump_if_blank(const Instruction& instr, Value* regs) {
  return regs[instr.a].is(Kind::string) && is_blank(regs[instr.a].text()) ? instr.target() : instr.next();
}

Machine::InstructionPointer Machine::op_jump_if_encoded_json(const Instruction& instr, Value* regs) {
  const std::string_view text = regs[instr.a].text();
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return instr.next();
  Value decoded = parse_quoted_bool(regs[instr.a]);
  if (text[start] == '{') decoded = Value::object(nullptr, 0);
  if (text[start] == '[') decoded = Value::list(nullptr, 0);
  if (decoded.is(Kind::absent)) decoded = try_parse_number(trim_padding(text));
  return decoded.is_any(instr.c) ? instr.target() : instr.next();
}

Machine::InstructionPointer Machine::check_string_slow_path(const Instruction& instr, Value& value) {
  if (value.is(Kind::null) && instr.has(StringFlags::allow_absent) && instr.has(StringFlags::coerce)) {
    coerce_value(instr, value, {}, FailureCode::null_as_absent);
    return instr.next();
  }
  if (value.is(Kind::absent) && instr.has(StringFlags::allow_absent)) return instr.next();
  if (!value.is(Kind::string)) return fail_type(instr, value);
  if (!instr.has(StringFlags::allow_blank) && is_blank(value.text())) {
    return recorder_.record_failure(instr, FailureCode::blank, value,
                                    [] { return "expected a string that is not blank"; });
  }
  const bool may_be_junk = instr.operand != Instruction::no_index &&
                           (instr.opcode == Opcode::run_reference ||
                            program().scanners[instr.operand]->may_match(value.text(), environment.answer_index));
  return may_be_junk ? check_for_junk(instr, value) : instr.next();
}

Machine::InstructionPointer Machine::check_for_junk(const Instruction& instr, Value text) {
  const JunkScanner& scanner = *program().scanners[instr.operand];
  const std::optional<JunkMatch> match = instr.opcode == Opcode::run_reference
                                             ? scanner.find_without_fast_paths(text.text(), budget())
                                             : scanner.find(text.text(), budget());
  if (!match) return instr.next();
  return recorder_.record_failure(
      instr, {Gate::junk, std::string_view(match->rule->name)}, text, [&](std::string& message) {
        constexpr std::size_t max_quote_length = 80;
        append_parts(message, "junk pattern ", match->rule->list, ".", match->rule->name, " matches \"",
                     escape_for_display(match->text, max_quote_length), "\"");
      });
}

Machine::InstructionPointer Machine::op_check_junk(const Instruction& instr, Value* regs) {
  const JunkScanner& scanner = *program().scanners[instr.operand];
  auto contains_junk = [&](Value text) {
    return (instr.opcode == Opcode::run_reference || scanner.may_match(text.text(), environment.answer_index)) &&
           check_for_junk(instr, text) != instr.next();
  };
  return any_nested_string(regs[instr.a], budget(), contains_junk) ? instr.on_failure() : instr.next();
}

Machine::InstructionPointer Machine::check_number_slow_path(const Instruction& instr, Value& value) {
  const bool is_quoted = value.is(Kind::string) && instr.has(NumberFlags::coerce);
  if (is_quoted && has_ambiguous_point(value.text())) {
    return recorder_.record_failure(instr, FailureCode::wrong_type, value, [&] {
      return fmt::format("expected {}, got the string {}, whose point may separate thousands",
                         get_diagnostic(instr)->subject, format_preview(value));
    });
  }
  Value number = is_quoted ? parse_quoted_number(value.text()) : value;
  if (!number.is_number()) return fail_type(instr, value);
  charge_digits(number, budget());
  if (instr.has(NumberFlags::integer)) {
    if (!is_integral(number)) return fail_type(instr, value);
    if (const auto integer = to_integer(number)) number = Value::integer(*integer);
  }
  if (value.is(Kind::string)) coerce_value(instr, value, number, FailureCode::string_to_number);
  value = number;

  const Range& range = program().ranges[instr.operand];
  const Value bound = find_exceeded_bound(number, range);
  if (bound.is(Kind::absent)) {
    if (!instr.has(NumberFlags::native_range)) return instr.next();
    const std::string_view expected = find_exceeded_type(number, range, instr.has(NumberFlags::integer));
    if (expected.empty()) return instr.next();
    return recorder_.record_failure(instr, FailureCode::out_of_range, number, [&] {
      return fmt::format("expected {}, got {}", expected, format_preview(number));
    });
  }
  const auto describe = [&](std::string& message) {
    append_parts(message, "expected ", format_range(range), ", got ", number);
  };
  if (!instr.has(NumberFlags::clamp))
    return recorder_.record_failure(instr, FailureCode::out_of_range, number, describe);
  recorder_.record_finding(instr, FailureCode::out_of_range, Action::clamped, number, bound, describe);
  value = bound;
  return instr.next();
}

Machine::InstructionPointer Machine::check_bool_slow_path(const Instruction& instr, Value& value) {
  const Value parsed = instr.has(CoerceFlags::coerce) ? parse_quoted_bool(value) : Value();
  if (parsed.is(Kind::absent)) return fail_type(instr, value);
  coerce_value(instr, value, parsed, FailureCode::string_to_bool);
  return instr.next();
}

Machine::InstructionPointer Machine::op_coerce_null(const Instruction& instr, Value* regs) {
  if (!is_quoted_literal(regs[instr.a], "null")) return instr.next();
  coerce_value(instr, regs[instr.a], Value::null(), FailureCode::string_to_null);
  return instr.target();
}

Machine::InstructionPointer Machine::op_check_date(const Instruction& instr, Value* regs) {
  Value& value = regs[instr.a];
  if (!value.is(Kind::string)) return fail_type(instr, value);
  if (parse_date(value.text())) return instr.next();
  const std::string_view trimmed = trim_padding(value.text());
  if (!instr.has(CoerceFlags::coerce) || !parse_date(trimmed)) return fail_type(instr, value);
  coerce_value(instr, value, Value::string(trimmed), FailureCode::padding);
  return instr.next();
}

Machine::InstructionPointer Machine::check_member_slow_path(const Instruction& instr, Value& value) {
  if (value.is(Kind::absent)) return fail_type(instr, value);
  const KeyTable& set = program().key_tables[instr.operand];
  const auto accept = [&](std::uint32_t index, FailureCode code) {
    if (index != ValueIndex::npos) coerce_value(instr, value, set.keys()[index], code);
    return index != ValueIndex::npos;
  };
  if (value.is(Kind::string) && instr.has(CoerceFlags::coerce) &&
      (accept(set.find_in_any_spelling(value.text(), budget()), FailureCode::letter_case) ||
       accept(set.find(parse_quoted_number(value.text()), budget()), FailureCode::string_to_number) ||
       accept(set.find(parse_quoted_bool(value), budget()), FailureCode::string_to_bool))) {
    return instr.next();
  }
  return recorder_.record_failure(instr, FailureCode::not_in_set, value, [&](std::string& message) {
    append_part(message, "expected ");
    append_alternatives(message, set.keys());
    append_parts(message, ", got ", value);
  });
}

Machine::InstructionPointer Machine::fail_ref(const Instruction& instr, Value id) {
  if (id.is(Kind::absent)) return fail_type(instr, id);
  return recorder_.record_failure(instr, FailureCode::unknown_id, id, [&](std::string& message) {
    const std::span<const Value> ids = environment.prepared.tables[instr.operand].ids.keys();
    const bool needs_quotes = id.is_number() && !ids.empty() && ids.front().is(Kind::string);
    append_parts(message, id, " is not in ", program().tables[instr.operand].source,
                 needs_quotes ? ", whose ids are strings" : "");
  });
}

Machine::InstructionPointer Machine::fail_pattern(const Instruction& instr, Value text) {
  const Pattern& pattern = *program().patterns[instr.operand];
  return recorder_.record_failure(instr, FailureCode::no_match, text, [&](std::string& message) {
    append_parts(message, text, " does not match /", pattern.source(), "/", pattern.flags());
  });
}

Machine::InstructionPointer Machine::op_check_size(const Instruction& instr, Value* regs) {
  const Value value = regs[instr.a];
  std::size_t size = value.size();
  if (!value.is(Kind::list)) budget().charge_bytes(size);
  if (value.is(Kind::string)) size = count_code_points(value.text());
  if (value.is(Kind::object)) {
    for (const Member& member : value.members()) size -= member.value.is(Kind::absent) ? 1 : 0;
  }
  const Range& range = program().ranges[instr.operand];
  const auto count = static_cast<std::int64_t>(size);
  if (range.contains_integer(count)) return instr.next();
  if (find_exceeded_bound(Value::integer(count), range).is(Kind::absent)) return instr.next();
  return recorder_.record_failure(instr, FailureCode::wrong_size, value, [&] {
    const char* unit = value.is(Kind::string) ? "character" : value.is(Kind::list) ? "element" : "key";
    const std::string bounds = format_range(range);
    return fmt::format("expected {} {}{}, got {}", bounds, unit, bounds.ends_with(" 1") ? "" : "s", size);
  });
}

Machine::InstructionPointer Machine::op_validate_string(const Instruction& instr, Value* regs) {
  const std::span<Value> operands(regs + instr.b, instr.c);
  const StringValidation validation{
      regs[instr.a], operands.first(operands.size() - 1), operands.back(), environment, recorder_, instr};
  return program().string_validators[instr.operand]->validate_string(validation) ? instr.next() : instr.on_failure();
}

Machine::InstructionPointer Machine::op_check_formula(const Instruction& instr, Value* regs) {
  // The address of the text identifies the formula in the released value, so no other string may share it.
  const Value formula = Value::string(arena().copy_text(regs[instr.a].text()));
  const Value* operands = regs + instr.b;
  const FormulaValidator& validator = *program().formulas[instr.operand];
  CheckedFormula& checked = *arena().create<CheckedFormula>(&validator, formula.text(), operands[0], operands[2]);
  CheckedFormulas* checked_formulas = environment.result != nullptr ? &environment.result->formulas : nullptr;
  const FormulaValidationResult validation = validator.validate_formula(
      {checked, *environment.limits, budget(), arena(), operands[1], environment.today, operands[3], checked_formulas});
  checked.has_failed = !validation.failure.code.empty();
  if (checked_formulas != nullptr) checked_formulas->insert_or_assign(checked.text.data(), &checked);
  if (checked.has_failed) {
    if (validation.exceeds_limit && get_diagnostic(instr) == nullptr)
      throw LimitExceeded(LimitKind::steps, validation.failure.message);
    const InstructionPointer handler = recorder_.record_failure(instr, {Gate::sandbox, validation.failure.code},
                                                                formula, [&] { return validation.failure.message; });
    if (validation.exceeds_limit) throw SandboxLimitExceeded{};
    return handler;
  }
  for (const FormulaDiagnostic& warning : validation.warnings) {
    recorder_.record_finding(instr, {Gate::sandbox, warning.code}, Action::warned, {}, {},
                             [&] { return warning.message; });
  }
  // An input is unused only if no formula of its form reads it, so that warning waits for the end of the check.
  if (const DiagnosticInfo* diagnostic = get_diagnostic(instr);
      diagnostic != nullptr && !checked.unused_inputs.empty()) {
    JsonPath location;
    build_path(location, program(), stack_, instr, {});
    checked.unused_input_warning = arena().create<Finding>(Finding{.gate = Gate::sandbox,
                                                                   .action = Action::warned,
                                                                   .code = FailureCode::unused_input,
                                                                   .path = arena().copy_text(location.path),
                                                                   .field = arena().copy_text(location.field),
                                                                   .file = diagnostic->file,
                                                                   .line = diagnostic->line});
  }
  regs[instr.a] = formula;
  return instr.next();
}

}  // namespace gatelang::runtime
