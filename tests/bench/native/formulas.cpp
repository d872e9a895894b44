// Formulas, through the public C++ interface. A line's content is the formula, and its given data are the inputs.

#include <boost/json/parse.hpp>

#include "gatelang/formula.hpp"
#include "job.hpp"

namespace bench {
namespace {

struct Calculation {
  std::string_view text;
  std::vector<gatelang::Formula::Input> inputs = {};
  std::vector<gatelang::Datum> values = {};

  gatelang::Formula compile() const { return gatelang::Formula::compile(text, inputs); }
};

Calculation parse_calculation(const Line& line) {
  Calculation calculation{line.content};
  const boost::json::value given = boost::json::parse(line.given);
  for (const auto& [name, value] : given.as_object()) {
    calculation.inputs.push_back({std::string(name), value.is_bool() ? "bool" : "number"});
    if (value.is_bool()) {
      calculation.values.emplace_back(value.as_bool());
    } else {
      calculation.values.emplace_back(value.to_number<double>());
    }
  }
  return calculation;
}

/// A host reads the result as a double.
std::size_t read_result(const gatelang::Evaluation& evaluation) { return evaluation.value().as_double() > 0; }

auto make_result_function(const Input& input) {
  return [&input](std::size_t line) {
    const Calculation calculation = parse_calculation(input.lines[line]);
    return R"({"value":)" + calculation.compile().evaluate(calculation.values).value().json() + "}";
  };
}

Job make_parse_and_evaluate_job(const Input& input) {
  std::vector<Calculation> calculations;
  for (const Line& line : input.lines) calculations.push_back(parse_calculation(line));
  return {make_pass(calculations,
                    [](const Calculation& calculation) {
                      return read_result(calculation.compile().evaluate(calculation.values));
                    }),
          make_result_function(input)};
}

Job make_evaluate_job(const Input& input) {
  std::map<std::string_view, gatelang::Formula> formulas;
  std::vector<std::pair<gatelang::Formula, std::vector<gatelang::Datum>>> calls;
  for (const Line& line : input.lines) {
    const Calculation calculation = parse_calculation(line);
    calls.emplace_back(formulas.try_emplace(calculation.text, calculation.compile()).first->second, calculation.values);
  }
  return {make_pass(calls, [](const auto& call) { return read_result(call.first.evaluate(call.second)); }),
          make_result_function(input)};
}

const JobRegistration formula_jobs{{"parse_and_evaluate", make_parse_and_evaluate_job},
                                   {"evaluate", make_evaluate_job}};

}  // namespace
}  // namespace bench
