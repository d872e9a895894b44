// A guard's three procedures: preparation of the given data, the check of the answer, and `on failure`.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "emit/emitter.hpp"
#include "emit/nested_types.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// One call in the prepare procedure, which checks a given or indexes a table.
struct PrepareStep {
  bool is_table;
  std::uint32_t index;

  auto operator<=>(const PrepareStep&) const = default;
};

std::vector<PrepareStep> make_prepare_steps(const Dependencies& dependencies) {
  std::vector<PrepareStep> steps;
  for (const std::uint32_t given : dependencies.givens) steps.push_back({false, given});
  for (const std::uint32_t table : dependencies.tables) steps.push_back({true, table});
  return steps;
}

/// Returns true if a value of type `output` can have a computed field that shares the memory of another value. A bool
/// has none, and a template's text is a new allocation, which the arena has charged to the memory limit.
bool has_computed_fields(const Type& output) {
  const auto can_expand = [](const Field& field) {
    if (field.computed == nullptr || field.is_hidden || field.type->is(TypeKind::boolean)) return false;
    return !field.computed->is(ExprKind::template_string) || field.computed->has_constant_value();
  };
  return any_nested_type(output, [&](const Type& type) {
    return type.record != nullptr && std::ranges::any_of(type.record->fields, can_expand);
  });
}

bool accepts_empty_object(const Type* type) {
  const auto can_be_absent = [](const Field& field) {
    return field.optional || field.computed != nullptr || !field.fallbacks.empty();
  };
  return type->is(TypeKind::record) && std::ranges::all_of(type->record->fields, can_be_absent);
}

}  // namespace

runtime::GuardEntry Emitter::emit_guard(const GuardDeclaration& guard, DiagnosticSink& diagnostics) {
  runtime::GuardEntry entry{guard.name, guard.version, guard.takes_text, compute_expected_shape(*guard.output.type)};
  const CheckMode mode{.coerces = !guard.exact, .junk_scanner = linker_.link_scanner(guard.junk), .collects = true};
  if (const std::uint32_t scanner = apply_type_modifiers(*guard.output.type, mode).junk_scanner;
      scanner != Instruction::no_index)
    entry.junk_scanner = linker_.program.scanners[scanner].get();
  entry.takes_query = guard.takes_query;
  entry.masker = guard.masker.get();
  entry.can_expand = has_computed_fields(*guard.output.type);
  entry.check_procedure = define_procedure(
      linker_.add_procedure(fmt::format("guard {}", guard.name)),
      [&](Label failure) { emit_slot_check(guard.output, {.on_failure = failure, .mode = mode, .span = guard.span}); });
  // If the procedure only calls a record's procedure, enter that one directly.
  const runtime::Procedure& wrapper = linker_.program.procedures[entry.check_procedure];
  const Instruction& first = linker_.program.code[wrapper.entry];
  if (first.opcode == Opcode::call && first.next()->opcode == Opcode::return_value &&
      first.on_failure()->opcode == Opcode::unwind)
    entry.check_procedure = first.operand;
  if (guard.on_failure.value != nullptr) {
    entry.posture = guard.posture;
    entry.fallback_procedure = define_procedure(linker_.add_procedure("on failure"), [&](Label failure) {
      emit_fallback_value(guard.on_failure, guard.output.type,
                          {.on_failure = failure, .mode = CheckMode::for_fallback(false)});
    });
  }
  define_pending_procedures();
  entry.prepare_procedure = emit_prepare_procedure(entry, guard.span, diagnostics);
  return entry;
}

runtime::GuardEntry Emitter::emit_validator(const Subschema& schema) {
  runtime::GuardEntry entry{.name = "schema", .version = 1, .salvages = false};
  entry.check_procedure = define_procedure(linker_.add_procedure("validate"), [&](Label failure) {
    schemas_.emit_validation(schema, {.on_failure = failure});
  });
  define_pending_procedures();
  return entry;
}

std::uint32_t Emitter::emit_prepare_procedure(const runtime::GuardEntry& entry, Span span,
                                              DiagnosticSink& diagnostics) {
  const auto get_procedure = [&](PrepareStep step) {
    return (step.is_table ? table_procedures_ : given_procedures_)[step.index];
  };
  std::vector<PrepareStep> pending = make_prepare_steps(collect_dependencies(entry.check_procedure));
  if (entry.fallback_procedure != Instruction::no_index)
    std::ranges::copy(make_prepare_steps(collect_dependencies(entry.fallback_procedure)), std::back_inserter(pending));
  if (pending.empty()) return Instruction::no_index;
  std::ranges::reverse(pending);

  // Topological sort: each step follows its dependencies.
  std::vector<PrepareStep> ordered;
  std::set<PrepareStep> visiting;
  std::set<PrepareStep> finished;
  while (!pending.empty()) {
    const PrepareStep next = pending.back();
    if (!visiting.insert(next).second) {
      pending.pop_back();
      if (finished.insert(next).second) ordered.push_back(next);
      continue;
    }
    for (const PrepareStep dependency : make_prepare_steps(collect_dependencies(get_procedure(next)))) {
      if (finished.contains(dependency)) continue;
      if (visiting.contains(dependency)) {
        diagnostics.add(
            dependency.is_table ? linker_.tables[dependency.index]->rows->span : linker_.givens[dependency.index]->span,
            "this given data is needed in order to check itself", "give the host's records a type of their own");
        return Instruction::no_index;
      }
      pending.push_back(dependency);
    }
  }

  std::vector<const GivenDeclaration*> used;
  for (const PrepareStep step : ordered) {
    if (!step.is_table) used.push_back(linker_.givens[step.index]);
  }
  return define_procedure(linker_.add_procedure("prepare"), [&](Label failure) {
    set_diagnostic({.on_failure = failure, .span = span}, Gate::schema, "an object");
    Register next = emit_unpack_givens(used);
    for (const PrepareStep step : ordered) {
      assembler_.emit({Opcode::call, step.is_table ? Register{0} : next++, assembler_.first_free_register(), 0,
                       get_procedure(step)});
    }
    emit_argument_validations(entry.check_procedure, failure);
  });
}

void Emitter::emit_argument_validations(std::uint32_t procedure, Label failure) {
  for (const std::uint32_t index : collect_dependencies(procedure).string_validators) {
    const auto entry = constraints_to_prepare_.find(index);
    if (entry == constraints_to_prepare_.end()) continue;
    const Assembler::Scope scope(assembler_);
    const Expr& argument = *entry->second->arguments.front();
    set_diagnostic({.on_failure = failure, .span = argument.span}, Gate::schema, "a string");
    const Register text = assembler_.reserve_registers();
    expressions_.emit_into_register(text, argument);
    assembler_.emit({Opcode::check_kind, text, 0, runtime::make_kind_mask(Kind::string)});
    assembler_.emit({Opcode::validate_string, text, assembler_.reserve_registers(), 1,
                     Linker::append(linker_.program.string_validators, entry->second->argument_validator)});
  }
}

runtime::ExpectedShape Emitter::compute_expected_shape(const Type& output) {
  runtime::ExpectedShape shape{.kinds = get_kind_mask(output), .keys = {}};
  std::vector<const Type*> candidates = flatten_union(output);
  shape.accepts_empty_object = std::ranges::any_of(candidates, accepts_empty_object);
  for (const Type* leaf : flatten_union(output)) {
    if (!leaf->is(TypeKind::list)) continue;
    shape.element_kinds |= get_kind_mask(*leaf->element->type);
    std::ranges::copy(flatten_union(*leaf->element->type), std::back_inserter(candidates));
  }
  std::vector<Value> keys;
  for (const Type* candidate : candidates) {
    if (!candidate->is(TypeKind::record) && (get_kind_mask(*candidate) & runtime::make_kind_mask(Kind::object)) != 0)
      return shape;
    if (!candidate->is(TypeKind::record)) continue;
    for (const Field& field : candidate->record->fields) {
      if (field.computed == nullptr) keys.push_back(field.key);
    }
  }
  shape.keys = linker_.program.arena.copy_array(std::span<const Value>(keys));
  return shape;
}

}  // namespace gatelang::lang
