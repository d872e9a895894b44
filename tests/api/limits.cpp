// Input over each limit is rejected, and worst-case input below the limits completes, on a small stack.

#include <doctest/doctest.h>

#include <exception>
#include <string>

#include "api/small_stack.hpp"
#include "gatelang/gatelang.hpp"

using namespace gatelang;

namespace {

std::string repeat_text(std::size_t count, const std::string& fragment) {
  std::string text;
  while (count-- > 0) text += fragment;
  return text;
}

std::string nest_text(std::size_t depth, const std::string& open, const std::string& inner, const std::string& close) {
  return repeat_text(depth, open) + inner + repeat_text(depth, close);
}

/// Concatenates `prefix`, the index and `suffix`, for each index below `count`.
std::string make_numbered_text(std::size_t count, const std::string& prefix, const std::string& suffix) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text.append(prefix).append(std::to_string(index)).append(suffix);
  return text;
}

/// Checks `answer` against the output `type`. Returns the outcome, the gate and the code, or the exception's message.
std::string check_answer(const std::string& type, const std::string& answer, const std::string& declarations = "") try {
  std::string summary;
  run_on_small_stack([&] {
    const Result result = Rules::compile(declarations + "\nguard g v1 { output " + type + " }").guard().check(answer);
    const bool is_serialized = !result.json().empty();
    summary = result.ok() && is_serialized ? std::string(name(result.outcome()))
                                           : std::string(name(result.gate())) + " " + std::string(result.code());
  });
  return summary;
} catch (const std::exception& error) {
  return error.what();
}

bool is_too_deep(const std::string& type, const std::string& declarations = "") {
  const std::string message = check_answer(type, "1", declarations);
  return message.contains("deep") || message.contains("depth limit");
}

}  // namespace

TEST_CASE("an answer's limits") {
  CHECK(check_answer("any", nest_text(128, "[", "", "]")) == "accepted");
  CHECK(check_answer("any", nest_text(129, "[", "", "]")) == "limit depth");
  CHECK(check_answer("any", repeat_text(1'000'000, "[")) == "limit depth");
  CHECK(check_answer("T", nest_text(127, R"({"t": )", "null", "}"), "type T { t: T | null }") == "accepted");
  CHECK(check_answer("any", std::string((16 << 20) + 1, ' ')) == "limit size");
}

TEST_CASE("a rule file's limits") {
  CHECK(check_answer("int", "1", "#" + std::string(4 << 20, 'x')).contains("longer than the limit"));
  CHECK(check_answer(nest_text(120, "[", "int", "]"), nest_text(120, "[", "1", "]")) == "accepted");
  CHECK(check_answer(nest_text(120, "{ a: ", "int", " }"), nest_text(120, R"({"a": )", "1", "}")) == "accepted");
  CHECK(check_answer("int where " + nest_text(120, "(1 + 2 * ", "it", ")") + " > 0", "1") == "accepted");
  CHECK(check_answer("int where " + nest_text(120, "abs(", "it", ")") + " > 0", "1") == "accepted");
  CHECK(check_answer("int where it" + repeat_text(50'000, " + 1") + " > 0", "1") == "accepted");
  CHECK(is_too_deep(nest_text(100'000, "[", "int", "]")));
  CHECK(is_too_deep("int where " + nest_text(100'000, "(", "it", ")")));
  CHECK(is_too_deep("int where " + repeat_text(100'000, "!") + "true"));
  CHECK(is_too_deep("any where it" + repeat_text(100'000, ".a")));
  CHECK(is_too_deep("int where " + repeat_text(100'000, "2 ** ") + "2 > 0"));

  std::string forwards = "type T0 = int\n";
  std::string backwards;
  for (int index = 0; index < 2000; ++index) {
    forwards += "type T" + std::to_string(index + 1) + " = [T" + std::to_string(index) + "]\n";
    backwards += "type T" + std::to_string(index) + " { a: [T" + std::to_string(index + 1) + "] }\n";
  }
  CHECK(is_too_deep("int", forwards));
  CHECK(is_too_deep("int", backwards + "type T2000 = int"));
}

TEST_CASE("a formula's limits") {
  const auto check_formula = [](const std::string& formula) {
    return check_answer(R"({ f: formula over { a: number } else "a" })", R"({"f": ")" + formula + R"("})");
  };
  CHECK(check_formula(nest_text(64, "(", "a", ")")) == "accepted");
  CHECK(check_formula(nest_text(65, "(", "a", ")")) == "sandbox depth");
  CHECK(check_formula("a" + repeat_text(2047, "+a")) == "accepted");
  CHECK(check_formula("a" + repeat_text(2048, "+a")) == "sandbox size");
  CHECK(check_formula("true || false ? " + nest_text(12, "sum(range(0, 9), i => ", "a", ")") + " : 0") ==
        "sandbox steps");
  CHECK(check_formula("len(repeat('x', 1100000))") == "sandbox memory");
}

TEST_CASE("`else` does not handle an exceeded limit") {
  const std::string list = R"({"l": [)" + make_numbered_text(20'000, "", ",") + "0]}";
  CHECK(check_answer("{ l: [int], rule r: all(l, a => all(l, b => a + b >= 0)) || true else l = [] }", list) ==
        "limit steps");
  CHECK(check_answer("{ l: [int], m = map(l, a => l + l) else [] }", list).starts_with("limit"));
}

TEST_CASE("worst-case input below the limits") {
  const std::string record = "{ n: number }";
  CHECK(check_answer(record, repeat_text(1'000'000, "} ") + R"({"n": 1})") == "repaired");
  CHECK(check_answer(record, repeat_text(1'000'000, "[1] ") + R"({"n": 1})") == "repaired");
  CHECK(check_answer(record, "{" + make_numbered_text(300'000, R"("k)", R"(": 0, )") + R"("n": 1})") == "repaired");
  const std::string long_number = R"({"n": )" + std::string(2'000'000, '7') + "}";
  CHECK(check_answer(record, long_number) == "schema out_of_range");
  CHECK(check_answer("{ n: any }", long_number) == "accepted");
  CHECK(check_answer("{ n: any, rule r: n * n > 0 }", R"({"n": 1e999999999})") == "rule r");
  CHECK(check_answer("[int] unique", "[" + make_numbered_text(300'000, "", ",") + "-1]") == "accepted");
  CHECK(check_answer("[int else drop]", "[" + repeat_text(500'000, "true,") + "1]") == "repaired");
  CHECK(check_answer("{ a: [int], rule r: all(a, x => x in a) }",
                     R"({"a": [)" + make_numbered_text(100'000, "", ",") + "0]}") == "accepted");
  CHECK(check_answer("U", nest_text(60, R"({"k": "b", "u": [)", "true", "]}"),
                     R"(type U = { k: "a", u: [U] } | { k: "b", u: [U] } | int)") == "schema wrong_type");
}
