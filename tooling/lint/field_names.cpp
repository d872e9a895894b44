#include "lint/field_names.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "text/token_list.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

struct CategoryKeywords {
  FieldCategory category;
  std::string_view keywords;
};

// Omits words that often name free text: `label`, `state`, `role`, `amount`, `source`, and the plural `risks`.
constexpr CategoryKeywords category_keywords[] = {
    {FieldCategory::id, "id ids uuid uuids guid guids sku skus identifier identifiers"},
    {FieldCategory::quote, "quote quotes quotation quotations excerpt excerpts citation citations passage passages"},
    {FieldCategory::url, "url urls uri uris link links href permalink website"},
    {FieldCategory::price, "price prices cost costs fee fees fare subtotal total cents"},
    {FieldCategory::choice,
     "status risk category categories type kind level priority severity sentiment intent verdict difficulty urgency "
     "tier currency classification"},
};

/// Splits `key` into lowercase words: `docIDs`, `doc_ids` and `Doc Ids` all become `doc` and `ids`.
std::vector<std::string> split_identifier(std::string_view key) {
  std::vector<std::string> segments(1);
  bool after_lower_case = false;
  for (const char character : key) {
    const bool is_separator = std::string_view("_-. ").contains(character);
    const bool starts_camel_case_word = after_lower_case && character >= 'A' && character <= 'Z';
    if ((is_separator || starts_camel_case_word) && !segments.back().empty()) segments.emplace_back();
    if (!is_separator) segments.back() += character;
    after_lower_case = character >= 'a' && character <= 'z';
  }
  for (std::string& segment : segments) segment = runtime::to_lower(segment);
  return segments;
}

bool contains_keyword(std::string_view key, std::string_view list) {
  return std::ranges::any_of(split_identifier(key),
                             [&](const std::string& word) { return runtime::contains_token(list, word); });
}

}  // namespace

FieldCategory classify_field_name(std::string_view key) {
  for (const CategoryKeywords& entry : category_keywords) {
    if (ends_with_keyword(key, entry.keywords)) return entry.category;
  }
  return FieldCategory::other;
}

bool ends_with_keyword(std::string_view key, std::string_view list) {
  return runtime::contains_token(list, split_identifier(key).back());
}

bool is_total_name(std::string_view key) { return contains_keyword(key, "total subtotal sum average avg"); }

bool is_selection_name(std::string_view key) {
  return contains_keyword(
      key,
      "citations cites evidence sources references quotes picks recommendations suggestions matches "
      "related similar duplicates top best selected chosen relevant flagged");
}

}  // namespace gatelang::tooling
