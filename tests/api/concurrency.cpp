// Handles that are shared among threads. CI also runs this suite under ThreadSanitizer.

#include <doctest/doctest.h>

#include <atomic>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "gatelang/gatelang.hpp"

using namespace gatelang;

namespace {

constexpr int worker_count = 4;

/// Calls `function(worker_index)` on `worker_count` threads that start together.
template <class Function>
void run_in_parallel(Function function) {
  std::latch start(worker_count);
  std::vector<std::thread> threads;
  for (int index = 0; index < worker_count; ++index) {
    threads.emplace_back([&, index] {
      start.arrive_and_wait();
      function(index);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

/// Returns rules whose version is also the maximum of `n`.
Rules compile_versioned_rules(int version) {
  const std::string number = std::to_string(version);
  return Rules::compile("guard n v" + number + " { output { n: int in 0.." + number + " } }");
}

}  // namespace

TEST_SUITE("concurrency") {
  TEST_CASE("threads share a guard, prepared given data and counters") {
    const Guard guard = Rules::compile(R"(
      given rows: [{ id: string, title: string }]
      guard pick v1 { output { id: ref rows by id as row, note: string where it matches /^\w+$/, title = row.title } })")
                            .guard();
    const Given given = guard.prepare(Given::parse(R"({"rows": [{"id": "a", "title": "First"}]})"));
    const auto check_answers = [&](Counters& counters) {
      for (int iteration = 0; iteration < 50; ++iteration) {
        counters.record(guard.check(R"({"id": "a", "note": "fine"})", given));
        counters.record(guard.check(R"({"id": "b", "note": "fine"})", given));
      }
    };
    Counters actual;
    run_in_parallel([&](int) { check_answers(actual); });
    Counters expected;
    for (int index = 0; index < worker_count; ++index) check_answers(expected);
    CHECK(actual.json() == expected.json());
    CHECK(actual.json().contains("unknown_id"));
  }

  TEST_CASE("each check uses one version of the rules while they are replaced") {
    LiveRules live(compile_versioned_rules(1));
    std::atomic<int> mismatch_count = 0;
    std::atomic<bool> is_done = false;
    run_in_parallel([&](int index) {
      if (index == 0) {
        for (int iteration = 0; iteration < 40; ++iteration) live.replace(compile_versioned_rules(1 + iteration % 2));
        is_done = true;
      }
      for (int iteration = 0; iteration < 100 || !is_done; ++iteration) {
        const Result result = live.guard("n").check(R"({"n": 2})");
        if (result.ok() != (result.version() == 2)) ++mismatch_count;
      }
    });
    CHECK(mismatch_count == 0);
  }

  TEST_CASE("concurrent reloads never activate older rules") {
    // The reader runs inside each reload, so the version increases in the order of the reloads.
    int last_version = 0;
    Options options;
    options.read_import = [&](const std::string&) { return "const VERSION = " + std::to_string(++last_version); };
    LiveRules live("tests/data/live_version.guard", options);
    const auto get_version = [&] { return live.guard().check("{}").value()["version"].as_int(); };
    std::atomic<int> regression_count = 0;
    run_in_parallel([&](int) {
      for (int iteration = 0; iteration < 5; ++iteration) {
        const auto previous_version = get_version();
        live.reload();
        if (get_version() <= previous_version) ++regression_count;
      }
    });
    CHECK(regression_count == 0);
    CHECK(get_version() == 1 + 5 * worker_count);
  }

  TEST_CASE("concurrent compilations keep their own selection of standard junk lists") {
    std::atomic<int> mismatch_count = 0;
    run_in_parallel([&](int index) {
      const bool allows_refusals = index % 2 == 0;
      const std::string rules =
          std::string("guard g v1 { output string junk default") + (allows_refusals ? " - Refusals }" : " }");
      for (int iteration = 0; iteration < 5; ++iteration) {
        if (Rules::compile(rules).guard().check(R"("I cannot provide that.")").ok() != allows_refusals)
          ++mismatch_count;
      }
    });
    CHECK(mismatch_count == 0);
  }

  TEST_CASE("threads make the first calls of one Tools, which compiles each tool on first use") {
    for (int iteration = 0; iteration < 5; ++iteration) {
      const Tools tools = Tools::compile(R"([
        {"name": "save", "input_schema": {"type": "object", "properties": {"n": {"type": "integer"}}}},
        {"name": "broken", "input_schema": {"$ref": "#/missing"}}])");
      std::vector<std::string> outputs(worker_count);
      run_in_parallel([&](int index) {
        outputs[index] = tools.check("save", R"({"n": "3"})").value().json();
        outputs[index].append(" ").append(tools.check("broken", "{}").code());
        outputs[index].append(" ").append(tools.check("other", "{}").code());
      });
      for (const std::string& output : outputs) CHECK(output == R"({"n":3} bad_definition unknown_tool)");
    }
  }

  TEST_CASE("concurrent climbs do not exceed a shared budget") {
    const Plan plan = Plan::parse(R"({"steps": [{"tier": "a", "model": "m", "price": {"call": 1}}], "budget": 30})");
    const Ladder ladder(Rules::compile("guard g v1 { output int }").guard(), {.plan = plan});
    std::atomic<int> answered_count = 0;
    run_in_parallel([&](int) {
      for (int iteration = 0; iteration < 20; ++iteration) {
        Climb climb = ladder.climb();
        while (climb.next(0)) climb.answer("1");
        if (climb.result().ok()) ++answered_count;
      }
    });
    CHECK(answered_count == 30);
    CHECK(ladder.account().spent(0).text() == "30");
  }
}
