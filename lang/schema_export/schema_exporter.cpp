#include "schema_export/schema_exporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "formula/description.hpp"
#include "ir/type_queries.hpp"
#include "json/accessors.hpp"
#include "schema/answer_path.hpp"
#include "schema/json_pointer.hpp"
#include "schema/uri.hpp"
#include "schema_export/conditions.hpp"
#include "schema_export/regex_writer.hpp"
#include "schema_export/string_constraints.hpp"
#include "schema_export/subschema_writer.hpp"
#include "schema_export/type_usage.hpp"
#include "source/diagnostics.hpp"
#include "source/name_generator.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

bool is_nullable_type(const Type& type) { return (get_kind_mask(type) & runtime::make_kind_mask(Kind::null)) != 0; }

/// Whether `type` was translated from a JSON Schema and not amended by the rules. Its schema is then more precise than
/// the type, and is exported instead.
bool is_unmodified_schema_type(const Type& type) {
  return type.schema != nullptr && type.span.source == type.schema->span.source;
}

class SchemaExporter {
 public:
  SchemaExporter(const CompilationUnit& unit, const GuardDeclaration& guard, const ProviderProfile* profile,
                 const IdSource& ids, runtime::Arena& arena, runtime::Budget& budget)
      : guard_(guard), profile_(profile), get_ids_(ids), arena_(arena), budget_(budget), usage_(guard), docs_(unit) {}

  LoweringResult run() {
    const Type& output = resolve_recursion(*guard_.output.type);
    // The root is written inline. Any other use of its type refers to a definition.
    ObjectBuilder root(arena_, is_unmodified_schema_type(output)
                                   ? export_source_schema(output)
                                   : add_refinements(export_type_body(output, {}), output, {}));
    prepend_description(root, docs_.get_comment(guard_));
    for (; !pending_definitions_.empty(); pending_definitions_.pop_front()) {
      const Definition& next = pending_definitions_.front();
      definitions_.add(runtime::make_string_value(next.name, arena_), next.type != nullptr
                                                                          ? export_type_body(*next.type, {next.path})
                                                                          : export_source_schema(*next.schema));
    }
    if (definitions_.size() > 0) root.set("$defs", definitions_.build());
    if (profile_ != nullptr && profile_->requires_every_field && usage_.has_exact_optional_in_schema()) {
      report_unresolvable({}, "writes null for an optional property of the JSON Schema, which `exact` would reject",
                          "remove `exact`");
    }
    if (usage_.rejects_blanks()) report_local_check({}, "a required string is not blank");
    if (usage_.checks_junk()) report_local_check({}, "free text has no junk");
    return {root.build(), std::move(incompatibilities_)};
  }

  /// Whether `incompatibility` is the omission of a `format` that the guard does not enforce either.
  bool is_unenforced_format(const Incompatibility& incompatibility) const {
    return incompatibility.omitted_format && unenforced_formats_.contains(*incompatibility.omitted_format);
  }

 private:
  /// A deeper type becomes a definition, which bounds the recursion and the nesting of the JSON.
  static constexpr std::size_t max_inline_depth = 24;
  /// A reused set with more members becomes a definition.
  static constexpr std::size_t max_inline_set_size = 8;

  struct ExportContext {
    std::string path = "$";
    std::size_t depth = 0;
    /// Set for the elements of a `one per` list, whose key comes from this table.
    const Table* key_table = nullptr;
  };

  struct Definition {
    std::string name;
    /// Exactly one of `type` and `schema` is set.
    const Type* type = nullptr;
    const Subschema* schema = nullptr;
    std::string path = {};
  };

  Value export_type(const Type& referenced, const ExportContext& context) {
    if (is_unmodified_schema_type(referenced) && context.key_table == nullptr) return export_source_schema(referenced);
    const Type& type = resolve_recursion(referenced);
    const bool is_inline = context.key_table != nullptr || !needs_definition(type, context);
    const Value schema =
        add_refinements(is_inline ? export_type_body(type, context) : make_reference(type, context), type, context);
    return &referenced == &type ? schema : add_refinements(schema, referenced, context);
  }

  bool needs_definition(const Type& type, const ExportContext& context) const {
    const bool is_repeated = usage_.get_use(type).count > 1;
    if (type.is(TypeKind::set)) return is_repeated && type.members.size() > max_inline_set_size;
    if (type.is(TypeKind::ref)) return is_repeated && collect_ids(*type.table).size() > max_inline_set_size;
    const bool is_composite =
        !type.is(TypeKind::any) && (get_kind_mask(type) & make_kind_mask(Kind::list, Kind::object)) != 0;
    return is_composite && (is_repeated || context.depth > max_inline_depth);
  }

  Value make_reference(const Type& type, const ExportContext& context) {
    const char* unnamed = type.is(TypeKind::ref) ? "Id" : "Part";
    const Definition definition{type.name.empty() ? unnamed : std::string(type.name), &type, nullptr, context.path};
    return ObjectBuilder(arena_).set("$ref", get_definition_pointer(TypeUsage::get_identity(type), definition)).build();
  }

  Value get_definition_pointer(const void* identity, Definition definition) {
    const auto [entry, is_new] = pointers_.try_emplace(identity);
    if (is_new) {
      definition.name = names_.reserve_name(definition.name);
      entry->second =
          runtime::make_string_value("#/$defs" + encode_uri_fragment(encode_pointer_token(definition.name)), arena_);
      pending_definitions_.push_back(std::move(definition));
    }
    return entry->second;
  }

  Value export_source_schema(const Type& type) {
    const Value schema = export_source_schema(*type.schema);
    if (is_false_schema(schema)) return ObjectBuilder(arena_).set("not", ObjectBuilder(arena_).build()).build();
    ObjectBuilder node(arena_, schema);
    return prepend_description(node, docs_.get_comment(type)).build();
  }

  Value export_source_schema(const Subschema& schema) {
    const auto make_reference = [this](const Subschema& target) {
      return get_definition_pointer(&target,
                                    {target.name.empty() ? "Part" : std::string(target.name), nullptr, &target});
    };
    return write_subschema(schema, make_reference, unenforced_formats_, arena_, budget_);
  }

  Value add_refinements(Value schema, const Type& type, const ExportContext& context) {
    if (type.conditions.empty() && type.schema == nullptr) return schema;
    ObjectBuilder node(arena_, schema);
    for (const Condition& condition : type.conditions) {
      const auto [keyword, value] = translate_condition(condition, arena_);
      const bool is_exported = !keyword.empty() && !node.has(keyword);
      if (is_exported) node.set(keyword, value);
      // `is_url` is stricter than the format `uri`, so it is also a local check.
      if (!is_exported || runtime::fields::get_string(value) == "uri")
        report_local_check(context, "where " + condition.test->span.summarize());
    }
    if (type.schema != nullptr) add_assertions(node, *type.schema);
    return node.build();
  }

  Value export_type_body(const Type& type, const ExportContext& context) {
    budget_.charge(1);
    ObjectBuilder node(arena_);
    switch (type.kind) {
      case TypeKind::null: node.set("type", "null"); break;
      case TypeKind::boolean: node.set("type", "boolean"); break;
      case TypeKind::blank: write_enum(node, std::vector{runtime::make_string_value("", arena_)}); break;
      case TypeKind::integer:
      case TypeKind::number:
        node.set("type", type.is(TypeKind::integer) ? "integer" : "number");
        write_bounds(node, type.range, "minimum", "maximum");
        break;
      case TypeKind::string: write_string(node, type, context); break;
      case TypeKind::date: node.set("type", "string").set("format", "date"); break;
      case TypeKind::set: write_enum(node, type.members); break;
      case TypeKind::list: write_list(node, type, context); break;
      case TypeKind::map: write_map(node, type, context); break;
      case TypeKind::record: write_record(node, type, context); break;
      case TypeKind::union_type: write_union(node, type, context); break;
      case TypeKind::ref: write_id(node, *type.table, context); break;
      case TypeKind::formula: write_formula(node, *type.formula, context); break;
      default: break;
    }
    if (type.schema != nullptr) {
      prepend_description(node, runtime::fields::get_string(type.schema->json, "description"));
      report_local_check(context, "whatever else its JSON Schema says");
    }
    return prepend_description(node, docs_.get_comment(type)).build();
  }

  static void write_bounds(ObjectBuilder& node, const std::optional<runtime::Range>& range, const char* min_keyword,
                           const char* max_keyword) {
    if (range) node.set(min_keyword, range->low).set(max_keyword, range->high);
  }

  void write_enum(ObjectBuilder& node, std::span<const Value> values) {
    budget_.charge(values.size());
    node.set("type", make_type_keyword(values, arena_)).set("enum", runtime::make_list_value(values, arena_));
  }

  void write_string(ObjectBuilder& node, const Type& type, const ExportContext& context) {
    node.set("type", "string");
    if (profile_ == nullptr && !type.allow_blank && is_unconstrained_string(&type))
      node.set("minLength", Value::integer(1));
    write_bounds(node, type.size, "minLength", "maxLength");
    std::vector<Value> extra_patterns;
    for (const auto& pattern : type.patterns) {
      const std::optional<std::string> source = inline_pattern_flags(*pattern);
      if (!source) {
        report_local_check(
            context, runtime::escape_for_display(fmt::format("matches /{}/{}", pattern->source(), pattern->flags())));
      } else if (node.has("pattern")) {
        extra_patterns.push_back(ObjectBuilder(arena_).set("pattern", *source).build());
      } else {
        node.set("pattern", *source);
      }
    }
    if (!extra_patterns.empty()) node.set("allOf", extra_patterns);
    for (const StringRequirement& requirement : describe_string_constraints(type)) {
      append_description(node, requirement.description);
      report_local_check(context, requirement.check);
    }
  }

  void write_list(ObjectBuilder& node, const Type& type, const ExportContext& context) {
    const Table* table = type.one_per != nullptr ? type.one_per->table : nullptr;
    const std::ptrdiff_t row_count = table != nullptr && get_ids_(*table) ? std::ssize(*get_ids_(*table)) : -1;
    // The depth limit ends the inlining of a record that contains a `one per` list of itself.
    const bool is_keyed =
        row_count > 0 && context.depth <= max_inline_depth && !has_table_key(*type.element->type, *table);
    const ExportContext child_context{make_child_path(context.path, "[]"), context.depth + 1,
                                      is_keyed ? table : nullptr};
    node.set("type", "array").set("items", export_type(*type.element->type, child_context));
    write_bounds(node, type.size, "minItems", "maxItems");
    if (row_count >= 0) node.set("minItems", Value::integer(row_count)).set("maxItems", Value::integer(row_count));
    if (table != nullptr) {
      report_local_check(context, fmt::format("one per {} by {}", table->spec.source,
                                              runtime::escape_for_display(table->spec.key.text())));
    }
    for (const UniqueConstraint& unique : type.unique) {
      unique.key.is(Kind::absent) ? void(node.set("uniqueItems", Value::boolean(true)))
                                  : report_local_check(context, unique.span.summarize());
    }
  }

  static bool has_table_key(const Type& element, const Table& table) {
    const Field* key = element.is(TypeKind::record) ? element.record->find_field(table.spec.key.text()) : nullptr;
    return key != nullptr && key->type->table == &table;
  }

  void write_map(ObjectBuilder& node, const Type& type, const ExportContext& context) {
    const Type& key = resolve_recursion(*type.key);
    const ExportContext child_context{make_child_path(context.path, ".*"), context.depth + 1};
    const std::vector<Value> keys =
        key.is(TypeKind::ref) ? collect_ids(*key.table) : std::vector(key.members.begin(), key.members.end());
    node.set("type", "object");
    write_bounds(node, type.size, "minProperties", "maxProperties");
    if (keys.empty() || profile_ == nullptr) {
      if (!is_unconstrained_string(&key)) node.set("propertyNames", export_type(key, child_context));
      node.set("additionalProperties", export_type(*type.element->type, child_context));
      return;
    }
    const Type& element = resolve_recursion(*type.element->type);
    if (profile_->requires_every_field && !is_nullable_type(element) &&
        !type.element->has_fallback(Fallback::Kind::drop)) {
      report_unresolvable(context, "writes null for an omitted key, which this map would reject",
                          "write `else drop` after the type of its values, or make it a record with optional fields");
    }
    const bool is_composite = (get_kind_mask(element) & make_kind_mask(Kind::list, Kind::object)) != 0;
    const Value value_schema = is_composite
                                   ? add_refinements(make_reference(element, child_context), element, child_context)
                                   : export_type(element, child_context);
    ObjectBuilder properties(arena_);
    for (const Value name : keys) properties.add(name, value_schema);
    for (const Condition& condition : key.conditions)
      report_local_check(context, "keys where " + condition.test->span.summarize());
    node.set("properties", properties.build()).set("additionalProperties", Value::boolean(false));
  }

  void write_record(ObjectBuilder& node, const Type& type, const ExportContext& context) {
    ObjectBuilder properties(arena_);
    std::vector<Value> required;
    for (const Field& field : type.record->fields) {
      if (field.computed != nullptr) continue;
      const ExportContext child_context{make_field_path(context.path, field.key.text()), context.depth + 1};
      const bool is_key = context.key_table != nullptr && context.key_table->spec.key.text() == field.key.text();
      ObjectBuilder property(arena_, is_key ? Value() : export_type(*field.type, child_context));
      if (is_key) write_id(property, *context.key_table, child_context);
      properties.add(field.key,
                     prepend_description(property, field.span.source->get_doc_comment(field.span.begin)).build());
      field.optional ? check_null_is_accepted(type, field, child_context) : required.push_back(field.key);
    }
    for (const Rule& rule : type.record->rules) {
      report_local_check(context, fmt::format("rule {}: {}", rule.name, rule.test->span.summarize()));
    }
    node.set("type", "object").set("properties", properties.build());
    if (!required.empty()) node.set("required", required);
    const Type* others = type.strict ? nullptr : type.record->additional_properties;
    if (others == nullptr) {
      node.set("additionalProperties", Value::boolean(false));
    } else if (const Subschema* schema = others->element->type->schema) {
      node.set("additionalProperties", export_source_schema(*schema));
    }
  }

  void check_null_is_accepted(const Type& record, const Field& field, const ExportContext& context) {
    if (profile_ == nullptr || !profile_->requires_every_field) return;
    const bool is_exact = usage_.get_use(record).is_exact || field.type->exact;
    if (!is_exact || !rejects_null_as_absent(field)) return;
    report_unresolvable(context, "writes null for an optional field, which `exact` would reject",
                        "add `| null` to the field's type, or remove `exact`");
  }

  void write_union(ObjectBuilder& node, const Type& type, const ExportContext& context) {
    std::vector<Value> branches;
    for (const Type* alternative : type.alternatives) {
      branches.push_back(export_type(*alternative, {context.path, context.depth + 1, context.key_table}));
    }
    node.set("anyOf", branches);
  }

  /// Skips rows whose optional key is missing.
  std::vector<Value> collect_ids(const Table& table) const {
    const std::span<const Value> keys = get_ids_(table).value_or(std::span<const Value>());
    budget_.charge(keys.size());
    std::vector<Value> present_keys;
    std::ranges::remove_copy_if(keys, std::back_inserter(present_keys), &Value::is_null_or_absent);
    return present_keys;
  }

  void write_id(ObjectBuilder& node, const Table& table, const ExportContext& context) {
    if (const std::vector<Value> ids = collect_ids(table); !ids.empty()) return write_enum(node, ids);
    std::vector<Value> samples;
    for (const Type* leaf : flatten_union(*table.key_type)) {
      if ((get_kind_mask(*leaf) & make_kind_mask(Kind::string)) != 0)
        samples.push_back(runtime::make_string_value("", arena_));
      if ((get_kind_mask(*leaf) & runtime::number_kinds) == 0) continue;
      samples.push_back(leaf->is(TypeKind::integer) ? Value::integer(0) : Value::decimal(5, -1));
    }
    node.set("type", make_type_keyword(samples, arena_));
    report_local_check(context,
                       fmt::format("an id from {}{}", table.spec.source, get_ids_(table) ? ", which is empty" : ""));
  }

  void write_formula(ObjectBuilder& node, const FormulaType& formula, const ExportContext& context) {
    append_description(node.set("type", "string"), describe_formula(formula));
    report_local_check(context, "the formula parses, is well typed and passes its trial runs");
  }

  void report_local_check(const ExportContext& context, std::string check) {
    incompatibilities_.push_back({Incompatibility::Resolution::omitted, context.path, {}, std::move(check)});
  }

  void report_unresolvable(const ExportContext& context, std::string message, std::string hint) {
    incompatibilities_.push_back(
        {Incompatibility::Resolution::unresolvable, context.path, std::move(message), std::move(hint)});
  }

  const GuardDeclaration& guard_;
  const ProviderProfile* profile_;
  const IdSource& get_ids_;
  runtime::Arena& arena_;
  runtime::Budget& budget_;
  TypeUsage usage_;
  DocCommentIndex docs_;

  FormatNames unenforced_formats_;
  UniqueNameGenerator names_;
  std::unordered_map<const void*, Value> pointers_;
  std::deque<Definition> pending_definitions_;
  ObjectBuilder definitions_{arena_};
  std::vector<Incompatibility> incompatibilities_;
};

}  // namespace

LoweringResult export_guard_schema(const CompilationUnit& unit, const GuardDeclaration& guard,
                                   const ProviderProfile* profile, const IdSource& ids, runtime::Arena& arena,
                                   runtime::Budget& budget) {
  SchemaExporter exporter(unit, guard, profile, ids, arena, budget);
  LoweringResult exported = exporter.run();
  if (profile == nullptr) {
    ObjectBuilder root(arena);
    root.set("$schema", "https://json-schema.org/draft/2020-12/schema");
    for (const auto& [key, value] : exported.schema.members()) root.set(key.text(), value);
    return {root.build(), std::move(exported.incompatibilities)};
  }
  LoweringResult lowered = lower_schema(exported.schema, *profile, arena, budget);
  std::erase_if(lowered.incompatibilities, [&](const Incompatibility& incompatibility) {
    return incompatibility.resolution == Incompatibility::Resolution::rewritten ||
           exporter.is_unenforced_format(incompatibility);
  });
  lowered.incompatibilities.insert(lowered.incompatibilities.end(), exported.incompatibilities.begin(),
                                   exported.incompatibilities.end());
  return lowered;
}

}  // namespace gatelang::lang
