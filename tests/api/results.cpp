// Independent failures, feedback, conversions and escalations.

#include <doctest/doctest.h>

#include <gatelang/gatelang.hpp>
#include <string>
#include <string_view>

using namespace gatelang;

namespace {

Guard compile_output(const std::string& output, const Options& options = {}) {
  return Rules::compile("guard g v1 { output " + output + " }", "results.guard", options).guard();
}

/// Returns `PATH:CODE` for each finding that has `action`, separated by spaces.
std::string list_findings(const Result& result, Action action = Action::rejected) {
  std::string text;
  for (const Finding& finding : result.findings()) {
    if (finding.action != action) continue;
    text.append(text.empty() ? "" : " ").append(finding.path).append(":").append(finding.code);
  }
  return text;
}

std::string list_failures(const std::string& output, std::string_view answer) {
  return list_findings(compile_output(output).check(answer));
}

}  // namespace

TEST_CASE("every independent failure is reported, in written order") {
  const Result result =
      compile_output("{ a: int, items: [{ n: int }], totals: { [string]: bool }, b: int, rule big: b > 9 }")
          .check(R"({"b": 1, "items": [{"n": "x"}, {"n": 1}, {}], "totals": {"p": 1, "q": 2}})");
  CHECK(list_findings(result) ==
        "$.a:missing $.items[0].n:wrong_type $.items[2].n:missing $.totals.p:wrong_type $.totals.q:wrong_type $:big");
  CHECK(result.code() == "missing");
  CHECK(list_failures("strict { a: int }", R"({"x": 1, "y": 2, "a": []})") ==
        "$.x:unknown_key $.y:unknown_key $.a:wrong_type");
  CHECK(list_failures("{ a: int, b: [int] size 2.. }", R"({"b": [1]})") == "$.a:missing $.b:wrong_size");
}

TEST_CASE("a member that reads a failed field is not run") {
  CHECK(list_failures(
            "{ a: int, let b = a + 1, c: int where it > b, d: [{ n: int where it < a }], rule r: c > 0, e: int }",
            R"({"a": "x", "c": 0, "d": [{"n": 1}]})") == "$.a:wrong_type $.e:missing");
  CHECK(list_failures("{ a: int, b: int, rule cap: b < a else b = 0, rule small: b < 5 }", R"({"b": 9})") ==
        "$.a:missing");
}

TEST_CASE("a handled failure between unhandled ones is reported only as a repair") {
  const Result result =
      compile_output("{ a: int, items: [{ m: int, n: int } else drop], b: int else 0 }").check(R"({"items": [{}]})");
  CHECK(list_findings(result) == "$.a:missing");
  CHECK(list_findings(result, Action::dropped) == "$.items[0]:missing");
}

TEST_CASE("at most 20 failures are reported") {
  std::string answer = "[null";
  for (int index = 0; index < 50; ++index) answer += ",null";
  CHECK(compile_output("[int]").check(answer + "]").findings().size() == 20);
}

TEST_CASE("a guard that is made from a schema reports every failure") {
  Options options;
  options.read_import = [](const std::string&) -> std::string {
    return R"({"type": "object", "properties": {"a": {"type": "integer", "multipleOf": 2},
               "b": {"type": "number", "exclusiveMinimum": 0}}})";
  };
  const Guard guard = compile_output(R"(schema "s.json")", options);
  CHECK(list_findings(guard.check(R"({"a": 1, "b": 0})")) == "$.a:multipleOf $.b:exclusiveMinimum");
  CHECK(list_findings(guard.check(R"({"a": [], "b": 0})")) == "$.a:wrong_type $.b:exclusiveMinimum");
}

TEST_CASE("feedback describes a requirement without its source") {
  const Guard guard = compile_output("{ a: int, b: int, rule sum: a == b * 31, rule either: a > 5 || !(b < 7) }");
  CHECK_FALSE(guard.check(R"({"a": 31, "b": 1})").feedback().has_value());
  const std::string feedback = guard.check(R"({"a": 1, "b": 2})").feedback().value_or("");
  INFO(feedback);
  CHECK(feedback.contains("must equal the value computed from b, which is 62"));
  CHECK(feedback.contains("a is more than 5 or b is at least 7"));
  CHECK_FALSE(feedback.contains("* 31"));
  CHECK_FALSE(feedback.contains("||"));
}

TEST_CASE("a conversion that fails leaves the original failure, with the reason") {
  const Guard guard = compile_output("{ n: number in 0..100 else parse_number(it) }");
  CHECK(list_findings(guard.check(R"({"n": "$12"})"), Action::converted) == "$.n:wrong_type");
  for (const char* answer : {R"({"n": "$500"})", R"({"n": "many"})"}) {
    const Result result = guard.check(answer);
    REQUIRE(result.findings().size() == 1);
    CHECK(result.code() == "wrong_type");
    CHECK(result.findings().front().message.contains("the conversion failed: "));
  }
  CHECK(compile_output("{ s: string else it }").check(R"({"s": "As an AI language model, I cannot"})").gate() ==
        Gate::junk);
}

TEST_CASE("an escalation has the checked value, unless something else fails") {
  const Guard guard = compile_output("{ n: int, rule small: n < 9 else escalate, b: bool }");
  const Result result = guard.check(R"({"n": "10", "b": true})");
  CHECK(result.outcome() == Outcome::escalated);
  CHECK_FALSE(result.ok());
  CHECK(result.posture() == Posture::escalate);
  CHECK(result.code() == "small");
  CHECK(result.value().json() == R"({"n":10,"b":true})");
  CHECK(guard.check(R"({"n": 10})").outcome() == Outcome::rejected);
}

TEST_CASE("an escalation does not survive in a value that is dropped or replaced") {
  const std::string item = "{ id: int, n: int, rule small: n < 9 else escalate, b: bool }";
  const std::string first = R"([{"id": 1, "n": 1, "b": true}, )";
  const Guard guard = compile_output("[" + item + " else drop] unique by id");
  CHECK(guard.check(first + R"({"id": 2, "n": 10}])").outcome() == Outcome::repaired);
  CHECK(guard.check(first + R"({"id": 1, "n": 10, "b": true}])").outcome() == Outcome::repaired);
  CHECK(guard.check(first + R"({"id": 2, "n": 10, "b": true}])").outcome() == Outcome::escalated);
}

TEST_CASE("an escalation beyond the limit of findings still decides the outcome") {
  Options options;
  options.limits.findings = 1;
  const Result result =
      compile_output("{ a: int, b: int, rule small: b < 9 else escalate }", options).check(R"({"a": "1", "b": "10"})");
  CHECK(result.outcome() == Outcome::escalated);
  CHECK(list_findings(result, Action::escalated) == "$:small");
}

TEST_CASE("a ladder corrects with the feedback, and stops and charges at an escalation") {
  const Ladder ladder(compile_output(R"({ n: int, rule small: n < 9 else escalate }
    on failure degrade { n: 0 }
    ladder { step cheap "a" charge 0.05 correct 1
             step strong "b" })"));
  Climb climb = ladder.climb();
  REQUIRE(climb.next(0).has_value());
  const std::string feedback = climb.answer("{}").feedback().value_or("");
  CHECK(climb.next(0).value_or(ModelCall()).correction == feedback);
  CHECK(climb.answer(R"({"n": 10})").outcome() == Outcome::escalated);
  CHECK_FALSE(climb.next(0).has_value());
  CHECK(climb.receipt().stop == Stop::escalated);
  CHECK(climb.receipt().charged.text() == "0.05");
  Counters restored;
  restored.merge_json(ladder.counters().json());
  CHECK(restored.prometheus().contains("outcome=\"escalated\"} 1"));
  CHECK(restored.prometheus().contains("stop=\"escalated\"} 1"));
}
