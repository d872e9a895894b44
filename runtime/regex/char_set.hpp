#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

namespace gatelang::runtime::patterns {

constexpr char32_t max_code_point = 0x10FFFF;

struct CharRange {
  char32_t first;
  char32_t last;
};

/// A set of code points, stored as sorted ranges that are neither overlapping nor adjacent.
class CharSet {
 public:
  CharSet() = default;
  CharSet(std::initializer_list<CharRange> ranges);

  /// Returns the members of `\d`, `\s` or `\w`.
  static CharSet from_escape(char letter);
  static CharSet make_line_terminators();

  void add(CharRange range);
  void add(const CharSet& other);
  CharSet complement() const;
  CharSet subtract(const CharSet& other) const;

  bool contains(char32_t code_point) const { return overlaps(CharRange{code_point, code_point}); }
  bool overlaps(CharRange other) const;
  bool overlaps(const CharSet& other) const;
  /// Returns, for each byte, whether it may occur in the UTF-8 of a member.
  std::array<bool, 256> to_byte_table() const;
  const std::vector<CharRange>& ranges() const { return ranges_; }

 private:
  std::vector<CharRange> ranges_;
};

/// A `[…]`, or anything else that matches one of several characters.
struct CharClass {
  CharSet set;
  /// The source text of a class that has a `\p{…}` or `\P{…}`; otherwise empty.
  std::string property_source = {};
  /// Whether `set` includes case variants, which `property_source` does not describe.
  bool ignore_case = false;
};

}  // namespace gatelang::runtime::patterns
