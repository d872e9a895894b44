// Tests streams through the C API.

#include <doctest/doctest.h>
#include <gatelang.h>

#include <string>

#include "support.hpp"

namespace {

constexpr const char* streamed_rules = R"(guard note v1 {
  output { done: bool, minutes: int in 1..60 }
  ladder { step a "small" price 1000000 in, 1000000 out
           step b "large" }
})";

}  // namespace

TEST_CASE("a stream returns its patches, its value and its result") {
  const auto stream =
      make_owner(gatelang_stream_start(compile_guard(streamed_rules).get(), nullptr, nullptr, false, nullptr));
  REQUIRE(gatelang_stream_feed(stream.get(), SIZED("{"), nullptr));
  REQUIRE(gatelang_stream_feed(stream.get(), SIZED(R"("done": true, "minutes": 1)"), nullptr));
  CHECK(gatelang_stream_get_patch_count(stream.get()) == 1);
  CHECK(take_text(gatelang_stream_get_patches(stream.get(), nullptr)) ==
        R"([{"op":"add","path":"/done","value":true}])");
  CHECK(take_text(gatelang_stream_get_value(stream.get(), nullptr)) == R"({"done":true})");
  REQUIRE(gatelang_stream_feed(stream.get(), SIZED("5}"), nullptr));
  CHECK(gatelang_result_ok(make_owner(gatelang_stream_finish(stream.get(), nullptr)).get()));

  gatelang_error* error = nullptr;
  CHECK_FALSE(gatelang_stream_feed(stream.get(), SIZED(" "), &error));
  CHECK(take_error_kind(error) == "usage");
  CHECK(gatelang_stream_finish(nullptr, &error) == nullptr);
  CHECK(take_error_kind(error) == "usage");
  CHECK_FALSE(gatelang_stream_should_abort(nullptr));
}

TEST_CASE("a stream of tool calls takes a body and no text") {
  const char* definitions = R"({"name": "pay", "input_schema": {"type": "object", "properties": {"cents": {}}}})";
  const auto tools = make_owner(gatelang_tools_compile(SIZED(definitions), nullptr, nullptr));
  const auto stream = make_owner(gatelang_tools_start_stream(tools.get(), nullptr, nullptr));
  CHECK_FALSE(gatelang_stream_feed(stream.get(), SIZED("{"), nullptr));
  const char* body =
      R"({"message": {"tool_calls": [{"function": {"name": "pay", "arguments": {"cents": 5}}}]}, "done": false}
                        {"done": true, "done_reason": "stop"})";
  REQUIRE(gatelang_stream_feed_body(stream.get(), SIZED(body), nullptr));
  CHECK(take_text(gatelang_stream_get_value(stream.get(), nullptr)) ==
        R"([{"id":"","name":"pay","arguments":{"cents":5}}])");
  CHECK(take_text(gatelang_stream_finish_calls(stream.get(), nullptr)).starts_with(R"({"ok":true)"));
}

TEST_CASE("a climb books an aborted stream") {
  const auto ladder =
      make_owner(gatelang_ladder_new(compile_guard(streamed_rules).get(), nullptr, nullptr, nullptr, nullptr));
  const auto climb = make_owner(gatelang_climb_start(ladder.get(), nullptr, nullptr));
  gatelang_model_call call;
  REQUIRE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  const auto stream = make_owner(gatelang_climb_start_stream(climb.get(), nullptr, false, nullptr));
  REQUIRE(
      gatelang_stream_feed_event(stream.get(), SIZED(R"({"response": "{\"minutes\": 99, ", "done": false})"), nullptr));
  REQUIRE(gatelang_stream_should_abort(stream.get()));
  CHECK(to_string(gatelang_stream_get_abort_gate(stream.get())) == "schema");
  CHECK(to_string(gatelang_stream_get_abort_code(stream.get())) == "out_of_range");
  const gatelang_bill bill{100, 0, nullptr};
  REQUIRE(gatelang_climb_report_stream(climb.get(), stream.get(), &bill, nullptr));
  CHECK(take_text(gatelang_stream_get_value(stream.get(), nullptr)) == "null");
  CHECK(take_text(gatelang_climb_receipt(climb.get(), nullptr)).contains(R"("spent":"104")"));

  REQUIRE(gatelang_climb_next(climb.get(), 0, &call, nullptr));
  const auto failed_stream = make_owner(gatelang_climb_start_stream(climb.get(), nullptr, false, nullptr));
  REQUIRE(gatelang_stream_fail(failed_stream.get(), 429, nullptr, nullptr));
  CHECK(to_string(gatelang_stream_get_abort_code(failed_stream.get())) == "rate_limited");
}
