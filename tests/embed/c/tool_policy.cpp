// Tests tool policies through the C API.

#include <doctest/doctest.h>
#include <gatelang.h>

#include <string>

#include "support.hpp"

TEST_CASE("a policy checks the calls of the tools that it exports") {
  const char* policy = R"(given max_amount: int
    guard pay v1 { output { amount: int where it <= max_amount } })";
  const char* definitions = R"({"name": "pay", "input_schema": {"type": "object", "properties": {
    "amount": {"type": "integer"}, "note": {"type": "string"}}}})";
  auto rules = make_owner(gatelang_compile(SIZED(policy), nullptr, nullptr, nullptr));
  CHECK(take_text(gatelang_export_tools(rules.get(), "anthropic", nullptr, nullptr))
            .starts_with(R"({"schema":[{"name":"pay","input_schema":)"));

  auto options = make_owner(gatelang_options_new(nullptr));
  REQUIRE(gatelang_options_set_rules(options.get(), rules.get(), nullptr));
  auto tools = make_owner(gatelang_tools_compile(SIZED(definitions), options.get(), nullptr));
  auto given = make_owner(gatelang_given_parse(SIZED(R"({"max_amount": 5})"), nullptr));
  const char* response = R"({"type": "message", "stop_reason": "tool_use", "content": [
    {"type": "tool_use", "id": "a", "name": "pay", "input": {"amount": 6}}]})";
  CHECK(take_text(gatelang_tools_check_response(tools.get(), SIZED(response), given.get(), nullptr))
            .starts_with(R"({"ok":false,"failure":null)"));

  gatelang_error* raw_error = nullptr;
  CHECK(gatelang_tools_check(tools.get(), SIZED(response), &raw_error) == nullptr);
  CHECK(to_string(gatelang_error_kind(make_owner(raw_error).get())) == "given");

  // A result owns everything that it refers to.
  const char* arguments = R"({"amount": "5", "note": "a retained argument"})";
  const auto result = make_owner(gatelang_tools_check_call(tools.get(), "pay", SIZED(arguments), given.get(), nullptr));
  rules.reset();
  options.reset();
  tools.reset();
  given.reset();
  CHECK(to_string(gatelang_result_outcome(result.get())) == "repaired");
  CHECK(
      take_text(gatelang_result_json(result.get(), nullptr)).contains(R"({"amount":5,"note":"a retained argument"})"));
}

TEST_CASE("a host function replaces is_within_directory") {
  const auto options = make_owner(gatelang_options_new(nullptr));
  const char* const types[] = {"bool", "string", nullptr};
  const auto accept_path = [](const char*, void*) { return gatelang_text_new(SIZED("true")); };
  REQUIRE(gatelang_options_function(options.get(), "is_within_directory", types, accept_path, nullptr, nullptr));
  const char* source = "guard g v1 { output string where is_within_directory(it) }";
  CHECK(make_owner(gatelang_compile(SIZED(source), nullptr, options.get(), nullptr)) != nullptr);
}
