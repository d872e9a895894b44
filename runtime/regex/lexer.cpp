#include "regex/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "regex/pattern.hpp"
#include "regex/unicode_data.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

constexpr bool is_pattern_digit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr bool is_pattern_letter(char32_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

}  // namespace

void PatternLexer::reject_if_strict(const char* message, std::size_t start_offset) const {
  if (mode_ == SyntaxMode::strict) throw PatternError(message, start_offset);
}

char32_t PatternLexer::read_character() { return consume("\\") ? read_escape() : take_code_point(rest_); }

char32_t PatternLexer::read_escape() {
  const std::size_t start_offset = offset() - 1;
  if (is_at_end()) throw PatternError("the pattern ends in a backslash", start_offset);
  if (peek() >= '0' && peek() <= '7') return read_octal_escape();
  const char32_t letter = take_code_point(rest_);
  std::optional<char32_t> code_point;
  switch (letter) {
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case 'x': code_point = try_read_hex_digits(2); break;
    case 'u': code_point = try_read_unicode_escape(); break;
    case 'c':
      if (is_pattern_letter(peek())) return take_code_point(rest_) % 32;
      reject_if_strict("\\c needs a letter after it", start_offset);
      seek(start_offset + 1);
      return '\\';
    default:
      if (std::u32string_view(U"^$\\.*+?()[]{}|/").contains(letter)) return letter;
  }
  if (!code_point) reject_if_strict("invalid escape sequence", start_offset);
  return code_point.value_or(letter);
}

char32_t PatternLexer::read_octal_escape() {
  if (peek() != '0' || is_pattern_digit(peek(1)))
    reject_if_strict("a numeric escape must be \\0 or the number of a group", offset() - 1);
  char32_t value = 0;
  for (int digits = 0; digits < 3 && value < 32 && peek() >= '0' && peek() <= '7'; ++digits) {
    value = value * 8 + (take_code_point(rest_) - '0');
  }
  return value;
}

std::optional<char32_t> PatternLexer::try_read_hex_digits(std::size_t length) {
  if (length > rest_.size()) return std::nullopt;
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + length, value, 16);
  if (error != std::errc() || end != rest_.data() + length) return std::nullopt;
  rest_.remove_prefix(length);
  return value;
}

std::optional<char32_t> PatternLexer::try_read_unicode_escape() {
  const std::size_t start_offset = offset();
  if (consume("{")) {
    const auto value = try_read_hex_digits(rest_.find('}'));
    if (!value || *value > max_code_point)
      throw PatternError("\\u{…} needs a code point in hexadecimal", start_offset - 2);
    consume("}");
    return value;
  }
  const auto high = try_read_hex_digits(4);
  if (high && *high >= 0xD800 && *high < 0xDC00 && consume("\\u")) {
    const auto low = try_read_hex_digits(4);
    if (low && *low >= 0xDC00 && *low < 0xE000) return 0x10000 + ((*high - 0xD800) << 10) + (*low - 0xDC00);
    seek(start_offset + 4);
  }
  return high;
}

bool PatternLexer::try_read_class_escape(CharClass& target) {
  if (peek() != '\\') return false;
  const char letter = static_cast<char>(peek(1) | 32);
  const bool negated = letter != peek(1);
  if (letter == 'p' && peek(2) == '{') {
    read_property(target, negated);
    return true;
  }
  if (letter != 'd' && letter != 's' && letter != 'w') return false;
  rest_.remove_prefix(2);
  CharSet members = CharSet::from_escape(letter);
  if (letter == 'w' && folds_unicode_) members.add(CharSet{{0x17F, 0x17F}, {0x212A, 0x212A}});
  target.set.add(negated ? members.complement() : members);
  return true;
}

void PatternLexer::read_property(CharClass& target, bool negated) {
  const std::size_t close = rest_.find('}');
  if (close == std::string_view::npos) throw PatternError("unclosed \\p{", offset());
  const std::string_view name = rest_.substr(3, close - 3);
  if (++property_count_ > RegexAst::max_property_count) {
    throw PatternError(fmt::format("the pattern has more than {} Unicode properties", RegexAst::max_property_count),
                       offset());
  }
  const std::optional<CharSet> members = find_unicode_property(name);
  if (!members)
    throw PatternError(
        "there is no Unicode property '" + escape_for_display(name, 40) + "' in the Unicode version of this build",
        offset());
  target.set.add(negated ? members->complement() : *members);
  rest_.remove_prefix(close + 1);
}

std::optional<char32_t> PatternLexer::read_class_member(CharClass& target) {
  if (try_read_class_escape(target)) return std::nullopt;
  if (consume("\\b")) return '\b';
  if (consume("\\-")) return '-';
  if (peek() == '\\' && peek(1) == 'c' && (is_pattern_digit(peek(2)) || peek(2) == '_')) {
    reject_if_strict("\\c needs a letter after it", offset());
    rest_.remove_prefix(2);
    return take_code_point(rest_) % 32;
  }
  return read_character();
}

CharClass PatternLexer::read_class_members(std::size_t open_offset) {
  CharClass members;
  const auto add = [&](std::optional<char32_t> member) {
    if (member) members.set.add(CharRange{*member, *member});
  };
  while (!consume("]")) {
    if (is_at_end()) throw PatternError("unclosed [", open_offset);
    const std::size_t start_offset = offset();
    const auto first = read_class_member(members);
    add(first);
    if (rest_.size() < 2 || peek(1) == ']' || !consume("-")) continue;
    const auto last = read_class_member(members);
    if (first && last) {
      if (*first > *last)
        throw PatternError("the range " + escape_for_display(get_source_from(start_offset)) + " is out of order",
                           start_offset);
      members.set.add(CharRange{*first, *last});
    } else {
      reject_if_strict("a range needs one character at each end", start_offset);
      add('-');
      add(last);
    }
  }
  return members;
}

std::optional<std::uint32_t> PatternLexer::try_read_number() {
  if (!is_pattern_digit(peek())) return std::nullopt;
  std::uint64_t value = 0;
  while (is_pattern_digit(peek())) {
    value = std::min<std::uint64_t>(value * 10 + (take_code_point(rest_) - '0'), Node::unbounded);
  }
  return static_cast<std::uint32_t>(value);
}

std::optional<PatternLexer::Quantifier> PatternLexer::try_read_quantifier() {
  const std::size_t start_offset = offset();
  if (consume("*")) return Quantifier{0, Node::unbounded};
  if (consume("+")) return Quantifier{1, Node::unbounded};
  if (consume("?")) return Quantifier{0, 1};
  if (!consume("{")) return std::nullopt;
  if (const auto min_count = try_read_number()) {
    const std::uint32_t max_count = consume(",") ? try_read_number().value_or(Node::unbounded) : *min_count;
    if (consume("}")) {
      if (*min_count > max_count)
        throw PatternError(fmt::format("the quantifier's minimum, {}, exceeds its maximum, {}", *min_count, max_count),
                           start_offset);
      return Quantifier{*min_count, max_count};
    }
  }
  seek(start_offset);
  return std::nullopt;
}

std::string PatternLexer::read_group_name(std::string_view terminator) {
  const std::size_t start_offset = offset();
  std::string name;
  do {
    const char32_t next = is_at_end() ? ' ' : read_character();
    const bool is_start_character =
        is_pattern_letter(next) || next == '_' || next == '$' || (next > 127 && next >> 11 != 27);
    if (!is_start_character && (name.empty() || !is_pattern_digit(next))) {
      throw PatternError("a group name must be an identifier between < and >", start_offset);
    }
    append_utf8(name, next);
  } while (!consume(terminator));
  return name;
}

}  // namespace gatelang::runtime::patterns
