#include "emit/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace gatelang::lang {

void Assembler::throw_too_many_instructions() {
  throw ProgramTooLargeError(
      fmt::format("these rules are too large to compile: they need more than {} instructions", max_instructions));
}

Label Assembler::begin_procedure(std::size_t argument_count) {
  pending_.clear();
  labels_.clear();
  section_sizes_.assign(1, 0);
  level_ = 0;
  top_ = register_count_ = 0;
  reserve_registers(std::max<std::size_t>(argument_count, 1));
  source = {};
  return handler = failure_label_ = make_label();
}

Register Assembler::reserve_registers(std::size_t count) {
  if (top_ + count >= UINT16_MAX) {
    throw ProgramTooLargeError(
        fmt::format("this record or expression has too many parts to compile: it needs {} registers; the maximum is {}",
                    top_ + count, UINT16_MAX - 1));
  }
  const Register first = top_;
  top_ = static_cast<Register>(top_ + count);
  register_count_ = std::max(register_count_, top_);
  return first;
}

void Assembler::patch_loop_cost(std::size_t next_instruction) {
  const std::uint32_t level = pending_[next_instruction].position.level;
  pending_[next_instruction].instruction.c = static_cast<Register>(
      std::min<std::uint32_t>(section_sizes_[level] - pending_[next_instruction].position.index, UINT16_MAX));
}

Label Assembler::emit_deferring_handler(std::span<const Register> failed_registers, Label resume) {
  const Label entry = make_label();
  const ColdSection cold_section(*this, entry);
  source.diagnostic = nullptr;
  for (const Register failed : failed_registers.first(failed_registers.size() - 1)) {
    const Label next = make_label();
    emit({Opcode::defer_failure, failed}, next);
    bind_label(next);
  }
  emit({Opcode::defer_failure, failed_registers.back()}, resume);
  return entry;
}

void Assembler::emit_jump_if_failed(Register value, Label target) {
  const RecoverySection recovery_section(*this);
  emit({Opcode::jump_if_failed, value}, target);
}

void Assembler::end_procedure(Register result, runtime::Program& program, std::uint32_t procedure) {
  emit({Opcode::return_value, result});
  bind_label(failure_label_);
  emit({Opcode::unwind});

  const auto entry = static_cast<std::uint32_t>(program.code.size());
  if (entry > max_instructions) throw_too_many_instructions();
  std::exclusive_scan(section_sizes_.begin(), section_sizes_.end(), section_sizes_.begin(), 0U);
  const auto get_offset = [&](Position position) { return section_sizes_[position.level] + position.index; };
  primary_offsets_.assign(pending_.size() + 1, 0);
  bool has_recovery_code = false;
  for (const PendingInstruction& pending : pending_) {
    primary_offsets_[get_offset(pending.position) + 1] = pending.is_recovery_only ? 0 : 1;
    has_recovery_code |= pending.instruction.opcode == Opcode::defer_failure;
  }
  std::partial_sum(primary_offsets_.begin(), primary_offsets_.end(), primary_offsets_.begin());
  const std::uint32_t primary_size = primary_offsets_.back();
  const auto size = static_cast<std::uint32_t>(primary_size + (has_recovery_code ? pending_.size() : 0));
  program.code.resize(entry + size);
  program.source_map.resize(program.code.size());

  const auto get_address = [&](Position position, bool in_recovery) {
    return entry + (in_recovery ? primary_size + get_offset(position) : primary_offsets_[get_offset(position)]);
  };
  const auto write_instruction = [&](const PendingInstruction& pending, bool in_recovery) {
    const std::uint32_t index = get_address(pending.position, in_recovery);
    Instruction& instruction = program.code[index] = pending.instruction;
    if (pending.target.id != Label().id) {
      const bool targets_recovery = in_recovery || instruction.opcode == Opcode::defer_failure;
      instruction.operand = get_address(labels_[pending.target.id], targets_recovery) - index;
    }
    instruction.handler_offset =
        static_cast<std::int32_t>(get_address(labels_[pending.handler.id], in_recovery) - index);
    program.source_map[index] = pending.source;
  };
  for (const PendingInstruction& pending : pending_) {
    if (!pending.is_recovery_only) write_instruction(pending, false);
    if (has_recovery_code) write_instruction(pending, true);
  }
  runtime::Procedure& definition = program.procedures[procedure];
  definition.entry = entry;
  definition.size = size;
  definition.cost = primary_size;
  definition.register_count = register_count_;
}

}  // namespace gatelang::lang
