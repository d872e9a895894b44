#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "json/reader.hpp"
#include "json/writer.hpp"

using namespace gatelang::runtime;

namespace {

std::string describe_parse(const ParseResult& parsed) {
  if (!parsed) {
    return fmt::format("error {} at {}: {}", static_cast<int>(parsed.error().kind), parsed.error().offset,
                       parsed.error().reason);
  }
  std::string description = fmt::format("end {}: ", parsed->end);
  write_json(description, parsed->value);
  return description;
}

void compare_verified_read(const std::string& json) {
  static JsonReader plain;
  static JsonReader verified;
  constexpr std::size_t max_depth = 4;
  Arena arena;
  const std::string_view text =
      arena.copy_text(json + std::string(JsonReader::verified_padding, '\0')).substr(0, json.size());
  verified.set_verified_text(text);
  REQUIRE(verified.is_verified(text));
  CHECK_MESSAGE(describe_parse(verified.read_prefix(text, arena, max_depth)) ==
                    describe_parse(plain.read_prefix(text, arena, max_depth)),
                json);
}

}  // namespace

TEST_CASE("a verified text is read like any other, wherever it is cut or changed") {
  for (const std::string json : {
           R"({"a": [true, false, null], "b": {"c": -0, "d": 12.50e-3}, "e": "x\n\u00e9\ud83d\ude00\\", "f": []} and)",
           R"([1234567890123456, -9223372036854775808, 18446744073709551616, 0.12345678901234567, 1e99999999999])",
           R"({"a": 1, "a": 2})",
           R"([[[[[1]]]]])",
           R"("\ud83d\u0041")",
           R"("\ude00")",
           "-12.5E+7 ",
           " \n 0",
       }) {
    for (std::size_t size = 1; size <= json.size(); ++size) {
      compare_verified_read(json.substr(0, size));
      for (const char byte : std::string_view("x\"\\.e0}\n\0", 9)) {
        const std::string changed = std::string(json).replace(size - 1, 1, 1, byte);
        compare_verified_read(changed);
        compare_verified_read(changed.substr(0, size));
        compare_verified_read(changed.substr(0, size + 1));
        compare_verified_read(changed.substr(0, size + 3));
      }
    }
  }
}
