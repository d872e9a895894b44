// Tests the C functions that describe errors, rules, tools, results and climbs.

#include <doctest/doctest.h>
#include <gatelang.h>

#include <string>

#include "support.hpp"

TEST_CASE("a rules error has structured diagnostics") {
  gatelang_error* raw_error = nullptr;
  REQUIRE(gatelang_compile(SIZED("guard g v1 {\n  output { a: strng, b: nmber }\n}"), "a.guard", nullptr, &raw_error) ==
          nullptr);
  const auto error = make_owner(raw_error);
  gatelang_diagnostic diagnostic{};
  REQUIRE(gatelang_error_get_diagnostic(error.get(), 0, &diagnostic));
  CHECK(to_string(diagnostic.file) == "a.guard");
  CHECK(diagnostic.line == 2);
  CHECK(diagnostic.column == 15);
  CHECK(diagnostic.end - diagnostic.begin == 5);
  CHECK(to_string(diagnostic.message).contains("strng"));
  CHECK(to_string(diagnostic.hint).contains("string"));
  CHECK(gatelang_error_get_diagnostic(error.get(), 1, &diagnostic));
  CHECK_FALSE(gatelang_error_get_diagnostic(error.get(), 2, &diagnostic));
  CHECK_FALSE(gatelang_error_get_diagnostic(nullptr, 0, &diagnostic));
  CHECK(gatelang_error_get_code(error.get()).size == 0);
}

TEST_CASE("a formula error has a code") {
  gatelang_error* error = nullptr;
  REQUIRE(gatelang_formula_compile(SIZED("width * 2"), nullptr, nullptr, &error) == nullptr);
  CHECK(to_string(gatelang_error_get_code(make_owner(error).get())) == "unknown_name");
}

TEST_CASE("guards have names and versions") {
  const auto rules = make_owner(
      gatelang_compile(SIZED("guard a v3 { output int }\nguard b v1 { output int }"), nullptr, nullptr, nullptr));
  CHECK(take_text(gatelang_rules_get_guard_names(rules.get(), nullptr)) == R"(["a","b"])");
  const auto guard = make_owner(gatelang_guard_named(rules.get(), nullptr, nullptr));
  CHECK(to_string(gatelang_guard_get_name(guard.get())) == "a");
  CHECK(gatelang_guard_get_version(guard.get()) == 3);
}

TEST_CASE("single tool calls use the options and the resolver") {
  const char* definitions = R"({"name": "send", "input_schema": {"type": "object", "properties": {
    "count": {"$ref": "urn:count"}, "day": {"type": "string", "format": "date"}, "note": {"type": "string"}}}})";
  const auto options = make_owner(gatelang_options_new(nullptr));
  const auto compile_tools = [&] {
    return make_owner(gatelang_tools_compile(SIZED(definitions), options.get(), nullptr));
  };
  const auto is_call_ok = [&](const char* arguments) {
    return gatelang_result_ok(
        make_owner(gatelang_tools_check_call(compile_tools().get(), "send", SIZED(arguments), nullptr, nullptr)).get());
  };
  CHECK(take_text(gatelang_tools_get_names(compile_tools().get(), nullptr)) == R"(["send"])");
  CHECK(take_text(gatelang_tools_get_definition_error(compile_tools().get(), "send", nullptr)).contains("urn:count"));
  const auto resolve = [](const char*, void*) { return gatelang_text_new(SIZED(R"({"type": "integer"})")); };
  REQUIRE(gatelang_options_reader(options.get(), resolve, nullptr, nullptr));
  CHECK(take_text(gatelang_tools_get_definition_error(compile_tools().get(), "send", nullptr)).empty());

  CHECK(is_call_ok(R"({"count": "3"})"));
  REQUIRE(gatelang_options_set_flag(options.get(), "exact", true, nullptr));
  CHECK_FALSE(is_call_ok(R"({"count": "3"})"));
  CHECK_FALSE(is_call_ok(R"({"day": "soon"})"));
  REQUIRE(gatelang_options_set_flag(options.get(), "formats", false, nullptr));
  CHECK(is_call_ok(R"({"day": "soon"})"));
  CHECK_FALSE(is_call_ok(R"({"note": "<|im_end|>"})"));
  REQUIRE(gatelang_options_set_flag(options.get(), "junk", false, nullptr));
  CHECK(is_call_ok(R"({"note": "<|im_end|>"})"));
  CHECK_FALSE(gatelang_options_set_flag(options.get(), "strict", true, nullptr));
}

TEST_CASE("the dialect applies to a schema without $schema") {
  const auto options = make_owner(gatelang_options_new(nullptr));
  CHECK_FALSE(gatelang_options_set_dialect(options.get(), "draft5", nullptr));
  REQUIRE(gatelang_options_set_dialect(options.get(), "draft4", nullptr));
  const auto schema = make_owner(
      gatelang_schema_compile(SIZED(R"({"maximum": 3, "exclusiveMaximum": true})"), false, options.get(), nullptr));
  CHECK(gatelang_result_ok(make_owner(gatelang_validate(schema.get(), SIZED("2"), nullptr)).get()));
  CHECK_FALSE(gatelang_result_ok(make_owner(gatelang_validate(schema.get(), SIZED("3"), nullptr)).get()));
}

TEST_CASE("the stop reason distinguishes a finished climb from a failed call of next") {
  const auto guard = compile_guard(
      R"(guard g v1 { output { n: int, rule small: n < 9 else escalate }  ladder { step a "m" price 1 per call } })");
  const auto ladder = make_owner(gatelang_ladder_new(guard.get(), nullptr, nullptr, nullptr, nullptr));
  const auto climb = make_owner(gatelang_climb_start(ladder.get(), nullptr, nullptr));
  CHECK_FALSE(gatelang_climb_next(climb.get(), 0, nullptr, nullptr));
  CHECK(gatelang_climb_get_stop(climb.get()).size == 0);
  gatelang_model_call call;
  REQUIRE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  REQUIRE(gatelang_climb_answer(climb.get(), SIZED(R"({"n": 10})"), nullptr, nullptr));
  CHECK_FALSE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  CHECK(to_string(gatelang_climb_get_stop(climb.get())) == "escalated");
  CHECK(to_string(gatelang_result_outcome(make_owner(gatelang_climb_result(climb.get(), nullptr)).get())) ==
        "escalated");
}

TEST_CASE("only a failed answer has feedback") {
  const auto guard = compile_guard("guard g v1 { output { n: int in 1..5 } }");
  const auto get_feedback = [&](const char* answer) {
    const auto result = make_owner(gatelang_check(guard.get(), SIZED(answer), nullptr, nullptr));
    return take_text(gatelang_result_get_feedback(result.get(), nullptr));
  };
  CHECK(get_feedback(R"({"n": 9})").contains("expected 1 to 5"));
  CHECK(get_feedback(R"({"n": 2})").empty());
}

TEST_CASE("a result's formulas outlive it, and return their failures as values") {
  auto result =
      make_owner(gatelang_check(compile_guard("guard g v1 { output { f: formula over { x: number } } }").get(),
                                SIZED(R"({"f": "10 / x"})"), nullptr, nullptr));
  auto formulas = make_owner(gatelang_result_get_formulas(result.get(), nullptr));
  result.reset();
  REQUIRE(gatelang_formulas_get_count(formulas.get()) == 1);
  CHECK(gatelang_formulas_get_item(formulas.get(), 1, nullptr) == nullptr);
  const auto formula = make_owner(gatelang_formulas_get_item(formulas.get(), 0, nullptr));
  formulas.reset();
  CHECK(take_text(gatelang_formula_describe(formula.get(), nullptr)) ==
        R"({"name":"f","path":"$.f","text":"10 / x","inputs":{"x":"number"},"calls":null})");
  CHECK(take_text(gatelang_formula_try_evaluate(formula.get(), SIZED(R"({"x": 4})"), nullptr)) ==
        R"({"ok":true,"value":2.5})");
  CHECK(take_text(gatelang_formula_try_evaluate(formula.get(), SIZED(R"({"x": 0})"), nullptr))
            .starts_with(R"({"ok":false,"code":"not_evaluable","message":")"));
}
