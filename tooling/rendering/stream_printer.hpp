#pragma once

// The two output formats of `gatelang stream`. `offset` is the number of input bytes that were consumed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/stream.hpp"
#include "rendering/result_renderer.hpp"

namespace gatelang::tooling {

/// Each function returns the text to print next.
class StreamPrinter {
 public:
  virtual ~StreamPrinter() = default;

  virtual std::string format_patch(const Patch& patch, std::uint64_t offset) = 0;
  virtual std::string format_abort(Gate gate, std::string_view code, std::uint64_t offset) = 0;
  virtual std::string format_result(const Result& result, const NamedInput& answer, std::uint64_t offset) = 0;
};

/// One JSON object for each event.
class JsonStreamPrinter : public StreamPrinter {
 public:
  std::string format_patch(const Patch& patch, std::uint64_t offset) override;
  std::string format_abort(Gate gate, std::string_view code, std::uint64_t offset) override;
  std::string format_result(const Result& result, const NamedInput& answer, std::uint64_t offset) override;
};

/// One line for each event, except that text which is appended to a string continues that string's line.
class TextStreamPrinter : public StreamPrinter {
 public:
  explicit TextStreamPrinter(Styler styler) : styler_(styler) {}

  std::string format_patch(const Patch& patch, std::uint64_t offset) override;
  std::string format_abort(Gate gate, std::string_view code, std::uint64_t offset) override;
  std::string format_result(const Result& result, const NamedInput& answer, std::uint64_t offset) override;

 private:
  std::string close_string();
  std::string start_line(std::uint64_t offset, std::string_view operation, TextStyle style);

  Styler styler_;
  /// The path of the string whose closing quote is not printed yet.
  std::optional<std::string> open_path_;
  bool has_printed_ = false;
};

}  // namespace gatelang::tooling
