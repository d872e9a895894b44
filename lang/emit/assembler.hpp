#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "vm/program.hpp"

namespace gatelang::lang {

using runtime::AccessFlags;
using runtime::AlignFlags;
using runtime::AppendFlags;
using runtime::CoerceFlags;
using runtime::CompareFlags;
using runtime::FailFlags;
using runtime::FormatFlags;
using runtime::Instruction;
using runtime::LoopFlags;
using runtime::NumberFlags;
using runtime::Opcode;
using runtime::PopFlags;
using runtime::Register;
using runtime::StringFlags;
using runtime::UniqueFlags;
using runtime::UnpackFlags;
using runtime::ValidationFlags;

/// The rules need more registers or instructions than bytecode can hold.
class ProgramTooLargeError : public std::length_error {
 public:
  using std::length_error::length_error;
};

struct Label {
  std::uint32_t id = UINT32_MAX;
};

/// Builds one procedure at a time. It allocates registers, resolves labels, and moves cold code after the hot path.
///
/// A procedure that has a `defer_failure` is laid out twice. That instruction jumps into the second copy, the recovery
/// code, which looks for further failures. Only that copy has the instructions that skip what depends on a failure, so
/// a valid answer never runs them.
class Assembler {
 public:
  /// The source map entry and the failure handler of the instructions that are emitted next.
  runtime::SourceMapEntry source;
  Label handler;

  /// Starts a procedure whose first registers are its arguments. Returns the label that fails the procedure.
  Label begin_procedure(std::size_t argument_count);
  void end_procedure(Register result, runtime::Program& program, std::uint32_t procedure);

  Register reserve_registers(std::size_t count = 1);
  Register first_free_register() const { return top_; }

  Label make_label() {
    labels_.emplace_back();
    return {static_cast<std::uint32_t>(labels_.size() - 1)};
  }
  void bind_label(Label label) { labels_[label.id] = {level_, section_sizes_[level_]}; }

  /// Returns an index for `patch_loop_cost`. If `target` is set, it becomes the instruction's operand.
  std::size_t emit(Instruction instruction, Label target = {}) {
    pending_.push_back({instruction, source, target, handler, {level_, section_sizes_[level_]++}, is_recovery_only_});
    if (pending_.size() > max_instructions) throw_too_many_instructions();
    return pending_.size() - 1;
  }
  void emit_jump(Label target) { emit({Opcode::jump}, target); }
  void emit_jump_if_kind(Register value, runtime::KindMask kinds, Label target) {
    emit({Opcode::jump_if_kind, value, 0, kinds}, target);
  }
  /// Emits a handler that reports the failure, marks each of `failed_registers`, and resumes at `resume` in the
  /// recovery code. Returns its label.
  Label emit_deferring_handler(std::span<const Register> failed_registers, Label resume);
  /// In the recovery code, jumps to `target` if a deferring handler has marked `value`.
  void emit_jump_if_failed(Register value, Label target);
  /// Sets the cost of a `loop_next` to the number of instructions emitted in its section since it.
  void patch_loop_cost(std::size_t next_instruction);

  /// On destruction, frees the registers reserved since construction, and restores `source` and `handler`.
  class Scope {
   public:
    explicit Scope(Assembler& assembler)
        : assembler_(assembler), top_(assembler.top_), source_(assembler.source), handler_(assembler.handler) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      assembler_.top_ = top_;
      assembler_.source = source_;
      assembler_.handler = handler_;
    }

   private:
    Assembler& assembler_;
    Register top_;
    runtime::SourceMapEntry source_;
    Label handler_;
  };

  /// A Scope whose instructions appear only in the recovery code.
  class RecoverySection {
   public:
    explicit RecoverySection(Assembler& assembler)
        : scope_(assembler),
          assembler_(assembler),
          was_recovery_only_(std::exchange(assembler.is_recovery_only_, true)) {}
    RecoverySection(const RecoverySection&) = delete;
    RecoverySection& operator=(const RecoverySection&) = delete;
    ~RecoverySection() { assembler_.is_recovery_only_ = was_recovery_only_; }

   private:
    Scope scope_;
    Assembler& assembler_;
    bool was_recovery_only_;
  };

  /// A Scope whose instructions are placed after the enclosing section, so that the hot path does not jump over them.
  class ColdSection {
   public:
    ColdSection(Assembler& assembler, Label entry) : scope_(assembler), assembler_(assembler) {
      if (++assembler.level_ == assembler.section_sizes_.size()) assembler.section_sizes_.push_back(0);
      assembler.bind_label(entry);
    }
    ColdSection(const ColdSection&) = delete;
    ColdSection& operator=(const ColdSection&) = delete;
    ~ColdSection() { --assembler_.level_; }

   private:
    Scope scope_;
    Assembler& assembler_;
  };

 private:
  static constexpr std::size_t max_instructions = std::size_t{1} << 22;
  [[noreturn]] static void throw_too_many_instructions();

  /// Level 0 is the hot path. Each nested ColdSection adds one level.
  struct Position {
    std::uint32_t level = 0;
    std::uint32_t index = 0;
  };
  struct PendingInstruction {
    Instruction instruction;
    runtime::SourceMapEntry source;
    Label target;
    Label handler;
    Position position;
    bool is_recovery_only;
  };

  std::vector<PendingInstruction> pending_;
  std::vector<Position> labels_;
  std::vector<std::uint32_t> section_sizes_;
  /// Scratch space for `end_procedure`.
  std::vector<std::uint32_t> primary_offsets_;
  bool is_recovery_only_ = false;
  std::uint32_t level_ = 0;
  Label failure_label_;
  Register top_ = 0;
  Register register_count_ = 0;
};

}  // namespace gatelang::lang
