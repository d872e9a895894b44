#pragma once

// The protocol's base layer: headers, a blank line, and a body of Content-Length bytes.

#include <cstddef>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

namespace gatelang::tooling::lsp {

/// A message body, which is valid until the next `FrameReader::feed`, or the reason that its headers are invalid.
using Frame = std::expected<std::string_view, std::string>;

/// Splits a byte stream, fed in chunks of any size, into frames. After an error it resumes at the next Content-Length.
class FrameReader {
 public:
  /// Fits a rule file of the maximum size with every byte escaped.
  static constexpr std::size_t max_body_bytes = std::size_t{32} << 20;

  void feed(std::string_view bytes);
  /// Returns `std::nullopt` until a complete frame is buffered.
  std::optional<Frame> read_frame();

 private:
  /// Returns true if `line` ends the headers.
  bool read_header(std::string_view line);

  std::string buffer_;
  std::size_t consumed_bytes_ = 0;
  bool has_headers_ = false;
  bool in_body_ = false;
  std::optional<std::size_t> content_length_;
};

std::string make_frame(std::string_view body);

}  // namespace gatelang::tooling::lsp
