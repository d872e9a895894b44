#include "schema/document_root.hpp"

#include <algorithm>

#include "json/accessors.hpp"
#include "schema/json_pointer.hpp"
#include "schema/reader.hpp"
#include "text/token_list.hpp"

namespace gatelang::lang {
namespace {

constexpr std::string_view wrapper_keys[] = {"schema", "json_schema", "response_format", "format", "text"};
constexpr std::string_view non_constraining_keywords =
    "$schema $id id $comment $defs definitions $anchor $dynamicAnchor $recursiveAnchor $vocabulary title description "
    "default examples example deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema nullable";

bool is_constraining_member(const runtime::Member& member) {
  const std::string_view key = member.key.text();
  // In a wrapper, `format` and `type` are not JSON Schema keywords.
  if (key == "format" && member.value.is(Kind::object)) return false;
  if (key == "type" && runtime::fields::get_string(member.value) == "json_schema") return false;
  return SchemaReader::is_keyword(key);
}

}  // namespace

SchemaRoot find_schema_root(const Value& document) {
  SchemaRoot root{&document};
  while (std::ranges::none_of(runtime::fields::get_members(*root.json), is_constraining_member)) {
    const std::span<const runtime::Member> members = runtime::fields::get_members(*root.json);
    const auto inner = std::ranges::find_if(members, [](const runtime::Member& member) {
      return member.value.is(Kind::object) && std::ranges::contains(wrapper_keys, member.key.text());
    });
    if (inner == members.end()) break;
    root.json = &inner->value;
    root.pointer += encode_pointer_token(inner->key.text());
    if (inner->key.text() == "schema") return root;
  }
  return {&document};
}

bool lacks_schema_keywords(Value json) {
  if (!json.is(Kind::object)) return false;
  // Zod 4 repeats the `type` of its `def` at the top level.
  const Value definition = json.find("def");
  if (definition.is(Kind::object) && definition.find("type").is(Kind::string)) return true;
  bool has_annotation = false;
  bool has_extension = false;
  bool has_unknown_key = false;
  for (const runtime::Member& member : json.members()) {
    const std::string_view key = member.key.text();
    if (SchemaReader::is_keyword(key)) return false;
    (runtime::contains_token(non_constraining_keywords, key) ? has_annotation
     : key.starts_with("x-")                                 ? has_extension
                                                             : has_unknown_key) = true;
  }
  return has_unknown_key || (has_extension && !has_annotation);
}

}  // namespace gatelang::lang
