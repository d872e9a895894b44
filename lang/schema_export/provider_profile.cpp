#include "schema_export/provider_profile.hpp"

#include <algorithm>
#include "text/ascii.hpp"

namespace gatelang::lang {
namespace {

bool is_anthropic_parameter_name(std::string_view key) {
  constexpr std::size_t max_length = 64;
  return !key.empty() && key.size() <= max_length && std::ranges::all_of(key, [](char byte) {
    return runtime::ascii::is_word_byte(byte) || byte == '.' || byte == '-';
  });
}

bool is_gemini_parameter_name(std::string_view key) { return key.find_first_of(" \t\r\n") == key.npos; }

constexpr ProviderProfile openai_profile{
    .name = "OpenAI's strict mode",
    .keywords =
        "const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf pattern minLength maxLength minItems "
        "maxItems",
    .formats = "date-time time date duration email hostname ipv4 ipv6 uuid",
    .requires_object_root = true,
    .is_closed = true,
    .requires_every_field = true,
    .accepts_word_boundaries = true,
    .accepts_unicode_properties = false,
    .requires_array_items = true,
    .forbidden_root_keywords = "anyOf oneOf allOf enum not",
    .max_depth = 10,
    .max_properties = 5000,
    .max_enum_values = 1000,
    .max_characters = 120'000,
    .large_enum_threshold = 250,
    .max_large_enum_characters = 15'000,
};

constexpr ProviderProfile anthropic_profile{
    .name = "Anthropic's structured output",
    .keywords = "const allOf pattern minItems",
    .formats = "date-time time date duration email hostname uri ipv4 ipv6 uuid",
    .recursion = ProviderProfile::Recursion::nowhere,
    .is_closed = true,
    .accepts_description_on_ref = true,
    .accepts_enum_with_type_array = false,
    .forbidden_root_keywords = "anyOf oneOf allOf",
    .is_parameter_name = is_anthropic_parameter_name,
    .parameter_name_rule = "1 to 64 of `A-Z a-z 0-9 _ . -`",
    .max_min_items = 1,
    .max_optional_properties = 24,
    .max_unions = 16,
    .max_strict_tools = 20,
};

constexpr ProviderProfile gemini_profile{
    .name = "Gemini's structured output",
    .keywords = "minimum maximum minItems maxItems prefixItems oneOf",
    .recursion = ProviderProfile::Recursion::in_optional_fields,
    .accepts_bool_and_null_in_enums = false,
    .requires_array_items = true,
    .is_parameter_name = is_gemini_parameter_name,
    .parameter_name_rule = "a name without spaces",
};

}  // namespace

const ProviderProfile* find_provider_profile(std::string_view provider) {
  if (provider == "openai") return &openai_profile;
  if (provider == "anthropic") return &anthropic_profile;
  return provider == "gemini" ? &gemini_profile : nullptr;
}

}  // namespace gatelang::lang
