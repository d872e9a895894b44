#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "free_text/text_range.hpp"
#include "memory/arena.hpp"

namespace gatelang::runtime {

/// Text that some renderer may show as a link or load as an image.
struct Link {
  enum class Kind : std::uint8_t { inline_link, definition, attribute, bare_url };
  Kind kind;
  /// With escapes decoded, and with the scheme that a renderer adds to `www.` or to an email address.
  std::string_view target;
  /// The text that holds the target: from the `]` of an inline link, or all of the other kinds.
  TextRange range;
  /// The `[` or `![` of an inline link, or the label of a definition.
  TextRange label = {};
  /// The text after a bare URL, from its final punctuation, that some renderers include in the target.
  std::string_view ambiguous_suffix = {};
};

struct LinkSyntax {
  std::vector<Link> links;
  /// Each `[…]` that contains no other bracket and is not the text of an inline link.
  std::vector<TextRange> brackets;
};

/// Finds everything that has the form of a link, whatever its context, so the result includes the links of every
/// Markdown dialect. It does not skip code. `text` must be in an arena, and targets point into it or into `arena`.
LinkSyntax find_link_syntax(std::string_view text, Arena& arena);

}  // namespace gatelang::runtime
