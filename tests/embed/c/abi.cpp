// Tests the shared library through gatelang.h only.

#include <doctest/doctest.h>
#include <gatelang.h>

#include <cstring>
#include <string>

#include "support.hpp"

TEST_CASE("handles can be freed in any order") {
  CHECK(gatelang_abi_version() == GATELANG_ABI_VERSION);
  auto guard = compile_guard("given ids: [string]\nguard g v1 { output { id: ref ids } }");
  auto given = make_owner(gatelang_prepare(
      guard.get(), make_owner(gatelang_given_parse(SIZED(R"({"ids": ["a"]})"), nullptr)).get(), nullptr));
  const auto valid_result = make_owner(gatelang_check(guard.get(), SIZED(R"(So: {"id": "a"})"), given.get(), nullptr));
  const auto invalid_result = make_owner(gatelang_check(guard.get(), SIZED(R"({"id": "b"})"), given.get(), nullptr));
  const auto failed_result = make_owner(gatelang_call_failed(guard.get(), 503, nullptr, given.get(), nullptr));
  guard.reset();
  given.reset();
  CHECK(gatelang_result_ok(valid_result.get()));
  CHECK(to_string(gatelang_result_outcome(valid_result.get())) == "repaired");
  CHECK(take_text(gatelang_result_value(valid_result.get(), nullptr)) == R"({"id":"a"})");
  CHECK(to_string(gatelang_result_gate(invalid_result.get())) == "schema");
  CHECK(to_string(gatelang_result_code(invalid_result.get())) == "unknown_id");
  CHECK(gatelang_result_retry(failed_result.get()));
}

TEST_CASE("each failure sets an error of the right kind, and never returns an ok result") {
  gatelang_error* error = nullptr;
  CHECK(gatelang_compile(SIZED("guard"), "a.guard", nullptr, &error) == nullptr);
  CHECK(to_string(gatelang_error_message(error)).starts_with("a.guard:1:"));
  CHECK(take_error_kind(error) == "rules");
  CHECK(gatelang_check(compile_guard("given n: int\nguard g v1 { output int else n }").get(), SIZED("1"), nullptr,
                       &error) == nullptr);
  CHECK(take_error_kind(error) == "given");
  CHECK_FALSE(gatelang_result_ok(gatelang_check(nullptr, SIZED("1"), nullptr, &error)));
  CHECK(to_string(gatelang_error_message(error)) == "the required argument `guard` is NULL");
  CHECK(take_error_kind(error) == "usage");
  CHECK(gatelang_formula_compile(SIZED("a +"), nullptr, nullptr, &error) == nullptr);
  CHECK(take_error_kind(error) == "formula");
  CHECK_FALSE(gatelang_options_limit(make_owner(gatelang_options_new(nullptr)).get(), "nothing", 1, nullptr));
}

TEST_CASE("options carry limits, imports and functions") {
  const auto options = make_owner(gatelang_options_new(nullptr));
  const char* const types[] = {"bool", "int", nullptr};
  const auto read = [](const char*, void*) { return gatelang_text_new(SIZED("type Lucky = int where lucky(it)")); };
  const auto lucky = [](const char* arguments, void* expected) {
    const char* result = std::strcmp(arguments, static_cast<const char*>(expected)) == 0 ? "true" : "false";
    return gatelang_text_new(SIZED(result));
  };
  static char seven[] = "[7]";
  REQUIRE(gatelang_options_limit(options.get(), "answer_bytes", 4, nullptr));
  REQUIRE(gatelang_options_reader(options.get(), read, nullptr, nullptr));
  REQUIRE(gatelang_options_function(options.get(), "lucky", types, lucky, seven, nullptr));
  const auto guard = compile_guard("import \"lucky.guard\"\nguard g v1 { output Lucky }", options.get());
  const auto get_code = [&](const char* text) {
    return to_string(
        gatelang_result_code(make_owner(gatelang_check(guard.get(), SIZED(text), nullptr, nullptr)).get()));
  };
  CHECK(get_code("7").empty());
  CHECK(get_code("8") == "Lucky");
  CHECK(get_code("77777") == "size");
}

TEST_CASE("formulas, schemas, export and tools") {
  const char* const inputs[] = {"a", "number", nullptr};
  const auto formula = make_owner(gatelang_formula_compile(SIZED("a * 3"), inputs, nullptr, nullptr));
  CHECK(take_text(gatelang_formula_evaluate(formula.get(), SIZED(R"({"a": 19.99})"), nullptr)) == "59.97");

  const char* schema = R"({"type": "object", "properties": {"n": {"type": "integer"}}})";
  const auto exact = make_owner(gatelang_schema_compile(SIZED(schema), false, nullptr, nullptr));
  CHECK(to_string(gatelang_result_code(
            make_owner(gatelang_validate(exact.get(), SIZED(R"({"n": "1"})"), nullptr)).get())) == "type");
  const auto lenient = make_owner(
      gatelang_guard_named(make_owner(gatelang_from_schema(SIZED(schema), nullptr, nullptr)).get(), nullptr, nullptr));
  CHECK(gatelang_result_ok(make_owner(gatelang_check(lenient.get(), SIZED(R"({"n": "1"})"), nullptr, nullptr)).get()));
  CHECK(take_text(gatelang_export(compile_guard("guard g v1 { output { n: int } }").get(), "openai", nullptr, nullptr))
            .contains(R"("required":["n"])"));

  const std::string definition = std::string(R"({"name": "count", "input_schema": )") + schema + "}";
  const auto tools = make_owner(gatelang_tools_compile(SIZED(definition.c_str()), nullptr, nullptr));
  const char* response = R"({"type": "message", "role": "assistant", "stop_reason": "tool_use",
    "content": [{"type": "tool_use", "id": "1", "name": "count", "input": {"n": 1}}]})";
  CHECK(take_text(gatelang_tools_check(tools.get(), SIZED(response), nullptr)).starts_with(R"({"ok":true)"));
}

TEST_CASE("Retry-After and cached input") {
  const auto guard =
      compile_guard(R"(guard g v1 { output int  ladder { step a "m" price 1 in, 1 out, 0.1 cache_read } })");
  const auto ladder = make_owner(gatelang_ladder_new(guard.get(), nullptr, nullptr, nullptr, nullptr));
  const auto climb = make_owner(gatelang_climb_start(ladder.get(), nullptr, nullptr));
  gatelang_model_call call;
  REQUIRE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  REQUIRE(gatelang_climb_fail_retry_after(climb.get(), 429, nullptr, "7", nullptr, nullptr));
  CHECK(gatelang_climb_get_retry_delay_ms(climb.get(), nullptr) == 7000);
  REQUIRE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  const gatelang_bill bill{1000, 200, nullptr};
  REQUIRE(gatelang_climb_answer_cached(climb.get(), SIZED("5"), &bill, 800, 0, nullptr));
  CHECK(take_text(gatelang_climb_receipt(climb.get(), nullptr)).contains(R"("charged":"0.00048")"));
}

TEST_CASE("a ladder") {
  const auto guard = compile_guard(
      R"(guard g v1 { output int  ladder { step a "small" price 1 per call, step b "large" price 2 per call } })");
  const auto account = make_owner(gatelang_account_new(nullptr, nullptr));
  const auto counters = make_owner(gatelang_counters_new(nullptr));
  const auto ladder = make_owner(gatelang_ladder_new(guard.get(), nullptr, account.get(), counters.get(), nullptr));
  const auto climb = make_owner(gatelang_climb_start(ladder.get(), nullptr, nullptr));
  for (gatelang_model_call call; gatelang_climb_next(climb.get(), 0, &call, nullptr);) {
    const char* answer = to_string(call.model) == "small" ? "true" : "5";
    REQUIRE(gatelang_climb_answer(climb.get(), SIZED(answer), nullptr, nullptr));
  }
  CHECK(gatelang_result_ok(make_owner(gatelang_climb_result(climb.get(), nullptr)).get()));
  CHECK(take_text(gatelang_climb_receipt(climb.get(), nullptr)).contains(R"("charged":"2")"));
  CHECK(take_text(gatelang_account_json(account.get(), nullptr)) == R"({"format":1,"day":"1970-01-01","spent":"3"})");
  CHECK(take_text(gatelang_counters_prometheus(counters.get(), nullptr)).contains(R"(model="large")"));
}
