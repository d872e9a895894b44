// Instructions on entire lists and maps: loops, `unique`, `one per`, and the indexing of given tables.

#include <algorithm>

#include "json/value_formatting.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

Value make_index_value(std::size_t index) { return Value::integer(static_cast<std::int64_t>(index)); }

/// Records that the `id` of a table's `row` is missing or repeated.
[[gnu::cold, gnu::noinline]] const Instruction* fail_row(FindingRecorder& recorder, const Instruction& instr,
                                                         const TableSpec& spec, Value row, Value id) {
  if (id.is_null_or_absent()) {
    return recorder.record_failure(instr, FailureCode::missing, row, [&](std::string& message) {
      const std::string_view key = spec.key.is(Kind::absent) ? "value" : spec.key.text();
      append_parts(message, "a row of ", spec.source, " has no ", key, ": ", row);
    });
  }
  return recorder.record_failure(instr, FailureCode::duplicate, row, [&](std::string& message) {
    append_parts(message, "two records of ", spec.source, " have the ", spec.key.text(), " ", id);
  });
}

/// `ValueIndex::add` on a copy, unless it is inlined for `id`. If its address escaped, `ids` could not stay in
/// registers.
[[gnu::always_inline]] inline std::uint32_t add_id(ValueIndex& ids, Value id, Budget& budget) {
  if (id.is(Kind::string) && id.size() <= max_short_string_size) [[likely]]
    return ids.add(id, budget);
  ValueIndex copy = ids;
  const std::uint32_t existing_index = copy.add(id, budget);
  ids = copy;
  return existing_index;
}

}  // namespace

Machine::InstructionPointer Machine::begin_loop_slow_path(const Instruction& instr, Value* regs) {
  Value& source = regs[instr.b];
  const Kind expected_kind = instr.has(LoopFlags::over_map) ? Kind::object : Kind::list;
  if (!source.is(expected_kind) &&
      !(instr.has(LoopFlags::coerce) && decode_json_string(instr, source, expected_kind))) {
    if (instr.has(LoopFlags::checks_type)) return fail_type(instr, source);
    return fail_evaluation(instr, fmt::format("expected a list, got {}", format_preview(source)));
  }
  regs[instr.a] = source;
  regs[instr.a + 1] = Value::integer(-1);
  if (instr.has(LoopFlags::collects)) {
    regs[instr.a + 2] = expected_kind == Kind::list ? Value::list(arena().allocate_array<Value>(source.size()), 0)
                                                    : Value::object(arena().allocate_array<Member>(source.size()), 0);
  }
  return instr.next();
}

Machine::InstructionPointer Machine::op_append_member(const Instruction& instr, Value* regs) {
  if (regs[instr.b].is(Kind::absent)) return instr.target();
  const std::span<const Member> output = regs[instr.a + 2].members();
  const_cast<Member*>(output.data())[output.size()] = {regs[instr.b + 1], regs[instr.b]};
  regs[instr.a + 2] = Value::object(output.data(), output.size() + 1);
  return instr.target();
}

Value Machine::copy_without_holes(Value container) {
  Value* output = arena().allocate_array<Value>(container.size());
  const Value* end =
      std::ranges::remove_copy_if(container.items(), output, [](Value item) { return item.is(Kind::absent); }).out;
  return Value::list(output, static_cast<std::size_t>(end - output));
}

Machine::InstructionPointer Machine::op_check_unique(const Instruction& instr, Value* regs) {
  const Value container = regs[instr.a];
  const bool has_key_field = instr.operand != Instruction::no_index;
  budget().charge(container.size());
  if (container.size() < 2) return instr.next();
  ValueIndex seen(container.size(), arena());
  for (std::size_t index = 0; index < container.size(); ++index) {
    // A map is checked when coercion may have made two of its keys equal.
    const Value item = container.is(Kind::list) ? container.items()[index] : container.members()[index].key;
    const auto get_id = [&](Value row) {
      return has_key_field ? find_member_value(row, program().constants[instr.operand], instr.c) : row;
    };
    const Value id = get_id(item);
    if (id.is(Kind::absent)) continue;
    const Value comparison_key = instr.has(UniqueFlags::has_keys) ? get_id(regs[instr.b].items()[index]) : id;
    if (seen.add(comparison_key, budget()) == ValueIndex::npos) continue;
    const auto describe = [&] {
      const std::string key = has_key_field ? fmt::format("{} ", program().constants[instr.operand].text()) : "";
      return fmt::format("{}{} appears more than once", key, format_preview(id));
    };
    const ChildSegment child{container.is(Kind::list) ? make_index_value(index) : item};
    if (!instr.has(UniqueFlags::drop_duplicates))
      return recorder_.record_failure(instr, FailureCode::duplicate, item, describe, child);
    recorder_.record_finding(instr, FailureCode::duplicate, Action::dropped, item, {}, describe, child);
    // Mutation is safe: the list is the output of the preceding loop, and is not shared yet.
    const_cast<Value&>(container.items()[index]) = {};
  }
  return instr.next();
}

Machine::InstructionPointer Machine::op_align_rows(const Instruction& instr, Value* regs) {
  const TableSpec& spec = program().tables[instr.operand];
  const ValueIndex& ids = environment.prepared.tables[instr.operand].ids;
  const std::span<const Value> actual_rows = regs[instr.a].items();
  const std::size_t row_count = ids.keys().size();
  budget().charge(actual_rows.size() + row_count);
  auto* aligned = arena().allocate_array<Value>(row_count);
  std::fill_n(aligned, row_count, Value());

  std::size_t placed_count = 0;
  std::size_t expected_row = 0;
  bool in_order = true;
  for (std::size_t index = 0; index < actual_rows.size(); ++index) {
    if (actual_rows[index].is(Kind::absent)) continue;
    const Value id = find_member_value(actual_rows[index], spec.key, instr.c);
    const bool is_expected_row = expected_row < row_count && id.is_identical(ids.keys()[expected_row]);
    const std::size_t row = is_expected_row ? expected_row : ids.find(id, budget());
    if (row == ValueIndex::npos) {
      const auto describe = [&](std::string& message) { append_parts(message, id, " is not in ", spec.source); };
      recorder_.record_finding(instr, FailureCode::unknown_id, Action::dropped, actual_rows[index], {}, describe,
                               ChildSegment{make_index_value(index)});
    } else if (!aligned[row].is(Kind::absent)) {
      const auto describe = [&](std::string& message) { append_parts(message, id, " is already answered"); };
      recorder_.record_finding(instr, FailureCode::duplicate, Action::dropped, actual_rows[index], {}, describe,
                               ChildSegment{make_index_value(index)});
    } else {
      aligned[row] = actual_rows[index];
      in_order = in_order && row >= expected_row;
      expected_row = row + 1;
      ++placed_count;
      continue;
    }
    // As in `check_unique`, the list is not shared yet.
    if (instr.has(AlignFlags::prune_only)) const_cast<Value&>(actual_rows[index]) = {};
  }
  if (instr.has(AlignFlags::prune_only)) return instr.next();
  if (!in_order) {
    const auto collect_ids = [&](Value list) {
      const std::span<const Value> items = copy_without_holes(list).items();
      Value* keys = arena().allocate_array<Value>(items.size());
      std::ranges::transform(items, keys, [&](Value item) { return find_member_value(item, spec.key, instr.c); });
      return Value::list(keys, items.size());
    };
    recorder_.record_finding(instr, FailureCode::out_of_order, Action::reordered, collect_ids(regs[instr.a]),
                             collect_ids(Value::list(aligned, row_count)),
                             [&](std::string& message) { append_parts(message, "put in the order of ", spec.source); });
  }
  regs[instr.a] = Value::list(aligned, row_count);
  return placed_count == row_count ? instr.next() : instr.on_failure();
}

Machine::InstructionPointer Machine::op_record_missing_row(const Instruction& instr, Value* regs) {
  const TableSpec& spec = program().tables[instr.operand];
  const Value id =
      environment.prepared.tables[instr.operand].ids.keys()[static_cast<std::size_t>(regs[instr.a + 1].as_integer())];
  regs[instr.b] = id;
  recorder_.record_failure(instr, FailureCode::missing_row, {}, [&](std::string& message) {
    append_parts(message, "no usable answer for ", spec.key.text(), " ", id, " of ", spec.source);
  });
  return instr.next();
}

Machine::InstructionPointer Machine::op_index_table(const Instruction& instr, Value* regs) {
  const TableSpec& spec = program().tables[instr.operand];
  // An optional list that the host omitted has no rows.
  const Value rows = regs[instr.a].is_null_or_absent() ? Value::list(nullptr, 0) : regs[instr.a];
  if (!rows.is(Kind::list)) return fail_evaluation(instr, fmt::format("expected a list, got {}", format_preview(rows)));
  budget().charge(rows.size());
  ValueIndex ids(rows.size(), arena());
  const Value key = spec.key;
  const Register key_slot = spec.key_slot;
  const bool has_key_field = !key.is(Kind::absent);
  const auto get_id = [&](Value row) { return has_key_field ? find_member_value(row, key, key_slot) : row; };
  // An insertion makes three dependent loads, each of which misses the cache in a large table: the row's member, the
  // text of its id, and the slot. Each is prefetched one `lookahead` before the next.
  constexpr std::size_t lookahead = 8;
  const std::span<const Value> items = rows.items();
  const std::size_t prefetch_end = ids.is_large() ? items.size() - 3 * lookahead : 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index < prefetch_end) [[unlikely]] {
      if (const Value row = items[index + 3 * lookahead]; row.is(Kind::object) && key_slot < row.size())
        __builtin_prefetch(&row.members()[key_slot]);
      if (const Value id = get_id(items[index + 2 * lookahead]); id.is(Kind::string))
        __builtin_prefetch(id.text().data());
      ValueIndex(ids).prefetch(get_id(items[index + lookahead]));
    }
    const Value id = get_id(items[index]);
    if (id.is_null_or_absent() || (add_id(ids, id, budget()) != ValueIndex::npos && has_key_field)) [[unlikely]]
      return fail_row(recorder_, instr, spec, items[index], id);
  }
  environment.prepared.tables[instr.operand] = {ids, has_key_field ? rows.items().data() : ids.keys().data()};
  return instr.next();
}

}  // namespace gatelang::runtime
