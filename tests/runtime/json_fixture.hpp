#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "json/reader.hpp"
#include "json/writer.hpp"

namespace gatelang::runtime {

/// Converts between JSON text and values that live as long as the fixture.
struct JsonValueFixture {
  Value parse(std::string_view text) {
    const ParseResult parsed = reader.read(arena.copy_text(text), arena);
    REQUIRE(parsed);
    return parsed->value;
  }
  static std::string to_json(Value value) {
    std::string out;
    write_json(out, value);
    return out;
  }

  Arena arena;
  JsonReader reader;
};

}  // namespace gatelang::runtime
