#pragma once

// The markup that models write around an answer: tags, code fences, special tokens and reasoning blocks.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gatelang::runtime {

struct Markup {
  enum class Type : std::uint8_t {
    none,
    /// A tag, emphasis or a code span's backtick.
    decoration,
    /// Three or more backticks or tildes, with the language's name.
    fence,
    /// Such as `<|im_end|>`.
    special_token,
    /// A complete reasoning block.
    reasoning,
    /// A reasoning block that runs to the end of the text.
    unclosed_reasoning,
    /// The end of a block that the prompt opened: all the text before it is reasoning.
    reasoning_end,
  };

  Type type = Type::none;
  /// The offset past the markup.
  std::size_t end = 0;
};

/// Returns the markup that starts at `offset`, in time proportional to its length.
Markup read_markup(std::string_view text, std::size_t offset);
/// Returns the offset past the tag or special token that starts at `offset`, or 0 if none does.
std::size_t find_tag_end(std::string_view text, std::size_t offset);
/// Returns true if the tag at `offset` has the name of a reasoning block but is the argument of a generic type, as in
/// `List<Analysis>`. The total time over all offsets of a text is linear.
bool is_type_argument(std::string_view text, std::size_t offset);
bool is_reasoning_end(std::string_view text, std::size_t offset);
/// Returns true if the rest of the line from `offset` has only white space and markup.
bool is_line_end(std::string_view text, std::size_t offset);

/// Returns true if more text after `text` could make it start with a phrase that opens reasoning.
bool may_become_reasoning_phrase(std::string_view text);

}  // namespace gatelang::runtime
