#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "metrics/counter_set.hpp"

using namespace gatelang;
using namespace gatelang::runtime;

namespace {

CheckResult make_order_result(Outcome outcome, std::vector<runtime::Finding> findings = {}) {
  CheckResult result;
  result.guard = "order";
  result.version = 3;
  result.outcome = outcome;
  result.findings = std::move(findings);
  if (!result.ok()) {
    result.gate = Gate::rule;
    result.code = "total";
  }
  return result;
}

runtime::Finding make_coercion(std::string_view field) {
  return {.gate = Gate::schema, .action = Action::coerced, .code = "quoted", .field = field};
}

const GuardCounts& get_order_counts(const CounterSet& counters) { return counters.guards().at("order").at(3); }

}  // namespace

TEST_CASE("money reads and writes exactly") {
  const std::pair<const char*, const char*> cases[] = {
      {"0", "0"},
      {"-0.0", "0"},
      {"0e400", "0"},
      {"0.60", "0.6"},
      {"100", "100"},
      {"1.5e-7", "0.00000015"},
      {"25E2", "2500"},
      {"1e-18", "0.000000000000000001"},
      {"0.1000000000000000000000000", "0.1"},
      {"99999999999999999999.999999999999999999", "99999999999999999999.999999999999999999"}};
  for (const auto& [input, expected] : cases) CHECK(Money::parse(input).text() == expected);
  for (const char* invalid : {"", " 1", "$1", "1,000", ".5", "-1", "NaN", "1e20", "1e-19", "1e999999999999999999999",
                              "1e-999999999999999999999"}) {
    CAPTURE(invalid);
    CHECK_THROWS_AS(Money::parse(invalid), std::invalid_argument);
  }
  CHECK(Money::nearest("2.1299999999999997e-05").text() == "0.0000213");
  CHECK(Money::nearest("1e-300") == Money());
}

TEST_CASE("money adds up exactly, and never wraps") {
  CHECK(Money::parse("0.1") + Money::parse("0.2") == Money::parse("0.3"));
  CHECK((Money::parse("19.99") * 3).text() == "59.97");
  CHECK(Money::parse("2").divided_by(3).text() == "0.666666666666666667");
  const Money large = Money::parse("6e19");
  CHECK_THROWS_AS(large + large, std::overflow_error);
  CHECK_THROWS_AS(large * UINT64_MAX, std::overflow_error);
  CHECK_THROWS_AS(Money() - large, std::overflow_error);
  CHECK_THROWS_AS(large.divided_by(0), std::overflow_error);
}

TEST_CASE("a counter set counts outcomes, failures, findings and cost") {
  CounterSet counters;
  const Bill bill{Usage{10, 5}, Money::parse("0.1")};
  counters.record_result(make_order_result(Outcome::repaired, {make_coercion("$[].n"), make_coercion("$[].n")}),
                         {"cheap", "m"}, bill);
  counters.record_result(make_order_result(Outcome::rejected), {"cheap", "m"}, bill);
  counters.record_result(make_order_result(Outcome::accepted), {"cheap", "m"});
  CHECK(counters.to_json() ==
        R"({"format":1,"guards":[{"guard":"order","version":3,)"
        R"("climbs":{"answered":0,"exhausted":0,"budget":0,"abandoned":0,"escalated":0},"charged":"0","models":[)"
        R"({"tier":"cheap","model":"m","outcomes":{"accepted":1,"repaired":1,"fallback":0,"rejected":1,"escalated":0},)"
        R"("input_tokens":20,"output_tokens":10,"priced":2,"spent":"0.2",)"
        R"("failures":[{"gate":"rule","code":"total","count":1}],"fields":[{"field":"$[].n","findings":[)"
        R"({"action":"coerced","gate":"schema","code":"quoted","count":2,"answers":1}]}],"findings_omitted":0}]}]})");
  const std::string text = counters.to_prometheus();
  for (const char* line : {
           "# TYPE gatelang_answers_total counter\n",
           R"(gatelang_failures_total{guard="order",version="3",tier="cheap",model="m",gate="rule",code="total"} 1)",
           R"(model="m",field="$[].n",action="coerced",gate="schema",code="quoted"} 2)",
           R"(gatelang_spent_total{guard="order",version="3",tier="cheap",model="m"} 0.2)",
       }) {
    CHECK_MESSAGE(text.find(line) != std::string::npos, line);
  }
}

TEST_CASE("model names are escaped, and round-trip through JSON") {
  CounterSet counters;
  for (const std::string& model : {std::string("a\"} 9\nb\\"), std::string("\xff\x1b[2J"), std::string(9999, 'x')}) {
    counters.record_result(make_order_result(Outcome::accepted), {"", model}, {Usage{UINT64_MAX, UINT64_MAX}});
  }
  const std::string text = counters.to_prometheus();
  CHECK(text.find(R"(model="a\"} 9\\nb\\")") != std::string::npos);
  CHECK(text.find(R"(model="other")") != std::string::npos);
  CHECK(text.find_first_of("\xff\x1b") == std::string::npos);
  CHECK(CounterSet::parse(counters.to_json()).to_json() == counters.to_json());
}

TEST_CASE("beyond the label limits, any order of recording and merging gives the same counts") {
  std::mt19937 random(5);
  std::vector<std::pair<std::string, std::string>> answers;
  for (int index = 0; index < 3000; ++index) {
    answers.emplace_back(index % 3 == 0 ? "m" : "m" + std::to_string(random() % 400),
                         "$." + std::to_string(random() % 500));
  }
  const auto count_in_shards = [&](std::size_t count) {
    std::ranges::shuffle(answers, random);
    std::vector<CounterSet> shards(count);
    for (const auto& [model, field] : answers) {
      shards[random() % count].record_result(make_order_result(Outcome::repaired, {make_coercion(field)}), {"", model});
    }
    shards[0].record_result(make_order_result(Outcome::accepted), {"strong", "a-long-name-from-a-ladder"});
    CounterSet total;
    for (const CounterSet& shard : shards) total.merge(CounterSet::parse(shard.to_json()));
    return total;
  };
  const CounterSet unsharded = count_in_shards(1);
  for (const std::size_t shards : {1, 2, 7}) CHECK(count_in_shards(shards).to_json() == unsharded.to_json());

  const auto& models = get_order_counts(unsharded).models;
  CHECK(models.size() == CounterSet::max_models + 1);
  CHECK(models.begin()->first.tier == "strong");
  CHECK(models.at({"", "m"}).fields.size() == CounterSet::max_fields + 1);
  std::uint64_t findings = 0;
  for (const auto& model : models) {
    for (const auto& field : model.second.fields) findings += field.second.begin()->second.count;
  }
  CHECK(findings == answers.size());
}

TEST_CASE("invalid saved counters throw an error that names the path") {
  CHECK_THROWS_WITH(CounterSet::parse("[]"), "counters: expected an object, got a list");
  CHECK_THROWS_WITH(CounterSet::parse(R"({"format":2})"),
                    "counters.format: this release reads only format 1, but the counters have format 2");
  CHECK_THROWS_WITH(CounterSet::parse(R"({"format":1,"guards":[{"version":-1}]})"),
                    "counters.guards[0].version: expected an integer from 0 to 4294967295, got -1");
  CHECK_THROWS_AS(CounterSet::parse(R"({"format":1,"guards":[)"), std::invalid_argument);
}
