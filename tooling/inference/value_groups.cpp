#include "inference/value_groups.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include <ranges>
#include "inference/strings.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::tooling {
namespace {

ValueCategory get_category(runtime::Value value) {
  switch (value.kind()) {
    case runtime::Kind::object: return ValueCategory::object;
    case runtime::Kind::list: return ValueCategory::list;
    case runtime::Kind::boolean: return ValueCategory::boolean;
    case runtime::Kind::string: return runtime::is_blank(value.text()) ? ValueCategory::blank : ValueCategory::text;
    default: return value.is_number() ? ValueCategory::number : ValueCategory::null;
  }
}

/// Returns the value that coercion could produce from `text`, or an absent value.
runtime::Value parse_quoted_value(std::string_view text, runtime::JsonReader& reader, runtime::Arena& arena) {
  if (const std::string lowered = runtime::to_lower(text.substr(0, text.size() <= 5 ? 5 : 0));
      lowered == "true" || lowered == "false") {
    return runtime::Value::boolean(lowered == "true");
  }
  if (!text.starts_with('{') && !text.starts_with('[')) return runtime::try_parse_number(text);
  const runtime::ParseResult read = reader.read(text, arena);
  return read ? read->value : runtime::Value();
}

}  // namespace

ValueGroups::ValueGroups(const std::vector<runtime::Value>& values, std::string_view key, std::size_t min_count,
                         runtime::JsonReader& reader, runtime::Arena& arena) {
  for (const runtime::Value value : values) get_group(get_category(value)).push_back(value);

  // Quoted JSON, and digits in a code field, are coerced only if an unquoted value of that category was also sampled.
  std::vector<runtime::Value> prose;
  std::vector<runtime::Value> coerced;
  for (const runtime::Value text : get_group(ValueCategory::text)) {
    const runtime::Value inner = parse_quoted_value(text.text(), reader, arena);
    const bool needs_unquoted_sample = inner.is_number() ? is_code_field(key) : !inner.is(runtime::Kind::boolean);
    const bool is_prose =
        inner.is(runtime::Kind::absent) || (needs_unquoted_sample && get_group(get_category(inner)).empty());
    is_prose ? prose.push_back(text) : coerced.push_back(inner);
  }
  // If most of the values are ordinary strings, the coercible strings stay strings too.
  if (prose.size() * 2 < values.size() || prose.empty()) {
    for (const runtime::Value value : coerced) get_group(get_category(value)).push_back(value);
    get_group(ValueCategory::text) = std::move(prose);
  }

  const std::size_t threshold = std::min(min_count, get_max_group_size());
  for (std::vector<runtime::Value>& group : groups_) {
    if (group.size() >= threshold) continue;
    ignored_count_ += group.size();
    group.clear();
  }
}

std::size_t ValueGroups::get_max_group_size() const {
  return std::ranges::max(groups_ | std::views::transform(std::ranges::size));
}

std::vector<FieldSamples> group_by_key(const std::vector<runtime::Value>& objects) {
  struct KeyVariants {
    std::map<std::string_view, std::size_t> counts;
    const runtime::Value* last_object = nullptr;
    bool are_distinct = false;
    std::string_view most_frequent;
  };
  std::unordered_map<std::string, KeyVariants> keys;
  for (const runtime::Value& object : objects) {
    for (const runtime::Member& member : object.members()) {
      const std::string_view key = member.key.text();
      KeyVariants& variants = keys[runtime::to_lower(key)];
      if (std::exchange(variants.last_object, &object) == &object) variants.are_distinct = true;
      if (variants.counts.empty()) variants.most_frequent = key;
      if (const std::size_t count = ++variants.counts[key]; count > variants.counts[variants.most_frequent])
        variants.most_frequent = key;
    }
  }
  std::vector<FieldSamples> fields;
  std::unordered_map<std::string_view, std::size_t> indexes;
  for (const runtime::Value object : objects) {
    for (const runtime::Member& member : object.members()) {
      const KeyVariants& variants = keys.at(runtime::to_lower(member.key.text()));
      const std::string_view key = variants.are_distinct ? member.key.text() : variants.most_frequent;
      const auto [entry, is_new] = indexes.emplace(key, fields.size());
      if (is_new) fields.push_back({key, {}});
      fields[entry->second].values.push_back(member.value);
    }
  }
  return fields;
}

}  // namespace gatelang::tooling
