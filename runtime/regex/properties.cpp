#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>

#include "regex/unicode_data.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

struct GeneralCategory {
  std::string_view code;
  std::string_view name;
};

// clang-format off
constexpr std::array<GeneralCategory, 42> general_categories{{
    {"L", "Letter"}, {"LC", "Cased_Letter"}, {"Lu", "Uppercase_Letter"}, {"Ll", "Lowercase_Letter"},
    {"Lt", "Titlecase_Letter"}, {"Lm", "Modifier_Letter"}, {"Lo", "Other_Letter"},
    {"M", "Mark"}, {"M", "Combining_Mark"}, {"Mn", "Nonspacing_Mark"}, {"Mc", "Spacing_Mark"}, {"Me", "Enclosing_Mark"},
    {"N", "Number"}, {"Nd", "Decimal_Number"}, {"Nd", "digit"}, {"Nl", "Letter_Number"}, {"No", "Other_Number"},
    {"P", "Punctuation"}, {"P", "punct"}, {"Pc", "Connector_Punctuation"}, {"Pd", "Dash_Punctuation"},
    {"Ps", "Open_Punctuation"}, {"Pe", "Close_Punctuation"}, {"Pi", "Initial_Punctuation"},
    {"Pf", "Final_Punctuation"}, {"Po", "Other_Punctuation"},
    {"S", "Symbol"}, {"Sm", "Math_Symbol"}, {"Sc", "Currency_Symbol"}, {"Sk", "Modifier_Symbol"}, {"So", "Other_Symbol"},
    {"Z", "Separator"}, {"Zs", "Space_Separator"}, {"Zl", "Line_Separator"}, {"Zp", "Paragraph_Separator"},
    {"C", "Other"}, {"Cc", "Control"}, {"Cc", "cntrl"}, {"Cf", "Format"}, {"Cs", "Surrogate"}, {"Co", "Private_Use"},
    {"Cn", "Unassigned"},
}};
// clang-format on

/// The next code point that a scan must test. The planes with no characters are uniform but for their last two.
constexpr char32_t get_next_sample(char32_t code_point) {
  const char32_t plane = code_point >> 16;
  const bool is_uniform = plane > 3 && code_point >= plane * 0x10000 + (plane == 14 ? 0x1000 : 0);
  return is_uniform ? std::max<char32_t>(code_point + 1, plane * 0x10000 + 0xFFFD) : code_point + 1;
}

/// The members of each two-letter category.
std::map<std::string_view, CharSet> scan_categories() {
  std::map<std::string_view, CharSet> members_by_code;
  for (char32_t first = 0, end = 0; first <= max_code_point; first = end) {
    const utf8proc_category_t category = utf8proc_category(first);
    while (end <= max_code_point && utf8proc_category(end) == category) end = get_next_sample(end);
    members_by_code[utf8proc_category_string(first)].add(CharRange{first, end - 1});
  }
  return members_by_code;
}

std::optional<CharSet> find_category(std::string_view name) {
  const auto category = std::ranges::find_if(
      general_categories, [&](const GeneralCategory& entry) { return name == entry.code || name == entry.name; });
  if (category == general_categories.end()) return std::nullopt;
  static const std::map<std::string_view, CharSet> members_by_code = scan_categories();
  CharSet members;
  for (const auto& [code, set] : members_by_code) {
    const bool is_cased = code == "Lu" || code == "Ll" || code == "Lt";
    if (category->code == "LC" ? is_cased : code.starts_with(category->code)) members.add(set);
  }
  return members;
}

using Pcre2Code = std::unique_ptr<pcre2_code, void (*)(pcre2_code*)>;

/// Matches a run of members. Null if PCRE2 has no property `name`.
Pcre2Code compile_property(const std::string& name) {
  const std::string source = "\\p{" + name + "}+";
  int error = 0;
  std::size_t offset = 0;
  return {
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(), PCRE2_UTF, &error, &offset, nullptr),
      pcre2_code_free};
}

CharSet scan_property(const pcre2_code& code) {
  std::string text;
  for (char32_t code_point = 0; code_point <= max_code_point; code_point = get_next_sample(code_point)) {
    if (code_point < 0xD800 || code_point > 0xDFFF) append_utf8(text, code_point);
  }
  const auto get_code_point_at = [&](std::size_t offset) {
    std::string_view rest = std::string_view(text).substr(offset);
    return rest.empty() ? max_code_point + 1 : take_code_point(rest);
  };
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(pcre2_match_data_create(1, nullptr),
                                                                             pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const std::size_t* bounds = pcre2_get_ovector_pointer(match.get());
  CharSet members;
  for (std::size_t offset = 0; pcre2_match(&code, reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), offset,
                                           PCRE2_NO_UTF_CHECK, match.get(), nullptr) > 0;
       offset = bounds[1]) {
    members.add(CharRange{get_code_point_at(bounds[0]), get_code_point_at(bounds[1]) - 1});
  }
  return members;
}

/// A script or a binary property. Each is scanned once in a process.
std::optional<CharSet> find_pcre2_property(std::string name, std::string_view value) {
  // PCRE2 ignores letter case and underscores. Normalizing them bounds the size of the cache.
  for (const char letter : value) {
    if (letter == '_') continue;
    if ((letter | 32) < 'a' || (letter | 32) > 'z') return std::nullopt;
    name += static_cast<char>(letter | 32);
  }
  // PCRE2 accepts a script with no `Script=`, and JavaScript does not.
  if (!name.contains(':') && compile_property("sc:" + name)) return std::nullopt;
  const Pcre2Code code = compile_property(name);
  if (!code) return std::nullopt;
  static std::mutex mutex;
  static std::map<std::string, CharSet> members_by_name;
  const std::scoped_lock lock(mutex);
  if (!members_by_name.contains(name)) members_by_name.emplace(name, scan_property(*code));
  return members_by_name.at(name);
}

}  // namespace

std::optional<CharSet> find_unicode_property(std::string_view name) {
  if (name == "Assigned") return find_category("Cn")->complement();
  const std::size_t separator = name.find('=');
  if (separator == name.npos) return find_category(name).or_else([&] { return find_pcre2_property("", name); });
  const std::string_view key = name.substr(0, separator);
  const std::string_view value = name.substr(separator + 1);
  if (key == "gc" || key == "General_Category") return find_category(value);
  if (key == "sc" || key == "Script") return find_pcre2_property("sc:", value);
  if (key == "scx" || key == "Script_Extensions") return find_pcre2_property("scx:", value);
  return std::nullopt;
}

}  // namespace gatelang::runtime::patterns
