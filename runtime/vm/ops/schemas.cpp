// The JSON Schema checks that have no equivalent among the language's types.

#include <algorithm>

#include "formats/schema_formats.hpp"
#include "json/value_formatting.hpp"
#include "values/number.hpp"
#include "values/numbers/digits.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

/// Marks are one byte per child, stored in a string value that only the mark instructions access.
std::span<char> as_mark_bytes(Value marks) { return {const_cast<char*>(marks.text().data()), marks.size()}; }

std::size_t get_loop_index(const Value* loop) { return static_cast<std::size_t>(loop[1].as_integer()); }

/// `divisor` must be positive. The cost depends on the digit counts, not on the exponents.
bool is_multiple(Value number, Value divisor, ArithmeticContext& context) {
  if (number.is(Kind::integer) && divisor.is(Kind::integer)) return number.as_integer() % divisor.as_integer() == 0;
  charge_digits(number, context.budget);
  charge_digits(divisor, context.budget);
  const numbers::Digits dividend_digits(number);
  const numbers::Digits divisor_digits(divisor);
  if (dividend_digits.sign() == 0) return true;
  // Above this order of magnitude, only the sign of a number's exponent is retained.
  constexpr std::int64_t max_order = 100'000'000'000'000;
  if (std::abs(divisor_digits.order()) > max_order)
    throw LimitExceeded(LimitKind::steps,
                        fmt::format("the exponent of `multipleOf` is too large: its magnitude exceeds {}", max_order));
  const std::int64_t zeros = dividend_digits.exponent() - divisor_digits.exponent();
  if (zeros < 0) return false;
  // Each zero adds one factor 2 and one factor 5, and the divisor has fewer than four of either per digit.
  const std::string scaled = dividend_digits.text().append(
      static_cast<std::size_t>(std::min<std::uint64_t>(static_cast<std::uint64_t>(zeros), 4 * divisor_digits.size())),
      '0');
  const Value residue = remainder(parse_number(context.arena.copy_text(scaled)),
                                  parse_number(context.arena.copy_text(divisor_digits.text())), context);
  if (residue.is(Kind::absent)) throw LimitExceeded(LimitKind::steps, std::string(context.error));
  return get_sign(residue) == 0;
}

}  // namespace

Machine::InstructionPointer Machine::op_check_multiple(const Instruction& instr, Value* regs) {
  const Value number = regs[instr.a];
  const Value divisor = program().constants[instr.operand];
  ArithmeticContext context{arena(), budget()};
  if (is_multiple(number, divisor, context)) return instr.next();
  return recorder_.record_failure(instr, {Gate::schema, {}}, number, [&] {
    return fmt::format("expected a multiple of {}, got {}", format_preview(divisor), format_preview(number));
  });
}

Machine::InstructionPointer Machine::op_check_format(const Instruction& instr, Value* regs) {
  const Value text = regs[instr.a];
  const SchemaFormat& format = get_schema_formats()[instr.c];
  budget().charge(text.size());
  if (format.is_valid(text.text())) return instr.next();
  if (instr.has(FormatFlags::allow_naive_time) && format.is_valid(std::string(text.text()) + 'Z')) return instr.next();
  return recorder_.record_failure(instr, {Gate::schema, {}}, text, [&] {
    return fmt::format("expected a valid {}, got {}", format.name, format_preview(text));
  });
}

Machine::InstructionPointer Machine::op_begin_marks(const Instruction& instr, Value* regs) {
  const std::size_t count = regs[instr.b].is_any(make_kind_mask(Kind::list, Kind::object)) ? regs[instr.b].size() : 0;
  budget().charge_bytes(count);
  regs[instr.a] = Value::string({arena().allocate_array<char>(count), count});
  std::ranges::fill(as_mark_bytes(regs[instr.a]), 0);
  return instr.next();
}

Machine::InstructionPointer Machine::op_set_mark(const Instruction& instr, Value* regs) {
  as_mark_bytes(regs[instr.a])[get_loop_index(regs + instr.b)] = 1;
  return instr.next();
}

Machine::InstructionPointer Machine::op_merge_marks(const Instruction& instr, Value* regs) {
  const std::span<char> marks = as_mark_bytes(regs[instr.a]);
  budget().charge_bytes(marks.size());
  std::ranges::transform(marks, as_mark_bytes(regs[instr.b]), marks.begin(),
                         [](char lhs, char rhs) { return std::max(lhs, rhs); });
  return instr.next();
}

Machine::InstructionPointer Machine::op_jump_if_marked(const Instruction& instr, Value* regs) {
  return as_mark_bytes(regs[instr.a])[get_loop_index(regs + instr.b)] != 0 ? instr.target() : instr.next();
}

}  // namespace gatelang::runtime
