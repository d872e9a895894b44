#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace gatelang {

/// An error in a rule file.
struct Diagnostic {
  std::string file;
  /// One-based; columns count code points. `line` is 0 if the error applies to the entire file.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// Byte offsets in the file.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string message;
  /// A suggested fix. It may be empty.
  std::string hint;
  /// The source line with carets under the error: two lines, escaped for a terminal.
  std::string excerpt;

  /// Returns `file:line:column: error: message`, then the excerpt and the hint.
  std::string text(bool colour = false, const char* severity = "error") const;
};

}  // namespace gatelang
