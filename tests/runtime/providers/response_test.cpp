#include "providers/response.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <fstream>
#include <string>
#include <utility>

#include "runtime/json_fixture.hpp"

using namespace gatelang::runtime;

namespace {

/// The JSON array `[id, name, namespace, kind]`.
std::string format_call(const ToolCall& call) {
  constexpr std::string_view kind_names[] = {"function", "custom", "built_in"};
  return fmt::format(R"(["{}","{}","{}","{}"])", call.id, call.name, call.name_space,
                     kind_names[std::to_underlying(call.kind)]);
}

}  // namespace

TEST_CASE_FIXTURE(JsonValueFixture, "the saved responses") {
  std::ifstream file("tests/data/responses.jsonl");
  REQUIRE(file);
  for (std::string line; std::getline(file, line);) {
    const Value saved = parse(line);
    const Value expected = saved.find("expect");
    CAPTURE(to_json(saved.find("id")));
    Response response = read_response(saved.find("response"), arena);
    CHECK(to_json(select_answer(response, saved.find("tool").text(), arena)) == to_json(expected.find("answer")));
    const CallFailure failure = response.failure.value_or(CallFailure());
    CHECK(std::string(failure.code) == expected.find("code").text());
    CHECK(failure.retry == expected.find("retry").as_bool());
    CHECK(failure.message.find('\x1B') == std::string_view::npos);
    CHECK(is_response(saved.find("response")) == (failure.code != FailureCode::unknown_response));
    if (expected.find("model").is(Kind::string)) CHECK(response.model == expected.find("model").text());
    if (const Value usage = expected.find("usage"); usage.is(Kind::list)) {
      REQUIRE(response.usage);
      CHECK(response.usage->input_tokens == usage.items()[0].as_integer());
      CHECK(response.usage->output_tokens == usage.items()[1].as_integer());
      if (usage.size() == 4) {
        CHECK(response.usage->cache_read_tokens == usage.items()[2].as_integer());
        CHECK(response.usage->cache_write_tokens == usage.items()[3].as_integer());
      }
    }
    if (const Value calls = expected.find("calls"); calls.is(Kind::list)) {
      REQUIRE(response.tool_calls.size() == calls.size());
      for (std::size_t index = 0; index < calls.size(); ++index)
        CHECK(format_call(response.tool_calls[index]) == to_json(calls.items()[index]));
    }
  }
}

TEST_CASE_FIXTURE(JsonValueFixture, "`retry` for a failed call depends on its status and body") {
  for (const int status : {0, 408, 409, 429, 500, 503, 529}) CHECK(make_status_failure(status, {}, arena).retry);
  for (const int status : {-1, 200, 400, 401, 402, 403, 404, 413, 422})
    CHECK(!make_status_failure(status, {}, arena).retry);
  CHECK(!make_status_failure(429, "{'code': 'insufficient_quota'}", arena).retry);
  CHECK(make_status_failure(503, "busy", arena).message == "the provider failed: HTTP 503, busy");
}
