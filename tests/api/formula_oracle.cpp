// Compares random formulas with an independent oracle, which computes exact fractions while it generates their text.

#include <doctest/doctest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <optional>
#include <random>
#include <string>

#include "gatelang/formula.hpp"

namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Fraction =
    boost::multiprecision::number<boost::multiprecision::cpp_rational_backend, boost::multiprecision::et_off>;

Fraction parse_fraction(const std::string& json) {
  const std::size_t exponent_offset = std::min(json.find_first_of("eE"), json.size());
  int exponent = exponent_offset < json.size() ? std::stoi(json.substr(exponent_offset + 1)) : 0;
  BigInteger digits = 0;
  bool after_point = false;
  for (const char character : json.substr(0, exponent_offset)) {
    after_point = after_point || character == '.';
    if (character < '0') continue;
    digits = digits * 10 + (character - '0');
    exponent -= after_point ? 1 : 0;
  }
  const Fraction scale = pow(BigInteger(10), static_cast<unsigned>(std::abs(exponent)));
  return (json[0] == '-' ? -1 : 1) * (exponent < 0 ? Fraction(digits) / scale : Fraction(digits) * scale);
}

BigInteger truncate_fraction(const Fraction& value) { return numerator(value) / denominator(value); }

struct Term {
  std::string text;
  /// Empty after a division by zero.
  std::optional<Fraction> value;
  /// 1 for a sum, 2 for a product, 3 for a negation, 4 for a power, 5 for an atom.
  int precedence = 5;

  std::string format_operand(int min_precedence) const { return precedence < min_precedence ? "(" + text + ")" : text; }
};

class FormulaGenerator {
 public:
  explicit FormulaGenerator(unsigned seed)
      : random_(seed), inputs_{generate_literal(), "-" + generate_literal(), generate_literal()} {}

  std::string format_inputs() const {
    return R"({"a": )" + inputs_[0] + R"(, "b": )" + inputs_[1] + R"(, "c": )" + inputs_[2] + "}";
  }

  /// Generates a term from operations whose results are always exact.
  Term generate_term(int depth) {
    if (depth == 0 || random_below(6) == 0) return generate_atom();
    const Term left = generate_term(depth - 1);
    const Term right = generate_term(depth - 1);
    const bool are_defined = left.value && right.value;
    const Fraction x = left.value.value_or(0);
    const Fraction y = right.value.value_or(0);
    const auto make_optional_value = [](bool defined, const Fraction& value) {
      return defined ? std::optional(value) : std::nullopt;
    };
    switch (random_below(10)) {
      case 0:
        return {left.format_operand(1) + " + " + right.format_operand(2), make_optional_value(are_defined, x + y), 1};
      case 1:
        return {left.format_operand(1) + " - " + right.format_operand(2), make_optional_value(are_defined, x - y), 1};
      case 2:
        return {left.format_operand(2) + " * " + right.format_operand(3), make_optional_value(are_defined, x * y), 2};
      case 3:
        return {left.format_operand(2) + " % " + right.format_operand(3),
                make_optional_value(are_defined && y != 0, y == 0 ? y : x - y * truncate_fraction(x / y)), 2};
      case 4: return {left.format_operand(2) + " / 8", make_optional_value(left.value.has_value(), x / 8), 2};
      case 5: return {"-" + left.format_operand(3), make_optional_value(left.value.has_value(), -x), 3};
      case 6:
        return {"Math.max(" + left.text + ", " + right.text + ")", make_optional_value(are_defined, std::max(x, y))};
      case 7: {
        const Fraction rounded = Fraction(truncate_fraction(x * 100 + Fraction(x < 0 ? -1 : 1, 2))) / 100;
        return {"ROUND(" + left.text + ", 2)", make_optional_value(left.value.has_value(), rounded)};
      }
      case 8: {
        const Term base = generate_atom();
        const Fraction z = base.value.value_or(0);
        return {base.text + (random_below(2) == 0 ? " ^ 2" : " ** 2"), z * z, 4};
      }
      default: {
        const Term then_term = generate_term(depth - 1);
        const Term else_term = generate_term(depth - 1);
        const std::string test = left.text + " < " + right.text;
        const std::string text = random_below(2) == 0
                                     ? "if(" + test + ", " + then_term.text + ", " + else_term.text + ")"
                                     : "(not " + left.format_operand(4) + " >= " + right.text + " ? " + then_term.text +
                                           " : " + else_term.text + ")";
        return {text, are_defined ? (x < y ? then_term : else_term).value : std::nullopt};
      }
    }
  }

 private:
  unsigned random_below(unsigned count) { return static_cast<unsigned>(random_() % count); }

  std::string generate_literal() {
    if (random_below(12) == 0) return random_below(2) == 0 ? "0" : "9007199254740993";
    const std::string integer_part = std::to_string(random_below(1000));
    return random_below(2) == 0 ? integer_part : integer_part + "." + std::to_string(random_below(1000));
  }

  Term generate_atom() {
    const unsigned choice = random_below(6);
    const std::string number = choice < 3 ? inputs_[choice] : generate_literal();
    return {choice < 3 ? std::string(1, static_cast<char>('a' + choice)) : number, parse_fraction(number)};
  }

  std::mt19937 random_;
  std::string inputs_[3];
};

std::optional<Fraction> evaluate_formula(const std::string& text, const std::string& inputs) {
  const auto formula = gatelang::Formula::compile_for(text, inputs);
  try {
    return parse_fraction(formula.evaluate_json(inputs).value().json());
  } catch (const gatelang::FormulaError&) {
    return {};
  }
}

}  // namespace

TEST_CASE("formulas agree with exact fractions") {
  int defined = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    FormulaGenerator generator(seed);
    const Term dividend = generator.generate_term(3);
    const Term divisor = generator.generate_term(2);
    INFO(dividend.text, " over ", divisor.text, " with ", generator.format_inputs());
    REQUIRE((evaluate_formula(dividend.text, generator.format_inputs()) == dividend.value));

    const auto quotient =
        evaluate_formula(dividend.format_operand(2) + " / " + divisor.format_operand(3), generator.format_inputs());
    REQUIRE(quotient.has_value() == (dividend.value && divisor.value && *divisor.value != 0));
    if (!quotient) continue;
    const Fraction expected = *dividend.value / *divisor.value;
    REQUIRE((abs(*quotient - expected) <= abs(expected) * parse_fraction("1e-14")));
    ++defined;
  }
  CHECK(defined > 1000);
}
