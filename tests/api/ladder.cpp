#include <doctest/doctest.h>

#include <gatelang/gatelang.hpp>
#include <string>

using namespace gatelang;

namespace {

Guard make_ladder_guard(const std::string& ladder) {
  return Rules::compile(
             "given most: int\nguard g v2 {\noutput { n: int  rule small: n <= most }\n"
             "on failure escalate { n: 0 }\n" +
             ladder + "\n}")
      .guard();
}

const char* const two_steps = R"(ladder {
  step cheap  "small-1" price 0.15 in, 0.60 out   correct 1
  step strong "large-3" price 3 in, 15 out   charge 0.05   retry 0
  budget 25 per day
})";

Given make_given() { return Given::parse(R"({"most": 5})"); }

}  // namespace

TEST_CASE("a ladder block becomes a plan") {
  const Ladder ladder(make_ladder_guard(R"(ladder {
    step cheap  "small-1" price 0.15 in, 0.60 out   correct 1
    step strong "large-3" price 3 in, 15 out   charge 0.05   retry 0
    step local  "tiny"    price 0.001 per call
    retry 2
    budget 25 per day
  })"));
  CHECK(ladder.plan().json() == Plan::parse(R"({"retry": 2, "budget": 25, "steps": [
    {"tier": "cheap", "model": "small-1", "price": {"input": 0.15, "output": 0.6}, "correct": 1},
    {"tier": "strong", "model": "large-3", "price": {"input": 3, "output": 15}, "charge": 0.05, "retry": 0},
    {"tier": "local", "model": "tiny", "price": {"call": 0.001}}]})")
                                    .json());
}

TEST_CASE("the host's plan replaces the file's, and one of them is needed") {
  const Plan plan{.steps = {{.tier = "host", .model = "m"}}};
  CHECK(Ladder(make_ladder_guard(two_steps), {.plan = plan}).plan().steps.at(0).tier == "host");
  CHECK_THROWS_WITH_AS(Ladder(make_ladder_guard("")), "guard `g` has no `ladder` block, and no plan was passed", Error);
  CHECK_THROWS_WITH_AS(Ladder(make_ladder_guard(""), {.plan = Plan()}), "plan: a ladder needs at least one step",
                       Error);
}

TEST_CASE("a fallback is a failed step, and the step's charge is what the user owes") {
  const Ladder ladder(make_ladder_guard(two_steps));
  Climb climb = ladder.climb(make_given());
  const Bill bill{Usage{1000, 100}};
  CHECK(climb.next(0)->correction.empty());
  CHECK(climb.answer(R"({"n": 9})", bill).code() == "small");
  CHECK(climb.next(0)->correction.find(R"("code":"small")") != std::string::npos);
  climb.answer(R"({"n": 8})", bill);
  CHECK_THROWS_AS(climb.result(), Error);
  CHECK(climb.next(0)->json() ==
        R"({"tier":"strong","model":"large-3","attempt":3,"reason":"first","correction":null})");
  climb.respond(R"({"model": "large-3-0301", "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
    "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "{\"n\": \"4\"}"}}]})");
  CHECK_FALSE(climb.next(0));
  CHECK(climb.receipt().spent.text() == "0.00492");
  CHECK(climb.receipt().charged.text() == "0.05");
  CHECK(climb.take_result().value().json() == R"({"n":4})");
  CHECK_THROWS_AS(climb.result(), Error);
  CHECK(ladder.counters().prometheus().find(R"(tier="strong",model="large-3",field="$.n",action="coerced")") !=
        std::string::npos);
}

TEST_CASE("a budget that is exhausted before the first call returns the guard's posture") {
  const Account account = Account::restore(R"({"day": "1970-01-01", "spent": "25"})");
  const Ladder ladder(make_ladder_guard(two_steps), {.account = account});
  Climb climb = ladder.climb(make_given());
  CHECK_FALSE(climb.next(86'399));
  CHECK(climb.receipt().json() == R"({"stop":"budget","spent":"0","charged":"0","attempts":[]})");
  CHECK(climb.result().outcome() == Outcome::fallback);
  CHECK(climb.result().posture() == Posture::escalate);
  CHECK(climb.result().code() == "budget");
  CHECK(ladder.climb(make_given()).next(86'400));
}

TEST_CASE("an invalid call by the host throws, and leaves the climb unchanged") {
  const Ladder ladder(make_ladder_guard(two_steps));
  CHECK_THROWS_AS(ladder.climb(), GivenError);
  CHECK_THROWS_AS(ladder.climb(Given::parse(R"({"most": "5"})")), GivenError);
  CHECK(ladder.counters().json() == Counters().json());

  Climb climb = ladder.climb(make_given());
  CHECK_THROWS_AS(climb.answer(R"({"n": 1})", {Usage()}), Error);
  CHECK_THROWS_AS(climb.next(1'800'000'000'000), Error);
  CHECK(climb.next(0)->attempt == 1);
  CHECK_THROWS_AS(climb.next(0), Error);
  CHECK_THROWS_AS(climb.answer(R"({"n": 1})"), Error);
  CHECK(climb.answer(R"({"n": 1})", {.cost = Money::parse("0.5")}).ok());
  climb.abandon();
  CHECK(
      climb.receipt().json() ==
      R"({"stop":"answered","spent":"0.5","charged":"0.5","attempts":[{"tier":"cheap","model":"small-1",)"
      R"("attempt":1,"reason":"first","correction":null,"outcome":"accepted","gate":null,"code":null,"cost":"0.5"}]})");
}

TEST_CASE("counters record results without a ladder, and a failed merge changes nothing") {
  Counters counters;
  counters.record(make_ladder_guard("").check(R"({"n": 9})", make_given()), "", "m", {.cost = Money::parse("3e19")});
  counters.merge(counters);
  const std::string doubled_json = counters.json();
  CHECK(
      doubled_json.find(R"("fallback":2,"rejected":0,"escalated":0},"input_tokens":0,"output_tokens":0,"priced":2)") !=
      std::string::npos);
  CHECK_THROWS_AS(counters.merge_json(doubled_json), Error);
  CHECK_THROWS_AS(counters.merge_json("{}"), Error);
  CHECK(counters.json() == doubled_json);
}
