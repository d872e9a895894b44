// Procedures, and the calls between them.

#include "emit/emitter.hpp"

#include <algorithm>
#include <set>

#include "ir/type_queries.hpp"

namespace gatelang::lang {

Emitter::CheckContext Emitter::CheckContext::with_handler(Label label) const {
  CheckContext context = *this;
  context.on_failure = label;
  return context;
}

Emitter::CheckContext Emitter::CheckContext::with_register(Register new_value) const {
  CheckContext context = *this;
  context.value = new_value;
  return context;
}

void Emitter::set_diagnostic(const CheckContext& context, Gate gate, std::string_view subject,
                             runtime::FindingCode code) {
  assembler_.handler = context.on_failure;
  assembler_.source = {nullptr, context.span.begin};
  if (context.mode.quiet) return;
  runtime::Arena& arena = linker_.program.arena;
  assembler_.source.diagnostic = arena.create<runtime::DiagnosticInfo>(
      context.path, context.span.source->name(), context.span.line(), gate, code, arena.copy_text(subject));
}

const runtime::PathSegment* Emitter::make_path_segment(const runtime::PathSegment* parent, Value key, Register loop) {
  return linker_.program.arena.create<runtime::PathSegment>(parent, key, loop);
}

void Emitter::emit_preceding_elements(Register target, const CheckContext& context) {
  if (context.preceding_elements == 0) return expressions_.emit_constant(target, {});
  assembler_.emit({Opcode::move, target, context.preceding_elements});
}

void Emitter::emit_type_call(const Type& type, const CheckContext& context) {
  const Record* record = type.record;
  const Type* target = record == nullptr ? *type.target : nullptr;
  const void* identity = record != nullptr ? static_cast<const void*>(record) : target;
  const auto [entry, is_new] = procedures_.try_emplace({identity, context.mode});
  if (is_new) {
    const std::string_view name = record != nullptr ? record->name : type.name;
    entry->second = linker_.add_procedure(name.empty() ? "record" : name);
    pending_.emplace_back([this, record, target, mode = context.mode, span = type.span, procedure = entry->second] {
      define_procedure(procedure, [&](Label failure) {
        CheckContext inner_context{
            .on_failure = failure, .mode = mode, .span = record != nullptr ? record->span : span};
        if (record != nullptr && record->is_inlined) {
          inner_context.preceding_elements = assembler_.reserve_registers();
          for (const Variable* captured : record->captures)
            expressions_.bind_variable(*captured, assembler_.reserve_registers());
        }
        record != nullptr ? emit_record_check(*record, inner_context) : emit_check(*target, inner_context);
      });
    });
  }
  // The callee's registers from 1 receive the preceding list elements and the variables of enclosing records.
  const Assembler::Scope scope(assembler_);
  const Register frame = assembler_.first_free_register();
  if (record != nullptr && record->is_inlined) {
    assembler_.reserve_registers();
    emit_preceding_elements(assembler_.reserve_registers(), context);
    for (const Variable* captured : record->captures)
      assembler_.emit({Opcode::move, assembler_.reserve_registers(), expressions_.get_register(*captured)});
  }
  assembler_.emit({Opcode::call, context.value, frame, 0, entry->second});
}

void Emitter::define_pending_procedures() {
  while (true) {
    if (!pending_.empty()) {
      const std::function<void()> next = std::move(pending_.front());
      pending_.pop_front();
      next();
    } else if (const auto given_index = static_cast<std::uint32_t>(given_procedures_.size());
               given_index < linker_.givens.size()) {
      const GivenDeclaration& given = *linker_.givens[given_index];
      given_procedures_.push_back(define_procedure(linker_.add_procedure("given"), [&](Label failure) {
        const Label checked = assembler_.make_label();
        if (given.optional) assembler_.emit({Opcode::skip_optional}, checked);
        emit_check(*given.type,
                   {0, make_path_segment(nullptr, given.key), failure, CheckMode::for_given(), given.span});
        assembler_.bind_label(checked);
        assembler_.emit({Opcode::set_given, 0, 0, 0, given_index});
      }));
    } else if (const auto table_index = static_cast<std::uint32_t>(table_procedures_.size());
               table_index < linker_.tables.size()) {
      const Table& table = *linker_.tables[table_index];
      table_procedures_.push_back(define_procedure(linker_.add_procedure("table"), [&](Label failure) {
        set_diagnostic({.on_failure = failure, .span = table.rows->span}, Gate::schema, table.spec.source);
        assembler_.emit({Opcode::index_table, expressions_.emit_expression(*table.rows), 0, 0, table_index});
      }));
    } else if (!schemas_.define_next_procedure()) {
      return;
    }
  }
}

std::uint32_t Emitter::emit_value_procedure(const Expr& expr, const Type* type, CheckMode mode) {
  const std::uint32_t procedure = define_procedure(linker_.add_procedure("value"), [&](Label failure) {
    const CheckContext context{.on_failure = failure, .mode = mode, .span = expr.span};
    set_diagnostic(context, Gate::rule, expr.span.summarize());
    expressions_.emit_into_register(0, expr);
    if (type != nullptr) emit_check(*type, context);
  });
  const bool is_closed = !expressions_.has_free_variables();
  define_pending_procedures();
  return is_closed ? procedure : Instruction::no_index;
}

std::uint32_t Emitter::emit_expectation(const TestDeclaration& test, const Expr& expectation) {
  const std::uint32_t procedure = define_procedure(linker_.add_procedure("expect"), [&](Label failure) {
    const Register first = assembler_.reserve_registers(test.result->fields.size());
    assembler_.emit({Opcode::unpack, UnpackFlags::ignore_unknown, 0, first, 0, linker_.link_record_keys(*test.result)});
    for (const Field& field : test.result->fields) {
      expressions_.bind_variable(*field.variable, static_cast<Register>(first + test.result->get_slot(field)));
    }
    set_diagnostic({.on_failure = failure, .span = expectation.span}, Gate::rule, expectation.span.summarize());
    expressions_.emit_assertion(expectation);
  });
  define_pending_procedures();
  return procedure;
}

std::uint32_t Emitter::emit_function_procedure(const FunctionDeclaration& function) {
  const std::uint32_t procedure = expressions_.define_function(function);
  define_pending_procedures();
  return procedure;
}

Dependencies Emitter::collect_dependencies(std::uint32_t procedure) const {
  using runtime::OperandType;
  const runtime::Program& program = linker_.program;
  std::set<std::uint32_t> givens;
  std::set<std::uint32_t> tables;
  std::vector<std::uint32_t> string_validators;
  std::set<std::uint32_t> reached{procedure};
  std::vector<std::uint32_t> pending{procedure};
  bool calls_impure_function = false;
  while (!pending.empty()) {
    const runtime::Procedure& next = program.procedures[pending.back()];
    pending.pop_back();
    for (const Instruction& instr : program.get_code(next)) {
      const OperandType type = get_opcode_info(instr.opcode).operand;
      if (type == OperandType::procedure && reached.insert(instr.operand).second) pending.push_back(instr.operand);
      if (type == OperandType::given) givens.insert(instr.operand);
      if (type == OperandType::table) tables.insert(instr.operand);
      if (type == OperandType::string_validator) string_validators.push_back(instr.operand);
      if (type == OperandType::builtin) calls_impure_function |= is_impure(*program.builtins[instr.operand].builtin);
    }
  }
  return {{givens.begin(), givens.end()},
          {tables.begin(), tables.end()},
          std::move(string_validators),
          calls_impure_function};
}

}  // namespace gatelang::lang
