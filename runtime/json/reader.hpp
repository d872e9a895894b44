#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string_view>

#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

enum class JsonErrorKind : std::uint8_t { empty, truncated, malformed, duplicate_key, too_deep };

struct JsonError {
  JsonErrorKind kind;
  std::size_t offset;
  /// A description with no position. It lives as long as the arena.
  std::string_view reason;
};

struct ParsedJson {
  Value value;
  /// The offset after the value.
  std::size_t end = 0;
};

using ParseResult = std::expected<ParsedJson, JsonError>;

inline bool has_error(const ParseResult& result, JsonErrorKind kind) { return !result && result.error().kind == kind; }

/// Returns the offset at which the parser stopped: the end of the value, or the position of the error.
inline std::size_t get_stop_offset(const ParseResult& result) { return result ? result->end : result.error().offset; }

/// Parses strict JSON into arena values. It reuses its scratch memory between calls, and is not thread-safe.
class JsonReader {
 public:
  static constexpr std::size_t default_max_depth = 128;

  JsonReader();
  ~JsonReader();

  /// Reads exactly one value, after any byte-order mark. Strings are views of `text`, which must be in an arena.
  ParseResult read(std::string_view text, Arena& arena, std::size_t max_depth = default_max_depth);
  /// Reads the value at the start of `text` and ignores what follows it.
  ParseResult read_prefix(std::string_view text, Arena& arena, std::size_t max_depth = default_max_depth);

  /// The number of zeros that must follow a verified text.
  static constexpr std::size_t verified_padding = 64;
  /// Fast path: declares that `text` is valid UTF-8 followed by `verified_padding` zeros, until the next call. Reading
  /// it, or a suffix of it, then needs no validation, and the parser stays in its vectorised loops up to the end.
  void set_verified_text(std::string_view text) { verified_text_ = text; }
  bool is_verified(std::string_view text) const {
    return !text.empty() && text.size() <= verified_text_.size() &&
           text.data() + text.size() == verified_text_.data() + verified_text_.size();
  }

 private:
  class State;
  std::string_view verified_text_;
  std::unique_ptr<State> state_;
};

}  // namespace gatelang::runtime
