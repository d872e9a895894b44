// Validates the value of each keyword and stores it in a Subschema.

#include <fmt/format.h>

#include <algorithm>

#include "formats/schema_formats.hpp"
#include "json/value_formatting.hpp"
#include "schema/document_root.hpp"
#include "schema/reader.hpp"
#include "schema/uri.hpp"
#include "values/number.hpp"

namespace gatelang::lang {

using runtime::KindMask;
using runtime::make_kind_mask;
using runtime::Member;

namespace {

/// A set of dialects, as bits.
using DialectMask = std::uint8_t;

constexpr DialectMask make_dialect_mask(auto... dialects) {
  return static_cast<DialectMask>(((1 << static_cast<int>(dialects)) | ...));
}

constexpr DialectMask only_2020 = make_dialect_mask(Dialect::draft2020_12);
constexpr DialectMask only_2019 = make_dialect_mask(Dialect::draft2019_09);
constexpr DialectMask since_2019 = only_2019 | only_2020;
constexpr DialectMask since_draft7 = since_2019 | make_dialect_mask(Dialect::draft7);
constexpr DialectMask since_draft6 = since_draft7 | make_dialect_mask(Dialect::draft6);
constexpr DialectMask all_dialects = since_draft6 | make_dialect_mask(Dialect::draft4);

}  // namespace

/// Reads the keywords of one subschema.
class SchemaReader::KeywordReader {
 public:
  KeywordReader(SchemaReader& reader, const SubschemaEntry& entry)
      : reader_(reader),
        registry_(reader.registry_),
        entry_(entry),
        schema_(entry.schema),
        vocabularies_(registry_.get_vocabularies(*entry.location.resource)),
        location_(entry.location) {
    if (reader.options_.schemas.formats.value_or(is_guard())) vocabularies_.groups |= Vocabularies::format_assertion;
  }

  void read();
  static bool is_keyword(std::string_view name) { return find_keyword(name) != nullptr; }

 private:
  struct Keyword {
    std::string_view name;
    std::uint8_t group;
    /// The value kinds that the keyword constrains; 0 if it applies to every kind.
    KindMask kinds;
    void (KeywordReader::*read)();
    DialectMask dialects = all_dialects;
  };
  static const Keyword* find_keyword(std::string_view name);

  bool is_guard() const { return reader_.use_ == SchemaUse::guard; }
  /// Whether a form of an older draft is read although the dialect lacks it.
  bool accepts_legacy_forms() const {
    return is_guard() || (reader_.use_ == SchemaUse::validation && !vocabularies_.is_declared);
  }
  bool is_enabled(const Keyword& keyword) const;
  Value get_value() const { return *location_.json; }

  static void require_value(bool condition, const Location& location, std::string_view expected,
                            const char* hint = "") {
    if (!condition)
      ResourceRegistry::throw_schema_error(
          location, fmt::format("must be {}, not {}", expected, runtime::format_preview(*location.json)), hint);
  }
  std::string_view require_string() const {
    require_value(get_value().is(Kind::string), location_, "a string");
    return get_value().text();
  }
  std::span<const Member> require_members() const {
    require_value(get_value().is(Kind::object), location_, "an object");
    return get_value().members();
  }
  std::span<const Value> read_distinct_values(const Location& list);
  std::span<const Value> read_key_list(const Location& list);
  const Subschema* get_subschema(const Location& location) { return reader_.get_subschema(location, entry_.scope); }

  template <const Subschema* Subschema::* field>
  void read_schema() {
    schema_.*field = get_subschema(location_);
  }
  template <std::vector<const Subschema*> Subschema::* field>
  void read_schemas() {
    // Drafts before 2020-12 let `items` be an empty list.
    require_value(get_value().is(Kind::list) && (get_value().size() > 0 || name_ == "items"), location_,
                  "a list of schemas");
    for (const Value& item : get_value().items())
      (schema_.*field).push_back(get_subschema(registry_.get_element_location(location_, item)));
  }
  template <Subschema::Bounds Subschema::* bounds, Value Subschema::Bounds::* end>
  void read_bound() {
    require_value(get_value().is_number(), location_, "a number");
    schema_.*bounds.*end = get_value();
  }
  template <Value Subschema::Bounds::* end>
  void read_exclusive_bound() {
    const bool is_flag =
        get_value().is(Kind::boolean) && (vocabularies_.dialect == Dialect::draft4 || accepts_legacy_forms());
    is_flag ? exclusive_flags_.push_back(name_) : read_bound<&Subschema::exclusive, end>();
  }
  template <Subschema::Bounds Subschema::* bounds, Value Subschema::Bounds::* end>
  void read_count() {
    require_value(get_value().is_number() && runtime::is_integral(get_value()) && runtime::get_sign(get_value()) >= 0,
                  location_, "a non-negative integer");
    schema_.*bounds.*end = Value::integer(runtime::to_integer(get_value()).value_or(INT64_MAX));
  }

  void read_type();
  void read_enum() { schema_.enum_values = read_distinct_values(location_); }
  void read_const() { schema_.constant = get_value(); }
  void read_multiple_of();
  void read_pattern() { schema_.pattern = reader_.compile_pattern(require_string(), location_); }
  void read_format();
  void read_items();
  void read_additional_items();
  void read_unique_items();
  void read_properties();
  void read_pattern_properties();
  void read_required() { schema_.required = read_key_list(location_); }
  void read_dependencies();
  void read_reference() {
    schema_.all_of.push_back(get_subschema(registry_.resolve_reference(location_, require_string())));
  }
  void read_dynamic_reference();

  SchemaReader& reader_;
  ResourceRegistry& registry_;
  const SubschemaEntry& entry_;
  Subschema& schema_;
  Vocabularies vocabularies_;
  /// The name of the current keyword, and the location of its value.
  std::string_view name_;
  Location location_;
  /// The keywords that have draft 4's boolean form.
  std::vector<std::string_view> exclusive_flags_;
};

const SchemaReader::KeywordReader::Keyword* SchemaReader::KeywordReader::find_keyword(std::string_view name) {
  using R = KeywordReader;
  using S = Subschema;
  constexpr auto min = &S::Bounds::min;
  constexpr auto max = &S::Bounds::max;
  constexpr std::uint8_t applicator = Vocabularies::applicator;
  constexpr std::uint8_t validation = Vocabularies::validation;
  constexpr std::uint8_t unevaluated = Vocabularies::unevaluated;
  constexpr KindMask numbers = runtime::number_kinds;
  constexpr KindMask strings = make_kind_mask(Kind::string);
  constexpr KindMask lists = make_kind_mask(Kind::list);
  constexpr KindMask objects = make_kind_mask(Kind::object);
  static constexpr Keyword keywords[] = {
      {"type", validation, 0, &R::read_type},
      {"enum", validation, 0, &R::read_enum},
      {"const", validation, 0, &R::read_const, since_draft6},
      {"$ref", Vocabularies::core, 0, &R::read_reference},
      {"$dynamicRef", Vocabularies::core, 0, &R::read_dynamic_reference, only_2020},
      {"$recursiveRef", Vocabularies::core, 0, &R::read_dynamic_reference, only_2019},
      {"allOf", applicator, 0, &R::read_schemas<&S::all_of>},
      {"anyOf", applicator, 0, &R::read_schemas<&S::any_of>},
      {"oneOf", applicator, 0, &R::read_schemas<&S::one_of>},
      {"not", applicator, 0, &R::read_schema<&S::negated>},
      {"if", applicator, 0, &R::read_schema<&S::condition>, since_draft7},
      {"then", applicator, 0, &R::read_schema<&S::then>, since_draft7},
      {"else", applicator, 0, &R::read_schema<&S::otherwise>, since_draft7},

      {"properties", applicator, objects, &R::read_properties},
      {"required", validation, objects, &R::read_required},
      {"additionalProperties", applicator, objects, &R::read_schema<&S::additional_properties>},
      {"patternProperties", applicator, objects, &R::read_pattern_properties},
      {"propertyNames", applicator, objects, &R::read_schema<&S::property_names>, since_draft6},
      {"minProperties", validation, objects, &R::read_count<&S::property_count, min>},
      {"maxProperties", validation, objects, &R::read_count<&S::property_count, max>},
      {"dependencies", applicator, objects, &R::read_dependencies},
      {"dependentRequired", validation, objects, &R::read_dependencies, since_2019},
      {"dependentSchemas", applicator, objects, &R::read_dependencies, since_2019},
      {"unevaluatedProperties", unevaluated, objects, &R::read_schema<&S::unevaluated_properties>, since_2019},

      {"items", applicator, lists, &R::read_items},
      {"prefixItems", applicator, lists, &R::read_schemas<&S::prefix_items>, only_2020},
      {"additionalItems", applicator, lists, &R::read_additional_items},
      {"minItems", validation, lists, &R::read_count<&S::item_count, min>},
      {"maxItems", validation, lists, &R::read_count<&S::item_count, max>},
      {"uniqueItems", validation, lists, &R::read_unique_items},
      {"contains", applicator, lists, &R::read_schema<&S::contains>, since_draft6},
      {"minContains", validation, lists, &R::read_count<&S::contains_count, min>, since_2019},
      {"maxContains", validation, lists, &R::read_count<&S::contains_count, max>, since_2019},
      {"unevaluatedItems", unevaluated, lists, &R::read_schema<&S::unevaluated_items>, since_2019},

      {"minLength", validation, strings, &R::read_count<&S::length, min>},
      {"maxLength", validation, strings, &R::read_count<&S::length, max>},
      {"pattern", validation, strings, &R::read_pattern},
      {"format", Vocabularies::format_assertion, strings, &R::read_format},

      {"minimum", validation, numbers, &R::read_bound<&S::inclusive, min>},
      {"maximum", validation, numbers, &R::read_bound<&S::inclusive, max>},
      {"exclusiveMinimum", validation, numbers, &R::read_exclusive_bound<min>},
      {"exclusiveMaximum", validation, numbers, &R::read_exclusive_bound<max>},
      {"multipleOf", validation, numbers, &R::read_multiple_of},
  };
  const Keyword* found = std::ranges::find(keywords, name, &Keyword::name);
  return found == std::end(keywords) ? nullptr : found;
}

bool SchemaReader::KeywordReader::is_enabled(const Keyword& keyword) const {
  if ((keyword.group & vocabularies_.groups) == 0) return false;
  // A generator that declares draft 4 or 6 and writes `const` or `if` intends them to be enforced.
  const Dialect dialect = is_guard() && is_before_2019(vocabularies_.dialect) ? Dialect::draft7 : vocabularies_.dialect;
  return (keyword.dialects & make_dialect_mask(dialect)) != 0 ||
         (keyword.dialects == only_2019 && accepts_legacy_forms());
}

void SchemaReader::KeywordReader::read() {
  if (get_value().is_identical(Value::boolean(false))) {
    schema_.kinds = 0;
    schema_.keyword_count = 1;
  }
  if (get_value().is(Kind::boolean)) return;
  require_value(get_value().is(Kind::object), location_, "an object, true or false");
  reader_.charge_cost(get_value().size(), location_);
  const bool ignores_ref_siblings = is_before_2019(vocabularies_.dialect) && !get_value().find("$ref").is(Kind::absent);
  for (const Member& member : schema_.json.members()) {
    name_ = member.key.text();
    const Keyword* keyword = ignores_ref_siblings && name_ != "$ref" ? nullptr : find_keyword(name_);
    if (keyword == nullptr || !is_enabled(*keyword)) continue;
    location_ = registry_.get_member_location(entry_.location, member);
    if (get_value().is_any(make_kind_mask(Kind::string, Kind::list, Kind::object)))
      reader_.charge_cost(get_value().size(), location_);
    (this->*keyword->read)();
    schema_.constrained_kinds |= keyword->kinds;
    ++schema_.keyword_count;
  }
  if (schema_.condition == nullptr) schema_.then = schema_.otherwise = nullptr;
  schema_.contains_evaluates_items = vocabularies_.dialect != Dialect::draft2019_09;
  for (const std::string_view flag : exclusive_flags_) reader_.rewrite_exclusive_flag(schema_, flag);
  if (is_guard() && schema_.json.find("nullable").is_identical(Value::boolean(true))) reader_.rewrite_nullable(entry_);
}

std::span<const Value> SchemaReader::KeywordReader::read_distinct_values(const Location& list) {
  require_value(list.json->is(Kind::list), list, "a list");
  runtime::Budget budget;
  runtime::ValueIndex values(list.json->size(), reader_.ir_.arena);
  for (const Value item : list.json->items()) values.add(item, budget);
  reader_.charge_cost(runtime::Budget().get_remaining_steps() - budget.get_remaining_steps(), list);
  return values.keys();
}

std::span<const Value> SchemaReader::KeywordReader::read_key_list(const Location& list) {
  require_value(list.json->is(Kind::list), list, "a list of keys");
  reader_.charge_cost(list.json->size(), list);
  for (const Value& item : list.json->items())
    require_value(item.is(Kind::string), registry_.get_element_location(list, item), "a string");
  return read_distinct_values(list);
}

void SchemaReader::KeywordReader::read_type() {
  constexpr std::pair<std::string_view, KindMask> types[] = {
      {"string", make_kind_mask(Kind::string)},   {"object", make_kind_mask(Kind::object)},
      {"number", runtime::number_kinds},          {"integer", runtime::number_kinds},
      {"boolean", make_kind_mask(Kind::boolean)}, {"array", make_kind_mask(Kind::list)},
      {"null", make_kind_mask(Kind::null)}};
  schema_.kinds = 0;
  bool has_fractions = false;
  for (const Value& type_name :
       get_value().is(Kind::list) && get_value().size() > 0 ? get_value().items() : std::span(location_.json, 1)) {
    const auto* type = std::ranges::find(types, type_name.is(Kind::string) ? type_name.text() : "",
                                         &std::pair<std::string_view, KindMask>::first);
    require_value(type != std::end(types), {&type_name, location_.resource, location_.span},
                  R"("string", "number", "integer", "boolean", "array", "object" or "null")");
    schema_.kinds |= type->second;
    has_fractions = has_fractions || type->first == "number";
  }
  schema_.requires_integer = (schema_.kinds & runtime::number_kinds) != 0 && !has_fractions;
}

void SchemaReader::KeywordReader::read_multiple_of() {
  require_value(get_value().is_number() && runtime::get_sign(get_value()) > 0, location_, "a number greater than 0");
  schema_.multiple_of = get_value();
}

void SchemaReader::KeywordReader::read_format() {
  const auto formats = runtime::get_schema_formats();
  const auto format = std::ranges::find(formats, require_string(), &runtime::SchemaFormat::name);
  if (format != formats.end()) schema_.format = static_cast<std::uint16_t>(format - formats.begin());
  schema_.allows_naive_time =
      reader_.options_.schemas.naive_times && (require_string() == "date-time" || require_string() == "time");
}

void SchemaReader::KeywordReader::read_items() {
  if (!get_value().is(Kind::list)) return read_schema<&Subschema::items>();
  // An answer with a field named `items` must not be mistaken for a tuple's schema.
  const bool is_legacy_tuple = accepts_legacy_forms() && schema_.json.find("prefixItems").is(Kind::absent) &&
                               std::ranges::none_of(get_value().items(), lacks_schema_keywords);
  require_value(vocabularies_.dialect != Dialect::draft2020_12 || is_legacy_tuple, location_, "one schema",
                "in 2020-12, a list of schemas belongs under `prefixItems`; rename the keyword, or declare draft 7");
  read_schemas<&Subschema::prefix_items>();
}

void SchemaReader::KeywordReader::read_additional_items() {
  if (schema_.json.find("items").is(Kind::list)) read_schema<&Subschema::items>();
}

void SchemaReader::KeywordReader::read_unique_items() {
  require_value(get_value().is(Kind::boolean), location_, "true or false");
  schema_.unique_items = get_value().as_bool();
}

void SchemaReader::KeywordReader::read_properties() {
  for (const Member& member : require_members()) {
    schema_.properties.push_back({member.key, get_subschema(registry_.get_member_location(location_, member))});
  }
}

void SchemaReader::KeywordReader::read_pattern_properties() {
  for (const Member& member : require_members()) {
    const Location location = registry_.get_member_location(location_, member);
    schema_.pattern_properties.push_back(
        {reader_.compile_pattern(member.key.text(), location), get_subschema(location)});
  }
}

void SchemaReader::KeywordReader::read_dependencies() {
  for (const Member& member : require_members()) {
    const Location location = registry_.get_member_location(location_, member);
    Subschema::Dependency& dependency = schema_.dependencies.emplace_back(Subschema::Dependency{name_, member.key});
    if (name_ == "dependentRequired" || (name_ == "dependencies" && member.value.is(Kind::list))) {
      dependency.required = read_key_list(location);
    } else {
      dependency.schema = get_subschema(location);
    }
  }
}

// The reference is dynamic only if its static target has a matching dynamic anchor.
void SchemaReader::KeywordReader::read_dynamic_reference() {
  const Location target = registry_.resolve_reference(location_, require_string());
  const std::size_t fragment_offset = require_string().find('#');
  const std::string anchor = fragment_offset == std::string_view::npos
                                 ? ""
                                 : decode_percent_escapes(require_string().substr(fragment_offset + 1));
  const Location* outermost = target.resource->dynamic_anchors.contains(anchor)
                                  ? reader_.find_dynamic_anchor(entry_.scope, anchor, location_)
                                  : nullptr;
  schema_.all_of.push_back(get_subschema(outermost != nullptr ? *outermost : target));
}

bool SchemaReader::is_keyword(std::string_view name) { return KeywordReader::is_keyword(name); }

void SchemaReader::read_keywords(const SubschemaEntry& entry) { KeywordReader(*this, entry).read(); }

}  // namespace gatelang::lang
