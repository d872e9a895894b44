#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "json/reader.hpp"
#include "vm/environment.hpp"
#include "vm/finding_recorder.hpp"

namespace gatelang::runtime {

/// Thrown when a formula exceeds one of its limits, so that no `else` can handle it. The machine's last failure names
/// the limit.
struct SandboxLimitExceeded {};

/// The bytecode interpreter. It owns scratch memory, so it supports one run at a time, on one thread.
class Machine {
 public:
  Environment environment;

  /// Returns the procedure's result, or `std::nullopt` after an unhandled failure. Throws LimitExceeded or
  /// SandboxLimitExceeded.
  std::optional<Value> run(std::uint32_t procedure, std::span<const Value> arguments);

  /// Returns the last failure of the last run, with its text copied into the environment's arena.
  Finding get_failure() const { return recorder_.get_failure(); }
  /// Returns the byte offset in the source of the check that failed last.
  std::uint32_t get_failure_offset() const { return recorder_.get_failure_offset(); }
  std::string_view get_failure_message() const { return recorder_.get_failure_message(); }

  /// Adds the last failure of a failed run to the result, unless it is already there.
  void report_failure() { recorder_.report_unhandled_failure(); }
  /// Call after a successful run. See `FindingRecorder::resolve_escalations`.
  std::optional<Finding> resolve_escalations() {
    if (!recorder_.has_escalations()) [[likely]]
      return {};
    return recorder_.resolve_escalations();
  }

  JsonReader& reader() { return reader_; }

 private:
  using InstructionPointer = const Instruction*;

#define GATELANG_PLACEMENT_inlined [[gnu::always_inline]] inline
#define GATELANG_PLACEMENT_framing [[gnu::always_inline]] inline
#define GATELANG_PLACEMENT_outlined
#define GATELANG_DECLARE(name, placement, ...) \
  GATELANG_PLACEMENT_##placement InstructionPointer op_##name(const Instruction& instr, Value* regs);
  GATELANG_ALL_OPCODES(GATELANG_DECLARE)
#undef GATELANG_DECLARE
  template <Opcode first, Opcode... rest>
  [[gnu::always_inline]] inline InstructionPointer run_sequence(const Instruction& instr, Value* regs);

  const Program& program() const { return *environment.program; }
  Arena& arena() const { return *environment.arena; }
  Budget& budget() { return environment.budget; }
  const DiagnosticInfo* get_diagnostic(const Instruction& instr) const {
    return program().get_source(instr).diagnostic;
  }
  bool is_call_too_deep() const {
    // Several procedures can apply to one value, so the call depth may exceed the value's depth. The limit stops
    // cycles.
    constexpr std::size_t calls_per_level = 16;
    return stack_.frames.size() / calls_per_level > environment.limits->answer_depth;
  }

  // machine.cpp
  void dispatch(InstructionPointer instr);
  [[gnu::cold]] void grow_stack(std::size_t register_count);

  // ops/failures.cpp
  [[gnu::cold]] InstructionPointer fail_type(const Instruction& instr, Value actual);
  [[gnu::cold]] InstructionPointer fail_evaluation(const Instruction& instr, std::string_view reason);
  [[gnu::cold]] InstructionPointer fail_condition(const Instruction& instr, Value actual);
  [[noreturn, gnu::cold, gnu::noinline]] void throw_call_depth_exceeded() const;
  [[gnu::cold]] void coerce_value(const Instruction& instr, Value& value, Value coerced, FailureCode code);

  // ops/expressions.cpp
  using Arithmetic = Value (*)(Value, Value, ArithmeticContext&);
  InstructionPointer apply_arithmetic(const Instruction& instr, Value* regs, Arithmetic operation,
                                      std::string_view symbol);
  [[gnu::cold, gnu::noinline]] InstructionPointer fail_operands(const Instruction& instr, const Value* regs,
                                                                std::string_view symbol);
  InstructionPointer add_or_concatenate(const Instruction& instr, Value* regs);
  InstructionPointer compare_slow_path(const Instruction& instr, Value* regs);
  InstructionPointer select_child(const Instruction& instr, Value& result, Value container, Value key);
  Value find_member_value(Value object, Value key);
  Value find_member_value(Value object, Value key, Register likely_slot) {
    if (object.is(Kind::object) && likely_slot < object.size() && object.members()[likely_slot].key.is_identical(key)) {
      return object.members()[likely_slot].value;
    }
    return find_member_value(object, key);
  }
  const ValueIndex* get_cached_index(Value container);

  // ops/scalars.cpp
  InstructionPointer check_string_slow_path(const Instruction& instr, Value& value);
  InstructionPointer check_for_junk(const Instruction& instr, Value text);
  InstructionPointer check_number_slow_path(const Instruction& instr, Value& value);
  InstructionPointer check_bool_slow_path(const Instruction& instr, Value& value);
  InstructionPointer check_member_slow_path(const Instruction& instr, Value& value);
  [[gnu::cold]] InstructionPointer fail_ref(const Instruction& instr, Value id);
  [[gnu::cold]] InstructionPointer fail_pattern(const Instruction& instr, Value text);

  // ops/records.cpp
  /// If `value` is a string that contains JSON of `expected_kind`, replaces it with the parsed value and returns true.
  bool decode_json_string(const Instruction& instr, Value& value, Kind expected_kind);
  InstructionPointer unpack_slow_path(const Instruction& instr, Value* regs);
  /// Moves each member that is the only variant spelling of an absent key from `unknown_members` into `fields`.
  void rename_keys(const Instruction& instr, Value* fields, std::vector<const Member*>& unknown_members);
  void record_computed_field(const Instruction& instr, Value actual);

  // ops/unknown_keys.cpp
  std::string describe_unknown_key(const Instruction& instr, Value key);
  /// Records a failure and returns true if one of `unknown_members` may hold the value of a declared field.
  bool reject_misplaced_value(const Instruction& instr, const Value* fields,
                              std::span<const Member* const> unknown_members);

  // ops/lists.cpp
  InstructionPointer begin_loop_slow_path(const Instruction& instr, Value* regs);
  Value copy_without_holes(Value container);

  // ops/plans.cpp. Both return the count of leading `items` that the plan accepts, and store those in `output`.
  std::size_t check_records(const ListPlan& list, std::span<const Value> items, Value* output);
  /// `members` is allocated storage for the fields of the first item.
  std::size_t check_reordered_records(const ListPlan& list, std::span<const Value> items, Value* output,
                                      Member* members);

  CallStack stack_;
  FindingRecorder recorder_{environment, stack_};
  std::optional<Value> result_;
  /// Hash indexes of the large containers that this run has searched, by the address and count of their children.
  std::map<std::pair<const void*, std::size_t>, ValueIndex> indexes_;
  /// Like `indexes_`, for lists that are searched by a comparison key.
  std::map<std::tuple<const void*, std::size_t, const Builtin*>, ValueIndex> key_indexes_;
  /// Scratch space for `unpack`, reused so that a given record with undeclared keys causes no allocation.
  std::vector<const Member*> unknown_members_;
  std::vector<std::uint32_t> unfilled_fields_;
  /// Scratch space for `check_reordered_records`.
  std::vector<std::uint32_t> member_slots_;
  std::vector<Value> scratch_registers_;
  JsonReader reader_;
};

}  // namespace gatelang::runtime
