#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// Reads the non-recursive parts of a pattern: characters, escapes, classes, quantifiers and group names.
class PatternLexer {
 public:
  struct Quantifier {
    std::uint32_t min_count;
    std::uint32_t max_count;
  };

  PatternLexer(std::string_view source, SyntaxMode mode) : source_(source), rest_(source), mode_(mode) {}

  /// Under the flags `iu` together, the long s and the Kelvin sign are word characters.
  void set_unicode_folding(bool is_enabled) { folds_unicode_ = is_enabled; }
  /// How many `\p{…}` and `\P{…}` have been read.
  std::size_t get_property_count() const { return property_count_; }
  /// The source from `start_offset` to the current offset.
  std::string_view get_source_from(std::size_t start_offset) const {
    return source_.substr(start_offset, offset() - start_offset);
  }

  bool is_at_end() const { return rest_.empty(); }
  /// Returns 0 past the end.
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  std::size_t offset() const { return source_.size() - rest_.size(); }
  void seek(std::size_t offset) { rest_ = source_.substr(offset); }
  bool consume(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  /// Fast path for a letter, a digit or a space with no quantifier after it.
  std::optional<char> try_read_literal() {
    const char next = peek();
    const char after = peek(1);
    const bool is_literal = next == ' ' || ((next | 32) >= 'a' && (next | 32) <= 'z') || (next >= '0' && next <= '9');
    if (!is_literal || after == '*' || after == '+' || after == '?' || after == '{') return std::nullopt;
    rest_.remove_prefix(1);
    return next;
  }
  /// Reads a literal or escaped character.
  char32_t read_character();
  /// If a class escape such as `\d`, `\W` or `\p{…}` is next, adds its members to `target` and returns true.
  bool try_read_class_escape(CharClass& target);
  /// Reads from after `[` or `[^` through the closing bracket.
  CharClass read_class_members(std::size_t open_offset);
  /// Reads `*`, `+`, `?` or `{…}`.
  std::optional<Quantifier> try_read_quantifier();
  std::optional<std::uint32_t> try_read_number();
  /// Reads from after `<` through `terminator`.
  std::string read_group_name(std::string_view terminator = ">");

  /// Throws `PatternError` in `SyntaxMode::strict`.
  void reject_if_strict(const char* message, std::size_t start_offset) const;

 private:
  char32_t read_escape();
  char32_t read_octal_escape();
  std::optional<char32_t> try_read_unicode_escape();
  std::optional<char32_t> try_read_hex_digits(std::size_t length);
  void read_property(CharClass& target, bool negated);
  std::optional<char32_t> read_class_member(CharClass& target);

  std::string_view source_;
  std::string_view rest_;
  SyntaxMode mode_;
  bool folds_unicode_ = false;
  std::size_t property_count_ = 0;
};

}  // namespace gatelang::runtime::patterns
