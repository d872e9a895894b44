#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "regex/pattern.hpp"
#include "schema_export/provider_profile.hpp"

namespace gatelang::lang {

/// Returns an equivalent pattern that needs no flag except `u`, as JSON Schema requires, or `std::nullopt` if there is
/// none.
std::optional<std::string> inline_pattern_flags(const runtime::Pattern& pattern);

/// Returns the source of a schema's pattern, with Python syntax and inline flags rewritten where possible.
std::string get_portable_source(const runtime::Pattern& pattern);

/// Whether the pattern contains `\p{…}` or `\P{…}`.
bool has_unicode_property(const runtime::patterns::RegexAst& tree);

/// Whether the provider's constrained decoding supports `source`. No provider supports lookaround, back-references or
/// inline flags.
bool is_supported_pattern(std::string_view source, const ProviderProfile& profile);

}  // namespace gatelang::lang
