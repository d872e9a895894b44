// Imports unions, scalars and lists.

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"
#include "schema/answer_path.hpp"
#include "schema_import/importer.hpp"
#include "syntax/source_writer.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

using runtime::make_kind_mask;

/// The checker limits type depth to 128, and one level here can generate two.
constexpr std::size_t max_imported_type_depth = 48;
/// Combinations of schemas can generate exponentially many types.
constexpr std::size_t max_imported_types = 50'000;
constexpr std::size_t max_inline_type_length = 100;

constexpr runtime::KindMask container_kinds = make_kind_mask(Kind::list, Kind::object);
constexpr std::pair<std::string_view, std::string_view> types_by_format[] = {
    {"date", "date"}, {"date-time", "datetime"}, {"uuid", "uuid"}, {"email", "email"}, {"time", "time"}};

std::vector<const Disjunct*> filter_by_kinds(const std::vector<Disjunct>& disjuncts, runtime::KindMask kinds) {
  std::vector<const Disjunct*> found;
  for (const Disjunct& disjunct : disjuncts) {
    if (!disjunct.values && (disjunct.kinds & kinds) != 0) found.push_back(&disjunct);
  }
  return found;
}

std::string format_number_type(const Conjunction& parts, bool is_integer) {
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  runtime::ArithmeticContext arithmetic{arena, unlimited_budget};
  Subschema::Bounds range = intersect_bounds(parts, &Subschema::inclusive);
  const auto round_inwards = [&](Value& bound, runtime::Rounding rounding) {
    if (is_integer && bound.is_number() && !runtime::is_integral(bound))
      bound = runtime::round_number(bound, 0, rounding, arithmetic);
  };
  round_inwards(range.min, runtime::Rounding::up);
  round_inwards(range.max, runtime::Rounding::down);

  std::string text = (is_integer ? "int" : "number") + format_range_modifier("in", range);
  const auto [above, below] = intersect_bounds(parts, &Subschema::exclusive);
  if (above.is_number()) text += " where it > " + format_literal(above);
  if (below.is_number()) text += " where it < " + format_literal(below);
  for (const Subschema* part : parts) {
    if (part->multiple_of.is_number()) text += fmt::format(" where it % {} == 0", format_literal(part->multiple_of));
  }
  return text;
}

/// Whether a scalar might satisfy two of `disjuncts`. `import_list` and `add_objects` check lists and objects.
bool have_overlapping_scalars(const std::vector<Disjunct>& disjuncts) {
  runtime::KindMask free_kinds = 0;
  runtime::KindMask listed_kinds = 0;
  std::set<std::string> listed;
  for (const Disjunct& disjunct : disjuncts) {
    if (!disjunct.values && (disjunct.kinds & free_kinds) != 0) return true;
    if (!disjunct.values) free_kinds |= disjunct.kinds & ~container_kinds;
    for (const Value value : disjunct.values.value_or(std::vector<Value>())) {
      listed_kinds |= make_kind_mask(value.kind());
      if (!listed.insert(format_literal(value)).second) return true;
    }
  }
  return (free_kinds & listed_kinds) != 0;
}

}  // namespace

std::string format_range_modifier(std::string_view keyword, Subschema::Bounds bounds) {
  const bool has_both = bounds.min.is_number() && bounds.max.is_number();
  if (has_both && runtime::compare_numbers(bounds.min, bounds.max) > 0) return " where false";
  if (keyword == "size" && bounds.min.is_number() && runtime::get_sign(bounds.min) == 0) bounds.min = {};
  if (bounds.empty()) return {};
  const auto format_bound = [](Value bound) { return bound.is_number() ? format_literal(bound) : ""; };
  if (keyword == "size" && format_bound(bounds.min) == format_bound(bounds.max))
    return " size " + format_bound(bounds.min);
  return fmt::format(" {} {}..{}", keyword, format_bound(bounds.min), format_bound(bounds.max));
}

std::string make_element_hint(std::string_view container_hint) {
  const std::string singular = to_singular(container_hint);
  return singular == container_hint ? singular + " item" : singular;
}

Importer::TypeExpression Importer::import_type(const Disjunction& raw_choices, const ImportContext& outer) {
  Disjunction choices = raw_choices;
  for (Conjunction& parts : choices) {
    for (const Subschema*& part : parts) part = &part->resolve_references();
    std::erase_if(parts, [](const Subschema* part) {
      return part->accepts_all() && part->json.find("format").is_null_or_absent();
    });
  }
  if (const auto cached = type_cache_.find(choices); cached != type_cache_.end()) return cached->second;
  const Conjunction single_schema = choices.size() == 1 && choices[0].size() == 1 ? choices[0] : Conjunction();
  const bool is_defined = !single_schema.empty() && !single_schema[0]->name.empty();
  const ImportContext context{outer.path, is_defined ? std::string(single_schema[0]->name) : outer.name_hint,
                              outer.depth + 1};
  if (const auto [entry, is_new] = in_progress_.try_emplace(choices); !is_new) {
    if (!entry->second) entry->second = add_declaration(TypeDeclaration::Form::alias, single_schema, context);
    return make_reference(*entry->second);
  }

  const bool is_within_limits = context.depth <= max_imported_type_depth && ++type_count_ <= max_imported_types;
  auto disjuncts = is_within_limits ? expand_disjuncts(choices) : std::nullopt;
  if (!disjuncts)
    report_unsupported(context, "this subschema is too deep or has too many alternatives, so any value is accepted");
  TypeExpression type = disjuncts ? import_union(std::move(*disjuncts), context) : TypeExpression{"any"};

  std::optional<std::size_t> alias = in_progress_.extract(choices).mapped();
  // A nested record may have referred back to this type and completed it first.
  if (const auto cached = type_cache_.find(choices); cached != type_cache_.end() && !alias) return cached->second;
  const bool has_name = type.uses.size() == 1 && is_variable_name(type.text);
  if (!alias && !has_name && (is_defined || type.text.size() > max_inline_type_length)) {
    alias = add_declaration(TypeDeclaration::Form::alias, single_schema, context);
  }
  if (alias) {
    declarations_[*alias].body = std::exchange(type, make_reference(*alias));
    declaration_order_.push_back(*alias);
  }
  return type_cache_[choices] = type;
}

Importer::TypeExpression Importer::import_union(std::vector<Disjunct> disjuncts, const ImportContext& context) {
  for (Disjunct& disjunct : disjuncts) {
    report_conditions(disjunct, context);
    infer_kinds(disjunct, context);
  }
  const bool accepts_any = std::ranges::any_of(disjuncts, [](const Disjunct& disjunct) {
    return !disjunct.values && disjunct.kinds == json_kinds && disjunct.get_parts_constraining(json_kinds).empty();
  });
  if (std::ranges::any_of(disjuncts, &Disjunct::is_exclusive) && have_overlapping_scalars(disjuncts)) {
    report_unsupported(context, "`oneOf` rejects a value that matches two alternatives");
  }
  if (accepts_any) return {"any"};

  std::vector<TypeExpression> terms;
  add_objects(filter_by_kinds(disjuncts, make_kind_mask(Kind::object)), context, terms);
  if (const auto lists = filter_by_kinds(disjuncts, make_kind_mask(Kind::list)); !lists.empty())
    terms.push_back(import_list(lists, context));
  add_literals(disjuncts, context, terms);
  add_scalars(disjuncts, terms);
  std::stable_partition(terms.begin(), terms.end(), [](const TypeExpression& term) { return term.text != "null"; });

  TypeExpression union_type;
  std::set<std::string_view> seen;
  for (const TypeExpression& term : terms) {
    if (seen.insert(term.text).second) union_type.text += (union_type.text.empty() ? "" : " | ") + term.text;
    union_type.uses.insert(term.uses.begin(), term.uses.end());
  }
  return terms.empty() ? TypeExpression{unsatisfiable_type} : union_type;
}

void Importer::report_conditions(const Disjunct& disjunct, const ImportContext& context) {
  for (const Subschema* part : disjunct.parts) {
    if (part->negated != nullptr) report_unsupported(context, "`not`");
    if (part->then != nullptr || part->otherwise != nullptr)
      report_unsupported(context, "`if`, with its `then` and `else`");
  }
}

void Importer::infer_kinds(Disjunct& disjunct, const ImportContext& context) {
  if (disjunct.values &&
      std::ranges::any_of(*disjunct.values, [](Value value) { return value.is_any(container_kinds); })) {
    report_unsupported(context, "an `enum` or a `const` that contains a list or an object");
    disjunct.kinds = 0;
    for (const Value value : *disjunct.values)
      disjunct.kinds |= value.is_number() ? runtime::number_kinds : make_kind_mask(value.kind());
    disjunct.values.reset();
    return;
  }
  if (disjunct.values || disjunct.kinds != json_kinds) return;
  runtime::KindMask inferred_kinds = 0;
  for (const runtime::KindMask kinds : {make_kind_mask(Kind::object), make_kind_mask(Kind::list),
                                        make_kind_mask(Kind::string), runtime::number_kinds}) {
    if (!disjunct.get_parts_constraining(kinds).empty()) inferred_kinds |= kinds;
  }
  if (inferred_kinds == 0) return;
  report_unsupported(context, "with no `type`, the schema also accepts values of every other type");
  disjunct.kinds = inferred_kinds;
}

void Importer::add_literals(const std::vector<Disjunct>& disjuncts, const ImportContext& context,
                            std::vector<TypeExpression>& terms) {
  std::vector<Value> members;
  std::set<std::string> seen;
  Conjunction sources;
  for (const Disjunct& disjunct : disjuncts) {
    if (!disjunct.values) continue;
    std::ranges::copy_if(disjunct.parts, std::back_inserter(sources),
                         [](const Subschema* part) { return part->enum_values.has_value(); });
    for (const Value value : *disjunct.values) {
      const std::string key =
          value.is_number() ? fmt::format("{}", runtime::hash_number(value)) : format_literal(value);
      if (!seen.insert(key).second) continue;
      value.is_any(make_kind_mask(Kind::null, Kind::boolean)) ? terms.push_back({format_literal(value)})
                                                              : members.push_back(value);
    }
  }
  if (members.size() == 1) terms.push_back({format_literal(members.front())});
  if (members.size() <= 1) return;
  const auto [cached, is_new] = sets_.try_emplace(format_set_body(members));
  if (is_new) {
    declaration_order_.push_back(cached->second = add_declaration(TypeDeclaration::Form::set, sources, context));
    declarations_.back().body.text = cached->first;
  }
  terms.push_back(make_reference(cached->second));
}

void Importer::add_scalars(const std::vector<Disjunct>& disjuncts, std::vector<TypeExpression>& terms) {
  for (const Disjunct& disjunct : disjuncts) {
    const auto allows = [&](runtime::KindMask kinds) { return !disjunct.values && (disjunct.kinds & kinds) != 0; };
    if (allows(make_kind_mask(Kind::string))) terms.push_back({import_string(disjunct.parts)});
    if (allows(runtime::number_kinds)) terms.push_back({format_number_type(disjunct.parts, disjunct.requires_integer)});
    if (allows(make_kind_mask(Kind::boolean))) terms.push_back({"bool"});
    if (allows(make_kind_mask(Kind::null))) terms.push_back({"null"});
  }
}

std::string Importer::import_string(const Conjunction& parts) {
  std::string modifiers = format_range_modifier("size", intersect_bounds(parts, &Subschema::length));
  std::string_view format;
  for (const Subschema* part : parts) {
    if (part->pattern != nullptr) modifiers += " matches " + format_pattern_literal(*part->pattern);
    for (const auto& [name, type] : types_by_format) {
      if (name == runtime::fields::get_string(part->json, "format")) format = type;
    }
  }
  if (!format.empty()) {
    const bool is_type = modifiers.empty() && format != "time";
    return is_type ? std::string(format) : fmt::format("string{} where is_{}(it)", modifiers, format);
  }
  uses_text_ = true;
  return "Text" + modifiers;
}

Importer::TypeExpression Importer::import_list(const std::vector<const Disjunct*>& disjuncts,
                                               const ImportContext& context) {
  Disjunction elements;
  for (const Disjunct* disjunct : disjuncts) {
    Conjunction rest;
    for (const Subschema* part : disjunct->parts) {
      if (part->items != nullptr && part->prefix_items.empty()) rest.push_back(part->items);
      if (!part->prefix_items.empty()) report_unsupported(context, "a schema for each position of the list");
      if (part->contains != nullptr) report_unsupported(context, "`contains`");
      if (part->unevaluated_items != nullptr) report_unsupported(context, "`unevaluatedItems`");
    }
    elements.push_back(rest);
  }
  TypeExpression list =
      import_type(elements, {make_child_path(context.path, "[]"), make_element_hint(context.name_hint), context.depth});
  list.text = fmt::format("[{}]", list.text);
  if (disjuncts.size() > 1) {
    report_unsupported(context, "a union of lists; it is merged into one list type with all of their element types");
    return list;
  }
  const Conjunction& parts = disjuncts.front()->parts;
  list.text += format_range_modifier("size", intersect_bounds(parts, &Subschema::item_count));
  if (std::ranges::any_of(parts, &Subschema::unique_items)) list.text += " unique";
  return list;
}

}  // namespace gatelang::lang
