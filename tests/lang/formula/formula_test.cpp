#include "formula/formula.hpp"

#include "json/value_formatting.hpp"
#include "lang/checked_file.hpp"

namespace gatelang::lang {
namespace {

/// A formula over the numbers `a` and `b`.
struct FormulaFixture {
  std::expected<void, CompileError> compile_text(std::string_view text, const FormulaType* contract = nullptr) {
    const FormulaInput inputs[] = {{"a", find_input_type("number")}, {"b", find_input_type("number")}};
    return formula.compile_text(text, inputs, contract, options.functions, options.limits);
  }

  /// Returns the result as JSON, or the error message.
  std::string evaluate_formula(std::int64_t a, std::int64_t b) const {
    runtime::Arena arena;
    runtime::Machine machine;
    machine.environment = {.arena = &arena, .limits = &options.limits};
    const Value arguments[] = {Value::integer(a), Value::integer(b)};
    const std::optional<Value> result = formula.run(machine, arguments);
    return result ? runtime::format_preview(*result) : format_formula_error(formula.get_runtime_error(machine));
  }

  CompileOptions options = make_compile_options({});
  CompiledFormula formula;
};

}  // namespace

TEST_CASE_FIXTURE(FormulaFixture, "arguments are passed in the order of the inputs") {
  REQUIRE(compile_text("a - b").has_value());
  CHECK(evaluate_formula(5, 3) == "2");
}

TEST_CASE_FIXTURE(FormulaFixture, "a formula can be recompiled after an error") {
  REQUIRE(!compile_text("a +").has_value());
  REQUIRE(compile_text("a * b").has_value());
  CHECK(evaluate_formula(5, 3) == "15");
}

TEST_CASE_FIXTURE(FormulaFixture, "an input that a lambda parameter shadows is unused") {
  REQUIRE(compile_text("sum([a], b => b)").has_value());
  CHECK(formula.uses_input(0));
  CHECK(!formula.uses_input(1));
}

TEST_CASE_FIXTURE(FormulaFixture, "an evaluation error has the position of its operator") {
  REQUIRE(compile_text("a / b").has_value());
  CHECK(evaluate_formula(1, 0).ends_with("at character 3 (`/ b`)"));
}

TEST_CASE_FIXTURE(FormulaFixture, "a formula may be as long as the size limit") {
  options.limits.formula_bytes = 3;
  CHECK(compile_text("a+b").has_value());
  const auto compiled = compile_text("a+ b");
  REQUIRE(!compiled.has_value());
  CHECK(compiled.error().code.name() == "size");
}

TEST_CASE_FIXTURE(FormulaFixture, "a contract restricts the functions that can be called") {
  FormulaType contract;
  contract.functions = {options.functions.find("abs")};
  CHECK(compile_text("abs(a)", &contract).has_value());
  const auto compiled = compile_text("sqrt(a)", &contract);
  REQUIRE(!compiled.has_value());
  CHECK(compiled.error().code.name() == "unknown_function");
}

TEST_CASE("a date input must be a day that exists") {
  CHECK(is_instance(Value::string("2024-02-29"), *find_input_type("date")));
  CHECK(!is_instance(Value::string("2023-02-29"), *find_input_type("date")));
}

}  // namespace gatelang::lang
