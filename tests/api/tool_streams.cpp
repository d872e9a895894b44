// Tool calls that are checked while they arrive.

#include <doctest/doctest.h>

#include <gatelang/gatelang.hpp>
#include <gatelang/tool_stream.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "event_support.hpp"

namespace event_support {
namespace {

constexpr std::string_view streamed_definitions = R"([
  {"name": "save", "input_schema": {"type": "object", "required": ["minutes"], "properties": {
    "minutes": {"type": "integer", "maximum": 60},
    "steps": {"type": "array", "items": {"type": "object", "properties": {"body": {"type": "string"}}}}}}},
  {"name": "send", "input_schema": {"type": "object", "properties": {"body": {"type": "string"}}}},
  {"type": "custom", "name": "run"}])";

const std::string streamed_arguments =
    R"({"minutes": 5, "steps": [{"body": "Brush the pins."}, {"body": "Wipe it."}]})";

/// Feeds `chunks`, and compares the patches with the value after each.
void feed_tool_chunks(gatelang::ToolStream& stream, PatchedValue& shown, const std::vector<std::string>& chunks) {
  for (const std::string& chunk : chunks) {
    stream.feed_event(chunk);
    shown.apply_patches(stream);
  }
}

}  // namespace

TEST_CASE("interleaved calls stream by call, and give the result of check_response") {
  const gatelang::Tools tools = gatelang::Tools::compile(streamed_definitions);
  const std::string call = R"(", "function": {"name": "save", "arguments": )" + quote_json(streamed_arguments) + "}}";
  const std::string expected =
      tools
          .check_response(R"({"choices": [{"finish_reason": "stop", "message": {"tool_calls": [)"
                          R"({"id": "c0)" +
                          call + R"(, {"id": "c1)" + call + "]}}]}")
          .json();
  for (std::size_t offset = 1; offset < streamed_arguments.size(); ++offset) {
    CAPTURE(offset);
    const std::string head = streamed_arguments.substr(0, offset);
    const std::string tail = streamed_arguments.substr(offset);
    gatelang::ToolStream stream = tools.stream();
    PatchedValue shown;
    feed_tool_chunks(stream, shown,
                     {make_call_chunk(0, "save", head), make_call_chunk(1, "save", head), make_call_chunk(0, "", tail),
                      make_call_chunk(1, "save", tail), stop_chunk});
    CHECK(stream.value()[1]["arguments"]["steps"][0]["body"].as_string() == "Brush the pins.");
    const gatelang::ToolCalls checked = stream.finish();
    shown.apply_patches(stream);
    CHECK(checked.ok());
    CHECK(checked.json() == expected);
    CHECK(stream.value()[0]["arguments"].json() == checked.calls.at(0).result.value().json());
    CHECK(shown.retraction_count == 0);
  }
}

TEST_CASE("a failed call aborts, and the other calls are checked if the host reads on") {
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown, {make_call_chunk(0, "save", R"({"minutes": 99, )")});
  CHECK(stream.abort_code() == "out_of_range");

  SUBCASE("the host stops") {
    const gatelang::ToolCalls checked = stream.finish();
    shown.apply_patches(stream);
    CHECK(checked.failure.value().code() == "out_of_range");
    CHECK(checked.failure.value().guard() == "save");
    CHECK(checked.calls.empty());
    CHECK(shown.value.is_null());
  }
  SUBCASE("the host reads on") {
    feed_tool_chunks(stream, shown,
                     {make_call_chunk(0, "", R"("steps": []})"), make_call_chunk(1, "erase", "{}"),
                      make_call_chunk(2, "send", R"({"body": "Done."})"), make_call_chunk(3, "send", ""), stop_chunk});
    CHECK(stream.finish().calls.size() == 4);
    shown.apply_patches(stream);
    CHECK(stream.value().json() ==
          R"([{"id":"c0","name":"save","arguments":null},{"id":"c1","name":null,"arguments":null},)"
          R"({"id":"c2","name":"send","arguments":{"body":"Done."}},)"
          R"({"id":"c3","name":"send","arguments":{}}])");
  }
}

TEST_CASE("an incomplete response has no calls, even if their arguments are complete") {
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown, {make_call_chunk(0, "save", streamed_arguments)});
  std::string expected_code = "unfinished";
  SUBCASE("the input ends") {}
  SUBCASE("the connection is lost") { stream.fail(0); }
  SUBCASE("the token limit is reached") {
    stream.feed_event(make_chunk("{}", R"("length")"));
    expected_code = "token_limit";
  }
  CHECK(stream.finish().failure.value().code() == expected_code);
  shown.apply_patches(stream);
  CHECK(shown.value.is_null());
  CHECK_THROWS_AS(stream.finish(), gatelang::Error);
}

TEST_CASE("arguments that a policy redacts are never shown") {
  const gatelang::Rules policy = gatelang::Rules::compile(
      "given user: string\nguard send v1 { output { body: string without PersonalData else redact, author = user } }");
  const gatelang::Tools tools = gatelang::Tools::compile(streamed_definitions, {.limits = {}, .rules = policy});
  CHECK_THROWS_AS(tools.stream(), gatelang::GivenError);
  gatelang::ToolStream stream = tools.stream(gatelang::Given::parse(R"({"user": "u1"})"));
  PatchedValue shown;
  feed_tool_chunks(stream, shown, {make_call_chunk(0, "send", R"({"body": "Write to a@example.org."})"), stop_chunk});
  CHECK(stream.value()[0]["arguments"].json() == "null");
  CHECK(stream.finish().ok());
  shown.apply_patches(stream);
  CHECK(stream.value()[0]["arguments"]["author"].as_string() == "u1");
  CHECK_FALSE(stream.value().json().contains("a@example.org"));
}

TEST_CASE("the free text of a custom tool flows") {
  const std::string line = "echo \"one\" \\ é; ls -l /srv/notes/2026 | sort -r | head -n 20 && printf done\n";
  const std::string chunk =
      make_chunk(R"({"tool_calls": [{"index": 0, "custom": {"name": "run", "input": )" + quote_json(line) + "}}]}");
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown, {chunk, chunk, stop_chunk});
  CHECK(stream.value()[0]["arguments"].as_string().starts_with(line));
  CHECK(stream.finish().calls.at(0).result.value().as_string() == line + line);
  shown.apply_patches(stream);
  CHECK(shown.retraction_count == 0);
}

TEST_CASE("a call with no arguments keeps its index before a later call") {
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown,
                   {make_call_chunk(0, "send", ""), make_call_chunk(1, "save", streamed_arguments), stop_chunk});
  CHECK(stream.value()[1]["name"].as_string() == "save");
  CHECK(stream.finish().ok());
  shown.apply_patches(stream);
  CHECK(shown.retraction_count == 0);
}

TEST_CASE("calls that share an index are told apart by their ids") {
  std::string second_call = make_call_chunk(0, "send", "{}");
  second_call.replace(second_call.find("c0"), 2, "c9");
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown, {make_call_chunk(0, "send", "{}"), second_call, stop_chunk});
  const gatelang::ToolCalls checked = stream.finish();
  CHECK(checked.ok());
  CHECK(checked.calls.at(1).id == "c9");
}

TEST_CASE("calls that the provider withdraws are retracted") {
  const std::string start = R"({"type": "tool-call", "toolName": "send", "input": {}, "toolCallId": )";
  gatelang::ToolStream stream = gatelang::Tools::compile(streamed_definitions).stream();
  PatchedValue shown;
  feed_tool_chunks(stream, shown,
                   {start + R"("a"})", R"({"type": "start-step"})", start + R"("b"})",
                    R"({"type": "finish", "finishReason": "tool-calls"})"});
  CHECK(stream.finish().calls.size() == 1);
  shown.apply_patches(stream);
  CHECK(stream.value().json() == R"([{"id":"b","name":"send","arguments":{}}])");
}

}  // namespace event_support
