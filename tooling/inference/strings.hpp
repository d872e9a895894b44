#pragma once

// Heuristics that classify the strings sampled at one path.

#include <string_view>
#include <vector>

#include "values/value.hpp"

namespace gatelang::tooling {

/// Returns a type such as `date` or `email` that accepts all of `strings`, or an empty string.
std::string_view find_common_format(const std::vector<runtime::Value>& strings);

/// A string in its most frequent letter case, and its case-insensitive count.
struct StringFrequency {
  std::string_view text;
  std::size_t count = 0;
};

/// Returns the distinct strings, in descending order of count.
std::vector<StringFrequency> count_strings(const std::vector<runtime::Value>& strings);
/// Whether the string is short enough to be a member of a set.
bool is_short_label(const StringFrequency& frequency);
/// Whether a few short strings recur, and `key` does not suggest free text.
bool is_likely_set(const std::vector<StringFrequency>& frequencies, std::string_view key);

/// Whether digits under `key` are an identifier, as in `zip` or `order_id`, rather than a quantity.
bool is_code_field(std::string_view key);

}  // namespace gatelang::tooling
