#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gatelang::lang {

/// The text of a rule file or a formula, with an index of its lines. It does not own the name or the text.
class Source {
 public:
  Source(std::string_view name, std::string_view text, bool is_standard = false);

  std::string_view name() const { return name_; }
  std::string_view text() const { return text_; }
  /// Whether this is a module of the standard library.
  bool is_standard() const { return is_standard_; }

  /// Lines and columns are 1-based, and columns count code points. Offsets are in bytes, after any byte-order mark.
  std::uint32_t get_line(std::uint32_t offset) const;
  std::uint32_t get_column(std::uint32_t offset) const;
  std::uint32_t get_line_start(std::uint32_t line) const { return line <= 1 ? 0 : line_starts_[line - 2]; }
  /// Returns the line without its LF or CRLF.
  std::string_view get_line_text(std::uint32_t line) const;

  /// Returns the `##` comment lines directly above `offset`, without their markers. Returns an empty string unless
  /// `offset` is the first token of its line.
  std::string get_doc_comment(std::uint32_t offset) const;

 private:
  std::string_view name_;
  std::string_view text_;
  bool is_standard_;
  /// The offset of each line after the first, so that a one-line formula allocates nothing.
  std::vector<std::uint32_t> line_starts_;
};

/// The byte range [begin, end) of a source.
struct Span {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::string_view text() const { return source->text().substr(begin, end - begin); }
  /// Returns the text for use in a message: on one line, escaped, and truncated if it is long.
  std::string summarize() const;
  std::uint32_t line() const { return source->get_line(begin); }
};

}  // namespace gatelang::lang
