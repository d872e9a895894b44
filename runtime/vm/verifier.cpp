#include "vm/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/schema_formats.hpp"

namespace gatelang::runtime {
namespace {

using Verification = std::expected<void, std::string>;

template <class... Arguments>
std::unexpected<std::string> make_violation(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return std::unexpected(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Returns the number of entries in the table that an operand of this type indexes.
std::size_t get_operand_table_size(const Program& program, OperandType type) {
  switch (type) {
    case OperandType::none:
    case OperandType::target: return 0;
    case OperandType::constant:
    case OperandType::optional_constant: return program.constants.size();
    case OperandType::procedure: return program.procedures.size();
    case OperandType::given:
    case OperandType::output_given: return program.givens.size();
    case OperandType::table:
    case OperandType::output_table: return program.tables.size();
    case OperandType::range: return program.ranges.size();
    case OperandType::key_table: return program.key_tables.size();
    case OperandType::kind_masks: return program.kind_masks.size();
    case OperandType::pattern: return program.patterns.size();
    case OperandType::scanner:
    case OperandType::optional_scanner: return program.scanners.size();
    case OperandType::builtin:
    case OperandType::key_function: return program.builtins.size();
    case OperandType::string_validator: return program.string_validators.size();
    case OperandType::formula: return program.formulas.size();
  }
  std::unreachable();
}

class ProcedureVerifier {
 public:
  ProcedureVerifier(const Program& program, const Procedure& procedure) : program_(program), procedure_(procedure) {}

  Verification verify_procedure() const {
    if (procedure_.size == 0 || std::size_t{procedure_.entry} + procedure_.size > program_.code.size()) {
      return make_violation("its {} instructions from {} are not a non-empty range of the program's {}",
                            procedure_.size, procedure_.entry, program_.code.size());
    }
    if (procedure_.register_count == 0) return make_violation("it has no register for its argument");
    for (const Instruction& instr : program_.get_code(procedure_)) {
      if (const Verification result = verify_instruction(instr); !result)
        return make_violation("instruction {}: {}", get_index(instr), result.error());
    }
    // This follows jumps, so it runs after their targets are verified.
    for (const Instruction& instr : program_.get_code(procedure_)) {
      const OptimizedOpcodeInfo* info = find_optimized_info(instr.opcode);
      if (info != nullptr && !has_following_components(instr, *info))
        return make_violation("instruction {}: the components of `{}` do not follow it", get_index(instr), info->name);
    }
    return {};
  }

 private:
  std::int64_t get_index(const Instruction& instr) const { return &instr - program_.code.data() - procedure_.entry; }

  Verification verify_instruction(const Instruction& instr) const {
    if (instr.opcode == Opcode::run_reference && program_.replaced_opcodes.size() != program_.code.size())
      return make_violation("`run_reference` has no entry in `replaced_opcodes`");
    const Opcode opcode = program_.get_original_opcode(instr);
    if (opcode == Opcode::stop || opcode == Opcode::run_reference ||
        std::to_underlying(opcode) >= std::size(opcode_infos)) {
      return make_violation("opcode {} is invalid", std::to_underlying(opcode));
    }
    const OpcodeInfo& info = get_opcode_info(opcode);
    // The register counts of fields depend on the flags and the operand, so those are verified first.
    return verify_flags(instr, info)
        .and_then([&] { return verify_operand(instr, info.operand); })
        .and_then([&] { return verify_field(instr, 'a', info.a, instr.a); })
        .and_then([&] { return verify_field(instr, 'b', info.b, instr.b); })
        .and_then([&] { return verify_field(instr, 'c', info.c, instr.c); })
        .and_then([&] { return verify_successors(instr, info); })
        .and_then([&] { return verify_diagnostic(instr); })
        .transform_error([&](const std::string& error) { return fmt::format("`{}`: {}", info.name, error); });
  }

  static Verification verify_flags(const Instruction& instr, const OpcodeInfo& info) {
    const auto flag_count = std::ranges::find(*info.flags, nullptr) - info.flags->begin();
    const int max_flags =
        instr.opcode == Opcode::report ? std::to_underlying(Action::escalated) : (1 << flag_count) - 1;
    if (instr.flags > max_flags) return make_violation("flags are {}; the maximum is {}", instr.flags, max_flags);
    return {};
  }

  Verification verify_operand(const Instruction& instr, OperandType type) const {
    if (type == OperandType::target)
      return verify_destination(instr, "target", static_cast<std::int32_t>(instr.operand));
    const bool is_optional = type == OperandType::none || type == OperandType::optional_constant ||
                             type == OperandType::optional_scanner || type == OperandType::key_function;
    if (is_optional && instr.operand == Instruction::no_index) return {};
    const std::size_t table_size = get_operand_table_size(program_, type);
    if (std::size_t{instr.operand} + (type == OperandType::kind_masks ? instr.c : 1) > table_size)
      return make_violation("operand {} is outside its table of {} entries", instr.operand, table_size);
    if (type != OperandType::builtin) return {};
    const Builtin& builtin = *program_.builtins[instr.operand].builtin;
    if (instr.c < builtin.min_arguments ||
        (builtin.max_arguments != Builtin::variadic && instr.c > builtin.max_arguments)) {
      return make_violation("`{}` does not take {} arguments", builtin.name, instr.c);
    }
    return {};
  }

  Verification verify_field(const Instruction& instr, char field_name, FieldType type, Register value) const {
    const auto verify_below = [&](std::size_t limit) -> Verification {
      if (value >= limit) return make_violation("field {} is {}; the maximum is {}", field_name, value, limit - 1);
      return {};
    };
    const auto verify_span = [&](std::size_t count) { return verify_registers(value, count); };
    switch (type) {
      case FieldType::none: return verify_below(1);
      case FieldType::number: return {};
      case FieldType::plan: return verify_plan(instr);
      case FieldType::kinds: return verify_below(std::size_t{complement_mask(0)} + 1);
      case FieldType::format: return verify_below(get_schema_formats().size());
      case FieldType::frame: return verify_span(0);
      case FieldType::reg: return verify_span(1);
      case FieldType::pair: return verify_span(2);
      case FieldType::loop: return verify_span(3);
      case FieldType::element: return verify_span(instr.has(LoopFlags::over_map) ? 2 : 1);
      case FieldType::span: return verify_span(instr.c);
      case FieldType::fields:
        return verify_span(program_.key_tables[instr.operand].keys().size() +
                           (instr.has(UnpackFlags::retain_unknown) ? 1 : 0));
      case FieldType::message_values: {
        const DiagnosticInfo* diagnostic = program_.get_source(instr).diagnostic;
        if (diagnostic == nullptr) return {};
        if (diagnostic->message_parts.empty()) return make_violation("its diagnostic has no message");
        return verify_span(std::max<std::size_t>(diagnostic->message_parts.size() - 1, instr.has(FailFlags::verbatim)));
      }
    }
    std::unreachable();
  }

  Verification verify_plan(const Instruction& instr) const {
    const Opcode opcode = get_first_component(instr.opcode);
    const bool has_plan = opcode == Opcode::check_record || opcode == Opcode::check_list;
    if (!has_plan) return instr.c == 0 ? Verification() : make_violation("field c is {}; the maximum is 0", instr.c);
    const std::size_t count =
        opcode == Opcode::check_record ? program_.record_plans.size() : program_.list_plans.size();
    if (instr.c >= count) return make_violation("plan {} is outside its table of {} entries", instr.c, count);
    if (opcode == Opcode::check_list) {
      if (get_index(instr) + 1 < procedure_.size && program_.get_original_opcode(*instr.next()) == Opcode::loop_next)
        return {};
      return make_violation("`loop_next` does not follow its plan");
    }
    const RecordPlan& plan = program_.record_plans[instr.c];
    if (plan.fields.size() != program_.key_tables[instr.operand].keys().size())
      return make_violation("its plan has {} fields, which differs from its key table", plan.fields.size());
    for (const ScalarPlan& test : plan.tests) {
      if (test.slot >= plan.fields.size()) return make_violation("its plan tests the unknown field {}", test.slot);
      if (test.start <= &instr || test.start >= plan.end) return make_violation("a test resumes outside its plan");
      if (Verification result = verify_registers(test.row, 1); !result) return result;
    }
    return verify_destination(instr, "plan's end", static_cast<std::int32_t>(plan.end - &instr));
  }

  Verification verify_registers(Register first, std::size_t count) const {
    if (first + count <= procedure_.register_count) return {};
    return make_violation("{} registers from r{} exceed the frame of {}", count, first, procedure_.register_count);
  }

  Verification verify_successors(const Instruction& instr, const OpcodeInfo& info) const {
    if (info.falls_through() && get_index(instr) + 1 == procedure_.size)
      return make_violation("execution continues past the end of the procedure");
    return info.uses_handler() ? verify_destination(instr, "handler", instr.handler_offset) : Verification();
  }

  Verification verify_destination(const Instruction& instr, std::string_view role, std::int32_t distance) const {
    // Nothing is charged for a jump, so one to itself would never end.
    if (distance == 0) return make_violation("it is its own {}", role);
    const std::int64_t destination = get_index(instr) + distance;
    if (destination >= 0 && destination < procedure_.size) return {};
    return make_violation("{} {} is outside the procedure's {} instructions", role, destination, procedure_.size);
  }

  /// The path builder reads the registers of each loop in the instruction's path.
  Verification verify_diagnostic(const Instruction& instr) const {
    const DiagnosticInfo* diagnostic = program_.get_source(instr).diagnostic;
    for (const PathSegment* segment = diagnostic != nullptr ? diagnostic->path : nullptr; segment != nullptr;
         segment = segment->parent) {
      if (segment->key.is(Kind::string)) continue;
      if (Verification result = verify_registers(segment->loop, 3); !result) return result;
    }
    return {};
  }

  const Program& program_;
  const Procedure& procedure_;
};

}  // namespace

Verification verify_program(const Program& program) {
  if (program.source_map.size() != program.code.size()) {
    return make_violation("the source map has {} entries for {} instructions", program.source_map.size(),
                          program.code.size());
  }
  for (const Procedure& procedure : program.procedures) {
    if (const Verification result = ProcedureVerifier(program, procedure).verify_procedure(); !result)
      return make_violation("{}#{}: {}", procedure.name, &procedure - program.procedures.data(), result.error());
  }
  return {};
}

}  // namespace gatelang::runtime
