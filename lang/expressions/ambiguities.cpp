#include "expressions/ambiguities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

/// The operand that the text of `node` begins with, or ends with if `at_end` is true.
const Node& get_edge_operand(const Node& node, bool at_end) {
  const bool is_operation = node.is(NodeKind::chain) || node.is(NodeKind::conditional) ||
                            (at_end && (node.is(NodeKind::unary) || node.is(NodeKind::lambda)));
  return is_operation && !node.parenthesised ? get_edge_operand(at_end ? node.last() : node[0], at_end) : node;
}

bool is_bare_number(const Node& node) { return node.is(NodeKind::number) && !node.parenthesised; }

std::size_t count_leading_digits(const Node& number) {
  return std::min(number.text.find_first_not_of("0123456789"), number.text.size());
}

/// The commas of one argument list or list literal.
struct CommaSummary {
  /// The numbers around the first comma that may be a thousands separator; null if there is none.
  const Node* left = nullptr;
  const Node* right = nullptr;
  /// The item count if all such commas are thousands separators.
  std::size_t merged_count = 0;
  /// A group such as `000` or `050` is not written as a number of its own.
  bool has_padded_group = false;
  bool has_spaced_comma = false;
};

CommaSummary summarize_commas(std::span<const Node* const> items) {
  CommaSummary summary{.merged_count = items.size()};
  for (std::size_t index = 1; index < items.size(); ++index) {
    if (items[index]->begin != items[index - 1]->end + 1) {
      summary.has_spaced_comma = true;
      continue;
    }
    const Node& left = get_edge_operand(*items[index - 1], true);
    const Node& right = get_edge_operand(*items[index], false);
    if (!is_bare_number(left) || !is_bare_number(right) || count_leading_digits(right) != 3) continue;
    const bool is_padded = right.text.starts_with('0');
    if (left.text.size() > 3 || count_leading_digits(left) != left.text.size() || (left.text == "0" && !is_padded))
      continue;
    --summary.merged_count;
    summary.has_padded_group |= is_padded;
    if (summary.left != nullptr) continue;
    summary.left = &left;
    summary.right = &right;
  }
  return summary;
}

CompileError describe_separator(const CommaSummary& commas, const Source& source) {
  const std::string_view left = commas.left->text;
  const std::string_view right = commas.right->text;
  return {{&source, commas.left->begin, commas.right->end},
          fmt::format("the comma in `{},{}` may be a thousands separator", left, right),
          fmt::format("write `{0}{1}` with no separator for one number, or `{0}, {1}` for two", left, right),
          FailureCode::syntax};
}

}  // namespace

std::optional<CompileError> find_percent_sign(const Node& chain, const Source& source) {
  for (std::size_t index = 1; index < chain.children.size(); index += 2) {
    const Node& sign = chain[index];
    if (sign.op != Operator::remainder) continue;
    const Node& left = get_edge_operand(chain[index - 1], true);
    const Node& right = chain[index + 1];
    const bool is_attached = left.end == sign.begin;
    const bool is_suffix = is_attached && right.begin > sign.end;
    const Operator prefix = right.is(NodeKind::unary) && !right.parenthesised ? right[0].op : Operator::none;
    const bool is_subtraction = prefix == Operator::minus &&
                                (right[1].begin > right[0].end || is_suffix || (is_attached && is_bare_number(left)));
    const bool is_multiplication = is_suffix && is_bare_number(left) && !is_bare_number(right);
    if (prefix != Operator::plus && !is_subtraction && !is_multiplication) continue;
    return CompileError{{&source, sign.begin, sign.end},
                        "`%` is the remainder operator, but here it may be a percent sign",
                        fmt::format("write `({} / 100)` for a percentage, or `a % (b)` for a remainder",
                                    Span{&source, left.begin, left.end}.summarize()),
                        FailureCode::syntax};
  }
  return std::nullopt;
}

std::optional<CompileError> find_separator_in_call(const Node& call, const runtime::Builtin& builtin,
                                                   const Source& source, bool is_formula) {
  const std::span<const Node* const> arguments = call.children.subspan(1);
  const CommaSummary commas = summarize_commas(arguments);
  if (commas.left == nullptr) return std::nullopt;
  bool is_ambiguous = false;
  if (!is_formula) {
    is_ambiguous = builtin.max_arguments == runtime::Builtin::variadic && commas.has_spaced_comma;
  } else if (builtin.max_arguments == runtime::Builtin::variadic) {
    // An aggregate of one number has no use, so `min(x*2,100)` has two arguments.
    is_ambiguous = commas.merged_count > 1;
  } else if (arguments.size() > builtin.max_arguments) {
    is_ambiguous = true;
  } else if (commas.merged_count >= builtin.min_arguments) {
    // A digit count or a base of 100 or more is implausible, unlike the end of a `range` or a `slice`.
    is_ambiguous = commas.has_spaced_comma || builtin.name == "round" || builtin.name == "log";
  }
  if (!is_ambiguous && !commas.has_padded_group) return std::nullopt;
  return describe_separator(commas, source);
}

std::optional<CompileError> find_separator_in_list(const Node& list, const Source& source) {
  const CommaSummary commas = summarize_commas(list.children);
  if (commas.left == nullptr) return std::nullopt;
  // Neither `[200,404]` nor `[10,50,100,500]` is a plausible list of grouped numbers.
  const bool starts_with_pair = commas.left == &get_edge_operand(list[0], true) && commas.left->text.size() < 3;
  if (!commas.has_padded_group && !commas.has_spaced_comma && !starts_with_pair) return std::nullopt;
  return describe_separator(commas, source);
}

bool is_cell_formula(const Source& source) { return source.text()[source.text().find_first_not_of(" \t\r\n")] == '='; }

bool is_date_difference(const Expr& expr) {
  if (!expr.is(ExprKind::arithmetic)) return false;
  const runtime::Builtin* function = expr.steps[expr.operands.size() - 2].date_function;
  return function != nullptr && function->name == "days_between";
}

std::optional<CompileError> find_spreadsheet_logarithm(const Node& call, const Source& source) {
  const Node& callee = call[0];
  if (call.children.size() != 2 || !callee.is(NodeKind::name)) return std::nullopt;
  if (callee.text == "log" ? !is_cell_formula(source) : runtime::to_lower(callee.text) != "log") return std::nullopt;
  return CompileError{
      {&source, callee.begin, callee.end},
      fmt::format("{} with one argument is base 10 in a spreadsheet and base e elsewhere", quote_code(callee.text)),
      "write `log10(x)` or `ln(x)`",
      FailureCode::wrong_arguments};
}

}  // namespace gatelang::lang
