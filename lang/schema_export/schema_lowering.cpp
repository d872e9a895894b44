// Lowers a document: its root, its references and the limits on its total size.

#include "schema_export/schema_lowering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"
#include "json/value_formatting.hpp"
#include "schema/answer_path.hpp"
#include "schema/json_pointer.hpp"
#include "source/diagnostics.hpp"
#include "text/ascii.hpp"

namespace gatelang::lang {
namespace {

/// Returns the last token of `reference`, without the characters that are not ASCII letters, digits or `_`.
std::string make_definition_name(std::string_view reference) {
  constexpr std::size_t max_length = 64;
  std::string name;
  for (const char character : reference.substr(reference.rfind('/') + 1).substr(0, max_length)) {
    if (runtime::ascii::is_word_byte(character)) name += character;
  }
  return name.empty() ? "Part" : name;
}

}  // namespace

LoweringResult lower_schema(Value schema, const ProviderProfile& profile, runtime::Arena& arena,
                            runtime::Budget& budget) {
  SchemaLowerer first_pass(schema, profile, ProviderProfile::no_limit, arena, budget);
  LoweringResult lowered = first_pass.run();
  const std::size_t max_enum_size = first_pass.compute_max_enum_size();
  return max_enum_size == ProviderProfile::no_limit
             ? lowered
             : SchemaLowerer(schema, profile, max_enum_size, arena, budget).run();
}

LoweringResult SchemaLowerer::run() {
  ObjectBuilder document(arena_, document_);
  // Some generators write the root as a reference to an object. Inline that object.
  if (document.has("$ref") || document.has("allOf")) {
    const bool has_all_of = document.has("allOf");
    const std::span<const Value> all_of_branches = runtime::fields::get_items(document.get("allOf"));
    std::vector<Value> branches(all_of_branches.begin(), all_of_branches.end());
    // A second branch makes `merge_all_of` inline a lone reference.
    branches.push_back(Value::boolean(true));
    merge_all_of(document.set("allOf", branches), {});
    if (!has_all_of)
      std::erase_if(incompatibilities_, [](const Incompatibility& incompatibility) {
        return incompatibility.resolution == Resolution::rewritten;
      });
  }
  definitions_.push_back({"", document.build(), {}});
  definition_indexes_["#"] = 0;
  ObjectBuilder root(arena_, lower_subschema(definitions_.front().schema, {}));
  ObjectBuilder definitions(arena_);
  for (std::size_t index = 1; index < definitions_.size(); ++index) {
    const Definition& definition = definitions_[index];
    definitions.add(runtime::make_string_value(definition.name, arena_),
                    lower_subschema(definition.schema, definition.first_use));
  }
  if (definitions.size() > 0) root.set("$defs", definitions.build());
  check_totals(root.build());
  check_cycles();
  return {root.build(), std::move(incompatibilities_), optional_property_count_, union_count_};
}

Value SchemaLowerer::lower_reference(ObjectBuilder& node, const LoweringContext& context) {
  const std::string_view reference = runtime::fields::get_string(node.take("$ref"));
  const auto [cached, is_new] = definition_indexes_.try_emplace(reference, definitions_.size());
  if (is_new) {
    const Value target = resolve_local_reference(document_, reference, budget_);
    if (target.is(Kind::absent)) {
      report_incompatibility(Resolution::unresolvable, context,
                             fmt::format("cannot resolve the reference {}", quote_code(reference)),
                             "put its target under `$defs`, and refer to it as `#/$defs/NAME`");
    }
    definitions_.push_back({names_.reserve_name(make_definition_name(reference)),
                            target,
                            {context.path, definitions_.size(), context.depth}});
    name_character_count_ += definitions_.back().name.size();
  }
  const std::size_t target = cached->second;
  if (profile_.recursion == ProviderProfile::Recursion::nowhere ||
      (profile_.recursion == ProviderProfile::Recursion::in_optional_fields && !context.is_optional)) {
    definitions_[context.definition_index].uses.push_back(target);
  }

  ObjectBuilder pointer(arena_);
  pointer.set("$ref", target == 0 ? "#" : "#/$defs/" + definitions_[target].name);
  for (const auto& [keyword, value] : node.build().members()) {
    if (is_assertion(keyword.text())) report_omitted_keyword(keyword.text(), value, context);
  }
  if (node.has("default")) append_description(node, fmt::format("({})", format_hint("default", node.get("default"))));
  const std::string_view description = runtime::fields::get_string(node.get("description"));
  if (description.empty() || profile_.accepts_description_on_ref)
    return prepend_description(pointer, description).build();
  report_incompatibility(Resolution::rewritten, context, "does not accept `description` as a sibling of `$ref`");
  ObjectBuilder wrapper(arena_);
  return prepend_description(wrapper, description).set("anyOf", std::vector{pointer.build()}).build();
}

std::size_t SchemaLowerer::compute_max_enum_size() {
  std::ranges::sort(enum_sizes_, {}, &EnumSize::value_count);
  EnumSize total{0, name_character_count_};
  for (const EnumSize& size : enum_sizes_) {
    total = {total.value_count + size.value_count, total.character_count + size.character_count};
    if (total.value_count > profile_.max_enum_values || total.character_count > profile_.max_characters)
      return size.value_count - 1;
  }
  return ProviderProfile::no_limit;
}

void SchemaLowerer::check_totals(Value root) {
  if (profile_.requires_object_root && runtime::fields::get_string(root, "type") != "object") {
    report_incompatibility(Resolution::unresolvable, {}, "needs one object at the root",
                           "make the output a record with this as its field, as in `output { answer: … }`");
  }
  for (const runtime::Member& property : runtime::fields::get_members(root.find("properties"))) {
    if (profile_.is_parameter_name == nullptr || profile_.is_parameter_name(property.key.text())) continue;
    report_incompatibility(Resolution::unresolvable, {make_field_path("$", property.key.text())},
                           "does not accept this key as a parameter name",
                           fmt::format("rename it to {}", profile_.parameter_name_rule));
  }
  const auto check_limit = [&](std::size_t count, std::size_t max_count, std::string_view label, const char* hint) {
    if (count <= max_count) return;
    report_incompatibility(Resolution::unresolvable, {},
                           fmt::format("accepts at most {} {}, and this has {}", max_count, label, count), hint);
  };
  check_limit(property_count_, profile_.max_properties, "properties", "split the request");
  check_limit(name_character_count_, profile_.max_characters, "characters of names", "split the request");
  check_limit(optional_property_count_, profile_.max_optional_properties, "optional properties",
              "make some of them required");
  check_limit(union_count_, profile_.max_unions, "unions", "replace some of the unions with a single type");
}

void SchemaLowerer::check_cycles() {
  enum class Visit : std::uint8_t { unseen, open, closed };
  std::vector<Visit> visits(definitions_.size());
  for (std::size_t start = 0; start < definitions_.size(); ++start) {
    for (std::vector<std::size_t> stack{start}; !stack.empty();) {
      std::vector<std::size_t>& uses = definitions_[stack.back()].uses;
      visits[stack.back()] = uses.empty() ? Visit::closed : Visit::open;
      if (uses.empty()) {
        stack.pop_back();
        continue;
      }
      const std::size_t next = uses.back();
      uses.pop_back();
      if (visits[next] == Visit::unseen) stack.push_back(next);
      if (visits[next] != Visit::open) continue;
      const LoweringContext& context = definitions_[next].first_use;
      if (profile_.recursion == ProviderProfile::Recursion::nowhere) {
        return report_incompatibility(
            Resolution::unresolvable, context, "does not accept a type that contains itself",
            "write a type for each level, or a flat list in which each record names its parent");
      }
      return report_incompatibility(Resolution::unresolvable, context,
                                    "accepts a type that contains itself only through an optional field",
                                    "write that field with `?`, as in `children?: [Tree]`");
    }
  }
}

void SchemaLowerer::report_omitted_keyword(std::string_view keyword, Value value, const LoweringContext& context) {
  const bool is_scalar = !value.is_any(runtime::make_kind_mask(Kind::list, Kind::object));
  const std::string check =
      is_scalar ? fmt::format("{}: {}", keyword, runtime::format_preview(value)) : std::string(keyword);
  report_incompatibility(Resolution::omitted, context, fmt::format("does not accept `{}` here", check), check);
  if (keyword == "format" && value.is(Kind::string)) incompatibilities_.back().omitted_format = value.text();
}

void SchemaLowerer::report_incompatibility(Resolution resolution, const LoweringContext& context, std::string message,
                                           std::string detail) {
  budget_.charge_bytes(context.path.size() + message.size());
  incompatibilities_.push_back({resolution, context.path, std::move(message), std::move(detail)});
}

}  // namespace gatelang::lang
