// Seeded climbs on several threads at once. The test computes each cost independently in integer nano-units, and the
// ladder's totals must equal its own.

#include <doctest/doctest.h>

#include <algorithm>
#include <gatelang/gatelang.hpp>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

using namespace gatelang;

namespace {

constexpr unsigned thread_count = 4;
constexpr unsigned climbs_per_thread = 150;
constexpr std::uint64_t max_tokens = 50;

Money from_nano_units(std::uint64_t count) { return Money::parse("1e-9") * count; }

/// A plan, and the price per token and per call of each tier in nano-units.
struct PricedPlan {
  Plan plan;
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> prices_by_tier;
};

PricedPlan make_random_plan(std::mt19937& random, bool counts_tokens) {
  PricedPlan priced;
  priced.plan.retry = random() % 3;
  for (std::size_t steps = 1 + random() % 3; steps > 0; --steps) {
    const std::uint64_t token = counts_tokens ? 1 + random() % 9 : 0, call = 1 + random() % 200;
    Step step{"t" + std::to_string(steps), "m", Price{from_nano_units(token * 1'000'000), {}, from_nano_units(call)}};
    step.correct = random() % 3;
    if (random() % 3 == 0) step.charge = from_nano_units(777);
    priced.prices_by_tier[step.tier] = {token, call};
    priced.plan.steps.push_back(step);
  }
  return priced;
}

struct SimulationResult {
  Receipt receipt;
  bool ok = false;
  std::vector<std::uint64_t> costs;
};

SimulationResult simulate_climb(const Ladder& ladder, const PricedPlan& priced, std::mt19937& random,
                                std::int64_t now) {
  const char* const answers[] = {R"({"n": 1})", R"({"n": "1"})", R"({"n": 99})", R"({"n": 99})", "{n}", ""};
  SimulationResult simulation;
  Climb climb = ladder.climb();
  while (const auto call = climb.next(now)) {
    const auto [per_token, per_call] = priced.prices_by_tier.at(call->tier);
    const std::uint64_t event = random() % 10, tokens = event < 6 ? random() % max_tokens : 0;
    simulation.costs.push_back(event == 6 ? 0 : per_call + per_token * tokens);
    if (event < 6) climb.answer(answers[event], {Usage{tokens, 0}});
    if (event == 6) climb.fail(429, "", {.cost = Money()});
    if (event == 7 || event == 8) climb.fail(event == 7 ? 503 : 401);
    if (event == 9) climb.abandon();
  }
  simulation.receipt = climb.receipt();
  simulation.ok = climb.result().ok();
  return simulation;
}

template <class Function>
void run_on_threads(Function function) {
  std::vector<std::thread> threads;
  for (unsigned thread = 0; thread < thread_count; ++thread) threads.emplace_back(function, thread);
  for (std::thread& thread : threads) thread.join();
}

/// Assigns `ladders` to the threads in rotation.
std::vector<SimulationResult> simulate_concurrently(const std::vector<Ladder>& ladders, const PricedPlan& priced,
                                                    unsigned seed, std::int64_t now = 0) {
  std::vector<SimulationResult> simulations(thread_count * climbs_per_thread);
  run_on_threads([&](unsigned thread) {
    std::mt19937 random(seed * thread_count + thread);
    for (unsigned index = 0; index < climbs_per_thread; ++index) {
      simulations[thread * climbs_per_thread + index] =
          simulate_climb(ladders[thread % ladders.size()], priced, random, now);
    }
  });
  return simulations;
}

void check_attempts(const std::vector<Attempt>& attempts, const Plan& plan) {
  auto attempt = attempts.begin();
  for (const Step& step : plan.steps) {
    std::map<Reason, std::uint32_t> calls;
    for (; attempt != attempts.end() && attempt->call.tier == step.tier; ++attempt) {
      ++calls[attempt->call.reason];
      if (attempt->call.reason == Reason::retry) CHECK(attempt[-1].gate != Gate::schema);
      if (attempt->outcome != Outcome::rejected) CHECK(attempt + 1 == attempts.end());
    }
    CHECK(calls[Reason::first] <= 1);
    CHECK(calls[Reason::retry] <= plan.retry);
    CHECK(calls[Reason::correction] <= step.correct);
  }
  CHECK(attempt == attempts.end());
}

/// Returns the independently computed total cost.
Money check_receipts(const std::vector<SimulationResult>& simulations, const Plan& plan) {
  Money total;
  for (const auto& [receipt, ok, costs] : simulations) {
    Money spent, expected_charge;
    for (const std::uint64_t cost : costs) spent += from_nano_units(cost);
    if (ok) {
      const auto step = std::ranges::find(plan.steps, receipt.attempts.back().call.tier, &Step::tier);
      expected_charge = step->charge.value_or(from_nano_units(costs.back()));
    }
    CHECK(receipt.attempts.size() == costs.size());
    CHECK(receipt.spent == spent);
    CHECK(receipt.charged == expected_charge);
    CHECK((receipt.stop == Stop::answered) == ok);
    check_attempts(receipt.attempts, plan);
    total += spent;
  }
  return total;
}

Money sum_metric(const Counters& counters, const std::string& metric) {
  const std::string text = counters.prometheus(), start = "\ngatelang_" + metric + "_total{";
  Money total;
  for (std::size_t offset = text.find(start); offset != std::string::npos; offset = text.find(start, offset + 1)) {
    const std::size_t value = text.find("} ", offset) + 2;
    total += Money::parse(text.substr(value, text.find('\n', value) - value));
  }
  return total;
}

Guard make_digit_guard() {
  return Rules::compile("guard g v1 { output { n: int in 0..9 } on failure degrade { n: 0 } }").guard();
}

}  // namespace

TEST_CASE("receipts, the account and the counters equal the independently computed totals" *
          doctest::test_suite("concurrency")) {
  const Guard guard = make_digit_guard();
  for (unsigned seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const PricedPlan priced = make_random_plan(random, true);
    const Ladder shared(guard, {.plan = priced.plan});
    const std::vector<SimulationResult> simulations = simulate_concurrently({shared}, priced, seed);
    const Money spent = check_receipts(simulations, priced.plan);
    Money charged;
    std::uint64_t calls = 0;
    for (const SimulationResult& simulation : simulations) {
      charged += simulation.receipt.charged;
      calls += simulation.costs.size();
    }
    CHECK(shared.account().spent(0) == spent);
    CHECK(sum_metric(shared.counters(), "spent") == spent);
    CHECK(sum_metric(shared.counters(), "charged") == charged);
    CHECK(sum_metric(shared.counters(), "answers").text() == std::to_string(calls));
    CHECK(sum_metric(shared.counters(), "climbs").text() == std::to_string(simulations.size()));

    const Ladder first(guard, {.plan = priced.plan}), second(guard, {.plan = priced.plan});
    simulate_concurrently({first, second}, priced, seed);
    first.counters().merge_json(second.counters().json());
    CHECK(first.counters().json() == shared.counters().json());
  }
}

TEST_CASE("each day's budget is exceeded by at most the token cost of the calls in flight" *
          doctest::test_suite("concurrency")) {
  const Guard guard = make_digit_guard();
  for (unsigned seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const bool counts_tokens = seed % 2 == 0;
    PricedPlan priced = make_random_plan(random, counts_tokens);
    const Money budget =
        from_nano_units(300 + random() % 200) * (1 + priced.prices_by_tier.rbegin()->second.second / 2);
    priced.plan.budget = budget;
    Account account;
    for (const std::int64_t now : {0, 86'400}) {
      const Ladder ladder(guard, {.plan = priced.plan, .account = account});
      const std::vector<SimulationResult> simulations = simulate_concurrently({ladder}, priced, seed, now);
      const Money spent = check_receipts(simulations, priced.plan);
      account = Account::restore(account.json());
      CHECK(account.spent(now) == spent);
      CHECK(spent <= budget + from_nano_units(counts_tokens ? thread_count * max_tokens * 9 : 0));
      CHECK(spent + from_nano_units(thread_count * 200) >= budget);
      CHECK(std::ranges::any_of(
          simulations, [](const SimulationResult& simulation) { return simulation.receipt.stop == Stop::budget; }));
    }
  }
}

TEST_CASE("a climb that is destroyed with a pending call still records its cost" * doctest::test_suite("concurrency")) {
  const Ladder ladder(make_digit_guard(), {.plan = Plan{.steps = {{"t", "m", Price{.call = from_nano_units(3)}}}}});
  run_on_threads([&](unsigned) {
    for (unsigned index = 0; index < climbs_per_thread; ++index) ladder.climb().next(0);
  });
  const Money spent = from_nano_units(3 * thread_count * climbs_per_thread);
  CHECK(ladder.account().spent(0) == spent);
  CHECK(sum_metric(ladder.counters(), "spent") == spent);
  CHECK(sum_metric(ladder.counters(), "charged") == Money());
  CHECK(ladder.counters().json().find(R"("abandoned":600)") != std::string::npos);
}
