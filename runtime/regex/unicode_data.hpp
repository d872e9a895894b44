#pragma once

// Unicode properties and case variants. They are resolved to code points before any engine sees a pattern.

#include <optional>
#include <string_view>

#include "regex/char_set.hpp"

namespace gatelang::runtime::patterns {

/// The members of `\p{name}`, or `std::nullopt` if there is no such property. General categories come from
/// utf8proc; scripts and binary properties come from PCRE2.
std::optional<CharSet> find_unicode_property(std::string_view name);

/// The case variants of a letter form a cycle: this returns the next one, or `code_point` if it has none.
/// `is_unicode` selects the equivalence of JavaScript's `iu` flags, in which the Kelvin sign is a variant of k.
char32_t get_next_case_variant(char32_t code_point, bool is_unicode);

/// Adds all case variants of the members of `set`.
void add_case_variants(CharSet& set, bool is_unicode);

}  // namespace gatelang::runtime::patterns
