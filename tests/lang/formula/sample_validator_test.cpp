#include "formula/sample_validator.hpp"

#include "formula/samples.hpp"
#include "lang/checked_file.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

runtime::FormulaValidationResult validate_text(std::string_view text, const std::string& clauses = "") {
  const testing::CheckedFile file("type F = formula over { a: number, b: number } " + clauses);
  runtime::Budget budget;
  runtime::Arena arena;
  runtime::CheckedFormula formula{file.get_type("F").formula->validator.get(), text};
  return formula.validator->validate_formula({formula, file.options.limits, budget, arena});
}

}  // namespace

TEST_CASE("a formula that succeeds on every sample has no warnings") {
  const auto validation = validate_text("a + b");
  CHECK(validation.failure.code.empty());
  CHECK(validation.warnings.empty());
}

TEST_CASE("a formula that fails on some samples is valid, with a warning") {
  const auto validation = validate_text("1 / (a - b)");
  CHECK(validation.failure.code.empty());
  CHECK(validation.warnings.at(0).message.ends_with("when a = 2, b = 2"));
}

TEST_CASE("a formula that fails on every sample is invalid") {
  CHECK(validate_text("1 / (a - a)").failure.code.name() == "no_result");
}

TEST_CASE("a formula must succeed on a declared sample") {
  CHECK(validate_text("1 / a", "samples [{ a: 0 }]").failure.code.name() == "sample_failed");
}

TEST_CASE("only an exceeded limit is marked as one") {
  CHECK(validate_text(std::string(100, '(')).exceeds_limit);
  CHECK(validate_text("len(repeat('x', 10000000))").exceeds_limit);
  CHECK(!validate_text("(").exceeds_limit);
}

TEST_CASE("every generated sample is within the input's range") {
  const testing::CheckedFile file("type T = number in 3..50");
  const FormulaInput inputs[] = {{"a", &file.get_type("T")}};
  runtime::Arena arena;
  Value values[1];
  for (std::size_t sample_index = 0; sample_index < count_all_samples(inputs); ++sample_index) {
    make_sample(sample_index, inputs, arena, values);
    CHECK(runtime::compare_numbers(values[0], Value::integer(3)) >= 0);
    CHECK(runtime::compare_numbers(values[0], Value::integer(50)) <= 0);
  }
}

}  // namespace gatelang::lang
