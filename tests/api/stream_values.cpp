// What a stream of a JSON answer shows, and when it aborts.

#include <doctest/doctest.h>

#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "api/stream_guarantees.hpp"
#include "internal/compiled_rules.hpp"

namespace {

gatelang::Guard compile_output_guard(const std::string& output, const gatelang::Options& options = {}) {
  return gatelang::Rules::compile("guard g v1 { output " + output + " }", "g.guard", options).guard();
}

/// Feeds `prefix` one byte at a time, and returns the partial value, or `abort: CODE`.
std::string show_prefix(const gatelang::Guard& guard, std::string_view prefix,
                        const gatelang::StreamOptions& options = {}) {
  gatelang::Stream stream = guard.stream({}, options);
  for (const char& byte : prefix) stream.feed({&byte, 1});
  return stream.should_abort() ? "abort: " + std::string(stream.abort_code()) : stream.value().json();
}

std::string show_prefix(const std::string& output, std::string_view prefix) {
  return show_prefix(compile_output_guard(output), prefix);
}

}  // namespace

TEST_CASE("a stream shows a scalar only when it is whole, checked and repaired") {
  const std::string output =
      R"({ count: int in 0..9 else clamp, level: "low" | "high", code: string matches /^A\d+$/, day: date })";
  CHECK(show_prefix(output, R"({"count": 1)") == "{}");
  CHECK(show_prefix(output, R"({"count": "12", "level": "lo)") == R"({"count":9})");
  CHECK(show_prefix(output, R"({"level": "LOW", "code": "A1)") == R"({"level":"low"})");
  CHECK(show_prefix(output, R"({"code": "A12", "day": "2026-01-3)") == R"({"code":"A12"})");
  CHECK(show_prefix(R"({ id: string where len(it) > 2 })", R"({"id": "1234 )") == "{}");
}

TEST_CASE("a stream shows free text as it arrives") {
  CHECK(show_prefix("{ title: string }", R"({"title": "Clean the pins, )") == R"({"title":"Clean the pins, "})");
  CHECK(show_prefix("[string junk off]", R"(["a", "caf\u00e9 \ud83d)") == R"(["a","café "])");
  CHECK(show_prefix("{ [string]: any }", R"({"a/b": [1, {"c": "Pins, )") == R"({"a/b":[1,{"c":"Pins, "}]})");
  CHECK(show_prefix("{ title: string }", R"({"title": "  )") == "{}");
  CHECK(show_prefix("{ title: string }", R"({"title": "Good, as an A)") == R"({"title":"Good, "})");
}

TEST_CASE("a stream holds back a field that a rule can change, and a record until its ref resolves") {
  const std::string downgrading = R"({ risk: "low" | "high", why: string, size = len(why)
                                       rule explained: len(why) > 9 else risk = "high" })";
  CHECK(show_prefix(downgrading, R"({"risk": "low", "why": "No")") == R"({"why":"No"})");
  CHECK(show_prefix(downgrading, R"({"risk": "low", "why": "No"})") == R"({"risk":"high","why":"No","size":2})");
  const std::string rows = "[{ note: string, id: ref [1, 2] } else drop]";
  CHECK(show_prefix(rows, R"([{"note": "First", "id": 1)") == "[]");
  CHECK(show_prefix(rows, R"([{"note": "First", "id": 7}, {"note": "Next", "id": 2 )") ==
        R"([{"note":"Next","id":2}])");
}

TEST_CASE("a stream follows a union from its tag, and holds back a value that reads another field") {
  const std::string shapes = R"({ kind: "circle", radius: int } | { kind: "box", side: int, label: string })";
  CHECK(show_prefix(shapes, R"({"side": 2, "ki)") == "null");
  CHECK(show_prefix(shapes, R"({"side": 2, "kind": "box", "label": "Big, )") ==
        R"({"side":2,"kind":"box","label":"Big, "})");
  CHECK(show_prefix("{ limit: int, counts: [int where it <= limit] }", R"({"limit": 3, "counts": [1, 9, )") ==
        R"({"limit":3,"counts":[]})");
}

TEST_CASE("a stream of a tool's arguments shows no undeclared key") {
  const auto show_arguments = [](const char* schema, const char* prefix) {
    return show_prefix(gatelang::compile_tool_guard(schema, {}, false, true), prefix);
  };
  CHECK(show_arguments(R"({"type": "object"})", R"({"minutes": 5, )") == "null");
  CHECK(show_arguments(R"({"properties": {"count": {"type": "integer"}}})", R"({"count": 1, "minutes": 5, )") ==
        "abort: unknown_key");
}

TEST_CASE("a stream retracts a dropped element") {
  const gatelang::Guard guard = compile_output_guard("[{ name: string, count: int } else drop]");
  gatelang::Stream stream = guard.stream();
  stream.feed(R"([{"name": "Tea", "count": "many")");
  REQUIRE(stream.value().json() == R"([{"name":"Tea"}])");
  REQUIRE(stream.feed("}").size() == 1);
  CHECK(stream.patches()[0].json() == R"({"op":"remove","path":"/0"})");
  CHECK_FALSE(stream.should_abort());
}

TEST_CASE("a stream aborts as soon as the answer has failed") {
  CHECK(show_prefix("{ count: int in 0..9 }", R"({"count": 12,)") == "abort: out_of_range");
  CHECK(show_prefix("{ counts: [int] size ..2 }", R"({"counts": [1, 2, 3,)") == "abort: wrong_size");
  CHECK(show_prefix("{ name: string size ..9 }", R"({"name": "A very long name)") == "abort: wrong_size");
  CHECK(show_prefix("strict { count: int }", R"({"count": 1, "mood":)") == "abort: unknown_key");
  CHECK(show_prefix("{ count: int }", R"({"count": 1, "count": 2, )") == "abort: duplicate_key");
  CHECK(show_prefix("{ [string]: int }", R"({"a": 1, "b": 1, "a": 2, )") == "abort: duplicate_key");
  CHECK(show_prefix("{ count: int }", R"({"count": 1, other: 2)") == "abort: malformed");
  CHECK(show_prefix("{ name: string }", R"({"name": "Lorem ipsum dolor sit amet)") == "abort: lorem_ipsum");
  CHECK(show_prefix("any", std::string(200, '[')) == "abort: depth");
  std::string loop = R"({"name": ")";
  while (loop.size() < 400) loop += "A good pot. ";
  CHECK(show_prefix("{ name: string }", loop) == "abort: loop");
  CHECK(show_prefix(R"({ name: string else "none" })", loop + '"') == R"({"name":"none"})");
}

TEST_CASE("a stream finds the JSON after reasoning, prose and templates") {
  const gatelang::Guard guard = compile_output_guard("{ count: int in 0..9, name?: string }");
  for (const std::string preamble :
       {"```json\n", R"(<think>{"count": 12}</think>)", R"(Like {"count": <n>}, see [1]: )", R"({"debug": true} )",
        "Thinking...\n{\"count\": 12}\n...done thinking.\n", "\xEF\xBB\xBF", "\\boxed{",
        R"({"type": "object", "count": 12, "properties": {}} )"})
    CHECK_MESSAGE(show_prefix(guard, preamble + R"({"count": 3,)") == R"({"count":3})", preamble);
  CHECK(show_prefix(guard, R"(<think>{"count": 3,)") == "null");
  CHECK(show_prefix(guard, R"(I cannot help with that. The format is {"count": 3,)") == "abort: cannot_help");
  CHECK(show_prefix(guard, R"(<think>I cannot help with that.</think> {"count": 3,)") == R"({"count":3})");
  const std::string draft = R"(Perhaps {"count": 12}.</think> {"count": 3,)";
  CHECK(show_prefix(guard, draft) == "abort: out_of_range");
  CHECK(show_prefix(guard, draft, {.starts_in_reasoning = true}) == R"({"count":3})");
}

TEST_CASE("finish reports the cause of an abort only if the host stopped at it") {
  const gatelang::Guard guard = gatelang::Rules::compile(R"(
    guard g v1 { output { rows: [{ count: int }] }  on failure degrade { rows: [] } })")
                                    .guard();
  const std::string text = R"({"rows": [{"count": 1}, {"count": true, )";
  gatelang::Stream stream = guard.stream();
  stream.feed(text);
  const gatelang::Result result = stream.finish();
  CHECK(result.code() == "wrong_type");
  CHECK(result.findings().at(0).path == "$.rows[1].count");
  CHECK(stream.value().json() == R"({"rows":[]})");
  CHECK_THROWS_AS(stream.feed("}"), gatelang::Error);

  stream = guard.stream();
  stream.feed(text);
  stream.feed(" ");
  CHECK(stream.finish().code() == "truncated");
}

TEST_CASE("a stream applies the size limit of a check") {
  gatelang::Options options;
  options.limits.answer_bytes = 20;
  const auto observation = stream_guarantees::observe_stream(
      {compile_output_guard("[int]", options), "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]"}, 7, 7);
  CHECK(observation.violation == "");
  CHECK(observation.abort_offset == 21);
  CHECK(observation.abort_code == "size");
}

TEST_CASE("a stream calls a host function once for the same arguments") {
  std::map<std::string, int> call_counts;
  gatelang::Options options;
  options.functions.push_back({"in_stock", {"string"}, "bool", [&](auto arguments) {
                                 ++call_counts[std::string(arguments[0].as_string())];
                                 return arguments[0].as_string() == "tea";
                               }});
  const gatelang::Guard guard = compile_output_guard("[string where in_stock(it) else drop] size 1..", options);
  gatelang::Stream stream = guard.stream();
  stream.feed(R"(["tea", "gin", "tea"])");
  CHECK(stream.finish().value().json() == R"(["tea","tea"])");
  CHECK(call_counts == std::map<std::string, int>{{"gin", 1}, {"tea", 1}});
}

TEST_CASE("a host function cannot feed the stream that called it") {
  std::optional<gatelang::Stream> stream;
  gatelang::Options options;
  options.functions.push_back({"is_fed", {"int"}, "bool", [&](auto) { return stream->feed("2]").empty(); }});
  stream = compile_output_guard("[int where is_fed(it)]", options).stream();
  stream->feed("[1, 3, ");
  CHECK(stream->finish().code() == "host_function");
}

TEST_CASE("a stream reads escapes and numbers at every split point") {
  const gatelang::Guard guard = compile_output_guard("any junk off");
  CHECK(stream_guarantees::find_violation(
            {guard, R"({"a\n": ["\ud83d\ude00\u00e9é\\\"", -0, 1.50e-3, 12345678901234567890123, 1e400, null]})"}) ==
        "");
  // Boost.JSON 1.81 overruns a buffer if it resumes inside an escape with more than 4 KiB of input.
  const stream_guarantees::StreamedAnswer long_tail{guard, R"(["\ud83d\ude00)" + std::string(9000, 'a') + R"("])"};
  for (std::size_t split = 1; split < 16; ++split) {
    const auto observation = stream_guarantees::observe_stream(long_tail, split, 10'000);
    CHECK(observation.violation == "");
    CHECK(observation.last_partial_value.size() > 9000);
  }
}

TEST_CASE("the first streams of a guard can start on several threads") {
  const gatelang::Guard guard = compile_output_guard("{ title: string }");
  std::vector<std::string> values(4);
  std::vector<std::thread> threads;
  for (std::string& value : values)
    threads.emplace_back([&] { value = show_prefix(guard, R"({"title": "Déjà vu, as always, )"); });
  for (std::thread& thread : threads) thread.join();
  for (const std::string& value : values) CHECK(value == R"({"title":"Déjà vu, as always, "})");
}
