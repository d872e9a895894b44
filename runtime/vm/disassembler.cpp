#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "json/value_formatting.hpp"
#include "text/utf8.hpp"
#include "vm/program.hpp"

namespace gatelang::runtime {
namespace {

/// Joins the names of the bits that are set in `bits`.
std::string format_bit_names(unsigned bits, std::span<const char* const> names) {
  std::vector<std::string_view> selected;
  for (const char* bit_name : names) {
    if ((bits & 1) != 0 && bit_name != nullptr) selected.emplace_back(bit_name);
    bits >>= 1;
  }
  return fmt::format("{}", fmt::join(selected, "|"));
}

std::string format_instruction_field(FieldType type, Register value) {
  constexpr std::array kind_names{"absent", "null",        "bool",   "integer", "decimal",
                                  "big",    "approximate", "string", "list",    "object"};
  switch (type) {
    case FieldType::none:
    case FieldType::plan: return "";
    case FieldType::number:
    case FieldType::format: return std::to_string(value);
    case FieldType::kinds: return format_bit_names(value, kind_names);
    default: return fmt::format("r{}", value);
  }
}

std::string format_table_operand(const Program& program, OperandType type, std::uint32_t index) {
  if (index == Instruction::no_index) return "";
  switch (type) {
    case OperandType::none:
    case OperandType::target: return "";
    case OperandType::constant:
    case OperandType::optional_constant: return format_preview(program.constants[index]);
    case OperandType::procedure: return fmt::format("{}#{}", program.procedures[index].name, index);
    case OperandType::given:
    case OperandType::output_given: return std::string(program.givens[index]);
    case OperandType::table:
    case OperandType::output_table: return std::string(program.tables[index].source);
    case OperandType::range: return program.ranges[index].to_string();
    case OperandType::key_table: {
      const std::span<const Value> keys = program.key_tables[index].keys();
      return format_preview(Value::list(keys.data(), keys.size()));
    }
    case OperandType::pattern:
      return fmt::format("/{}/{}", program.patterns[index]->source(), program.patterns[index]->flags());
    case OperandType::scanner:
    case OperandType::optional_scanner: return fmt::format("junk#{}", index);
    case OperandType::builtin:
    case OperandType::key_function: return std::string(program.builtins[index].builtin->name);
    case OperandType::kind_masks:
    case OperandType::string_validator:
    case OperandType::formula: return fmt::format("#{}", index);
  }
  std::unreachable();
}

/// Addresses are relative to `entry`, the procedure's first instruction.
std::string format_instruction(const Program& program, const Instruction& instr, const Instruction* entry) {
  const OpcodeInfo& info = get_opcode_info(program.get_original_opcode(instr));
  std::vector<std::string> columns{format_instruction_field(info.a, instr.a), format_instruction_field(info.b, instr.b),
                                   format_instruction_field(info.c, instr.c),
                                   escape_for_display(format_table_operand(program, info.operand, instr.operand))};
  if (info.operand == OperandType::target) columns.push_back(fmt::format("-> {}", instr.target() - entry));
  if (info.uses_handler()) columns.push_back(fmt::format("else {}", instr.on_failure() - entry));
  if (instr.opcode == Opcode::report) {
    columns.push_back(fmt::format("[{}]", name(static_cast<Action>(instr.flags))));
  } else if (instr.flags != 0) {
    columns.push_back(fmt::format("[{}]", format_bit_names(instr.flags, *info.flags)));
  }
  if (const OptimizedOpcodeInfo* optimized = find_optimized_info(instr.opcode))
    columns.push_back(fmt::format("; {}", optimized->name));
  if (get_first_component(instr.opcode) == Opcode::check_record)
    columns.push_back(fmt::format("-> {}", program.record_plans[instr.c].end - entry));
  std::erase(columns, "");
  if (columns.empty()) return std::string(info.name);
  return fmt::format("{:<14} {}", info.name, fmt::join(columns, " "));
}

}  // namespace

std::string disassemble(const Program& program) {
  std::string out;
  for (const Procedure& procedure : program.procedures) {
    out += fmt::format("{}{}#{}, {} registers\n", out.empty() ? "" : "\n", escape_for_display(procedure.name),
                       &procedure - program.procedures.data(), procedure.register_count);
    const std::span<const Instruction> code = program.get_code(procedure);
    for (const Instruction& instr : code)
      out += fmt::format("{:5}  {}\n", &instr - code.data(), format_instruction(program, instr, code.data()));
  }
  return out;
}

}  // namespace gatelang::runtime
