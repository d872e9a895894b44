// Lowers `enum` and `const`.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "json/accessors.hpp"
#include "schema_export/schema_lowering.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {

namespace fields = runtime::fields;

void SchemaLowerer::lower_enum(ObjectBuilder& node, const LoweringContext& context) {
  if (const Value constant = node.take("const"); !constant.is(Kind::absent)) {
    if (!runtime::contains_token(profile_.keywords, "const"))
      report_incompatibility(Resolution::rewritten, context, "does not accept `const`");
    node.set("enum", std::vector{constant});
  }
  if (!node.has("enum")) return;
  const std::span<const Value> values = fields::get_items(node.get("enum"));
  budget_.charge(values.size());
  if (!node.has("type") && !values.empty()) node.set("type", make_type_keyword(values, arena_));
  runtime::KindMask kinds = runtime::number_kinds | runtime::make_kind_mask(Kind::string);
  if (profile_.accepts_bool_and_null_in_enums) kinds |= runtime::make_kind_mask(Kind::boolean, Kind::null);
  EnumSize size{values.size()};
  for (const Value value : values) size.character_count += runtime::count_code_points(fields::get_string(value));

  if (values.empty() || !std::ranges::all_of(values, [&](Value value) { return value.is_any(kinds); })) {
    report_omitted_keyword("enum", node.take("enum"), context);
  } else if (size.value_count > max_enum_size_ || (size.value_count > profile_.large_enum_threshold &&
                                                   size.character_count > profile_.max_large_enum_characters)) {
    node.take("enum");
    report_incompatibility(
        Resolution::omitted, context,
        fmt::format("does not accept this enum of {} values, which exceeds its limits on enum size", size.value_count),
        fmt::format("one of {} values, which is past the limits on enums", size.value_count));
  } else {
    enum_sizes_.push_back(size);
  }
}

void SchemaLowerer::split_enum_by_type(ObjectBuilder& node) {
  const Value types = node.take("type");
  const std::span<const Value> values = fields::get_items(node.take("enum"));
  ObjectBuilder outer(arena_);
  outer.set("title", node.take("title")).set("description", node.take("description"));
  std::vector<Value> branches;
  for (const Value type : fields::get_items(types)) {
    budget_.charge(values.size() + node.size());
    std::vector<Value> members;
    std::ranges::copy_if(values, std::back_inserter(members), [&](Value value) {
      const Value value_type = make_type_keyword({&value, 1}, arena_);
      return includes_type_name(value_type, fields::get_string(type)) ||
             (fields::get_string(type) == "number" && value.is_number() && !includes_type_name(types, "integer"));
    });
    if (members.empty()) continue;
    ObjectBuilder branch(arena_, fields::get_string(type) == "string" ? node.build() : Value());
    branch.set("type", type);
    if (fields::get_string(type) != "null") branch.set("enum", members);
    branches.push_back(branch.build());
  }
  for (const runtime::Member& member : node.build().members()) node.take(member.key.text());
  for (const runtime::Member& member : outer.set("anyOf", branches).build().members())
    node.add(member.key, member.value);
}

}  // namespace gatelang::lang
