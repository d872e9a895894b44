#pragma once

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "values/number.hpp"

namespace gatelang::runtime {

inline std::string format_number(Value number) {
  std::string text;
  write_number(text, number);
  return text;
}

/// Evaluates a postfix expression, and returns its result or its error message.
inline std::string calculate(const std::string& expression, std::uint64_t steps = UINT64_MAX) {
  using Binary = Value (*)(Value, Value, ArithmeticContext&);
  static const std::map<std::string, Binary> binary = {{"+", add},    {"-", subtract},  {"*", multiply},
                                                       {"/", divide}, {"%", remainder}, {"^", power}};
  static const std::map<std::string, Rounding> roundings = {{"round", Rounding::half_away_from_zero},
                                                            {"floor", Rounding::down}};
  Arena arena;
  Budget budget(steps);
  ArithmeticContext context{arena, budget};
  std::vector<Value> stack;
  std::istringstream tokens(expression);
  for (std::string token; tokens >> token;) {
    if (binary.contains(token)) {
      const Value right = stack.back();
      stack.pop_back();
      stack.back() = binary.at(token)(stack.back(), right, context);
    } else if (roundings.contains(token)) {
      stack.back() = round_number(stack.back(), 0, roundings.at(token), context);
    } else if (token == "neg") {
      stack.back() = negate(stack.back(), context);
    } else {
      stack.push_back(parse_number(arena.copy_text(token)));
    }
    if (!stack.back().is_number()) return std::string(context.error);
  }
  return format_number(stack.back());
}

}  // namespace gatelang::runtime
