// Registrations of the functions that a rule file declares with `extern fn`.

#include <doctest/doctest.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gatelang/gatelang.hpp"

namespace gatelang {
namespace {

constexpr const char* stock_rules = R"(
  extern fn get_stock(item: string, shelf: number): int
  guard order v1 { output string where get_stock(it, 1) > 0 })";

Options make_function_options(std::string name, std::vector<std::string> parameters, std::string returns,
                              Datum result = 1) {
  Options options;
  options.functions.push_back({std::move(name), std::move(parameters), std::move(returns),
                               [result](std::span<const Value>) { return result; }});
  return options;
}

void check_stock_error(const Options& options, const char* phrase) {
  CHECK_THROWS_WITH_AS(Rules::compile(stock_rules, "rules", options), doctest::Contains(phrase), RuleError);
}

TEST_CASE("an extern fn calls a compatible registration") {
  for (const Options& options : {make_function_options("get_stock", {"string", "number"}, "int"),
                                 make_function_options("get_stock", {"any", "any"}, "any")})
    CHECK(Rules::compile(stock_rules, "rules", options).guard().check(R"("tea")").ok());
}

TEST_CASE("a missing or incompatible registration of an extern fn is an error at load") {
  check_stock_error({}, "has not registered the extern function `get_stock`");
  check_stock_error(make_function_options("get_stock", {"string"}, "int"), "the parameter count is 2 here, but 1");
  check_stock_error(make_function_options("get_stock", {"string", "int"}, "int"), "the parameter `shelf`");
  check_stock_error(make_function_options("get_stock", {"date", "number"}, "int"), "the parameter `item`");
  check_stock_error(make_function_options("get_stock", {"string", "number"}, "number"), "the result is an int");
}

TEST_CASE("a tool loads an unregistered extern fn, and a call of it throws") {
  Options options;
  options.allow_unregistered_functions = true;
  const Guard guard = Rules::compile(stock_rules, "rules", options).guard();
  CHECK_THROWS_WITH_AS(guard.check(R"("tea")"), doctest::Contains("`get_stock`"), UnregisteredFunctionError);
  CHECK(guard.check("[]").code() == "wrong_type");
}

TEST_CASE("the result of an extern fn must have the declared shape") {
  const auto check_result = [](const char* json) {
    return Rules::compile("extern fn get_row(): { tags: [string] } guard g v1 { output { a: int, row = get_row() } }",
                          "rules", make_function_options("get_row", {}, "any", Datum::Json{json}))
        .guard()
        .check(R"({"a": 1})");
  };
  CHECK(check_result(R"({"tags": ["a"]})").ok());
  CHECK(check_result(R"({"tags": [1]})").code() == "host_function");
  CHECK(check_result("{}").code() == "host_function");
}

TEST_CASE("an fn cannot have the name of a host function") {
  CHECK_THROWS_WITH_AS(Rules::compile("fn get_one(): int = 1", "rules", make_function_options("get_one", {}, "int")),
                       doctest::Contains("already a host function"), RuleError);
}

TEST_CASE("a host can replace parse_number") {
  const Rules rules = Rules::compile("guard g v1 { output { a: string, b = parse_number(a) } }", "rules",
                                     make_function_options("parse_number", {"string"}, "int", 7));
  CHECK(rules.guard().check(R"({"a": "3"})").value()["b"].json() == "7");
}

}  // namespace
}  // namespace gatelang
