// Error bodies, Retry-After and cached input.

#include <doctest/doctest.h>

#include <chrono>
#include <cstdint>
#include <gatelang/gatelang.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace {

using namespace std::chrono_literals;

/// 2026-03-01T12:00:00Z.
constexpr std::int64_t climb_start_time = 1'772'366'400;

gatelang::Climb start_priced_climb(const std::string& price = "3 in, 15 out") {
  const std::string source = "guard g v1 { output int  ladder { step a \"m\" price " + price + "\nstep b \"n\" } }";
  gatelang::Climb climb = gatelang::Ladder(gatelang::Rules::compile(source).guard()).climb();
  climb.next(climb_start_time);
  return climb;
}

std::string compute_answer_cost(const std::string& price, gatelang::Usage usage) {
  gatelang::Climb climb = start_priced_climb(price);
  climb.answer("1", {.usage = usage});
  return climb.receipt().spent.text();
}

}  // namespace

TEST_CASE("a failed call is classified by its status and its body") {
  const std::tuple<int, std::string_view, std::string_view> cases[] = {
      {429, R"({"error": {"code": "project_spend_limit_exceeded"}})", "quota_exhausted"},
      {429, "Error code: 429 - {'error': {'code': 'billing_not_active'}}", "quota_exhausted"},
      {429, R"(429 {"type": "error", "error": {"details": {"error_code": "enforced_spend_limit_reached"}}})",
       "quota_exhausted"},
      {429, R"({"error": {"message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED"}})",
       "rate_limited"},
      {400, R"({"object": "error", "message": "This model's maximum context length is 8192 tokens."})", "token_limit"},
      {400, R"({"error": {"code": "bio_policy"}})", "filtered"},
      {400, R"({"error": {"code": "tool_use_failed", "type": "invalid_request_error"}})", "garbled"},
      {400, R"(the INTERNAL value {"status": "UNAVAILABLE"} is not allowed)", "request_error"},
      {200, R"({"error": {"code": 8, "message": "Failed."}})", "rate_limited"},
      {503, R"({"error": )", "server_error"},
      {0, R"({"error": {"code": "insufficient_quota"}})", "timeout"},
  };
  for (const auto& [status, body, expected_code] : cases) {
    gatelang::Climb climb = start_priced_climb();
    climb.fail(status, body);
    CHECK_MESSAGE(climb.receipt().attempts.back().code == std::string(expected_code), std::string(body));
  }
}

TEST_CASE("a retry waits for Retry-After") {
  const std::pair<std::string_view, std::chrono::milliseconds> cases[] = {
      {"", 0s},
      {" 7 ", 7s},
      {"0.25", 250ms},
      {"60", 60s},
      {"-5", 0s},
      {"soon", 0s},
      {"Sun, 01 Mar 2026 12:00:30 GMT", 30s},
      {"Sun, 01 Mar 2026 11:00:00 GMT", 0s},
  };
  for (const auto& [header, expected_delay] : cases) {
    gatelang::Climb climb = start_priced_climb();
    climb.fail(429, {}, {}, header);
    const bool is_expected = climb.get_retry_delay() == expected_delay;
    CHECK_MESSAGE(is_expected, std::string(header));
  }
}

TEST_CASE("a Retry-After over the limit moves to the next step with no delay") {
  for (const char* header : {"60.001", "1e999", "Mon, 02 Mar 2026 00:00:00 GMT"}) {
    gatelang::Climb climb = start_priced_climb();
    climb.fail(503, {}, {}, header);
    CHECK(!climb.get_retry_delay().has_value());
    CHECK(climb.next(climb_start_time).value().tier == "b");
  }
}

TEST_CASE("cached input has its own price, which defaults to the input price") {
  constexpr gatelang::Usage usage{1000, 200, 800, 100};
  CHECK(compute_answer_cost("3 in, 15 out", usage) == "0.006");
  CHECK(compute_answer_cost("3 in, 15 out, 0 cache_read", usage) == "0.0036");
  CHECK(compute_answer_cost("3 in, 15 out, 0.3 cache_read, 3.75 cache_write, 1 per call", usage) == "1.003915");
  CHECK_THROWS_WITH_AS(compute_answer_cost("3 in, 15 out", {100, 0, 80, 30}),
                       doctest::Contains("exceeds input_tokens (100)"), gatelang::Error);
}

TEST_CASE("cache prices survive a plan's JSON") {
  const auto plan = gatelang::Plan::parse(
      R"({"steps": [{"tier": "a", "model": "m", "price": {"cache_read": 0.3, "cache_write": 4}}]})");
  const gatelang::Price price = gatelang::Plan::parse(plan.json()).steps.at(0).price.value();
  CHECK(price.counts_tokens());
  CHECK(price.of({3'000'000, 0, 1'000'000, 1'000'000}).text() == "4.3");
}
