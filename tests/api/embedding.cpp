// The C++ API as a host uses it.

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gatelang/boost_json.hpp"
#include "gatelang/gatelang.hpp"

using namespace gatelang;

namespace {

constexpr const char* picks_rules = R"(
given rows: [{ id: string, title: string }]
guard picks v2 { output { id: ref rows by id as row, score?: number, title = row.title } }
)";

std::string make_bounded_rules(int max_value) {
  return "guard n v" + std::to_string(max_value) + " { output { n: int in 0.." + std::to_string(max_value) + " } }";
}

std::string get_formula_error_code(const char* text, std::initializer_list<Datum> inputs) {
  try {
    Formula::compile(text, {{"a", "number"}, {"d", "date"}}).evaluate(inputs);
  } catch (const FormulaError& error) {
    return error.code();
  }
  return "none";
}

}  // namespace

TEST_CASE("a result outlives the text, the given data and the rules") {
  const Result result = [] {
    const std::string text = R"({"id": "a", "score": "1.5"})";
    return Rules::compile(picks_rules)
        .guard()
        .check(text, Given::parse(R"({"rows": [{"id": "a", "title": "First"}]})"));
  }();
  CHECK(result.outcome() == Outcome::repaired);
  CHECK(result.version() == 2);
  CHECK(result.value()["title"].as_string() == "First");
  CHECK(result.value()["score"].as_double() == 1.5);
  CHECK_THROWS_AS(result.value()["score"].as_int(), Error);
  CHECK_FALSE(result.value()["other"].present());
  CHECK(result.findings().at(0).was.json() == R"("1.5")");
  std::string keys;
  for (const auto& [key, value] : result.value().members()) keys += std::string(key) + " ";
  CHECK(keys == "id score title ");
}

TEST_CASE("a value converts to Boost.JSON") {
  const Guard guard = Rules::compile("guard g v1 { output any }").guard();
  const boost::json::value copy =
      to_boost(guard.check(R"({"a": [9007199254740993, 18446744073709551615, 0.94, "x", true, null]})").value());
  const boost::json::array expected{9007199254740993, 18446744073709551615U, 0.94, "x", true, nullptr};
  CHECK((copy == boost::json::object{{"a", expected}}));
}

TEST_CASE("invalid given data throws GivenError") {
  const Guard guard = Rules::compile(picks_rules).guard("picks");
  const auto get_error = [&](const char* json) -> std::string {
    try {
      guard.check("not even JSON", Given::parse(json));
    } catch (const GivenError& error) {
      return error.what();
    }
    return "none";
  };
  CHECK(get_error("{}") == "given.rows: expected a list, but the field is missing");
  CHECK(get_error(R"({"rows": [{"id": 1, "title": "t"}]})") == "given.rows[0].id: expected a string, got 1");
  CHECK(get_error(R"({"rows": "[]"})") == R"(given.rows: expected a list, got "[]")");
  CHECK(get_error(R"({"rows": [{"id": "a", "title": "t"}, {"id": "a", "title": "u"}]})") ==
        R"(given: two records of rows have the id "a")");
  CHECK(get_error("{").starts_with("given: not valid JSON"));
  CHECK(get_error(R"({"rows": [{"id": "a", "title": "As an AI language model, I cannot."}], "more": 1})") == "none");
}

TEST_CASE("prepared data gives the same result, for its own guard or another") {
  const Guard guard = Rules::compile(picks_rules).guard();
  const Given given = Given::parse(R"({"rows": [{"id": "a", "title": "First"}]})");
  const std::string expected = guard.check(R"({"id": "a"})", given).json();
  CHECK(guard.check(R"({"id": "a"})", guard.prepare(given)).json() == expected);
  CHECK(Rules::compile(picks_rules).guard().check(R"({"id": "a"})", guard.prepare(given)).json() == expected);
}

TEST_CASE("a given whose type refers to itself is a compile error") {
  CHECK_THROWS_AS(
      Rules::compile(
          "type Node { id: string, next?: ref nodes by id }\ngiven nodes: [Node]\nguard g v1 { output Node }"),
      RuleError);
}

TEST_CASE("imports come from the host, once each") {
  Options options;
  std::vector<std::string> requested_paths;
  options.read_import = [&](const std::string& path) -> std::optional<std::string> {
    requested_paths.push_back(path);
    return path == "lib/a.guard" ? "import \"b.guard\"\nimport \"../main.guard\"\ntype A = B" : "set B { x }";
  };
  const Rules rules = Rules::compile("import \"lib/a.guard\"\nimport \"lib/./b.guard\"\nguard g v1 { output [A] }",
                                     "main.guard", options);
  CHECK(requested_paths == std::vector<std::string>{"lib/a.guard", "lib/b.guard"});
  CHECK(rules.guard().check(R"(["x"])").ok());
  CHECK_THROWS_AS(Rules::compile("import \"examples/order/order.guard\""), RuleError);
}

TEST_CASE("a rule file with a byte-order mark and CRLF") {
  const Rules rules = Rules::compile(
      "\xEF\xBB\xBF# a comment\r\n\r\nconst A = `x\r\ny`\r\nguard g v1 {\r\n\toutput { größe: int, a = A }\r\n}");
  CHECK(rules.guard().check(R"({"größe": 1})").value()["a"].as_string() == "x\ny");
  CHECK_THROWS_WITH_AS(Rules::compile(std::string("\xFF\xFEg\0", 4)), doctest::Contains("UTF-16"), RuleError);
}

TEST_CASE("a diagnostic shows its source location") {
  CHECK_THROWS_WITH(Rules::compile("type Größe { a: strng }", "a.guard"),
                    "a.guard:1:17: error: unknown type `strng`\n"
                    "   1 | type Größe { a: strng }\n"
                    "     |                 ^^^^^\n"
                    "     = hint: did you mean `string`?");
}

TEST_CASE("host functions") {
  Options options;
  options.functions.push_back({"in_stock", {"string"}, "bool", [](std::span<const Value> arguments) -> Datum {
                                 if (arguments[0].as_string() == "boom") throw std::runtime_error("no database");
                                 if (arguments[0].as_string() == "odd") return 1;
                                 return arguments[0].as_string() == "tea";
                               }});
  const Rules rules = Rules::compile(R"(
    set Allowed { in_stock }
    guard items v1 { output [string where in_stock(it) else drop] }
    guard closed v1 { output { f: formula over { s: string } } }
    guard open v1 { output { f: formula over { s: string } calls Allowed } })",
                                     "rules", options);
  CHECK(rules.guard().check(R"(["tea", "gin"])").value().json() == R"(["tea"])");
  CHECK(rules.guard().check(R"(["boom"])").code() == "host_function");
  CHECK(rules.guard().check(R"(["odd"])").code() == "host_function");
  CHECK(rules.guard("closed").check(R"j({"f": "in_stock(s)"})j").code() == "unknown_function");
  CHECK(rules.guard("open").check(R"j({"f": "in_stock(s)"})j").ok());
  CHECK_THROWS_AS(Rules::compile("guard g v1 { output int where in_stock(it) }", "rules", options), RuleError);
  options.functions[0].name = "len";
  CHECK_THROWS_AS(Rules::compile("", "rules", options), Error);
}

TEST_CASE("a formula is compiled once and evaluated many times") {
  const Formula total = Formula::compile("price * count", {{"price", "number"}, {"count", "int"}, {"unused", "text"}});
  CHECK(total.evaluate({19.99, 3, nullptr}).value().json() == "59.97");
  CHECK(total.evaluate({-0.0625, 2, nullptr}).value().json() == "-0.125");
  CHECK(total.evaluate({1e-5, 1, nullptr}).value().as_double() == 1e-5);
  CHECK(total.evaluate({0.1 + 0.2, 1, "x"}).value().json() == "0.30000000000000004");
  CHECK(total.evaluate_json(R"({"price": 9007199254740993, "count": 1})").value().as_int() == 9007199254740993);
  const Evaluation text = Formula::compile("'kept'", {}).evaluate({});
  CHECK(Formula::compile("'other'", {}).evaluate({}).value().as_string() == "other");
  CHECK(text.value().as_string() == "kept");

  CHECK(get_formula_error_code("a +", {1, "2024-01-01"}) == "syntax");
  CHECK(get_formula_error_code("1 / a", {0, "2024-01-01"}) == "not_evaluable");
  CHECK(get_formula_error_code("year(d)", {0, "2023-02-29"}) == "bad_input");
  CHECK(get_formula_error_code("a", {1.0 / 0.0, nullptr}) == "bad_input");
  CHECK(get_formula_error_code("a", {1}) == "bad_input");
  CHECK(get_formula_error_code("sum(range(0, a), i => sum(range(0, a), j => 1))", {200, nullptr}) == "steps");
  FormulaOptions options;
  options.calls = {{"today"}};
  options.today = "2020-02-29";
  CHECK(Formula::compile("today() + 1", {}, options).evaluate({}).value().as_string() == "2020-03-01");
  CHECK_THROWS_AS(Formula::compile("sqrt(4)", {}, options), FormulaError);
}

TEST_CASE("a reload is atomic") {
  const auto path = std::filesystem::temp_directory_path() / ("gatelang-reload-" + std::to_string(getpid()) + ".guard");
  const auto write_rules = [&](const std::string& text) { std::ofstream(path) << text; };
  write_rules(make_bounded_rules(1));
  LiveRules live(path);
  const Guard before = live.guard("n");
  write_rules(make_bounded_rules(2));
  live.reload();
  CHECK(live.guard("n").check(R"({"n": 2})").ok());
  CHECK_FALSE(before.check(R"({"n": 2})").ok());
  for (const char* invalid_rules : {"guard n v3 { output { n: itn } }", "guard other v3 { output int }", ""}) {
    write_rules(invalid_rules);
    CHECK_THROWS_AS(live.reload(), RuleError);
    CHECK(live.guard("n").version() == 2);
  }
  std::filesystem::remove(path);
}
