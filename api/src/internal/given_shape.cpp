#include "internal/given_shape.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "internal/compiled_rules.hpp"
#include "internal/handles.hpp"
#include "ir/compilation_unit.hpp"
#include "ir/type_queries.hpp"
#include "json/stream_writer.hpp"

namespace gatelang {

std::set<std::string_view> find_used_givens(const Guard::Data& guard) {
  std::set<std::string_view> keys;
  if (guard.entry->prepare_procedure == runtime::Instruction::no_index) return keys;
  const runtime::Program& program = *guard.program;
  const auto get_code = [&](std::uint32_t index) {
    return std::span(program.code).subspan(program.procedures[index].entry, program.procedures[index].size);
  };
  for (const runtime::Instruction& call : get_code(guard.entry->prepare_procedure)) {
    if (call.opcode != runtime::Opcode::call) continue;
    for (const runtime::Instruction& instruction : get_code(call.operand)) {
      if (instruction.opcode == runtime::Opcode::set_given) keys.insert(program.givens[instruction.operand]);
    }
  }
  return keys;
}

namespace {

/// Builds one shape for each set of types that a value can be checked against: a union's alternatives are merged.
class GivenShapeBuilder {
 public:
  explicit GivenShapeBuilder(std::deque<GivenShape>& shapes) : shapes_(shapes) {}

  void build(std::span<const Guard::Data> guards) {
    FieldTypes givens;
    for (const Guard::Data& guard : guards) {
      const std::set<std::string_view> used_keys = find_used_givens(guard);
      if (used_keys.empty()) continue;
      for (const lang::Declaration* declaration : guard.unit->declarations) {
        const lang::GivenDeclaration* given = declaration->given;
        if (given != nullptr && used_keys.contains(given->key.text())) givens[given->key.text()].insert(given->type);
      }
    }
    set_fields(shapes_.emplace_back(), givens);
    while (!pending_.empty()) {
      const auto [shape, types] = std::move(pending_.back());
      pending_.pop_back();
      fill_shape(*shape, types);
    }
  }

 private:
  using Types = std::set<const lang::Type*>;
  using FieldTypes = std::map<std::string_view, Types>;

  /// Merging unions can give exponentially many shapes. Past this count, values are converted completely.
  static constexpr std::size_t max_shapes = 10'000;
  static constexpr std::size_t max_linear_search_fields = 8;

  /// Adds the list, map and record types among the alternatives of `type` to `containers`. Returns false if the check
  /// of `type` may read any member: `any`, `strict`, or a JSON Schema.
  static bool collect_containers(const lang::Type& type, Types& containers) {
    if (type.strict || type.schema != nullptr) return false;
    const auto collect = [&](const lang::Type* part) { return collect_containers(*part, containers); };
    switch (type.kind) {
      case lang::TypeKind::unknown:
      case lang::TypeKind::any:
      case lang::TypeKind::ref: return false;
      case lang::TypeKind::recursion: return *type.target != nullptr && collect(*type.target);
      case lang::TypeKind::union_type: return std::ranges::all_of(type.alternatives, collect);
      case lang::TypeKind::list:
      case lang::TypeKind::map:
      case lang::TypeKind::record: containers.insert(&type); return true;
      default: return true;
    }
  }

  const GivenShape* get_shape(const Types& types) {
    Types containers;
    const auto collect = [&](const lang::Type* type) { return collect_containers(*type, containers); };
    if (!std::ranges::all_of(types, collect) || containers.empty() || shapes_.size() >= max_shapes)
      return &GivenShape::complete;
    GivenShape*& shape = cache_[containers];
    if (shape == nullptr) pending_.emplace_back(shape = &shapes_.emplace_back(), std::move(containers));
    return shape;
  }

  void fill_shape(GivenShape& shape, const Types& containers) {
    FieldTypes fields;
    Types element_types;
    Types map_value_types;
    for (const lang::Type* type : containers) {
      if (!type->is(lang::TypeKind::record)) {
        (type->is(lang::TypeKind::list) ? element_types : map_value_types).insert(type->element->type);
        continue;
      }
      if (type->record->additional_properties != nullptr)
        map_value_types.insert(&lang::get_primitive_type(lang::TypeKind::any));
      for (const lang::Field& field : type->record->fields) {
        if (field.computed == nullptr) fields[field.key.text()].insert(field.type);
      }
    }
    for (auto& [key, types] : fields) types.insert(map_value_types.begin(), map_value_types.end());
    set_fields(shape, fields);
    shape.elements = get_shape(element_types);
    if (!map_value_types.empty()) shape.other_members = get_shape(map_value_types);
  }

  void set_fields(GivenShape& shape, const FieldTypes& fields) {
    for (const auto& [key, types] : fields) {
      if (fields.size() > max_linear_search_fields) shape.field_indices.emplace(key, shape.fields.size());
      shape.fields.push_back({runtime::Value::string(key), get_shape(types)});
    }
  }

  std::deque<GivenShape>& shapes_;
  std::map<Types, GivenShape*> cache_;
  std::vector<std::pair<GivenShape*, Types>> pending_;
};

std::string serialize_shapes(const std::deque<GivenShape>& shapes) {
  std::map<const GivenShape*, std::optional<int>> indices{{nullptr, std::nullopt}, {&GivenShape::complete, -1}};
  for (int index = 0; const GivenShape& shape : shapes) indices[&shape] = index++;
  std::string json;
  runtime::JsonWriter writer(json);
  writer.begin_array();
  for (const GivenShape& shape : shapes) {
    writer.begin_object().write_key("fields").begin_array();
    for (const GivenShape::Field& field : shape.fields) {
      writer.begin_array().write_value(field.key).write_value(indices[field.shape]).end_array();
    }
    writer.end_array().write_member("otherMembers", indices[shape.other_members]);
    writer.write_member("elements", indices[shape.elements]).end_object();
  }
  writer.end_array();
  return json;
}

}  // namespace

const GivenShape GivenShape::complete{.other_members = &complete};

GivenShapeGraph::GivenShapeGraph(const Guard& guard) {
  GivenShapeBuilder(shapes_).build({HandleAccess::get_data(guard).get(), 1});
  json_ = serialize_shapes(shapes_);
}

GivenShapeGraph::GivenShapeGraph(const std::optional<Rules>& policy) {
  GivenShapeBuilder(shapes_).build(policy ? HandleAccess::get_data(*policy)->guards : std::span<const Guard::Data>());
  json_ = serialize_shapes(shapes_);
}

}  // namespace gatelang
