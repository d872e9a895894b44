#include "schema_export/subschema_writer.hpp"

#include "json/accessors.hpp"
#include "schema_export/regex_writer.hpp"
#include "text/token_list.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

constexpr std::string_view copied_annotations = "title description default examples format deprecated";
constexpr std::string_view copied_assertions =
    "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern minItems "
    "maxItems uniqueItems required minProperties maxProperties";

class SubschemaWriter {
 public:
  const std::function<Value(const Subschema&)>& make_reference;
  FormatNames& unenforced_formats;
  runtime::Arena& arena;
  runtime::Budget& budget;

  /// Returns an absent value if `schema` is null.
  Value write(const Subschema* schema) {
    if (schema == nullptr || !schema->json.is(Kind::object)) return schema == nullptr ? Value() : schema->json;
    budget.charge(schema->json.size());
    ObjectBuilder node(arena);
    // Draft 7 ignores the siblings of `$ref`.
    const bool is_reference_only = schema->keyword_count == 1 && schema->all_of.size() == 1;
    for (const auto& [key, value] : schema->json.members()) {
      if (runtime::contains_token(copied_annotations, key.text()) ||
          (!is_reference_only && runtime::contains_token(copied_assertions, key.text()))) {
        node.add(key, value);
      }
    }
    if (schema->pattern && node.has("pattern")) node.set("pattern", get_portable_source(*schema->pattern));
    if (!schema->format) unenforced_formats.insert(runtime::fields::get_string(node.get("format")));
    write_object_keywords(node, *schema);
    node.set("prefixItems", write_list(schema->prefix_items)).set("items", write(schema->items));
    node.set("contains", write(schema->contains)).set("unevaluatedItems", write(schema->unevaluated_items));
    node.set("minContains", schema->contains_count.min).set("maxContains", schema->contains_count.max);
    write_all_of(node, *schema);
    node.set("anyOf", write_list(filter_satisfiable(schema->any_of))).set("oneOf", write_list(schema->one_of));
    node.set("not", write(schema->negated)).set("if", write(schema->condition));
    return node.set("then", write(schema->then)).set("else", write(schema->otherwise)).build();
  }

 private:
  static std::vector<const Subschema*> filter_satisfiable(const std::vector<const Subschema*>& branches) {
    std::vector<const Subschema*> satisfiable = branches;
    std::erase_if(satisfiable, [](const Subschema* branch) { return branch->possible_kinds == 0; });
    return satisfiable.empty() ? branches : satisfiable;
  }

  Value write_list(const std::vector<const Subschema*>& schemas) {
    std::vector<Value> items;
    for (const Subschema* schema : schemas) items.push_back(write(schema));
    return items.empty() ? Value() : runtime::make_list_value(items, arena);
  }

  void write_object_keywords(ObjectBuilder& node, const Subschema& schema) {
    ObjectBuilder properties(arena);
    ObjectBuilder patterns(arena);
    ObjectBuilder dependent_required(arena);
    ObjectBuilder dependent_schemas(arena);
    for (const auto& [key, property] : schema.properties) properties.add(key, write(property));
    for (const auto& entry : schema.pattern_properties)
      patterns.add(runtime::make_string_value(get_portable_source(*entry.pattern), arena), write(entry.schema));
    for (const Subschema::Dependency& entry : schema.dependencies) {
      if (entry.schema != nullptr) dependent_schemas.add(entry.key, write(entry.schema));
      if (!entry.required.empty()) dependent_required.add(entry.key, runtime::make_list_value(entry.required, arena));
    }
    const auto build_if_nonempty = [](const ObjectBuilder& builder) {
      return builder.size() == 0 ? Value() : builder.build();
    };
    node.set("properties", build_if_nonempty(properties)).set("patternProperties", build_if_nonempty(patterns));
    node.set("additionalProperties", write(schema.additional_properties));
    node.set("unevaluatedProperties", write(schema.unevaluated_properties));
    node.set("propertyNames", write(schema.property_names));
    node.set("dependentRequired", build_if_nonempty(dependent_required))
        .set("dependentSchemas", build_if_nonempty(dependent_schemas));
  }

  /// `Subschema::all_of` holds both reference targets and `allOf` branches. Only the branches are items inline.
  void write_all_of(ObjectBuilder& node, const Subschema& schema) {
    const std::span<const Value> inline_branches = runtime::fields::get_items(schema.json, "allOf");
    std::size_t next_index = 0;
    std::vector<Value> branches;
    for (const Subschema* part : schema.all_of) {
      if (next_index < inline_branches.size() && inline_branches[next_index].is_identical(part->json)) {
        ++next_index;
        branches.push_back(write(part));
      } else if (node.has("$ref")) {
        branches.push_back(ObjectBuilder(arena).set("$ref", make_reference(*part)).build());
      } else {
        node.set("$ref", make_reference(*part));
      }
    }
    if (!branches.empty()) node.set("allOf", branches);
  }
};

}  // namespace

Value write_subschema(const Subschema& schema, const std::function<Value(const Subschema& target)>& make_reference,
                      FormatNames& unenforced_formats, runtime::Arena& arena, runtime::Budget& budget) {
  return SubschemaWriter{make_reference, unenforced_formats, arena, budget}.write(&schema);
}

void add_assertions(ObjectBuilder& node, const Subschema& schema) {
  for (const auto& [key, limit] : runtime::fields::get_members(schema.resolve_references().json)) {
    const std::string_view keyword = key.text();
    if (!runtime::contains_token(copied_assertions, keyword) || keyword == "type" || keyword == "required") continue;
    const Value existing = node.get(keyword);
    const bool is_upper_bound = keyword.starts_with("max") || keyword == "exclusiveMaximum";
    const bool is_tighter = existing.is_number() && limit.is_number() && keyword != "multipleOf" &&
                            (runtime::compare_numbers(limit, existing) < 0) == is_upper_bound;
    if (existing.is(Kind::absent) || is_tighter) node.set(keyword, limit);
  }
}

}  // namespace gatelang::lang
