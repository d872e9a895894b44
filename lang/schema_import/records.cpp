// Imports objects as records, maps and unions of records.

#include <fmt/format.h>

#include <algorithm>

#include <fmt/ranges.h>
#include "schema/answer_path.hpp"
#include "schema_import/importer.hpp"
#include "source/name_generator.hpp"
#include "syntax/source_writer.hpp"

namespace gatelang::lang {
namespace {

/// A longer label is ignored when the types are aligned.
constexpr std::size_t max_aligned_label_width = 24;

struct FieldLine {
  std::string comments;
  std::string label;
  std::string type;
};

std::string format_aligned_fields(const std::vector<FieldLine>& lines) {
  std::size_t width = 0;
  for (const FieldLine& line : lines) {
    if (line.label.size() <= max_aligned_label_width) width = std::max(width, line.label.size());
  }
  std::string out;
  for (const FieldLine& line : lines) out += fmt::format("{}  {:{}} {}\n", line.comments, line.label, width, line.type);
  return out;
}

bool is_single_key_object(const ObjectShape& object) {
  return object.is_closed() && object.keys().size() == 1 && object.requires_key(object.keys().front());
}

/// Returns a test such as `present(a) && present(b)`, or `std::nullopt` if a key is not a valid variable name.
std::optional<std::string> format_all_present(std::span<const Value> keys) {
  std::vector<std::string> tests;
  for (const Value key : keys) {
    if (!is_variable_name(key.text())) return {};
    tests.push_back(fmt::format("present({})", key.text()));
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

std::optional<std::string> format_any_present(const std::vector<const Subschema*>& alternatives, bool is_exclusive) {
  std::vector<std::string> tests;
  for (const Subschema* alternative : alternatives) {
    const std::optional<std::string> test = format_all_present(alternative->required);
    if (!test) return {};
    tests.push_back(*test);
  }
  return is_exclusive ? fmt::format("count([{}], met => met) == 1", fmt::join(tests, ", "))
                      : fmt::format("{}", fmt::join(tests, " || "));
}

}  // namespace

void Importer::add_objects(const std::vector<const Disjunct*>& disjuncts, const ImportContext& context,
                           std::vector<TypeExpression>& terms) {
  if (disjuncts.empty()) return;
  std::vector<ObjectShape> objects;
  for (const Disjunct* disjunct : disjuncts)
    objects.emplace_back(disjunct->get_parts_constraining(runtime::make_kind_mask(Kind::object)));
  if (objects.size() == 1) {
    return terms.push_back(objects[0].is_map() ? import_map(objects[0], context) : import_record(objects, context));
  }
  if (const std::optional<std::string_view> tag = find_tag_key(objects)) {
    for (const ObjectShape& object : objects) {
      const Value value = expand_disjuncts({object.get_property_schemas(*tag)})->front().values->front();
      terms.push_back(
          import_record({object}, {context.path, format_literal(value) + ' ' + context.name_hint, context.depth}));
    }
    return;
  }
  const bool is_exclusive = std::ranges::any_of(disjuncts, &Disjunct::is_exclusive);
  if (std::ranges::any_of(objects, &ObjectShape::is_map)) {
    const auto is_unconstrained = [](const ObjectShape& object) { return object.parts().empty(); };
    if (is_exclusive || std::ranges::none_of(objects, is_unconstrained)) {
      report_unsupported(context, "a union of objects that includes a map; any object is accepted");
    }
    return terms.push_back(import_map(ObjectShape({}), context));
  }
  std::set<std::string_view> first_keys;
  for (const ObjectShape& object : objects) first_keys.insert(object.keys().empty() ? "" : object.keys().front());
  if (!std::ranges::all_of(objects, is_single_key_object) || (is_exclusive && first_keys.size() < objects.size())) {
    report_unsupported(context,
                       "a union of objects with no tag; it is merged into one record with all of their fields");
  }
  terms.push_back(import_record(objects, context));
}

Importer::TypeExpression Importer::import_map(const ObjectShape& object, const ImportContext& context) {
  Conjunction names;
  Conjunction values;
  std::string key_patterns;
  for (const Subschema* part : object.parts()) {
    const Subschema* others = part->additional_properties;
    if (part->property_names != nullptr) names.push_back(part->property_names);
    if (part->pattern_properties.size() == 1 && others != nullptr && others->rejects_all()) {
      key_patterns += " matches " + format_pattern_literal(*part->pattern_properties[0].pattern);
      values.push_back(part->pattern_properties[0].schema);
    } else if (!part->pattern_properties.empty()) {
      report_unsupported(context, "`patternProperties`");
    } else if (others != nullptr) {
      values.push_back(others);
    }
    if (part->unevaluated_properties != nullptr) report_unsupported(context, "`unevaluatedProperties`");
    if (!part->dependencies.empty()) report_unsupported(context, "a schema that depends on a key");
  }

  const ImportContext child_context{make_child_path(context.path, ".*"), make_element_hint(context.name_hint),
                                    context.depth};
  const std::vector<Disjunct> keys = expand_disjuncts({names}).value_or(std::vector<Disjunct>());
  const bool is_string_key = keys.size() == 1 && (keys[0].kinds & runtime::make_kind_mask(Kind::string)) != 0;
  if (!is_string_key || keys[0].values) report_unsupported(context, "`propertyNames`");
  if (is_string_key) report_conditions(keys[0], context);
  std::string key = import_string(is_string_key ? keys[0].parts : Conjunction());
  if (key == "date" && !key_patterns.empty()) key = "string where is_date(it)";
  TypeExpression map = import_type({values}, child_context);
  map.text = fmt::format("{{ [{}{}]: {} }}{}", key, key_patterns, map.text,
                         format_range_modifier("size", intersect_bounds(object.parts(), &Subschema::property_count)));
  return map;
}

Importer::TypeExpression Importer::import_record(const std::vector<ObjectShape>& objects,
                                                 const ImportContext& context) {
  Disjunction identity;
  for (const ObjectShape& object : objects) identity.push_back(object.parts());
  if (const auto cached = records_.find(identity); cached != records_.end()) return make_reference(cached->second);
  const bool is_closed = std::ranges::all_of(objects, &ObjectShape::is_closed);
  const std::size_t declaration_index =
      add_declaration(is_closed ? TypeDeclaration::Form::closed_record : TypeDeclaration::Form::record,
                      objects.size() == 1 ? objects[0].parts() : Conjunction(), context);
  records_[identity] = declaration_index;
  TypeDeclaration& record = declarations_[declaration_index];

  // A record has a name, so a cycle that passes through it needs no alias.
  auto outer_types = std::exchange(in_progress_, {});
  auto outer_notes = std::exchange(notes_, {});
  write_fields(objects, context, record);
  for (const ObjectShape& object : objects) report_additional_keys(object, context);
  if (objects.size() == 1) record.body.text += import_rules(objects[0], context);
  if (objects.size() > 1 && std::ranges::all_of(objects, is_single_key_object)) record.suffix = " where len(it) == 1";
  record.body.text += take_notes("  ");
  notes_ = std::move(outer_notes);
  in_progress_ = std::move(outer_types);
  declaration_order_.push_back(declaration_index);
  return make_reference(declaration_index);
}

void Importer::write_fields(const std::vector<ObjectShape>& objects, const ImportContext& context,
                            TypeDeclaration& record) {
  std::vector<std::string_view> keys;
  std::unordered_set<std::string_view> seen;
  for (const ObjectShape& object : objects) {
    std::ranges::copy_if(object.keys(), std::back_inserter(keys), [&](auto key) { return seen.insert(key).second; });
  }
  std::vector<FieldLine> lines;
  for (const std::string_view key : keys) {
    Disjunction choices;
    bool is_required = true;
    for (const ObjectShape& object : objects) {
      is_required = is_required && object.requires_key(key);
      if (object.has_key(key)) choices.push_back(object.get_property_schemas(key));
    }
    // A property that several records inherit is documented in each of them.
    for (const Subschema* schema : choices.front()) documented_.erase(schema);
    const std::string doc = format_comment_lines("  ##", take_doc(choices.front()));
    const TypeExpression type =
        import_type(choices, {make_field_path(context.path, key), std::string(key), context.depth});
    record.body.uses.insert(type.uses.begin(), type.uses.end());
    lines.push_back({take_notes("  ") + doc, format_name_or_string(key) + (is_required ? ":" : "?:"), type.text});
  }
  record.body.text = format_aligned_fields(lines);
}

std::string Importer::import_rules(const ObjectShape& object, const ImportContext& context) {
  std::string rules;
  UniqueNameGenerator names;
  const auto add = [&](std::string_view keyword, const std::string& name, const std::optional<std::string>& test) {
    if (!test)
      return report_unsupported(context,
                                fmt::format("`{}`, because one of its keys is not a valid name in a rule", keyword));
    rules += fmt::format("  rule {}: {}\n", names.reserve_name(name), *test);
  };
  for (const Subschema* part : object.parts()) {
    if (are_required_key_branches(part->any_of)) add("anyOf", "has_some", format_any_present(part->any_of, false));
    if (are_required_key_branches(part->one_of)) add("oneOf", "has_just_one", format_any_present(part->one_of, true));
    for (const Subschema::Dependency& dependency : part->dependencies) {
      if (dependency.schema != nullptr) report_unsupported(context, "a schema that depends on a key");
      if (dependency.required.empty()) continue;
      const std::optional<std::string> trigger = format_all_present({&dependency.key, 1});
      const std::optional<std::string> requirement = trigger ? format_all_present(dependency.required) : std::nullopt;
      add(dependency.keyword, fmt::format("with_{}", dependency.key.text()),
          requirement ? std::optional(fmt::format("!{} || {}", *trigger, *requirement)) : std::nullopt);
    }
  }
  return rules.empty() ? rules : '\n' + rules;
}

void Importer::report_additional_keys(const ObjectShape& object, const ImportContext& context) {
  for (const Subschema* part : object.parts()) {
    const Subschema* others = part->additional_properties;
    const bool checks_others = !part->pattern_properties.empty() || (others != nullptr && !others->accepts_all());
    if (checks_others && !object.is_closed())
      report_unsupported(context, "the schemas for other keys; such keys are dropped");
    if (part->property_names != nullptr) report_unsupported(context, "`propertyNames`");
    if (part->unevaluated_properties != nullptr) report_unsupported(context, "`unevaluatedProperties`");
    if (!format_range_modifier("size", part->property_count).empty())
      report_unsupported(context, "the bounds on the number of keys");
  }
}

}  // namespace gatelang::lang
