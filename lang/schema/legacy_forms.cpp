// Rewrites of subschemas into the 2020-12 form that their generators intended. Each also rewrites `Subschema::json`,
// from which a schema is exported.

#include <algorithm>

#include "json/accessors.hpp"
#include "schema/reader.hpp"
#include "schema/schema_json.hpp"
#include "schema/tags.hpp"

namespace gatelang::lang {

void SchemaReader::rewrite_exclusive_flag(Subschema& schema, std::string_view flag_keyword) {
  const bool is_minimum = flag_keyword == "exclusiveMinimum";
  const auto end = is_minimum ? &Subschema::Bounds::min : &Subschema::Bounds::max;
  ObjectBuilder json(ir_.arena, schema.json);
  if (json.take(flag_keyword).as_bool()) {
    schema.exclusive.*end = std::exchange(schema.inclusive.*end, {});
    json.set(flag_keyword, json.take(is_minimum ? "minimum" : "maximum"));
  }
  schema.json = json.build();
}

void SchemaReader::rewrite_nullable(const SubschemaEntry& entry) {
  Subschema& schema = entry.schema;
  runtime::Arena& arena = ir_.arena;
  ObjectBuilder json(arena, schema.json);
  json.take("nullable");
  if (!schema.has_same_instance_subschemas() && schema.constant.is(Kind::absent)) {
    if ((schema.kinds & runtime::make_kind_mask(Kind::null)) == 0) {
      schema.kinds |= runtime::make_kind_mask(Kind::null);
      const Value type = json.get("type");
      const std::span<const Value> type_names =
          type.is(Kind::string) ? std::span(&type, 1) : runtime::fields::get_items(type);
      json.set("type", runtime::append_item(type_names, runtime::make_string_value("null", arena), arena));
    }
    if (schema.enum_values && !std::ranges::contains(*schema.enum_values, Kind::null, &Value::kind)) {
      const Value values = runtime::append_item(*schema.enum_values, Value::null(), arena);
      schema.enum_values = values.items();
      json.set("enum", values);
    }
    schema.json = json.build();
    return;
  }
  ObjectBuilder annotations(arena);
  for (const std::string_view key : {"title", "description", "default"}) annotations.set(key, json.take(key));
  Subschema& non_null = ir_.store(schema);
  non_null.json = json.build();
  non_null.name = {};
  Subschema& null = ir_.store(Subschema{.json = ObjectBuilder(arena).set("type", "null").build(),
                                        .span = schema.span,
                                        .kinds = runtime::make_kind_mask(Kind::null),
                                        .keyword_count = 1});
  schema = {.json = annotations.set("anyOf", std::vector{non_null.json, null.json}).build(),
            .span = schema.span,
            .name = schema.name,
            .any_of = {&non_null, &null},
            .keyword_count = 1};
  rewritten_entries_.push_back({non_null, entry.location, entry.scope});
  rewritten_entries_.push_back({null, entry.location, entry.scope});
}

// A generator omits a tag with a default from `required`, but the union cannot be resolved without it.
void SchemaReader::require_defaulted_tags(const Subschema& schema, std::vector<const Subschema*>& branches) {
  if (branches.size() < 2) return;
  const Value discriminator = schema.json.find("discriminator");
  const auto tag =
      find_union_tag(branches, discriminator.is(Kind::object) ? discriminator.find("propertyName") : Value());
  if (!tag || !tag->is_exclusive) return;
  for (std::size_t index = 0; index < branches.size(); ++index) {
    const Subschema::TagProperty* property = tag->properties[index];
    if (property != nullptr && property->has_default && !property->is_required) {
      branches[index] = copy_with_required_key(*branches[index], tag->key);
    }
  }
}

// Returns a copy, because `key` stays optional wherever `schema` is used outside a union.
const Subschema* SchemaReader::copy_with_required_key(const Subschema& schema, Value key) {
  const auto [entry, is_new] = required_key_copies_.try_emplace({&schema, key.text()});
  if (!is_new) return entry->second;
  charge_cost(schema.properties.size() + schema.json.size(), entries_.front().location);
  Subschema& copy = ir_.store(schema);
  entry->second = &copy;
  ObjectBuilder json(ir_.arena, schema.json);
  if (&schema.resolve_references() != &schema) {
    copy.all_of = {copy_with_required_key(*schema.all_of.front(), key)};
  } else {
    if (!json.has("required")) ++copy.keyword_count;
    copy.constrained_kinds |= runtime::make_kind_mask(Kind::object);
    const Value required = runtime::append_item(schema.required, key, ir_.arena);
    copy.required = required.items();
    copy.json = json.set("required", required).build();
  }
  copy.tags = collect_tag_properties(copy, ir_);
  return &copy;
}

}  // namespace gatelang::lang
