#include "salvage/candidates.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "text/ascii.hpp"
#include "text/name_matching.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

bool has_kind(Value value, KindMask kinds) {
  return value.is_number() ? (kinds & number_kinds) != 0 : value.is_any(kinds);
}

bool has_expected_key(Value object, const ExpectedShape& shape) {
  if (shape.keys.empty()) return true;
  if (object.size() == 0) return shape.accepts_empty_object;
  // An echoed schema has keys such as `type` and `title`, which an output may have too.
  const Value type = object.find("type");
  const bool is_schema = type.is(Kind::string) && type.text() == "object" && object.find("properties").is(Kind::object);
  if (is_schema && !is_expected_key(shape, "properties")) return false;
  return std::ranges::any_of(object.members(),
                             [&](const Member& member) { return is_expected_key(shape, member.key.text()); });
}

bool matches_shape(Value value, const ExpectedShape& shape) {
  // If the output is a list, a lone element cannot pass, but it may be a row that belongs in an adjacent list.
  const KindMask record_kinds = shape.keys.empty() ? shape.kinds : shape.kinds | shape.element_kinds;
  if (value.is(Kind::object)) return has_kind(value, record_kinds) && has_expected_key(value, shape);
  if (!value.is(Kind::list)) return has_kind(value, shape.kinds);
  const bool expects_list = has_kind(value, shape.kinds);
  if (value.size() == 0) return expects_list;
  // If the output is a record, a list of records cannot pass, but it contradicts a different answer.
  const KindMask kinds = expects_list ? shape.element_kinds : shape.kinds & make_kind_mask(Kind::object);
  return std::ranges::any_of(value.items(), [&](Value item) {
    return has_kind(item, kinds) && (!item.is(Kind::object) || has_expected_key(item, shape));
  });
}

/// `[1]`, `[ ]` and `{}` are usually not meant as JSON when they appear in a sentence.
bool is_common_in_prose(Value value) {
  return value.size() == 0 || (value.is(Kind::list) && value.size() == 1 && value.items().front().is(Kind::integer));
}

bool is_subschema(Value value) {
  constexpr std::string_view type_names[] = {"string", "integer", "number", "boolean", "object", "array", "null"};
  constexpr std::string_view keywords[] = {"$schema", "$ref", "$defs", "anyOf", "oneOf", "allOf", "enum", "const"};
  const auto is_type_name = [&](Value name) {
    return name.is(Kind::string) && std::ranges::contains(type_names, name.text());
  };
  const Value type = value.find("type");
  return is_type_name(type) || (type.is(Kind::list) && std::ranges::any_of(type.items(), is_type_name)) ||
         std::ranges::any_of(keywords, [&](std::string_view keyword) { return !value.find(keyword).is(Kind::absent); });
}

/// Matches the value of `properties` in a schema, but not an answer that a model has put under that key.
bool is_subschema_map(Value value) {
  return value.is(Kind::object) && value.size() > 0 &&
         std::ranges::all_of(value.members(), is_subschema, &Member::value);
}

bool is_echoed_schema(Value object) {
  const Value properties = object.find("properties");
  if (!properties.is(Kind::object))
    return is_subschema_map(object) || (is_subschema(object) && is_subschema(object.find("items")));
  return std::ranges::any_of(properties.members(), is_subschema, &Member::value);
}

struct NestedCandidateSearch {
  void search_children(Value parent, bool is_under_key, bool is_decoded) {
    if (parent.is(Kind::list)) {
      for (const Value item : parent.items()) {
        if (item.is_any(make_kind_mask(Kind::list, Kind::object))) search_value(item, is_under_key, is_decoded);
      }
    } else if (parent.is(Kind::object) && !is_echoed_schema(parent)) {
      for (const Member& member : parent.members()) {
        // Any object has scalar members, so only one with a single key wraps a scalar.
        if (parent.size() == 1 || member.value.is_any(make_kind_mask(Kind::list, Kind::object))) {
          search_value(member.value, true, is_decoded);
        }
        if (!is_decoded && member.value.is(Kind::string)) search_encoded(member.value.text());
      }
    }
  }

  void search_value(Value value, bool is_under_key, bool is_decoded) {
    if (value.is(Kind::object) && is_echoed_schema(value)) return;
    if (is_under_key && matches_shape(value, shape)) return candidates.push_back(value);
    search_children(value, is_under_key, is_decoded);
  }

  void search_encoded(std::string_view text) {
    if (!ascii::is_one_of(ascii::get_byte(ascii::trim_start(text), 0), "{[")) return;
    if (const ParseResult decoded = reader.read(text, arena, max_depth)) search_value(decoded->value, true, true);
  }

  const ExpectedShape& shape;
  JsonReader& reader;
  Arena& arena;
  std::size_t max_depth;
  std::vector<Value> candidates = {};
};

}  // namespace

bool is_expected_key(const ExpectedShape& shape, std::string_view key) {
  const auto is_same_key = [&](Value expected) { return expected.text() == key; };
  if (std::ranges::any_of(shape.keys, is_same_key)) return true;
  if (find_invalid_utf8(key) != key.npos) return false;
  const std::string normalized = normalize_spelling(key);
  return std::ranges::any_of(shape.keys,
                             [&](Value expected) { return normalize_spelling(expected.text()) == normalized; });
}

std::vector<Value> find_nested_candidates(Value wrapper, const ExpectedShape& shape, JsonReader& reader, Arena& arena,
                                          std::size_t max_depth) {
  NestedCandidateSearch search{shape, reader, arena, max_depth};
  search.search_children(wrapper, false, false);
  return std::move(search.candidates);
}

CandidateClass classify_candidate(Value value, LineContext line_context, const ExpectedShape& shape) {
  const bool is_match = matches_shape(value, shape);
  if (line_context == LineContext::alone) return is_match ? CandidateClass::candidate : CandidateClass::unrelated;
  if (!value.is_any(make_kind_mask(Kind::list, Kind::object))) return CandidateClass::prose;
  if (line_context == LineContext::in_sentence && is_common_in_prose(value)) return CandidateClass::prose;
  if (is_match) return CandidateClass::candidate;
  const bool has_records = value.is(Kind::object) || (value.size() > 0 && value.items().front().is(Kind::object));
  return has_records ? CandidateClass::unrelated : CandidateClass::prose;
}

}  // namespace gatelang::runtime
