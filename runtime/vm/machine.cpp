#include "vm/machine.hpp"

#include <algorithm>

#include "vm/ops/optimized.hpp"

namespace gatelang::runtime {
namespace {

/// Releases the folded sources when a run ends, because they are large, and are keyed by addresses in its arena.
struct RunCacheScope {
  Environment& environment;

  ~RunCacheScope() {
    if (environment.folded_sources != nullptr) [[unlikely]] {
      environment.folded_sources.reset();
    }
  }
};

}  // namespace

std::optional<Value> Machine::run(std::uint32_t procedure, std::span<const Value> arguments) {
  const Procedure& callee = program().procedures[procedure];
  recorder_.reset();
  stack_.frames.clear();
  if (!indexes_.empty()) indexes_.clear();
  if (!key_indexes_.empty()) key_indexes_.clear();
  const RunCacheScope cache_scope{environment};
  stack_.current = stack_.registers.data();
  if (callee.register_count > stack_.registers.size()) grow_stack(callee.register_count);
  for (std::size_t index = 0; index < arguments.size(); ++index)
    stack_.current[index] = arguments[index].copy_as_scalars();
  budget().charge(callee.cost);
  dispatch(program().code.data() + callee.entry);
  return result_ ? std::optional(result_->copy_as_scalars()) : std::nullopt;
}

void Machine::grow_stack(std::size_t register_count) {
  const std::size_t base = static_cast<std::size_t>(stack_.current - stack_.registers.data());
  stack_.registers.resize(std::max(base + register_count, stack_.registers.size() * 2));
  stack_.current = stack_.registers.data() + base;
}

// Threaded dispatch: each handler ends in its own indirect jump, which is predicted far better than one shared switch.
void Machine::dispatch(InstructionPointer instr) {
#define GATELANG_LABEL(name, ...) &&run_##name,
  static const void* const labels[] = {GATELANG_ALL_OPCODES(GATELANG_LABEL)};
#undef GATELANG_LABEL

  Value* regs = stack_.current;
  goto* labels[static_cast<std::size_t>(instr->opcode)];

#define GATELANG_AFTER_inlined
#define GATELANG_AFTER_outlined
#define GATELANG_AFTER_framing regs = stack_.current;
#define GATELANG_HANDLER(name, placement, ...)           \
  run_##name : if (Opcode::name == Opcode::stop) return; \
  instr = op_##name(*instr, regs);                       \
  GATELANG_AFTER_##placement goto* labels[static_cast<std::size_t>(instr->opcode)];
  GATELANG_ALL_OPCODES(GATELANG_HANDLER)
#undef GATELANG_HANDLER
}

}  // namespace gatelang::runtime
