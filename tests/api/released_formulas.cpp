// The formulas that a Result returns.

#include <doctest/doctest.h>

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/gatelang.hpp"

namespace {

std::vector<gatelang::Formula> release_formulas(std::string_view expression) {
  const auto rules = gatelang::Rules::compile(R"(
    set Function { round }
    guard form v1 {
      output {
        fields: [{ id: string, type: string, default?: number }]
        total:  formula over fields by id typed type calls Function
      }
      on failure degrade { fields: [{ id: "a", type: "int" }], total: "a + 1" }
    })");
  const std::string fields = R"([{"id": "a", "type": "number"}, {"id": "b", "type": "number", "default": 4}])";
  return rules.guard("form")
      .check(R"({"fields": )" + fields + R"(, "total": ")" + std::string(expression) + "\"}")
      .formulas();
}

}  // namespace

TEST_CASE("a released formula outlives its result and its rules") {
  const gatelang::Formula formula = release_formulas("round(a / b)").at(0);
  CHECK(formula.name() == "total");
  CHECK(formula.path() == "$.total");
  CHECK(formula.text() == "round(a / b)");
  CHECK(formula.calls().value().at(0) == "round");
  CHECK(formula.evaluate_json(R"({"a": "20"})").value().as_double() == 5);
}

TEST_CASE("try_evaluate returns the failure of a released formula") {
  const gatelang::Formula formula = release_formulas("a / b").at(0);
  CHECK(formula.try_evaluate({1, 0}).error().code() == "not_evaluable");
  CHECK(formula.try_evaluate_json("[").error().code() == "bad_input");
  // An invalid value is not an omitted one, so it does not get the default.
  CHECK(formula.try_evaluate({1, std::numeric_limits<double>::quiet_NaN()}).error().code() == "bad_input");
}

TEST_CASE("a fallback releases its own formulas") {
  const gatelang::Formula formula = release_formulas("a / 0").at(0);
  CHECK(formula.inputs().at(0).type == "int");
  CHECK(formula.evaluate({1}).value().as_double() == 2);
}
