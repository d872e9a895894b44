// A ladder whose calls are streamed: what is shown, booked and counted.

#include <doctest/doctest.h>

#include <cstdint>
#include <gatelang/gatelang.hpp>
#include <string>

#include "event_support.hpp"

namespace event_support {
namespace {

/// 2026-03-01T12:00:00Z.
constexpr std::int64_t streamed_call_time = 1'772'366'400;

/// One token costs 1.
gatelang::Ladder make_streaming_ladder() {
  return gatelang::Ladder(gatelang::Rules::compile(R"(guard note v1 {
    output { done: bool, minutes: int in 1..60 }
    on failure degrade { done: false, minutes: 1 }
    ladder {
      step cheap "small" price 1000000 in, 1000000 out
      step strong "large" price 1000000 in, 1000000 out
      retry 0
      budget 100000 per day
    }
  })")
                              .guard());
}

gatelang::Stream start_streamed_call(gatelang::Climb& climb) {
  REQUIRE(climb.next(streamed_call_time));
  return climb.stream();
}

/// 30 bytes, which are estimated as 8 tokens.
const std::string aborting_prefix = R"({"done": true, "minutes": 99, )";
const std::string complete_answer = R"({"done": true, "minutes": 9})";
const std::string anthropic_start =
    R"({"type": "message_start", "message": {"usage": {"input_tokens": 500, "output_tokens": 1}}})";

std::string make_anthropic_delta(const std::string& text) {
  return R"({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": )" + quote_json(text) +
         "}}";
}

}  // namespace

TEST_CASE("an abort ends the step, books its cost and retracts its value") {
  const gatelang::Ladder ladder = make_streaming_ladder();
  gatelang::Climb climb = ladder.climb();
  PatchedValue shown;
  gatelang::Stream first = start_streamed_call(climb);
  first.feed_event(anthropic_start);
  for (const std::string& part : {aborting_prefix.substr(0, 15), aborting_prefix.substr(15)}) {
    first.feed_event(make_anthropic_delta(part));
    shown.apply_patches(first);
  }
  CHECK(first.value()["done"].as_bool());
  REQUIRE(first.should_abort());
  CHECK(climb.report_stream(first).code() == "out_of_range");
  shown.apply_patches(first);
  CHECK(shown.value.is_null());
  CHECK(climb.receipt().spent.text() == "508");
  CHECK(climb.receipt().json().contains(R"("estimated":true)"));

  gatelang::Stream second = start_streamed_call(climb);
  SUBCASE("the next model answers") {
    for (const std::string& chunk : {make_text_chunk(complete_answer), stop_chunk, usage_chunk}) {
      second.feed_event(chunk);
      shown.apply_patches(second);
    }
    CHECK(climb.report_stream(second).ok());
    CHECK(climb.receipt().charged.text() == "1200");
    CHECK_FALSE(climb.receipt().attempts.back().is_estimated);
    CHECK(ladder.counters().prometheus().contains("tier=\"strong\",model=\"large\",outcome=\"accepted\"} 1\n"));
  }
  SUBCASE("the last model fails, and its input is estimated from the first call") {
    second.feed(aborting_prefix);
    shown.apply_patches(second);
    CHECK(climb.report_stream(second).outcome() == gatelang::Outcome::fallback);
    CHECK(climb.receipt().spent.text() == "1016");
  }
  shown.apply_patches(second);
  CHECK(second.value().json() == climb.result().value().json());
  CHECK(ladder.counters().prometheus().contains("tier=\"cheap\",model=\"small\",outcome=\"rejected\"} 1\n"));
  CHECK(ladder.account().spent(streamed_call_time).text() == climb.receipt().spent.text());
}

TEST_CASE("a bill supplies the input of an aborted call, or all of its usage") {
  gatelang::Climb climb = make_streaming_ladder().climb();
  gatelang::Stream stream = start_streamed_call(climb);
  for (const char byte : aborting_prefix) {
    if (!stream.should_abort()) stream.feed_event(make_text_chunk({&byte, 1}));
  }
  SUBCASE("each delta is at least one token") {
    climb.report_stream(stream, {.usage = gatelang::Usage{.input_tokens = 100}});
    CHECK(climb.receipt().spent.text() == "129");
  }
  SUBCASE("the host's output count is final") {
    climb.report_stream(stream, {.usage = gatelang::Usage{100, 3}});
    CHECK(climb.receipt().spent.text() == "103");
  }
}

TEST_CASE("a stream that is never reported is still booked") {
  const gatelang::Ladder ladder = make_streaming_ladder();
  {
    gatelang::Climb climb = ladder.climb();
    gatelang::Stream stream = start_streamed_call(climb);
    stream.feed_event(anthropic_start);
    stream.feed_event(make_anthropic_delta(complete_answer));
    SUBCASE("the stream is destroyed before the climb") {}
    SUBCASE("the climb is abandoned") { climb.abandon(); }
    SUBCASE("the call fails") { climb.fail(503); }
  }
  CHECK(ladder.account().spent(streamed_call_time).text() == "507");
}

TEST_CASE("a complete stream with no usage can be reported again with its cost") {
  gatelang::Climb climb = make_streaming_ladder().climb();
  gatelang::Stream stream = start_streamed_call(climb);
  stream.feed_event(make_text_chunk(complete_answer));
  stream.feed_event(stop_chunk);
  SUBCASE("the budget needs a cost") {
    CHECK_THROWS_AS(climb.report_stream(stream), gatelang::Error);
    CHECK(climb.report_stream(stream, {.cost = gatelang::Money::parse("7")}).ok());
  }
  SUBCASE("a connection that is lost before the usage has an estimate") {
    stream.fail(0);
    CHECK(climb.report_stream(stream).ok());
  }
  CHECK(climb.receipt().spent.text() == "7");
}

TEST_CASE("the output of a call that reaches its token limit is booked without usage") {
  gatelang::Climb climb = make_streaming_ladder().climb();
  gatelang::Stream stream = start_streamed_call(climb);
  stream.feed_event(make_text_chunk(complete_answer));
  stream.feed_event(make_chunk("{}", R"("length")"));
  CHECK(climb.report_stream(stream).code() == "token_limit");
  CHECK(climb.receipt().spent.text() == "7");
}

TEST_CASE("a climb takes only its own stream, once") {
  const gatelang::Ladder ladder = make_streaming_ladder();
  gatelang::Climb climb = ladder.climb();
  gatelang::Climb other_climb = ladder.climb();
  CHECK_THROWS_AS(climb.stream(), gatelang::Error);
  gatelang::Stream stream = start_streamed_call(climb);
  gatelang::Stream other_stream = start_streamed_call(other_climb);
  CHECK_THROWS_AS(climb.report_stream(other_stream), gatelang::Error);
  stream.fail(503);
  CHECK(climb.report_stream(stream).code() == "server_error");
  CHECK(climb.receipt().spent.text() == "0");
  REQUIRE(climb.next(streamed_call_time));
  CHECK_THROWS_AS(climb.report_stream(stream), gatelang::Error);
}

}  // namespace event_support
