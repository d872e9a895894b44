#pragma once

#include <string_view>

namespace gatelang::tooling {

/// The kind of content that a field's name suggests.
enum class FieldCategory { other, id, quote, url, price, choice };

/// Uses the last word of `key`, singular or plural: `sourceUrl` is a URL and `url_policy` is not.
FieldCategory classify_field_name(std::string_view key);
/// Returns true if the last word of `key` is in the space-separated `list`.
bool ends_with_keyword(std::string_view key, std::string_view list);
/// Returns true for names such as `total_cents` or `average`.
bool is_total_name(std::string_view key);
/// Returns true for names such as `citations` or `top_picks`, which suggest a list of only some rows.
bool is_selection_name(std::string_view key);

}  // namespace gatelang::tooling
