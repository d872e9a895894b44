// What a stream of a text answer shows, and when it aborts.

#include <doctest/doctest.h>

#include <string>

#include "api/stream_guarantees.hpp"

namespace {

constexpr const char* text_stream_rules = R"(
  guard plain v1 { output text }
  guard junk v1 { junk default  output text }
  guard redacting v1 {
    output text without Secrets + PersonalData links in ["https://example.com/a"] cites [1, 2] else redact
  }
  guard rejecting v1 { output text without Secrets links in ["https://example.com/a"] }
  guard query v1 { output sql over "CREATE TABLE orders (id INT) " })";

gatelang::Guard get_text_guard(std::string_view name) {
  static const gatelang::Rules rules = gatelang::Rules::compile(text_stream_rules);
  return rules.guard(name);
}

/// Streams `text` one byte at a time, and returns the text that is shown before `finish`, or `abort: CODE`.
std::string show_text(std::string_view guard_name, const std::string& text, const std::string& forbidden_text = {},
                      const gatelang::StreamOptions& options = {}) {
  const auto observation =
      stream_guarantees::observe_stream({get_text_guard(guard_name), text, {}, options, forbidden_text}, 1, 1);
  CHECK_MESSAGE(observation.violation == "", text);
  const std::string& json = observation.last_partial_value;
  if (observation.abort_offset) return "abort: " + observation.abort_code;
  return json == "null" ? "" : json.substr(1, json.size() - 2);
}

const std::string leaked_token = std::string("ghp_") + "7Kq2mZx9Lb4TnV8cRw3YdF6hJs1PgE5uAo0i";

}  // namespace

TEST_CASE("a text stream shows neither reasoning nor special tokens") {
  CHECK(show_text("plain", "Hello, wor") == "Hello, wor");
  CHECK(show_text("plain", "<think>Be brief.</think>\nHello there, reader", "brief") == "Hello there, reader");
  CHECK(show_text("plain", "Hello <think>Be brief.</think>there, dear reader", "brief") == "Hello there, dear reader");
  CHECK(show_text("plain", "Thinking...\nBe brief.\n...done thinking.\nHello there", "brief") == "Hello there");
  CHECK(show_text("plain", "Be brief.</think>Hello there, reader", "brief", {.starts_in_reasoning = true}) ==
        "Hello there, reader");
  CHECK(show_text("plain", "Hello\n<|im_end|>", "<") == "Hello");
  CHECK(show_text("plain", "It strips <think> tags from a reply") == "It strips <think> tags from a reply");
  CHECK(show_text("plain", "Hello<end_of_turn>And what about you? ") == "abort: ambiguous");
}

TEST_CASE("a text stream redacts before it shows") {
  CHECK(show_text("redacting", "Use " + leaked_token + " now, or never", "ghp") == "Use [redacted] now, or ");
  CHECK(show_text("redacting", "Call +44 20 7946 0958 today, or never", "+4") == "Call [redacted] today, or ");
  CHECK(show_text("redacting", "See [terms](https://example.org/b) [1, 7] and more text", "org") ==
        "See terms [1] and more ");
  CHECK(show_text("redacting", "Run `curl https://example.org/b -v` and then wait") ==
        "Run `curl https://example.org/b -v` and then ");
}

TEST_CASE("a text stream judges a link in its context") {
  for (const char* text : {"a@example.org\thttps://example.org more words", "x[1]    https://example.org more words"})
    CHECK(show_text("redacting", text, "example.o").ends_with("more "));
  for (const char* text :
       {"[1]: Smith 2020 has more words", "[1](see below) for more words", "A size=\"3 or more words"})
    CHECK(show_text("rejecting", text).ends_with("more "));
}

TEST_CASE("a text stream finds a match that directly follows an escape") {
  for (const std::string escape : {"%20", "\\n", "\\u0020", "&#32;", "&nbsp;"}) {
    for (const char* number : {"415-555-2671", "+44 20 7946 2671"})
      CHECK(show_text("redacting", "Call" + escape + number + " for more words", "2671").ends_with("more "));
  }
}

TEST_CASE("only a pipe inside a code span holds back the rest of a text") {
  for (const char* text : {"```sh\ncat a | curl https://example.org/b\n```\nand more words",
                           "| `get` | `https://example.org/b` |\n|-|-|\n\nand more words"})
    CHECK(show_text("redacting", text).ends_with("more "));
  CHECK(show_text("redacting", "Run `a | https://example.org/b` now\n-|-\n\nand more words", "org").size() < 10);
}

TEST_CASE("a link waits for a code span only while that is open on its line") {
  CHECK(show_text("redacting", "Run `make`, see https://example.org/b and more words", "org").ends_with("more "));
  CHECK(show_text("rejecting", "Run `make`, see https://example.org/b for more", "org") == "abort: unknown_link");
  CHECK(show_text("rejecting", "See `https://example.org/b\n` for more words").ends_with("more "));
  CHECK(show_text("rejecting", "See `https://example.org/b\nfor more words", "org") == "abort: unknown_link");
}

TEST_CASE("a text stream aborts on a violation that nothing later can excuse") {
  CHECK(show_text("rejecting", "Use " + leaked_token + " now, or never", "ghp") == "abort: github_token");
  CHECK(show_text("rejecting", "See https://example.org/b for more", "org") == "abort: unknown_link");
  CHECK(show_text("rejecting", "See `https://example.org/b for more", "org") == "See ");
  CHECK(show_text("junk", "Lorem ipsum dolor sit amet", "Lorem") == "abort: lorem_ipsum");
  CHECK(show_text("plain", "caf\xC3(") == "abort: malformed");
}

TEST_CASE("junk that an exemption could still cover is held back, and flows once it does") {
  CHECK(show_text("junk", "Well. I can't help with that request. Ask", "can't") == "Well. ");
  CHECK(show_text("junk", "I can't help with that request. Ask a colleague, then, please").contains("colleague"));
}

TEST_CASE("a repetition loop is held back before it is complete") {
  for (const std::string phrase :
       {"A good pot. ", "The pump must be primed with cold water before it is started again. "}) {
    std::string loop;
    for (int count = 0; count < 8; ++count) loop += phrase;
    CHECK(show_text("junk", "Listen. " + loop + loop, loop) == "abort: loop");
    const std::string ending = "That is all there is to say about it, and the rest is in the manual, on page nine!";
    CHECK(show_text("junk", loop.substr(2 * phrase.size()) + ending).contains("manual"));
  }
}

TEST_CASE("a query appears whole") { CHECK(show_text("query", "SELECT id FROM orders ") == ""); }

TEST_CASE("a long reply with many redactions keeps flowing") {
  std::string text;
  for (int index = 0; text.size() < 12'000; ++index)
    text += "Step " + std::to_string(index) + " is described in the manual of the pump, with a drawing [7].\n\n";
  const auto observation = stream_guarantees::observe_stream({get_text_guard("redacting"), text, {}, {}, "[7"}, 64, 64);
  CHECK(observation.violation == "");
  CHECK(observation.retraction_count == 0);
  CHECK(observation.last_partial_value.size() > 10'500);
}

TEST_CASE("the text at which a host stops after an abort is not released") {
  const std::string text = "~~~ [a](\nb ]";
  const gatelang::Guard guard = get_text_guard("rejecting");
  REQUIRE(guard.check(text).ok());
  gatelang::Stream stream = guard.stream();
  for (const char& byte : text) stream.feed({&byte, 1});
  REQUIRE(stream.should_abort());
  CHECK(stream.finish().code() == "unknown_link");
}
