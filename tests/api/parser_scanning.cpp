// Compares each substituted scanning loop with Boost.JSON's own.

#include "json/parser_scanning.hpp"

#include <doctest/doctest.h>

#include <boost/json/parse.hpp>
#include <cstddef>
#include <random>
#include <string>

#include "json/reader.hpp"

TEST_CASE("the parser's scanning loops stop where Boost.JSON's do") {
  namespace scanning = boost::json::detail;
  for (int byte = 0; byte < 256; ++byte) {
    for (const std::size_t offset : {0, 1, 2, 15, 16, 31, 32, 47, 48, 70}) {
      for (const std::size_t size : {offset, offset + 1, offset + 2, offset + 40}) {
        const std::string spaces = std::string(offset, ' ') + static_cast<char>(byte) + std::string(40, 'a');
        const char* start = spaces.data();
        CHECK(scanning::gatelang_count_whitespace(start, start + size) - start ==
              scanning::count_whitespace(start, start + size) - start);
        CHECK(scanning::gatelang_count_valid<true>(start, start + size) - start ==
              scanning::count_valid<true>(start, start + size) - start);
      }
    }
  }
  for (const char* digits : {"9999999999999999", "1234567890123456", "0000900100000007"}) {
    for (std::size_t count = 0; count <= 16; ++count) {
      for (const unsigned value : {0, 7})
        CHECK(scanning::gatelang_parse_unsigned(value, digits, count) ==
              scanning::parse_unsigned(value, digits, count));
    }
  }
}

TEST_CASE("the reader decodes a string with escapes as Boost.JSON's own loop does") {
  constexpr const char* pieces[] = {"\\n", "\\\"", "\\\\", "\\u00e9", "\\ud83d\\ude00", "é", "語", " ", "\x7F", "!#[]"};
  std::mt19937 random(1);
  gatelang::runtime::JsonReader reader;
  int valid_count = 0;
  for (int iteration = 0; iteration < 600; ++iteration) {
    // The parser flushes its buffer after 4,096 bytes.
    const std::size_t size = iteration % 4 == 0 ? 4000 + random() % 5000 : random() % 200;
    std::string json = "\"\\t";
    while (json.size() < size)
      json.append(pieces[random() % std::size(pieces)]).append(random() % (iteration % 90 + 1), 'a');
    if (iteration % 5 == 0) json.insert(1 + random() % json.size(), 1, "\x1F\n\"\\"[random() % 4]);
    if (iteration % 7 != 0) json += '"';
    boost::system::error_code error;
    const boost::json::value expected = boost::json::parse(json, error);
    gatelang::runtime::Arena arena;
    const gatelang::runtime::ParseResult actual = reader.read(arena.copy_text(json), arena);
    REQUIRE_MESSAGE(actual.has_value() == !error, json);
    valid_count += !error;
    if (actual) CHECK_MESSAGE((actual->value.text() == std::string(expected.as_string())), json);
  }
  CHECK((valid_count > 300 && valid_count < 550));
}
