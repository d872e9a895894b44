#include "replay/log_line.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <string>

#include "providers/response.hpp"
#include "runtime/json_fixture.hpp"

namespace gatelang::runtime {
namespace {

using tooling::LogLine;
using tooling::read_log_line;

struct LogLineFixture : JsonValueFixture {
  /// Returns the kind of line with its answer, or the error message.
  std::string classify(std::string_view text, std::string_view field = "content") {
    const auto line = read_log_line(parse(text), field);
    if (!line) return line.error();
    if (line->response.is(Kind::absent)) return "content " + to_json(line->content);
    Response response = read_response(line->response, arena);
    const Value answer = select_answer(response, {}, arena);
    return "response " + (response.failure ? std::string(response.failure->code) : to_json(answer));
  }
};

}  // namespace

TEST_CASE_FIXTURE(LogLineFixture, "a provider's response is a log line") {
  std::ifstream file("tests/data/responses.jsonl");
  std::size_t response_count = 0;
  for (std::string line; std::getline(file, line);) {
    const Value response = parse(line).find("response");
    if (!has_provider_shape(response)) continue;
    CHECK(read_log_line(response).value().response.is_identical(response));
    ++response_count;
  }
  CHECK(response_count > 100);
}

TEST_CASE_FIXTURE(LogLineFixture, "log lines are classified by their members") {
  const std::string truncated =
      R"({"type": "message", "content": [{"type": "text", "text": "1"}], "stop_reason": "max_tokens"})";
  CHECK(classify(R"({"content": "1", "choices": ["a"], "candidates": [{"id": 1}], "error": null})") ==
        R"(content "1")");
  CHECK(classify(R"({"content": [{"type": "text"}]})") == R"(content [{"type":"text"}])");
  CHECK(classify(R"({"content": {"error": "none"}})") == R"(content {"error":"none"})");
  CHECK(classify(R"({"content": "1", "reply": "2"})", "reply") == R"(content "2")");
  CHECK(classify(R"({"response": {"n": 1}})", "response") == R"(content {"n":1})");
  CHECK(classify(R"({"content": "1", "finish_reason": "stop", "message": "ok"})") == R"(content "1")");
  CHECK(classify(R"({"content": "1", "finishReason": "stop", "type": "ai"})") == R"(content "1")");
  CHECK(classify(R"({"content": "1", "status": "completed", "steps": [{"type": "thought"}]})") == R"(content "1")");
  CHECK(classify(R"({"out": [{"text": "1"}]})", "out.0.text") == R"(content "1")");
  CHECK(classify(truncated) == "response token_limit");
  CHECK(classify(R"({"content": "1", "response": )" + truncated + "}") == "response token_limit");
  CHECK(classify(R"({"response": {"status_code": 200, "body": )" + truncated + "}}") == "response token_limit");
  CHECK(classify(R"({"response": "1", "done": true, "done_reason": "stop"})") == R"(response "1")");
  CHECK(classify(R"({"response": "1", "done": true, "done_reason": "length"})", "response") == "response token_limit");
  CHECK(classify(R"({"content": null, "error": {"code": 503}})") == "response server_error");
  CHECK(classify(R"({"response": {}})") == "response unknown_response");
  CHECK(classify(R"({"content": null})") == R"("content" is null)");
  CHECK(classify("[1]") == "the line is not a JSON object");
  CHECK(classify(R"({"id": 1, "response": "1"})") ==
        R"(the line has no "content" and no provider's response; its keys are id, response)");
}

TEST_CASE_FIXTURE(LogLineFixture, "a log line carries its given data, model, usage and cost") {
  const LogLine line = read_log_line(parse(R"({"content": "1", "given": {"a": 1}, "model": "m", "cost": 0.25,
                                               "usage": {"input_tokens": 3, "output_tokens": 4}})"))
                           .value();
  CHECK(to_json(line.given) == R"({"a":1})");
  CHECK(line.model == "m");
  CHECK(to_json(line.cost) == "0.25");
  CHECK(line.usage.value().output_tokens == 4);
  CHECK(!read_log_line(parse(R"({"content": "1", "usage": {"input_tokens": -3}})")).value().usage);
}

}  // namespace gatelang::runtime
