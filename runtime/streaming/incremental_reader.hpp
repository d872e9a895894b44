#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "streaming/text_buffer.hpp"
#include "streaming/value_follower.hpp"

namespace gatelang::runtime {

/// Parses one JSON list, object or string as it arrives, and passes its events to a ValueFollower.
class IncrementalReader {
 public:
  enum class Status : std::uint8_t { open, closed, invalid };

  IncrementalReader(ValueFollower& follower, Arena& arena);
  ~IncrementalReader();

  /// Call after the arena is reset.
  void reset();
  /// Starts the value at `offset` of the answer.
  void begin_value(std::size_t offset, std::size_t max_depth);
  /// `text` is the whole answer so far, in an arena.
  Status advance(std::string_view text);
  /// The offset up to which the answer has been parsed.
  std::size_t get_offset() const { return offset_; }
  /// The part of the open string value that has arrived, or absent.
  Value get_open_string() const;

 private:
  struct Parser;

  Status parse(std::string_view text);

  std::unique_ptr<Parser> parser_;
  std::size_t offset_ = 0;
  /// The parser is in a string, and not in an escape.
  bool is_in_plain_text_ = false;
};

}  // namespace gatelang::runtime
