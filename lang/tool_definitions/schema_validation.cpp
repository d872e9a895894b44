#include "tool_definitions/schema_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "emit/emitter.hpp"
#include "json/accessors.hpp"
#include "json/value_formatting.hpp"
#include "json/writer.hpp"
#include "memory/pool.hpp"
#include "schema/answer_path.hpp"
#include "schema/reader.hpp"
#include "schema/schema_json.hpp"
#include "schema_export/regex_writer.hpp"
#include "text/token_list.hpp"
#include "vm/machine.hpp"

namespace gatelang::lang {
namespace {

namespace fields = runtime::fields;

constexpr std::uint64_t steps_per_schema_byte = 4;
constexpr std::uint64_t steps_per_pattern = 1000;
/// A counted repetition or a Unicode property makes a pattern compile to many times its length.
constexpr std::uint64_t steps_per_pattern_with_braces = 10'000;

void charge_for_patterns(Value json, runtime::Budget& budget) {
  const auto charge = [&](Value source) {
    if (!source.is(Kind::string)) return;
    budget.charge(source.text().contains('{') ? steps_per_pattern_with_braces : steps_per_pattern);
  };
  for (const Value item : fields::get_items(json)) charge_for_patterns(item, budget);
  for (const runtime::Member& member : fields::get_members(json)) charge_for_patterns(member.value, budget);
  charge(json.find("pattern"));
  for (const runtime::Member& member : fields::get_members(json.find("patternProperties"))) charge(member.key);
}

/// Rejects what the schema reader tolerates: annotations that the metaschema forbids, and unsatisfiable schemas.
SchemaValidity check_annotations(const Subschema& schema) {
  for (const auto& [keyword, kind] : {std::pair{"title", Kind::string},
                                      {"description", Kind::string},
                                      {"format", Kind::string},
                                      {"examples", Kind::list}}) {
    const Value value = schema.json.find(keyword);
    if (value.is(Kind::absent) || value.is(kind)) continue;
    return std::unexpected(fmt::format("`{}` is {}, but must be {}", keyword, runtime::format_preview(value),
                                       kind == Kind::list ? "a list" : "a string"));
  }
  if (schema.required.size() < fields::get_items(schema.json, "required").size()) {
    return std::unexpected("`required` has a duplicate key");
  }
  if (schema.json.is(Kind::object) && schema.possible_kinds == 0) return std::unexpected("no value is valid");
  return {};
}

/// Returns `schema` and every subschema that applies to the same value.
std::vector<const Subschema*> collect_same_instance_closure(const Subschema& schema, runtime::Budget& budget) {
  std::vector<const Subschema*> closure{&schema};
  std::unordered_set<const Subschema*> seen{&schema};
  for (std::size_t index = 0; index < closure.size(); ++index) {
    for (const Subschema* next : closure[index]->get_same_instance_subschemas()) {
      budget.charge(4);
      if (seen.insert(next).second) closure.push_back(next);
    }
  }
  return closure;
}

/// Returns an absent value if `schemas` declare every key that they require.
Value find_undeclared_required_key(const std::vector<const Subschema*>& schemas, runtime::Budget& budget) {
  std::unordered_set<std::string_view> declared;
  std::vector<const runtime::Pattern*> patterns;
  for (const Subschema* schema : schemas) {
    const Subschema* others = schema->additional_properties;
    if (others != nullptr && !others->accepts_all() && !others->rejects_all()) return {};
    budget.charge(schema->properties.size() + schema->pattern_properties.size() + schema->required.size());
    for (const Subschema::Property& property : schema->properties) declared.insert(property.key.text());
    for (const Subschema::PatternProperty& property : schema->pattern_properties)
      patterns.push_back(&*property.pattern);
  }
  for (const Subschema* schema : schemas) {
    for (const Value key : schema->required) {
      const auto matches = [&](const runtime::Pattern* pattern) { return pattern->test(key.text(), budget); };
      if (!declared.contains(key.text()) && std::ranges::none_of(patterns, matches)) return key;
    }
  }
  return {};
}

SchemaValidity run_validator(Value value, const runtime::Program& program, std::uint32_t procedure,
                             const Limits& limits, runtime::ArithmeticContext& context) {
  const auto machine = runtime::Pool<runtime::Machine>::acquire_lease();
  machine->environment = {.program = &program, .arena = &context.arena, .limits = &limits, .budget = context.budget};
  const bool passes = machine->run(procedure, {&value, 1}).has_value();
  context.budget = machine->environment.budget;
  if (passes) return {};
  const runtime::Finding failure = machine->get_failure();
  return std::unexpected(failure.path == "$" ? std::string(failure.message)
                                             : fmt::format("{}: {}", failure.path, failure.message));
}

class SchemaValidator {
 public:
  explicit SchemaValidator(runtime::ArithmeticContext& context) : context_(context) {}

  /// `profile` is null if the schema is for no particular provider.
  SchemaValidity validate(Value schema, const ProviderProfile* profile, std::span<const Value> examples) {
    return read_schema(schema)
        .and_then([&] { return check_required_keys(); })
        .and_then([&] { return check_examples(examples); })
        .and_then([&] { return profile != nullptr ? check_provider_rules(*profile) : SchemaValidity(); });
  }

 private:
  SchemaValidity read_schema(Value schema);
  // These require that `read_schema` succeeded.
  SchemaValidity check_required_keys() const;
  SchemaValidity check_provider_rules(const ProviderProfile& profile) const;
  SchemaValidity check_examples(std::span<const Value> examples) const;

  struct ReachableSchema {
    const Subschema* schema;
    /// The path of the described value in the arguments.
    std::string path;
    /// False for an in-place subschema, such as a union branch or a reference target.
    bool describes_value;
  };

  void collect_reachable_schemas(const Subschema& root);

  runtime::ArithmeticContext& context_;
  CompileOptions options_;
  IrContext ir_;

  /// The root is first.
  std::vector<ReachableSchema> reachable_;
};

SchemaValidity SchemaValidator::read_schema(Value schema) {
  std::string text;
  runtime::write_json(text, schema);
  context_.budget.charge(steps_per_schema_byte * text.size());
  charge_for_patterns(schema, context_.budget);
  DiagnosticSink diagnostics;
  const Subschema* root = SchemaReader(options_, ir_, diagnostics, SchemaUse::conformance).read("schema", text);
  if (root == nullptr) return std::unexpected(diagnostics.errors().front().message);
  collect_reachable_schemas(*root);
  for (const ReachableSchema& part : reachable_) {
    const SchemaValidity validity = check_annotations(*part.schema);
    if (!validity) return std::unexpected(fmt::format("in the schema of {}, {}", part.path, validity.error()));
  }
  return {};
}

void SchemaValidator::collect_reachable_schemas(const Subschema& root) {
  std::unordered_set<const Subschema*> seen;
  const auto add = [&](const Subschema* schema, const std::string& path, bool describes_value) {
    context_.budget.charge(16);
    if (schema != nullptr && seen.insert(schema).second) reachable_.push_back({schema, path, describes_value});
  };
  add(&root, "$", true);
  for (std::size_t index = 0; index < reachable_.size(); ++index) {
    const Subschema& schema = *reachable_[index].schema;
    const std::string path = reachable_[index].path;
    for (const Subschema* branch : schema.get_same_instance_subschemas()) add(branch, path, false);
    for (const auto& [key, property] : schema.properties) add(property, make_field_path(path, key.text()), true);
    for (const auto& matched : schema.pattern_properties) add(matched.schema, make_child_path(path, ".*"), true);
    for (const Subschema* item : schema.prefix_items) add(item, make_child_path(path, "[]"), true);
    if (schema.additional_properties != nullptr) add(schema.additional_properties, make_child_path(path, ".*"), true);
    if (schema.items != nullptr) add(schema.items, make_child_path(path, "[]"), true);
  }
}

SchemaValidity SchemaValidator::check_required_keys() const {
  for (const ReachableSchema& part : reachable_) {
    if (!part.describes_value) continue;
    const Value key =
        find_undeclared_required_key(collect_same_instance_closure(*part.schema, context_.budget), context_.budget);
    if (key.is(Kind::absent)) continue;
    NameSuggester suggester(key.text());
    for (const Subschema::Property& property : part.schema->properties) suggester.add_candidate(property.key.text());
    return std::unexpected(fmt::format("{} requires {}, which is not among its properties{}{}", part.path,
                                       quote_code(key.text()), suggester.nearest().empty() ? "" : "; ",
                                       suggester.format_hint()));
  }
  return {};
}

SchemaValidity SchemaValidator::check_provider_rules(const ProviderProfile& profile) const {
  for (const Subschema::Property& property : reachable_.front().schema->properties) {
    if (profile.is_parameter_name == nullptr || profile.is_parameter_name(property.key.text())) continue;
    return std::unexpected(fmt::format("this provider rejects the parameter name {}; use {}",
                                       quote_code(property.key.text()), profile.parameter_name_rule));
  }
  for (const ReachableSchema& part : reachable_) {
    const Subschema& schema = *part.schema;
    if (profile.requires_array_items && includes_type_name(schema.json.find("type"), "array") &&
        !fields::has_member(schema.json, "items")) {
      return std::unexpected(fmt::format("this provider rejects the array {}, which has no `items`", part.path));
    }
    if (!profile.accepts_unicode_properties && schema.pattern && has_unicode_property(schema.pattern->ast())) {
      return std::unexpected(fmt::format("this provider rejects `\\p{{…}}` in the pattern of {}", part.path));
    }
  }
  return {};
}

SchemaValidity SchemaValidator::check_examples(std::span<const Value> examples) const {
  runtime::Program program;
  Emitter emitter(program);
  for (const ReachableSchema& part : reachable_) {
    const Value json = part.schema->json;
    std::vector<Value> values{json.find("default"), json.find("example")};
    std::ranges::copy(fields::get_items(json, "examples"), std::back_inserter(values));
    if (&part == reachable_.data()) std::ranges::copy(examples, std::back_inserter(values));
    if (values.size() == 2 && values[0].is(Kind::absent) && values[1].is(Kind::absent)) continue;

    const std::size_t previous_code_size = program.code.size();
    std::uint32_t check = 0;
    try {
      check = emitter.emit_validator(*part.schema).check_procedure;
    } catch (const ProgramTooLargeError&) {
      return std::unexpected(fmt::format("the schema of {} is too large to compile", part.path));
    }
    context_.budget.charge(16 * (program.code.size() - previous_code_size));
    for (const Value& value : values) {
      if (value.is(Kind::absent)) continue;
      const SchemaValidity validity = run_validator(value, program, check, options_.limits, context_);
      if (validity) continue;
      return std::unexpected(fmt::format("{} of {} does not fit: {}",
                                         &value == values.data() ? "the default" : "an example", part.path,
                                         validity.error()));
    }
  }
  return {};
}

}  // namespace

SchemaValidity validate_schema(Value schema, std::span<const Value> examples, runtime::ArithmeticContext& context) {
  return SchemaValidator(context).validate(schema, nullptr, examples);
}

SchemaValidity validate_parameters(Value schema, std::string_view provider, std::span<const Value> examples,
                                   runtime::ArithmeticContext& context) {
  context.budget.charge(fields::get_members(schema).size());
  if (fields::get_string(schema, "type") != "object")
    return std::unexpected(R"(the schema of a tool's arguments must have `"type": "object"`)");
  const ProviderProfile* profile = find_provider_profile(provider);
  for (const runtime::Member& member : schema.members()) {
    if (profile == nullptr || !runtime::contains_token(profile->forbidden_root_keywords, member.key.text())) continue;
    return std::unexpected(
        fmt::format("this provider rejects `{}` at the top level of a tool's arguments", member.key.text()));
  }
  return SchemaValidator(context).validate(schema, profile, examples);
}

SchemaValidity validate_request(std::span<const Value> schemas, const ProviderProfile& profile,
                                runtime::ArithmeticContext& context) {
  std::size_t optional_property_count = 0;
  std::size_t union_count = 0;
  for (const Value schema : schemas) {
    const LoweringResult lowered = lower_schema(schema, profile, context.arena, context.budget);
    optional_property_count += lowered.optional_property_count;
    union_count += lowered.union_count;
  }
  for (const auto& [count, max_count, label] :
       {std::tuple{schemas.size(), profile.max_strict_tools, "strict tools"},
        {optional_property_count, profile.max_optional_properties, "optional parameters of strict tools"},
        {union_count, profile.max_unions, "unions of strict tools"}}) {
    if (count <= max_count) continue;
    return std::unexpected(
        fmt::format("this provider accepts at most {} {} in a request, and this has {}", max_count, label, count));
  }
  return {};
}

}  // namespace gatelang::lang
