#include "inference/strings.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <ranges>
#include "formats/formats.hpp"
#include "lint/field_names.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"

namespace gatelang::tooling {
namespace {

struct StringFormat {
  std::string_view type;
  bool (*matches)(std::string_view text);
};

constexpr StringFormat string_formats[] = {
    {"date", [](std::string_view text) { return runtime::parse_date(text).has_value(); }},
    {"datetime", runtime::is_datetime},
    {"uuid", runtime::is_uuid},
    {"email", runtime::is_email},
    {"url", runtime::is_url},
};

}  // namespace

std::string_view find_common_format(const std::vector<runtime::Value>& strings) {
  for (const StringFormat& format : string_formats) {
    if (std::ranges::all_of(strings, format.matches, &runtime::Value::text)) return format.type;
  }
  return {};
}

std::vector<StringFrequency> count_strings(const std::vector<runtime::Value>& strings) {
  std::map<std::string_view, std::size_t> variant_counts;
  for (const runtime::Value string : strings) ++variant_counts[string.text()];
  std::map<std::string, StringFrequency> frequencies;
  for (const auto& [variant, count] : variant_counts) {
    StringFrequency& frequency = frequencies[runtime::to_lower(variant)];
    if (frequency.count == 0 || count >= variant_counts.at(frequency.text)) frequency.text = variant;
    frequency.count += count;
  }
  auto sorted = std::ranges::to<std::vector>(std::views::values(frequencies));
  std::ranges::stable_sort(sorted, std::greater(), &StringFrequency::count);
  return sorted;
}

bool is_short_label(const StringFrequency& frequency) {
  return frequency.text.size() <= 32 && std::ranges::count(frequency.text, ' ') <= 2;
}

bool is_likely_set(const std::vector<StringFrequency>& frequencies, std::string_view key) {
  constexpr std::size_t max_members = 20;
  if (frequencies.size() < 2 || frequencies.size() > max_members || !std::ranges::all_of(frequencies, is_short_label))
    return false;
  std::size_t total = 0;
  for (const StringFrequency& frequency : frequencies) total += frequency.count;
  const FieldCategory category = classify_field_name(key);
  if (category == FieldCategory::choice) return total >= 2 * frequencies.size();

  const bool is_free_text = category != FieldCategory::other ||
                            ends_with_keyword(key,
                                              " name title heading subject vendor author city answer text summary "
                                              "description explanation note notes comment message number ");
  // The fraction of strings that occur once estimates the probability of an unseen string (Good-Turing).
  const auto singleton_count = static_cast<std::size_t>(std::ranges::count(frequencies, 1U, &StringFrequency::count));
  return !is_free_text && total >= 4 * frequencies.size() && singleton_count * 20 <= total;
}

bool is_code_field(std::string_view key) {
  return classify_field_name(key) == FieldCategory::id ||
         ends_with_keyword(key, " zip zipcode postcode code phone pin isbn number no version account reference ");
}

}  // namespace gatelang::tooling
