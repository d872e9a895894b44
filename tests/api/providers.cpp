// The parts of the export and tools APIs that the command tests cannot reach.

#include <doctest/doctest.h>

#include "gatelang/errors.hpp"
#include "gatelang/export.hpp"
#include "gatelang/rules.hpp"
#include "gatelang/tools.hpp"

TEST_CASE("export takes data that is prepared for this guard or for another") {
  const auto rules = gatelang::Rules::compile(
      "given a: [int]  given b: [int]  guard first v1 { output ref a }  guard second v1 { output ref b }");
  const auto given = gatelang::Given::parse(R"({"a": [1], "b": [2, 3]})");
  for (const auto& data : {given, rules.guard("first").prepare(given), rules.guard("second").prepare(given)}) {
    const auto exported = gatelang::export_schema(rules.guard("second"), {gatelang::schema_target("gemini"), data});
    CHECK(exported.schema == R"({"type":"integer","enum":[2,3]})");
  }
  CHECK_THROWS_AS(gatelang::export_schema(rules.guard(), {.given = gatelang::Given::parse("{}")}),
                  gatelang::GivenError);
  CHECK_THROWS_AS(gatelang::schema_target("OpenAI"), gatelang::Error);
}

TEST_CASE("the result of one tool call outlives the tools and the text") {
  const gatelang::Result result = [] {
    const auto tools = gatelang::Tools::compile(std::string(
        R"([{"name": "now"}, {"name": "add", "inputSchema": {"properties": {"n": {"type": "integer"}}}}])"));
    CHECK(tools.names() == std::vector<std::string_view>{"now", "add"});
    return tools.check(std::string("add"), std::string(R"({"n": "2"})"));
  }();
  CHECK(result.guard() == "add");
  CHECK(result.value().json() == R"({"n":2})");
}
