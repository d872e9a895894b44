#include "json/stream_writer.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

using namespace gatelang::runtime;

TEST_CASE("JsonWriter inserts commas at every nesting level") {
  std::string out = "prefix ";
  JsonWriter writer(out);
  writer.begin_object().write_key("a").begin_array().begin_array().end_array().write_value(1).write_raw("{}");
  writer.end_array().write_key("b").begin_object().end_object();
  writer.write_objects("c", std::vector{1, 2}, [](JsonWriter& element, int n) { element.write_member("n", n); });
  writer.end_object();
  CHECK(out == R"(prefix {"a":[[],1,{}],"b":{},"c":[{"n":1},{"n":2}]})");
}

TEST_CASE("JsonWriter selects the JSON type from the argument type") {
  std::string out;
  JsonWriter(out)
      .begin_object()
      .write_member("\"", "a\n")
      .write_member("bool", true)
      .write_member("integer", UINT64_MAX)
      .write_member("value", Value::decimal(94, -2))
      .write_member("money", std::optional(gatelang::Money::parse("1.25")))
      .write_member("optional", std::optional<int>())
      .write_nullable_string("empty", "")
      .end_object();
  CHECK(out == R"({"\"":"a\n","bool":true,"integer":18446744073709551615,"value":0.94,"money":"1.25",)"
               R"("optional":null,"empty":null})");
}
