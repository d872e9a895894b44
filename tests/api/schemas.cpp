#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <string>

#include "api/small_stack.hpp"
#include "gatelang/gatelang.hpp"
#include "gatelang/schema.hpp"

namespace {

using gatelang::Gate;
using gatelang::Result;
using gatelang::Schema;
using gatelang::Value;

std::string get_schema_error(const std::string& schema, const gatelang::SchemaOptions& options = {}) {
  try {
    Schema::compile(schema, options);
  } catch (const gatelang::RuleError& error) {
    return error.what();
  }
  return "none";
}

/// Returns a schema with `count` definitions from the template `link`, followed by `last`. Each `@` in `link` becomes a
/// reference to the next definition.
std::string make_schema_chain(int count, const std::string& link, const std::string& last) {
  std::string schema = R"({"$ref": "#/$defs/0", "$defs": {)";
  for (int index = 0; index < count; ++index) {
    schema += '"' + std::to_string(index) + "\": ";
    for (const char character : link) {
      schema +=
          character == '@' ? R"({"$ref": "#/$defs/)" + std::to_string(index + 1) + "\"}" : std::string(1, character);
    }
    schema += ',';
  }
  return schema + '"' + std::to_string(count) + "\": " + last + "}}";
}

}  // namespace

TEST_CASE("each case validates as expected, and its guard returns only valid values") {
  std::ifstream cases("tests/data/schemas.jsonl");
  REQUIRE(cases.is_open());
  const Schema any_json = Schema::compile("true");
  std::size_t valid_count = 0;
  std::size_t invalid_count = 0;
  for (std::string line; std::getline(cases, line);) {
    const Result parsed = any_json.validate(line);
    REQUIRE_MESSAGE(parsed.ok(), line);
    const Value test_case = parsed.value();
    gatelang::Options options;
    options.schemas.formats = test_case["formats"].present();
    const Schema schema = Schema::compile(test_case["schema"].json(), options.schemas);
    const gatelang::Guard guard = gatelang::Rules::from_schema(test_case["schema"].json(), "case", options).guard();
    for (const Value valid : test_case["valid"].items()) {
      ++valid_count;
      INFO(test_case["name"].json(), " ", valid.json());
      CHECK(schema.validate(valid.json()).value().json() == valid.json());
      CHECK(guard.check(valid.json()).outcome() == gatelang::Outcome::accepted);
    }
    for (const Value invalid : test_case["invalid"].items()) {
      ++invalid_count;
      const std::string text = invalid[0].json();
      INFO(test_case["name"].json(), " ", text);
      const Result result = schema.validate(text);
      REQUIRE(result.gate() == Gate::schema);
      CHECK(std::string(result.code()) == std::string(invalid[1].as_string()));
      CHECK(std::string(result.findings()[0].path) == std::string(invalid[2].as_string()));
      const Result guarded = guard.check(text);
      CHECK(guarded.outcome() != gatelang::Outcome::accepted);
      if (guarded.ok()) CHECK(schema.validate(guarded.value().json()).ok());
    }
  }
  CHECK(valid_count > 0);
  CHECK(invalid_count > 0);
}

TEST_CASE("naive_times makes the UTC offset optional, and nothing else") {
  const char* schema = R"({"prefixItems": [{"format": "date-time"}, {"format": "time"}]})";
  const char* naive = R"(["2024-05-01T09:30:00", "09:30:00.5"])";
  CHECK(!gatelang::Rules::from_schema(schema).guard().check(naive).ok());
  gatelang::Options options;
  options.schemas.naive_times = true;
  const gatelang::Guard guard = gatelang::Rules::from_schema(schema, "times", options).guard();
  CHECK(guard.check(naive).ok());
  CHECK(guard.check(R"(["2024-05-01T09:30:00+02:00", "09:30:00Z"])").ok());
  CHECK(!guard.check(R"(["2024-02-30T09:30:00"])").ok());
}

TEST_CASE("a validator requires exactly one JSON value") {
  const Schema schema = Schema::compile(R"({"type": "array"})");
  for (const auto& [text, code] : std::map<std::string, std::string>{{"```json\n[]\n```", "malformed"},
                                                                     {"[1,", "truncated"},
                                                                     {" ", "empty"},
                                                                     {R"([{"a": 1, "a": 2}])", "duplicate_key"},
                                                                     {std::string(200, '['), "depth"},
                                                                     {R"("[]")", "type"}}) {
    CHECK(std::string(schema.validate(text).code()) == code);
  }
}

TEST_CASE("a schema error has a cause and a JSON Pointer") {
  for (const auto& [schema, expected] : std::map<std::string, std::string>{
           {"{", "cannot be read as JSON"},
           {"\"\xFF\"", "not valid UTF-8"},
           {"[]", "the schema must be an object, true or false"},
           {R"({"properties": {"a/b": {"minimum": "1"}}})", "`/properties/a~1b/minimum` must be a number"},
           {R"({"anyOf": [{}, {"type": ["string", "int"]}]})", "`/anyOf/1/type/1` must be"},
           {R"({"required": true})", "`/required` must be a list"},
           {R"({"minItems": -1})", "`/minItems` must be a non-negative integer"},
           {R"({"multipleOf": 0})", "`/multipleOf` must be a number greater than 0"},
           {R"({"$schema": "https://json-schema.org/draft/2020-12/schema", "items": [{}]})", "prefixItems"},
           {R"({"pattern": "("})", "`/pattern` is not a supported regular expression"},
           {R"({"$ref": "#/$defs/x"})", "`/$ref` refers to `#/$defs/x`, which does not exist"},
           {R"({"$ref": "https://example.com/x"})", "never fetched"},
           {R"({"$schema": "http://json-schema.org/draft-03/schema#"})", "not supported"},
           {R"({"anyOf": [{"type": "null"}, {"not": {"$ref": "#"}}]})", "reference cycle"},
           {make_schema_chain(200, "@", "{}"), "chain of more than 128"},
           {make_schema_chain(60'000, R"({"items": @})", "{}"), "100000 subschemas"}}) {
    const std::string actual = get_schema_error(schema);
    CHECK_MESSAGE(actual.find(expected) != std::string::npos, actual);
  }
}

TEST_CASE("the host resolves references and metaschemas") {
  const std::map<std::string, std::string> documents{
      {"https://example.com/int", R"({"type": "integer"})"},
      {"https://example.com/lax",
       R"({"$vocabulary": {"https://json-schema.org/draft/2020-12/vocab/applicator": true}})"},
      {"https://example.com/odd", R"({"$vocabulary": {"https://example.com/units": true}})"}};
  gatelang::SchemaOptions options;
  options.resolve = [&](const std::string& uri) { return std::optional(documents.at(uri)); };
  CHECK(!Schema::compile(R"({"$id": "https://example.com/a", "$ref": "int"})", options).validate("0.5").ok());
  const Schema lax =
      Schema::compile(R"({"$schema": "https://example.com/lax", "minimum": 5, "items": false})", options);
  CHECK(lax.validate("1").ok());
  CHECK(!lax.validate("[1]").ok());
  CHECK(get_schema_error(R"({"$schema": "https://example.com/odd"})", options).find("unknown vocabulary") !=
        std::string::npos);
}

TEST_CASE("an exhausted budget fails with gate limit, even under `not`") {
  const std::string doubling = make_schema_chain(50, R"({"allOf": [@, @]})", R"({"type": "integer"})");
  std::string negated = doubling;
  negated.replace(1, std::string_view(R"("$ref": "#/$defs/0")").size(), R"("not": {"$ref": "#/$defs/0"})");
  CHECK(Schema::compile(doubling).validate("1").gate() == Gate::limit);
  CHECK(Schema::compile(negated).validate("1").gate() == Gate::limit);
  const std::string choices = make_schema_chain(50, R"({"anyOf": [@, @]})", R"({"required": ["a"]})");
  CHECK(gatelang::Rules::from_schema(choices).guard().check("{}").gate() == Gate::limit);
  const Schema backtracking = Schema::compile(R"({"not": {"pattern": "^(?=a)(a+)+\\1$"}})");
  CHECK(backtracking.validate('"' + std::string(60, 'a') + "!\"").gate() == Gate::limit);
}

TEST_CASE("long chains of schemas compile and run on a small stack") {
  run_on_small_stack([] {
    const std::string deep = std::string(120, '[') + std::string(120, ']');
    for (const char* link : {R"({"type": "array", "items": @})", R"({"properties": {"a": @}, "items": @})",
                             R"({"anyOf": [{"type": "array", "items": @}, {"additionalProperties": @}]})"}) {
      const std::string schema = make_schema_chain(500, link, "{}");
      CHECK(Schema::compile(schema).validate(deep).ok());
      CHECK(gatelang::Rules::from_schema(schema).guard().check(deep).ok());
    }
    CHECK(gatelang::Rules::from_schema(make_schema_chain(60, R"({"anyOf": [@]})", "{}")).guard().check("1").ok());
  });
}
