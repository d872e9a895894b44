#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gatelang/outcome.hpp"
#include "vm/flags.hpp"
#include "vm/opcodes.hpp"
#include "vm/optimized_opcodes.hpp"

namespace gatelang::runtime {

/// Calls `X(name, placement, ...)` for every opcode, in the order of `Opcode`.
#define GATELANG_ALL_OPCODES(X) GATELANG_OPCODES(X) GATELANG_SPECIALIZED_OPCODES(X) GATELANG_SUPERINSTRUCTIONS(X)

enum class Opcode : std::uint8_t {
#define GATELANG_ENUMERATOR(name, ...) name,
  GATELANG_ALL_OPCODES(GATELANG_ENUMERATOR)
#undef GATELANG_ENUMERATOR
};

using Register = std::uint16_t;

/// The meaning of `Instruction::a`, `b` or `c`.
enum class FieldType : std::uint8_t {
  none,            ///< unused, and zero
  reg,             ///< a register
  pair,            ///< the first of two registers
  loop,            ///< the first of three registers: a loop's source, its current index and its output
  element,         ///< a register, followed by one for the key if the flags have `LoopFlags::over_map`
  span,            ///< the first of `c` registers
  fields,          ///< the first of one register per key of the key table, and one for `UnpackFlags::retain_unknown`
  message_values,  ///< the first of one register per gap in `DiagnosticInfo::message_parts`
  frame,           ///< the register that becomes the callee's register 0
  number,          ///< an unsigned integer
  kinds,           ///< a KindMask
  format,          ///< an index into the JSON Schema formats
  plan,            ///< the index of the plan of `check_record` or `check_list`; otherwise zero
};

/// The meaning of `Instruction::operand`. Except for `none` and `target`, it is an index into a table of the Program.
enum class OperandType : std::uint8_t {
  none,    ///< unused, and `Instruction::no_index`
  target,  ///< the signed distance to an instruction of the same procedure
  constant,
  optional_constant,  ///< a constant, or `Instruction::no_index`
  procedure,
  given,         ///< a given that the instruction reads
  output_given,  ///< a given that the instruction stores
  table,         ///< a table that the instruction reads
  output_table,  ///< a table that the instruction builds
  range,
  key_table,
  kind_masks,  ///< the first of `c` kind masks
  pattern,
  scanner,
  optional_scanner,  ///< a junk scanner, or `Instruction::no_index`
  builtin,
  key_function,  ///< a pure built-in that maps a value to its comparison key, or `Instruction::no_index`
  formula,
  string_validator,
};

/// The successors of an instruction, apart from its jump target.
enum class ControlFlow : std::uint8_t {
  continues,  ///< the next instruction
  may_fail,   ///< the next instruction or the handler
  fails,      ///< the handler
  exits,      ///< neither
};

struct OpcodeInfo {
  std::string_view name;
  const FlagNames* flags;
  FieldType a;
  FieldType b;
  FieldType c;
  OperandType operand;
  ControlFlow flow;

  bool uses_handler() const { return flow == ControlFlow::may_fail || flow == ControlFlow::fails; }
  bool falls_through() const { return flow == ControlFlow::continues || flow == ControlFlow::may_fail; }
};

/// Indexed by `Opcode`. It has no entries for the optimiser's opcodes.
inline constexpr OpcodeInfo opcode_infos[] = {
#define GATELANG_INFO(name, placement, flags, a, b, c, operand, flow) \
  {#name, &flag_names<flags>, FieldType::a, FieldType::b, FieldType::c, OperandType::operand, ControlFlow::flow},
    GATELANG_OPCODES(GATELANG_INFO)
#undef GATELANG_INFO
};

struct OptimizedOpcodeInfo {
  std::string_view name;
  Opcode opcode;
  /// The original of a specialised opcode, or the components of a superinstruction. Unused entries are `stop`.
  std::array<Opcode, 5> components;

  constexpr bool is_superinstruction() const { return components[1] != Opcode::stop; }
};

inline constexpr auto optimized_opcode_infos = [] {
  using enum Opcode;
#define GATELANG_INFO(name, placement, ...) {#name, name, {__VA_ARGS__}},
  return std::to_array<OptimizedOpcodeInfo>(
      {GATELANG_SPECIALIZED_OPCODES(GATELANG_INFO) GATELANG_SUPERINSTRUCTIONS(GATELANG_INFO)});
#undef GATELANG_INFO
}();

/// Returns null unless `opcode` is one of the optimiser's.
constexpr const OptimizedOpcodeInfo* find_optimized_info(Opcode opcode) {
  const std::size_t index = std::to_underlying(opcode) - std::size(opcode_infos);
  return index < optimized_opcode_infos.size() ? &optimized_opcode_infos[index] : nullptr;
}

/// Returns the first component of a superinstruction, and any other opcode itself.
constexpr Opcode get_first_component(Opcode opcode) {
  const OptimizedOpcodeInfo* info = find_optimized_info(opcode);
  return info != nullptr && info->is_superinstruction() ? info->components[0] : opcode;
}

/// Returns the opcode that the optimiser replaced with `opcode`, and any other opcode itself.
constexpr Opcode get_unoptimized_opcode(Opcode opcode) {
  while (const OptimizedOpcodeInfo* info = find_optimized_info(opcode)) opcode = info->components[0];
  return opcode;
}

constexpr const OpcodeInfo& get_opcode_info(Opcode opcode) {
  return opcode_infos[std::to_underlying(get_unoptimized_opcode(opcode))];
}

/// An opcode whose flag type is `Flags`. Constructing it from any other opcode is a compile error.
template <class Flags>
struct OpcodeWithFlags {
  consteval OpcodeWithFlags(Opcode candidate) : opcode(candidate) {
#define GATELANG_MATCHES(name, placement, flags, ...) std::same_as<Flags, flags>,
    constexpr bool matches[] = {GATELANG_OPCODES(GATELANG_MATCHES)};
#undef GATELANG_MATCHES
    if (!matches[std::to_underlying(candidate)]) throw "the opcode has a different flag type";
  }

  Opcode opcode;
};

/// Sixteen bytes. opcodes.hpp gives the meaning of each field for each opcode.
struct Instruction {
  static constexpr std::uint32_t no_index = UINT32_MAX;

  constexpr Instruction() = default;
  /// An instruction with no flags set.
  constexpr Instruction(Opcode operation, Register field_a = 0, Register field_b = 0, Register field_c = 0,
                        std::uint32_t index = no_index)
      : opcode(operation), a(field_a), b(field_b), c(field_c), operand(index) {}
  template <class Flags>
    requires std::is_scoped_enum_v<Flags>
  constexpr Instruction(std::type_identity_t<OpcodeWithFlags<Flags>> operation, Flags typed_flags, Register field_a = 0,
                        Register field_b = 0, Register field_c = 0, std::uint32_t index = no_index)
      : Instruction(operation.opcode, field_a, field_b, field_c, index) {
    flags = std::to_underlying(typed_flags);
  }

  Opcode opcode = Opcode::stop;
  std::uint8_t flags = 0;
  Register a = 0;
  Register b = 0;
  Register c = 0;
  std::uint32_t operand = no_index;
  /// The signed distance to the instruction that runs if this one fails.
  std::int32_t handler_offset = 0;

  template <FlagSet Flags>
  bool has(Flags flag) const {
    return has_flag(static_cast<Flags>(flags), flag);
  }
  const Instruction* next() const { return this + 1; }
  const Instruction* target() const { return this + static_cast<std::int32_t>(operand); }
  const Instruction* on_failure() const { return this + handler_offset; }
};

static_assert(sizeof(Instruction) == 16);

/// Returns the instruction that a superinstruction runs after `instr`, whose component is `opcode`.
[[gnu::always_inline]] inline const Instruction* get_sequence_successor(const Instruction& instr, Opcode opcode) {
  return opcode == Opcode::append || opcode == Opcode::jump ? instr.target() : instr.next();
}

/// True if the instructions after `instr` have the components of the superinstruction `info` from its second on.
inline bool has_following_components(const Instruction& instr, const OptimizedOpcodeInfo& info) {
  const Instruction* current = &instr;
  for (std::size_t index = 1; index < info.components.size() && info.components[index] != Opcode::stop; ++index) {
    current = get_sequence_successor(*current, info.components[index - 1]);
    if (get_first_component(current->opcode) != info.components[index]) return false;
  }
  return true;
}

}  // namespace gatelang::runtime
