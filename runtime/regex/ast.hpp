#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "regex/char_set.hpp"

namespace gatelang::runtime::patterns {

/// A node of the AST. The parser has already applied the flags.
struct Node {
  enum class Kind : std::uint8_t {
    sequence,
    choice,
    character,
    char_class,
    repeat,
    capture,
    back_reference,
    look_ahead,
    look_behind,
    text_start,
    text_end,
    line_start,
    line_end,
    word_boundary,
  };
  static constexpr std::uint32_t unbounded = UINT32_MAX;

  Kind kind = Kind::sequence;
  /// Used by lookarounds and word boundaries.
  bool negated = false;
  bool lazy = false;
  /// Used by back-references.
  bool ignore_case = false;
  /// A character's code point, the index of a class, or the group number of a capture or a back-reference.
  std::uint32_t value = 0;
  /// The other case of a case-insensitive character; otherwise equal to `value`.
  std::uint32_t case_variant = 0;
  std::uint32_t min_count = 0;
  std::uint32_t max_count = 0;
  std::vector<Node> children = {};

  /// Returns the children of a sequence, or else this node.
  std::span<const Node> items() const { return kind == Kind::sequence ? std::span(children) : std::span(this, 1); }
  /// Returns the children of a choice, or else this node.
  std::span<const Node> branches() const { return kind == Kind::choice ? std::span(children) : std::span(this, 1); }
  bool is_single_character() const { return kind == Kind::character || kind == Kind::char_class; }
};

struct RegexAst {
  static constexpr std::size_t max_source_size = 64 * 1024;
  static constexpr std::size_t max_nesting_depth = 64;
  static constexpr std::size_t max_property_count = 256;

  Node root;
  std::vector<CharClass> classes;
  /// The number of `capture` nodes. Groups have nodes only for a back-reference, or if `keeps_groups` is true.
  std::uint32_t group_count = 0;
  /// Whether it has the flag `u`.
  bool is_unicode = false;
  bool has_caseless_back_reference = false;
  /// Whether it uses `(?i:…)` or Python-only syntax.
  bool has_unportable_syntax = false;
  bool has_lookaround = false;
  bool has_back_reference = false;
  bool has_line_anchor = false;
  bool has_non_boundary = false;
};

enum class SyntaxMode : std::uint8_t {
  /// Also accepts Annex B of ECMA-262, such as `\-`, `a{` and `[\w-.]`, and Python's leading `(?i)`, `(?P<name>…)` and
  /// `(?P=name)`. Under the flag `u`, `\A`, `\Z` and `\z` are anchors.
  tolerant,
  /// Accepts only the syntax of JavaScript's `u` flag.
  strict,
};

/// Throws PatternError.
RegexAst parse_pattern(std::string_view source, std::string_view flags, SyntaxMode mode, bool keeps_groups = false);

}  // namespace gatelang::runtime::patterns
