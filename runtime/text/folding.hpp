#pragma once

// Removes differences of typography: compatibility forms, typographic punctuation and invisible characters.

#include <cstdint>
#include <string>
#include <string_view>

namespace gatelang::runtime {

enum class CharacterClass : std::uint8_t {
  other,
  letter,
  digit,
  unspaced,  ///< a character of a script that is written without spaces
  currency,
  space,
  no_break_space,  ///< also a thin space; both group digits
  line_break,
  hyphen,
  dash,  ///< also a minus sign
  soft_hyphen,
  invisible,
};

constexpr bool is_spacing(CharacterClass type) {
  return type >= CharacterClass::space && type <= CharacterClass::line_break;
}
constexpr bool is_letter_or_digit(CharacterClass type) {
  return type == CharacterClass::letter || type == CharacterClass::digit;
}
CharacterClass classify_character(char32_t code_point);

/// Folds text one cluster at a time. A cluster is a character with its combining marks, and its folded text is in NFKD.
/// Digits that NFKD would join into another number are separated: `10²` becomes `10^2`, and `1½` becomes `1 1/2`.
class ClusterReader {
 public:
  enum class Style : std::uint8_t { baseline, superscript, subscript, enclosed };
  struct Cluster {
    /// Valid until the next `take_cluster`.
    std::string_view text = {};
    CharacterClass type = CharacterClass::other;
    Style style = Style::baseline;
    /// `text` starts with a separator, because it continues a number in another style.
    bool continues_number = false;
  };

  /// If `is_for_matching` is true, it also folds letter case, and removes joiners and variation selectors.
  explicit ClusterReader(bool is_for_matching) : is_for_matching_(is_for_matching) {}

  /// Removes the first cluster of `text`, which must not be empty.
  Cluster take_cluster(std::string_view& text);
  /// Updates the state after the caller has consumed ASCII text that ends with `last_byte`.
  void skip_ascii(char last_byte);

 private:
  struct Character;
  static Character fold_character(char32_t code_point, bool is_for_matching);
  const Character& get_character(char32_t code_point);

  bool is_for_matching_;
  bool follows_digit_ = false;
  Style previous_style_ = Style::baseline;
  std::string buffer_;
  /// This thread's direct-mapped cache.
  Character* cache_ = nullptr;
};

/// Returns `text` folded, trimmed, with single spaces, and in NFC. It retains letter case and hyphens.
std::string normalize_typography(std::string_view text);
/// Returns `text` in lower case and without accents, for comparison with a list of names.
std::string fold_case_and_accents(std::string_view text);

}  // namespace gatelang::runtime
