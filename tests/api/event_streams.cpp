// A provider's events and failures, as a host passes them to a Stream.

#include <doctest/doctest.h>

#include <gatelang/gatelang.hpp>
#include <string>
#include <string_view>

#include "event_support.hpp"
#include "internal/stream_events.hpp"

namespace event_support {
namespace {

gatelang::Guard compile_event_guard(const std::string& output = "{ minutes: int in 1..60, body: string }") {
  return gatelang::Rules::compile("guard note v1 { output " + output + " }").guard();
}

const std::string event_answer = R"({"minutes": 5, "body": "Caf\u00e9 pins, é"})";

}  // namespace

TEST_CASE("a body gives one result wherever it is split, and is unfinished wherever it is cut") {
  const gatelang::Guard guard = compile_event_guard();
  const std::string until_stop = "\xEF\xBB\xBF: hello\r\n\r\nevent: chunk\r\ndata: " + make_text_chunk(event_answer) +
                                 "\r\n\r\ndata:" + stop_chunk;
  const std::string body = until_stop + "\r\n\r\ndata: " + usage_chunk + "\r\n\r\ndata: [DONE]\r\n\r\n";
  for (std::size_t offset = 0; offset <= body.size(); ++offset) {
    CAPTURE(offset);
    gatelang::Stream whole = guard.stream();
    whole.feed_body(body.substr(0, offset));
    whole.feed_body(body.substr(offset));
    const gatelang::Result result = whole.finish();
    CHECK(result.value().json() == guard.check(event_answer).value().json());
    CHECK(result.usage().value_or(gatelang::Usage()).output_tokens == 200);

    gatelang::Stream cut = guard.stream();
    cut.feed_body(body.substr(0, offset));
    CHECK(std::string(cut.finish().code()) == (offset < until_stop.size() ? "unfinished" : ""));
  }
}

TEST_CASE("a host that stops at an abort gets its cause, with the model and the usage") {
  gatelang::Stream stream = compile_event_guard().stream();
  stream.feed_event(usage_chunk);
  stream.feed_event(make_text_chunk(R"({"minutes": 99, )"));
  REQUIRE(stream.should_abort());
  stream.fail(0, "the request was cancelled");
  const gatelang::Result result = stream.finish();
  CHECK(result.code() == "out_of_range");
  CHECK(result.model() == "m");
  CHECK(result.usage().value().input_tokens == 1000);
}

TEST_CASE("a lost connection fails a stream unless its terminal event has arrived") {
  const gatelang::Guard guard = compile_event_guard("text");
  gatelang::Stream stream = guard.stream();
  std::string expected_code = "unfinished";
  SUBCASE("text") { stream.feed("Brush the"); }
  SUBCASE("events") { stream.feed_event(make_text_chunk("Brush the")); }
  SUBCASE("no input") { expected_code = "timeout"; }
  SUBCASE("after the stop reason") {
    stream.feed_event(make_text_chunk("Brush the pins."));
    stream.feed_event(stop_chunk);
    expected_code = "";
  }
  CHECK(gatelang::report_stream_exception(stream, R"({"names": ["ECONNRESET"]})"));
  CHECK(stream.abort_code() == expected_code);
  CHECK(stream.finish().code() == expected_code);
}

TEST_CASE("an exception that is not a failed call leaves the stream unchanged") {
  gatelang::Stream stream = compile_event_guard().stream();
  CHECK_FALSE(gatelang::report_stream_exception(stream, R"({"names": ["TypeError"]})"));
  stream.feed(event_answer);
  CHECK(stream.finish().ok());
  CHECK_THROWS_AS(stream.fail(503), gatelang::Error);
  CHECK_THROWS_AS(stream.feed_event(stop_chunk), gatelang::Error);
}

TEST_CASE("events cannot follow text") {
  gatelang::Stream stream = compile_event_guard().stream();
  stream.feed("{");
  CHECK_THROWS_AS(stream.feed_event(stop_chunk), gatelang::Error);
}

TEST_CASE("text cannot follow events") {
  gatelang::Stream stream = compile_event_guard().stream();
  stream.feed_event(stop_chunk);
  CHECK_THROWS_AS(stream.feed("{"), gatelang::Error);
  CHECK(stream.value().json() == "null");
}

TEST_CASE("a named tool's arguments are the answer among text and other calls") {
  gatelang::Stream stream = compile_event_guard().stream({}, {.tool = "save"});
  PatchedValue shown;
  for (const std::string& chunk : {make_text_chunk("Saving."), make_call_chunk(0, "search", R"({"minutes": 99})"),
                                   make_call_chunk(1, "save", event_answer), stop_chunk}) {
    stream.feed_event(chunk);
    shown.apply_patches(stream);
    CHECK_FALSE(stream.should_abort());
  }
  CHECK(stream.value()["minutes"].as_int() == 5);
  CHECK(stream.finish().ok());
  CHECK(shown.retraction_count == 0);
}

}  // namespace event_support
