// The table of shapes that a stream follows, and a procedure for each value that can be checked alone.

#include "emit/stream_planner.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "emit/emitter.hpp"
#include "emit/nested_types.hpp"
#include "ir/free_text.hpp"
#include "ir/subschema.hpp"
#include "ir/type_queries.hpp"
#include "optimize/optimizer.hpp"
#include "values/number.hpp"

namespace gatelang::lang {

using runtime::ContainerShape;
using runtime::make_kind_mask;
using runtime::TextShape;
using runtime::ValueShape;

namespace {

constexpr runtime::KindMask container_kinds = make_kind_mask(Kind::list, Kind::object);

/// Whether `test` returns true for `root` or for a schema that applies to the same value.
bool any_same_instance_schema(const Subschema* root, bool (*test)(const Subschema&)) {
  std::set<const Subschema*> visited{nullptr};
  for (std::vector pending{root}; !pending.empty();) {
    const Subschema* schema = pending.back();
    pending.pop_back();
    if (!visited.insert(schema).second) continue;
    if (test(*schema)) return true;
    std::ranges::copy(schema->get_same_instance_subschemas(), std::back_inserter(pending));
  }
  return false;
}

bool needs_whole_string(const Subschema& schema) {
  return schema.format || schema.pattern != nullptr || schema.enum_values || !schema.constant.is(Kind::absent) ||
         schema.negated != nullptr || schema.condition != nullptr;
}

/// Whether `schema` constrains children in a way that the translated type does not.
bool needs_whole_container(const Subschema& schema) {
  return !schema.prefix_items.empty() || !schema.pattern_properties.empty();
}

/// Whether the translator has combined the tool's schema with the schema of its declared keys.
bool has_declared_keys_schema(const GuardDeclaration& guard) {
  const Subschema* schema = guard.output.type->schema;
  return guard.takes_tool_arguments && schema->all_of.size() == 2 && schema->json.is_identical(schema->all_of[0]->json);
}

std::size_t get_max_size(const Type& type) {
  const auto size = type.size && type.size->high.is_number() ? runtime::to_integer(type.size->high) : std::nullopt;
  return size && std::in_range<std::size_t>(*size) ? static_cast<std::size_t>(*size) : SIZE_MAX;
}

bool has_handler(const Slot& slot) {
  return slot.has_fallback(Fallback::Kind::value) || slot.has_fallback(Fallback::Kind::drop);
}

std::vector<runtime::JunkRule> copy_rules(const JunkPatterns& patterns) {
  std::vector<runtime::JunkRule> rules;
  for (const JunkPattern* pattern : patterns) rules.push_back(pattern->rule);
  return rules;
}

}  // namespace

class StreamPlanner {
 public:
  StreamPlanner(const CompilationUnit& unit, const GuardDeclaration& guard, runtime::StreamPlan& plan)
      : unit_(unit),
        guard_(guard),
        plan_(plan),
        emitter_(plan.program, {.declarations = unit.declarations, .tool_arguments = guard.takes_tool_arguments}) {}

  void build_plan(bool fast_paths) {
    // Emitting the guards in their original order gives the givens and the tables their original indexes.
    DiagnosticSink unused_diagnostics;
    for (const GuardDeclaration* earlier_guard : unit_.guards) {
      emitter_.emit_guard(*earlier_guard, unused_diagnostics);
      if (earlier_guard == &guard_) break;
    }
    const CheckMode mode{.coerces = !guard_.exact, .junk_scanner = emitter_.linker_.link_scanner(guard_.junk)};
    const ValueShape* output = plan_value(guard_.output, mode);
    for (; !pending_.empty(); pending_.pop_front()) pending_.front()();
    emitter_.define_pending_procedures();
    finish_program(plan_.program, fast_paths);
    for (TextShape& text : plan_.texts) text.is_plain = text.is_plain && fast_paths;
    plan_.output = output;
  }

 private:
  /// A type that is neither a union nor a recursive reference, and the mode that it is checked in.
  struct Leaf {
    const Type* type;
    CheckMode mode;
  };
  /// The alternatives of a type, and what the type and the unions and references within it require of the whole value.
  struct Leaves {
    std::vector<Leaf> leaves;
    bool has_conditions = false;
    bool validates = false;
    bool schema_needs_whole_string = false;
    bool schema_needs_whole_container = false;

    std::vector<Leaf> filter(runtime::KindMask kinds) const {
      std::vector<Leaf> matching = leaves;
      std::erase_if(matching, [&](const Leaf& leaf) { return (get_kind_mask(*leaf.type) & kinds) == 0; });
      return matching;
    }
  };

  Leaves collect_leaves(const Type& root, CheckMode root_mode) {
    Leaves result;
    std::set<std::pair<const Type*, CheckMode>> visited;
    for (std::vector<Leaf> pending{{&root, root_mode}}; !pending.empty();) {
      const Type& type = *pending.back().type;
      const CheckMode mode = emitter_.apply_type_modifiers(type, pending.back().mode);
      pending.pop_back();
      if (!visited.emplace(&type, mode).second) continue;
      result.has_conditions |= !type.conditions.empty();
      result.validates |= type.validates;
      result.schema_needs_whole_string |= any_same_instance_schema(type.schema, needs_whole_string);
      result.schema_needs_whole_container |=
          any_same_instance_schema(type.schema, needs_whole_container) ||
          (type.is_dynamic() && type.schema != nullptr && !type.schema->accepts_all());
      if (type.is(TypeKind::recursion)) {
        pending.push_back({*type.target, mode});
      } else if (type.is(TypeKind::union_type)) {
        for (const Type* alternative : type.alternatives) pending.push_back({alternative, mode});
      } else {
        result.leaves.push_back({&type, mode});
      }
    }
    return result;
  }

  /// Returns `Instruction::no_index` if the checks read a variable of an enclosing record.
  std::uint32_t emit_procedure(const Slot& slot, CheckMode mode, const Field* field, bool validates_schema) {
    Assembler& assembler = emitter_.assembler_;
    const std::uint32_t procedure =
        emitter_.define_procedure(emitter_.linker_.add_procedure("stream"), [&](Label failure) {
          const Span span = field != nullptr                    ? field->span
                            : slot.type->span.source != nullptr ? slot.type->span
                                                                : guard_.span;
          const Emitter::CheckContext context{.on_failure = failure, .mode = mode, .span = span};
          const Label end_label = assembler.make_label();
          emitter_.set_diagnostic(context, Gate::schema, describe_expected(*slot.type));
          if (field != nullptr && field->binding != nullptr)
            emitter_.expressions_.bind_variable(*field->binding, assembler.reserve_registers());
          if (field != nullptr && field->optional && (get_kind_mask(*slot.type) & make_kind_mask(Kind::null)) == 0) {
            assembler.emit(
                {Opcode::skip_optional, emitter_.apply_type_modifiers(*slot.type, mode).get_coerce_flag(), 0},
                end_label);
          }
          emitter_.emit_slot_check(slot, context, field);
          // A check applies the keywords that the type lacks only to the whole answer.
          if (validates_schema) emitter_.emit_schema_validation(*slot.type->schema, context);
          assembler.bind_label(end_label);
        });
    return emitter_.expressions_.has_free_variables() ? Instruction::no_index : procedure;
  }

  const ValueShape* plan_value(const Slot& slot, CheckMode mode, const Field* field = nullptr) {
    ValueShape& shape = plan_.values.emplace_back();
    const Type& type = *slot.type;
    const Leaves leaves = collect_leaves(type, mode);
    shape.has_handler = has_handler(slot);
    shape.needs_procedure = leaves.has_conditions || leaves.validates;
    // A formula can read the names that the earlier elements of its list define.
    const bool reads_siblings = &slot != &guard_.output && !resolve_type(type).is(TypeKind::list) &&
                                !plan_.program.formulas.empty() && any_nested_type(type, [](const Type& nested) {
                                  return nested.formula != nullptr && nested.formula->name != nullptr;
                                });
    const bool validates_schema = type.schema != nullptr && !type.validates && !shape.has_handler &&
                                  ((get_kind_mask(type) & container_kinds) == 0 || leaves.schema_needs_whole_container);
    const bool awaits_root =
        defers_undeclared_keys_ && &slot != &guard_.output && (get_kind_mask(type) & container_kinds) != 0;
    if (!reads_siblings && !awaits_root) shape.procedure = emit_procedure(slot, mode, field, validates_schema);
    shape.text = plan_text(slot, leaves);
    if (leaves.schema_needs_whole_container) return &shape;
    if (const std::vector<Leaf> lists = leaves.filter(make_kind_mask(Kind::list)); lists.size() == 1)
      shape.list = plan_container(lists.front(), Kind::list);
    const std::vector<Leaf> objects = leaves.filter(make_kind_mask(Kind::object));
    if (objects.size() == 1 && (objects.front().type->record != nullptr || !defers_undeclared_keys_))
      shape.object = plan_container(objects.front(), Kind::object);
    if (objects.size() > 1) shape.object = plan_tagged_union(objects);
    return &shape;
  }

  const TextShape* plan_text(const Slot& slot, const Leaves& leaves) {
    std::vector<Leaf> strings = leaves.leaves;
    // A string that fails may be coerced to any other alternative.
    std::erase_if(strings,
                  [](const Leaf& leaf) { return leaf.type->is(TypeKind::null) || leaf.type->is(TypeKind::blank); });
    if (strings.size() != 1 || guard_.takes_query) return nullptr;
    const auto& [type, mode] = strings.front();
    const auto is_free_text = [](const StringConstraint& constraint) { return constraint.free_text != nullptr; };
    if ((!type->is(TypeKind::string) && !type->is_dynamic()) || !std::ranges::all_of(type->constraints, is_free_text))
      return nullptr;

    TextShape& text = plan_.texts.emplace_back();
    text.flows = type->patterns.empty() && !leaves.has_conditions && !leaves.schema_needs_whole_string &&
                 !leaves.schema_needs_whole_container;
    text.is_plain = text.flows && !type->size && type->constraints.empty() && !leaves.validates;
    text.redacts = slot.has_fallback(Fallback::Kind::redact);
    text.max_size = get_max_size(*type);
    text.junk = plan_junk(mode.junk_scanner);
    Type prefix_type{.kind = TypeKind::string, .span = type->span, .allow_blank = true};
    if (text.max_size != SIZE_MAX) prefix_type.size = runtime::Range::from_bounds({}, type->size->high);
    if (text.junk != nullptr || prefix_type.size)
      text.prefix_procedure = emit_procedure({&prefix_type}, mode, nullptr, false);
    const FreeTextRules* rules = find_free_text_rules(*type);
    if (rules == nullptr) return &text;

    Type& part_type = part_types_.emplace_back(
        Type{.kind = TypeKind::string, .span = type->span, .allow_blank = true, .constraints = type->constraints});
    Slot part{&part_type};
    if (text.redacts)
      part.fallbacks.push_back(*std::ranges::find(slot.fallbacks, Fallback::Kind::redact, &Fallback::kind));
    text.free_text_procedure = emit_procedure(part, {.coerces = mode.coerces}, nullptr, false);
    if (text.free_text_procedure == Instruction::no_index) return nullptr;
    text.free_text = &plan_.free_text_watches.emplace_back(copy_rules(rules->patterns), !rules->link_lists.empty(),
                                                           !rules->citation_lists.empty());
    return &text;
  }

  const runtime::JunkWatch* plan_junk(std::uint32_t scanner) {
    if (scanner == Instruction::no_index) return nullptr;
    const runtime::JunkWatch*& watch = junk_watches_[scanner];
    if (watch == nullptr) {
      watch = &plan_.junk_watches.emplace_back(*plan_.program.scanners[scanner],
                                               copy_rules(emitter_.linker_.get_scanner_patterns(scanner)));
    }
    return watch;
  }

  /// Its children are planned later, because types can be recursive and chains of them very long.
  const ContainerShape* plan_container(const Leaf& leaf, Kind kind) {
    const Type& type = *leaf.type;
    const void* identity = type.record != nullptr ? static_cast<const void*>(type.record) : &type;
    ContainerShape*& container = containers_[{identity, leaf.mode, kind}];
    if (container == nullptr) {
      container = &plan_.containers.emplace_back();
      pending_.emplace_back([this, leaf, kind, container] {
        leaf.type->record != nullptr ? plan_record(*container, leaf) : plan_collection(*container, leaf, kind);
      });
    }
    return container;
  }

  void plan_collection(ContainerShape& container, const Leaf& leaf, Kind kind) {
    const Type& type = *leaf.type;
    const Slot any_slot{&get_primitive_type(TypeKind::any)};
    const Slot& element = type.element != nullptr ? *type.element : any_slot;
    const bool drops = element.has_fallback(Fallback::Kind::drop);
    container.kind = kind == Kind::list ? ContainerShape::Kind::list : ContainerShape::Kind::map;
    container.needs_procedure = type.size || !type.unique.empty() || type.one_per != nullptr;
    if (!drops && type.one_per == nullptr) container.max_size = get_max_size(type);
    container.element = plan_value(element, leaf.mode);
    if (kind == Kind::list) return;
    container.key = &plan_.values.emplace_back(ValueShape{
        .procedure = emit_procedure(type.key != nullptr ? Slot{type.key} : any_slot, leaf.mode, nullptr, false),
        .has_handler = drops});
  }

  void plan_record(ContainerShape& container, const Leaf& leaf) {
    const Record& record = *leaf.type->record;
    container.kind = ContainerShape::Kind::record;
    container.needs_procedure = !record.rules.empty();
    const bool retains_others = record.additional_properties != nullptr && !leaf.mode.strict;
    container.rejects_unknown_keys = !retains_others && (leaf.mode.strict || guard_.takes_tool_arguments);
    std::set<std::uint32_t> assigned_slots;
    for (const Rule& rule : record.rules) {
      for (const Rule::Assignment& assignment : rule.assignments) assigned_slots.insert(assignment.field);
    }
    std::vector<Value> keys;
    for (const Field& field : record.fields) {
      container.needs_procedure |= field.computed != nullptr;
      if (field.is_hidden) continue;
      keys.push_back(field.key);
      runtime::FieldShape& shape = container.fields.emplace_back(field.key);
      if (field.computed != nullptr) continue;
      shape.shape = plan_value(field, leaf.mode, &field);
      shape.is_required = !field.optional;
      shape.is_downgradable = assigned_slots.contains(record.get_slot(field));
      shape.is_ref = std::ranges::any_of(collect_leaves(*field.type, leaf.mode).leaves,
                                         [](const Leaf& item) { return item.type->is(TypeKind::ref); });
      container.required_count += shape.is_required ? 1 : 0;
      container.ref_count += shape.is_ref ? 1 : 0;
    }
    runtime::Arena& arena = plan_.program.arena;
    container.keys = &plan_.key_tables.emplace_back(arena.copy_array(std::span<const Value>(keys)), arena);
  }

  const ContainerShape* plan_tagged_union(const std::vector<Leaf>& records) {
    std::vector<const Type*> types;
    for (const Leaf& leaf : records) types.push_back(leaf.type);
    const std::optional<Discriminator> tag = find_discriminator(types);
    if (!tag) return nullptr;
    ContainerShape& container = plan_.containers.emplace_back();
    container.kind = ContainerShape::Kind::tagged_union;
    container.tag_key = tag->key;
    for (std::size_t index = 0; index < records.size(); ++index) {
      const ContainerShape* record = plan_container(records[index], Kind::object);
      for (const Value value : tag->values[index]) container.alternatives.emplace_back(value, record);
    }
    return &container;
  }

  const CompilationUnit& unit_;
  const GuardDeclaration& guard_;
  runtime::StreamPlan& plan_;
  Emitter emitter_;
  /// The types allow undeclared keys that the validation of the whole answer may reject.
  bool defers_undeclared_keys_ = has_declared_keys_schema(guard_);
  std::map<std::tuple<const void*, CheckMode, Kind>, ContainerShape*> containers_;
  std::map<std::uint32_t, const runtime::JunkWatch*> junk_watches_;
  /// The emitter retains pointers to their constraints.
  std::deque<Type> part_types_;
  std::deque<std::function<void()>> pending_;
};

const runtime::StreamPlan& get_stream_plan(const CompilationUnit& unit, const GuardDeclaration* guard,
                                           bool fast_paths) {
  // It is never destroyed, because a stream may have static storage duration too.
  static const runtime::StreamPlan* const empty_plan = new runtime::StreamPlan();
  if (guard == nullptr) return *empty_plan;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (guard->stream_plan != nullptr) return *guard->stream_plan;
  // The streams of other guards do not wait for this one. If two threads build its plan, the first is retained.
  lock.unlock();
  auto plan = std::make_shared<runtime::StreamPlan>();
  try {
    StreamPlanner(unit, *guard, *plan).build_plan(fast_paths);
  } catch (const ProgramTooLargeError&) {
    plan = std::make_shared<runtime::StreamPlan>();
  }
  lock.lock();
  if (guard->stream_plan == nullptr) guard->stream_plan = std::move(plan);
  return *guard->stream_plan;
}

}  // namespace gatelang::lang
