#pragma once

// The subset of JSON Schema that each provider's structured output accepts. Export lowers a schema to the subset. A
// strict tool definition is valid if lowering it reports no incompatibility.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "memory/budget.hpp"
#include "schema/schema_json.hpp"

namespace gatelang::lang {

struct ProviderProfile {
  enum class Recursion : std::uint8_t { anywhere, in_optional_fields, nowhere };
  static constexpr std::size_t no_limit = SIZE_MAX;

  /// The subject of an Incompatibility's message.
  std::string_view name;
  /// The accepted keywords in addition to `type`, `enum`, `anyOf`, `$ref`, `items` and the object keywords, separated
  /// by spaces.
  std::string_view keywords;
  /// The accepted formats, separated by spaces; empty if every format is accepted.
  std::string_view formats = {};
  Recursion recursion = Recursion::anywhere;
  bool requires_object_root = false;
  /// Every schema must have a `type`, and every object must have `additionalProperties: false`.
  bool is_closed = false;
  bool requires_every_field = false;
  bool accepts_word_boundaries = false;
  bool accepts_bool_and_null_in_enums = true;
  bool accepts_description_on_ref = false;
  bool accepts_unicode_properties = true;
  bool accepts_enum_with_type_array = true;
  /// This member and the next two apply to every tool, strict or not.
  bool requires_array_items = false;
  /// The keywords that a tool's schema may not have at its root. Separated by spaces.
  std::string_view forbidden_root_keywords = {};
  /// Tests a key of the root object; null if any key is accepted. `parameter_name_rule` describes it in messages.
  bool (*is_parameter_name)(std::string_view key) = nullptr;
  std::string_view parameter_name_rule = {};

  std::size_t max_min_items = no_limit;
  std::size_t max_depth = no_limit;
  std::size_t max_properties = no_limit;
  std::size_t max_optional_properties = no_limit;
  std::size_t max_unions = no_limit;
  std::size_t max_enum_values = no_limit;
  /// The total length of all property names, definition names and enum values.
  std::size_t max_characters = no_limit;
  /// An enum with more values than this is limited to `max_large_enum_characters`.
  std::size_t large_enum_threshold = no_limit;
  std::size_t max_large_enum_characters = no_limit;
  /// Per request. The limits on optional properties and unions also apply to the sum over those tools.
  std::size_t max_strict_tools = no_limit;
};

/// Returns null unless `provider` is `openai`, `anthropic` or `gemini`.
const ProviderProfile* find_provider_profile(std::string_view provider);

/// A construct that is outside a provider's subset, or that JSON Schema cannot express.
struct Incompatibility {
  enum class Resolution : std::uint8_t {
    /// Rewritten so that every value that passes the result also passes the original.
    rewritten,
    /// The check was removed from the schema.
    omitted,
    /// The subset has no usable equivalent.
    unresolvable,
  };
  Resolution resolution = Resolution::unresolvable;
  /// The path of the affected value in the answer.
  std::string path;
  /// A predicate whose subject is `ProviderProfile::name`, such as ``does not accept `maximum` ``.
  std::string message;
  /// The omitted check or, if the resolution is `unresolvable`, a hint on how to rewrite the rules.
  std::string detail = {};
  /// The value of `format`, if that is the omitted keyword.
  std::optional<std::string_view> omitted_format = {};
};

struct LoweringResult {
  Value schema;
  std::vector<Incompatibility> incompatibilities;
  std::size_t optional_property_count = 0;
  std::size_t union_count = 0;
};

/// Lowers a valid, possibly untrusted `schema` to the subset of `profile`. Throws LimitExceeded if `budget` is
/// exhausted.
LoweringResult lower_schema(Value schema, const ProviderProfile& profile, runtime::Arena& arena,
                            runtime::Budget& budget);

}  // namespace gatelang::lang
