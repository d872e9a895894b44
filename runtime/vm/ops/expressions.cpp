// The outlined handlers and the slow paths of expressions.

#include <algorithm>

#include "json/value_formatting.hpp"
#include "json/writer.hpp"
#include "values/number.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

/// Below this size, a linear search is faster than building an index.
constexpr std::size_t min_indexed_size = 64;

const void* get_children_address(Value container) {
  return container.is(Kind::list) ? static_cast<const void*>(container.items().data()) : container.members().data();
}

[[gnu::always_inline]] inline Value concatenate_strings(std::span<const Value> parts, Arena& arena, Budget& budget) {
  std::uint64_t total_size = 0;
  for (const Value& part : parts) total_size += part.size();
  budget.charge(1 + total_size / Budget::bytes_per_step);
  if (total_size > UINT32_MAX)
    throw LimitExceeded(LimitKind::memory,
                        fmt::format("a string of {} bytes is too long; the maximum is {}", total_size, UINT32_MAX));
  const auto size = static_cast<std::size_t>(total_size);
  if (size == 0) return Value::string(arena.copy_text({}));
  char* const start = arena.allocate_array<char>(size);
  char* end = start;
  for (const Value& part : parts) end = copy_blocks(part.text().data(), part.size(), end);
  return Value::string({start, size});
}

Value concatenate_lists(Value left, Value right, Arena& arena, Budget& budget) {
  const std::size_t size = std::size_t{left.size()} + right.size();
  budget.charge(size);
  auto* items = arena.allocate_array<Value>(size);
  std::ranges::copy(right.items(), std::ranges::copy(left.items(), items).out);
  return Value::list(items, size);
}

}  // namespace

Machine::InstructionPointer Machine::fail_operands(const Instruction& instr, const Value* regs,
                                                   std::string_view symbol) {
  return fail_evaluation(instr, fmt::format("{} cannot join {} and {}", symbol, get_kind_name(regs[instr.b]),
                                            get_kind_name(regs[instr.c])));
}

Machine::InstructionPointer Machine::apply_arithmetic(const Instruction& instr, Value* regs, Arithmetic operation,
                                                      std::string_view symbol) {
  const Value left = regs[instr.b];
  const Value right = regs[instr.c];
  if (!left.is_number() || !right.is_number()) [[unlikely]] {
    return fail_operands(instr, regs, symbol);
  }
  ArithmeticContext context{arena(), budget()};
  const Value result = operation(left, right, context);
  if (result.is(Kind::absent)) return fail_evaluation(instr, context.error);
  regs[instr.a] = result;
  return instr.next();
}

Machine::InstructionPointer Machine::add_or_concatenate(const Instruction& instr, Value* regs) {
  if (regs[instr.b].is_number()) return apply_arithmetic(instr, regs, add, "+");
  const Value parts[] = {regs[instr.b], regs[instr.c]};
  if (parts[0].is(Kind::string) && parts[1].is(Kind::string)) {
    regs[instr.a] = concatenate_strings(parts, arena(), budget());
  } else if (parts[0].is(Kind::list) && parts[1].is(Kind::list)) {
    regs[instr.a] = concatenate_lists(parts[0], parts[1], arena(), budget());
  } else {
    return apply_arithmetic(instr, regs, add, "+");
  }
  return instr.next();
}

Machine::InstructionPointer Machine::op_negate(const Instruction& instr, Value* regs) {
  if (!regs[instr.b].is_number())
    return fail_evaluation(instr, fmt::format("cannot negate {}", get_kind_name(regs[instr.b])));
  ArithmeticContext context{arena(), budget()};
  regs[instr.a] = negate(regs[instr.b], context);
  return regs[instr.a].is(Kind::absent) ? fail_evaluation(instr, context.error) : instr.next();
}

Machine::InstructionPointer Machine::compare_slow_path(const Instruction& instr, Value* regs) {
  const Value left = regs[instr.b];
  const Value right = regs[instr.c];
  if (instr.flags == Relation::equal || instr.flags == Relation::not_equal) {
    return equal(left, right, budget()) == (instr.flags == Relation::equal) ? instr.target() : instr.next();
  }
  int ordering = 0;
  if (left.is_number() && right.is_number()) {
    charge_digits(left, budget());
    charge_digits(right, budget());
    ordering = compare_numbers(left, right);
  } else if (left.is(Kind::string) && right.is(Kind::string)) {
    budget().charge_bytes(std::min(left.size(), right.size()));
    ordering = left.text().compare(right.text());
  } else {
    return fail_evaluation(instr, fmt::format("cannot compare {} with {}", get_kind_name(left), get_kind_name(right)));
  }
  const CompareFlags actual = ordering < 0   ? CompareFlags::less
                              : ordering > 0 ? CompareFlags::greater
                                             : CompareFlags::equal;
  return instr.has(actual) ? instr.target() : instr.next();
}

// Returns null for a small container or a first search. Without the index, a rule that looks up each element of one
// long list in another would take quadratic time.
const ValueIndex* Machine::get_cached_index(Value container) {
  if (container.size() < min_indexed_size) return nullptr;
  const bool is_list = container.is(Kind::list);
  const auto [entry, is_first_search] = indexes_.try_emplace({get_children_address(container), container.size()});
  if (is_first_search) return nullptr;
  if (entry->second.keys().empty()) {
    budget().charge(container.size());
    entry->second = ValueIndex(container.size(), arena());
    for (std::size_t index = 0; index < container.size(); ++index) {
      entry->second.add(is_list ? container.items()[index] : container.members()[index].key, budget());
    }
  }
  return &entry->second;
}

Value Machine::find_member_value(Value object, Value key) {
  if (!object.is(Kind::object)) return {};
  if (const ValueIndex* index = get_cached_index(object)) {
    const std::uint32_t slot = index->find(key, budget());
    return slot == ValueIndex::npos ? Value() : object.members()[slot].value;
  }
  budget().charge(object.size());
  for (const Member& member : object.members()) {
    if (equal(member.key, key, budget())) return member.value;
  }
  return {};
}

Machine::InstructionPointer Machine::select_child(const Instruction& instr, Value& result, Value container, Value key) {
  charge_digits(key, budget());
  if (container.is(Kind::object) && key.is(Kind::string)) {
    result = find_member_value(container, key);
  } else if (container.is(Kind::list) && key.is_number() && is_integral(key)) {
    const auto index = static_cast<std::uint64_t>(to_integer(key).value_or(-1));
    if (index >= container.size() && !instr.has(AccessFlags::optional_chain)) {
      return fail_evaluation(instr,
                             fmt::format("a list of {} has no element {}", container.size(), format_preview(key)));
    }
    result = index < container.size() ? container.items()[index] : Value();
  } else if (container.is_null_or_absent() && instr.has(AccessFlags::optional_chain)) {
    result = {};
  } else {
    return fail_evaluation(instr, fmt::format("cannot read {} of {}", format_preview(key), get_kind_name(container)));
  }
  return instr.next();
}

Machine::InstructionPointer Machine::op_contains(const Instruction& instr, Value* regs) {
  const Value needle = regs[instr.b];
  const Value container = regs[instr.c];
  bool found = false;
  const bool is_list = container.is(Kind::list);
  if (!is_list && !container.is(Kind::object)) {
    return fail_evaluation(instr, fmt::format("`in` takes a list or a map, not {}", get_kind_name(container)));
  } else if (instr.operand != Instruction::no_index) {
    // The operand is a function that maps the value and each element or key to a comparison key.
    const Builtin& key_function = *program().builtins[instr.operand].builtin;
    const auto compute_key = [&](Value value) {
      CallContext call{{arena(), budget()}, {&value, 1}, environment.today, key_function.context};
      return key_function.function(call);
    };
    ValueIndex& keys = key_indexes_[{get_children_address(container), container.size(), &key_function}];
    if (keys.keys().empty()) {
      budget().charge(container.size());
      keys = ValueIndex(container.size(), arena());
      for (std::size_t index = 0; index < container.size(); ++index) {
        if (!is_list && container.members()[index].value.is(Kind::absent)) continue;
        keys.add(compute_key(is_list ? container.items()[index] : container.members()[index].key), budget());
      }
    }
    found = keys.find(compute_key(needle), budget()) != ValueIndex::npos;
  } else if (!is_list) {
    found = !find_member_value(container, needle).is(Kind::absent);
  } else if (const ValueIndex* index = get_cached_index(container)) {
    found = index->find(needle, budget()) != ValueIndex::npos;
  } else {
    budget().charge(container.size());
    found = std::ranges::any_of(container.items(), [&](Value item) { return equal(item, needle, budget()); });
  }
  regs[instr.a] = Value::boolean(found);
  return instr.next();
}

Machine::InstructionPointer Machine::op_in_set(const Instruction& instr, Value* regs) {
  regs[instr.a] = Value::boolean(program().key_tables[instr.operand].find(regs[instr.b], budget()) != ValueIndex::npos);
  return instr.next();
}

Machine::InstructionPointer Machine::op_match_pattern(const Instruction& instr, Value* regs) {
  if (!regs[instr.b].is(Kind::string)) {
    return fail_evaluation(instr, fmt::format("`matches` takes a string, not {}", get_kind_name(regs[instr.b])));
  }
  budget().charge_bytes(regs[instr.b].size());
  regs[instr.a] = Value::boolean(program().patterns[instr.operand]->test(regs[instr.b].text(), budget()));
  return instr.next();
}

Machine::InstructionPointer Machine::op_make_list(const Instruction& instr, Value* regs) {
  auto* items = arena().allocate_array<Value>(instr.c);
  std::transform(regs + instr.b, regs + instr.b + instr.c, items,
                 [](Value item) { return item.is_null_or_absent() ? Value::null() : item; });
  regs[instr.a] = Value::list(items, instr.c);
  return instr.next();
}

Machine::InstructionPointer Machine::op_concatenate(const Instruction& instr, Value* regs) {
  const std::span<Value> parts(regs + instr.b, instr.c);
  for (Value& part : parts) {
    if (part.is(Kind::string)) [[likely]]
      continue;
    if (!part.is_any(number_kinds | make_kind_mask(Kind::boolean))) {
      return fail_evaluation(instr, fmt::format("cannot write {} into text", get_kind_name(part)));
    }
    charge_digits(part, budget());
    std::string formatted;
    write_json(formatted, part);
    part = Value::string(arena().copy_text(formatted));
  }
  regs[instr.a] = concatenate_strings(parts, arena(), budget());
  return instr.next();
}

Machine::InstructionPointer Machine::op_call_builtin(const Instruction& instr, Value* regs) {
  const auto& [descriptor, kinds] = program().builtins[instr.operand];
  const Builtin& builtin = *descriptor;
  const std::span<const Value> arguments(regs + instr.b, instr.c);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!arguments[index].is_any(kinds[std::min(index, kinds.size() - 1)])) [[unlikely]] {
      return fail_evaluation(instr, fmt::format("{} cannot take {}", builtin.usage, get_kind_name(arguments[index])));
    }
  }
  CallContext call{{arena(), budget()}, arguments, environment.today, builtin.context};
  const Value result = builtin.function(call);
  if (result.is(Kind::absent)) return fail_evaluation(instr, fmt::format("{}: {}", builtin.name, call.error));
  regs[instr.a] = result;
  return instr.next();
}

}  // namespace gatelang::runtime
