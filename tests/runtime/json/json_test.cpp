#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <utility>

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "memory/budget.hpp"
#include "values/number.hpp"

using namespace gatelang::runtime;

namespace {

struct JsonFixture {
  ParseResult read(std::string_view text) { return reader.read(arena.copy_text(text), arena); }
  std::string round_trip(std::string_view text, int indent = 0) {
    const ParseResult result = read(text);
    if (!result) return std::string(result.error().reason);
    std::string out;
    write_json(out, result->value, indent);
    return out;
  }
  std::string format_preview(std::string_view text, std::size_t max_size) {
    std::string out;
    write_preview(out, read(text)->value, max_size);
    return out;
  }

  Arena arena;
  JsonReader reader;
};

std::string to_json_string(std::string_view text) {
  std::string out;
  write_json_string(out, text);
  return out;
}

std::string make_open_object(int count) {
  std::string text = "{";
  for (int key = 0; key < count; ++key) text += "\"key" + std::to_string(key) + "\":0,";
  return text;
}

}  // namespace

TEST_CASE_FIXTURE(JsonFixture, "compact JSON round-trips") {
  for (const std::string text :
       {"null", "true", "-7", "[]", "{}", R"("")", R"({"":[{},[[]],false],"a":{"a":null}})", "0.94", "[19.99,-0.5]",
        "9007199254740993", "-9223372036854775808", "18446744073709551615", "123456789012345678901234567890",
        R"("\nfirst")", R"(["a\"b","c\\d","plain"])", R"({"a\tb":"café スーパー 🙂"})"}) {
    CHECK(round_trip(text) == text);
  }
  CHECK(round_trip("\xEF\xBB\xBF \r\n[ \"\\u00e9\\ud83d\\ude42\\/\" ]\n") == R"(["é🙂/"])");
}

TEST_CASE_FIXTURE(JsonFixture, "numbers are read from their text, whatever the exponent") {
  for (const std::string& number : {std::string("1e999999999999"), std::string("-2.5E-999999999999"),
                                    std::string("0e400"), std::string("-0"), std::string(2'000'000, '7')}) {
    const ParseResult list = read(R"(["1e5\"[", true, )" + number + ", 2e3] ");
    REQUIRE(list);
    CHECK(list->value.items()[0].text() == "1e5\"[");
    CHECK(compare_numbers(list->value.items()[2], parse_number(number)) == 0);
    CHECK(compare_numbers(list->value.items()[3], Value::integer(2000)) == 0);
    CHECK(compare_numbers(read(number)->value, parse_number(number)) == 0);
  }
  CHECK(has_error(read("[1e999999999999,"), JsonErrorKind::truncated));
  CHECK(has_error(read("[1e999999999999] x"), JsonErrorKind::malformed));
}

TEST_CASE_FIXTURE(JsonFixture, "a syntax error has an offset and a description") {
  const struct {
    std::string_view text;
    std::size_t offset;
    std::string_view message_part;
  } error_cases[] = {
      {"01", 1, "more text"},
      {"12 apples", 3, "more text"},
      {"[1,]", 3, "trailing comma"},
      {"{'a':1}", 1, "double quotes"},
      {"{a:1}", 1, "key"},
      {"[1 // one\n]", 3, "comments"},
      {"[None]", 1, "null"},
      {"[NaN]", 1, "NaN"},
      {"[1.]", 3, "digit"},
      {"[1}", 2, "bracket"},
      {"[\"a\nb\"]", 3, "line break"},
      {"[\"a\xFF\"]", 3, "UTF-8"},
      {"[\"\xC3\xA9\xED\xA0\x80\"]", 4, "UTF-8"},
      {"{\"\xC3\": 1, \"\xC3\": 2}", 2, "UTF-8"},
      {"[\"\xC0\xAF and then it is cut", 2, "UTF-8"},
      {R"(["a\'"])", 4, "escape"},
      {R"(["\ud83c set"])", 8, "surrogate"},
  };
  for (const auto& error_case : error_cases) {
    CAPTURE(std::string(error_case.text));
    const ParseResult result = read(error_case.text);
    REQUIRE(has_error(result, JsonErrorKind::malformed));
    CHECK(result.error().offset == error_case.offset);
    CHECK(result.error().reason.find(error_case.message_part) != std::string_view::npos);
  }
  CHECK(has_error(read(""), JsonErrorKind::empty));
  CHECK(has_error(read("\xEF\xBB\xBF \n"), JsonErrorKind::empty));
}

TEST_CASE_FIXTURE(JsonFixture, "every proper prefix of a value is reported as truncated") {
  const std::string text = R"({"a": [1.5e-3, -0.25, true, false, null], "é\n": "\ud83d\ude42 🙂 \u00e9", "b": {}})";
  for (std::size_t size = 1; size < text.size(); ++size) {
    CAPTURE(size);
    CHECK(has_error(read(text.substr(0, size)), JsonErrorKind::truncated));
  }
}

TEST_CASE_FIXTURE(JsonFixture, "escapes are decoded across the boundary of the parser's buffer") {
  for (std::size_t filler_size = 4070; filler_size < 4110; ++filler_size) {
    const std::string run(filler_size, 'x');
    CHECK(read("\"a\\n" + run + "\\ud83d\\ude42\"")->value.text() == "a\n" + run + "🙂");
    CHECK(read("\"\\n" + run + "🙂" + run + "\\u00e9\"")->value.text() == "\n" + run + "🙂" + run + "é");
  }
}

TEST_CASE_FIXTURE(JsonFixture, "a duplicate key is found in objects of any size") {
  for (const int count : {1, 5, 31, 32, 33, 300'000}) {
    const std::string start = make_open_object(count);
    CHECK(read(start + R"("last":0})")->value.size() == count + 1);
    const ParseResult duplicate = read(start + R"("key0":0})");
    REQUIRE(has_error(duplicate, JsonErrorKind::duplicate_key));
    CHECK(duplicate.error().offset == start.size());
  }
  CHECK(round_trip(R"([{"a":1,"\u0061":2}])") == R"(duplicate key "a")");
  CHECK(has_error(read(R"({"":1,"":2})"), JsonErrorKind::duplicate_key));
}

TEST_CASE_FIXTURE(JsonFixture, "depth is limited") {
  CHECK(read(std::string(128, '[') + std::string(128, ']')));
  CHECK(has_error(read(std::string(129, '[') + std::string(129, ']')), JsonErrorKind::too_deep));
  CHECK(has_error(read(std::string(1'000'000, '[')), JsonErrorKind::too_deep));
  CHECK(reader.read(arena.copy_text(std::string(200, '[') + std::string(200, ']')), arena, 200));
}

TEST_CASE_FIXTURE(JsonFixture, "read_prefix stops at the end of the value") {
  CHECK(reader.read_prefix(arena.copy_text(" [1]  and [2]"), arena).value().end == 4);
  CHECK(reader.read_prefix(arena.copy_text("{}\n"), arena).value().end == 2);
}

TEST_CASE_FIXTURE(JsonFixture, "a reader is reusable after the memory limit is exceeded") {
  const std::string_view text = arena.copy_text(R"([1, ["a\nb", 2], {"c": 3}])");
  arena.set_limit(arena.get_used_bytes());
  CHECK_THROWS_AS(static_cast<void>(reader.read(text, arena)), LimitExceeded);
  arena.reset();
  CHECK(round_trip(R"(["c\nd"])") == R"(["c\nd"])");
}

TEST_CASE("terminal controls are escaped at every offset of a string") {
  const std::pair<std::string, std::string> escape_cases[] = {
      {"\x1B", "\\u001b"},   {"\x7F", "\\u007f"},         {"\xC2\x9B", "\\u009b"},        {"\u2028", "\\u2028"},
      {"\u2029", "\\u2029"}, {"\xE2\x80\xAE", "\\u202e"}, {std::string(1, 0), "\\u0000"}, {"\"", "\\\""},
      {"\\", "\\\\"},        {"é\xFF日", "é\uFFFD日"},    {"\u00A0", "\u00A0"},
  };
  for (const auto& [raw, escaped] : escape_cases) {
    for (const std::size_t size : {0, 3, 7, 8, 15, 16, 17, 40, 5000}) {
      for (std::size_t offset = 0; offset <= size; offset += 1 + size / 50) {
        const std::string before(offset, 'a');
        const std::string after(size - offset, 'b');
        CHECK(to_json_string(before + raw + after) == '"' + before + escaped + after + '"');
      }
    }
  }
}

TEST_CASE_FIXTURE(JsonFixture, "indented output, and absent values") {
  CHECK(round_trip(R"({"a":[1,{}],"b":[]})", 2) == "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}");
  const Value absent_items[] = {Value()};
  const Member members[] = {{Value::string("a"), Value()}, {Value::string("b"), Value::list(absent_items, 1)}};
  std::string out;
  write_json(out, Value::object(members, 2));
  CHECK(out == R"({"b":[null]})");
}

TEST_CASE_FIXTURE(JsonFixture, "a preview is truncated between code points and closes its brackets") {
  CHECK(format_preview(R"({"a":[1,2]})", 60) == R"({"a":[1,2]})");
  CHECK(format_preview(R"("ééééé")", 5) == R"("éé…")");
  CHECK(format_preview("[[1,2,3,4,5,6],7]", 7) == "[[1,2,3,…],…]");
  CHECK(format_preview(std::string(100, '9'), 4) == "9999…");
}
