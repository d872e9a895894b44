#include "lsp/framing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

namespace gatelang::tooling::lsp {
namespace {

/// Only the last bytes of a longer header line are buffered, which bounds the memory for a stream with no line breaks.
constexpr std::size_t max_header_bytes = 1024;

std::optional<std::size_t> parse_content_length(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return {};
  return error == std::errc() ? length : SIZE_MAX;
}

}  // namespace

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_bytes_, 0));
  buffer_ += bytes;
}

std::optional<Frame> FrameReader::read_frame() {
  while (!in_body_) {
    const std::size_t line_end = buffer_.find('\n', consumed_bytes_);
    const std::size_t end = std::min(line_end, buffer_.size());
    const std::size_t start = end - std::min(end - consumed_bytes_, max_header_bytes);
    consumed_bytes_ = line_end == std::string::npos ? start : end + 1;
    if (line_end == std::string::npos) return {};
    if (!read_header(std::string_view(buffer_).substr(start, end - start))) continue;
    if (!content_length_) return Frame(std::unexpect, "the headers have no valid Content-Length");
    in_body_ = *content_length_ <= max_body_bytes;
    if (in_body_) break;
    const std::size_t length = *std::exchange(content_length_, std::nullopt);
    return Frame(std::unexpect, fmt::format("Content-Length is {}{}; the limit is {} bytes", length,
                                            length == SIZE_MAX ? " or more" : "", max_body_bytes));
  }
  if (buffer_.size() - consumed_bytes_ < *content_length_) return {};
  const std::string_view body = std::string_view(buffer_).substr(consumed_bytes_, *content_length_);
  consumed_bytes_ += body.size();
  in_body_ = false;
  content_length_.reset();
  return Frame(body);
}

bool FrameReader::read_header(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty()) return std::exchange(has_headers_, false);
  has_headers_ = true;
  // Search the whole line, because the remainder of a rejected body can precede the header name.
  constexpr std::string_view name = "content-length:";
  const auto equals_ignoring_case = [](char actual, char expected) {
    return (actual | 0x20) == expected && actual > ' ';
  };
  const auto found = std::find_end(line.begin(), line.end(), name.begin(), name.end(), equals_ignoring_case);
  if (found != line.end()) content_length_ = parse_content_length({found + name.size(), line.end()});
  return false;
}

std::string make_frame(std::string_view body) { return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body); }

}  // namespace gatelang::tooling::lsp
