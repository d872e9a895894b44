#include "diff/canonical_printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "ir/compilation_unit.hpp"
#include "ir/type_queries.hpp"
#include "json/writer.hpp"

namespace gatelang::tooling {
namespace {

std::string join_sorted(std::vector<std::string> parts) {
  std::ranges::sort(parts);
  return fmt::to_string(fmt::join(parts, ", "));
}

/// Constants can share subvalues, so their serialized size can be exponential in the file size.
constexpr std::size_t max_constant_bytes = std::size_t{8} << 20;

void add_constant_part(std::vector<std::string>& parts, std::size_t& bytes, std::string part) {
  bytes += part.size() + 2;
  if (bytes > max_constant_bytes)
    throw std::length_error(
        fmt::format("a constant is too large to compare: its text has at least {} bytes; the limit is {}", bytes,
                    max_constant_bytes));
  parts.push_back(std::move(part));
}

std::vector<std::string> format_canonical_items(runtime::Value list) {
  std::vector<std::string> parts;
  std::size_t bytes = 0;
  for (const runtime::Value item : list.items()) add_constant_part(parts, bytes, format_canonical(item));
  return parts;
}

std::vector<std::string> format_canonical_members(runtime::Value object) {
  std::vector<std::string> parts;
  std::size_t bytes = 0;
  for (const auto& [key, member] : object.members()) {
    if (!member.is(runtime::Kind::absent))
      add_constant_part(parts, bytes, format_canonical(key) + ": " + format_canonical(member));
  }
  return parts;
}

std::string_view get_operator_symbol(runtime::Opcode op) {
  switch (op) {
    case runtime::Opcode::add: return "+";
    case runtime::Opcode::subtract: return "-";
    case runtime::Opcode::multiply: return "*";
    case runtime::Opcode::divide: return "/";
    case runtime::Opcode::remainder: return "%";
    default: return "**";
  }
}

}  // namespace

std::string format_canonical(runtime::Value value) {
  if (value.is(runtime::Kind::list)) return fmt::format("[{}]", fmt::join(format_canonical_items(value), ", "));
  if (value.is(runtime::Kind::object)) return "{" + join_sorted(format_canonical_members(value)) + "}";
  std::string out;
  runtime::write_json(out, value);
  if (value.is_number() && out.find('.') != std::string::npos && out.find_first_of("eE") == std::string::npos) {
    out.erase(out.find_last_not_of('0') + 1);
    if (out.back() == '.') out.pop_back();
  }
  return out;
}

std::string format_canonical(const runtime::Pattern& pattern) {
  std::string flags = pattern.flags();
  std::ranges::sort(flags);
  return fmt::format("/{}/{}", pattern.source(), flags);
}

void CanonicalPrinter::declare_bindings(const lang::Record& record) {
  for (const lang::Field& field : record.fields) {
    if (field.binding == nullptr) continue;
    const bool is_quote = !lang::strip_nullable(*field.type).constraints.empty();
    canonical_names_[field.binding] = fmt::format("{}({})", is_quote ? "span" : "ref", field.key.text());
  }
}

std::string CanonicalPrinter::format_function(const lang::FunctionDeclaration& function) {
  std::vector<std::string> parameters;
  for (const lang::Variable* parameter : function.parameters) {
    const std::string& name = canonical_names_[parameter] = fmt::format("${}", ++lambda_depth_);
    parameters.push_back(fmt::format("{}: {}", name, lang::describe_shape(*parameter->type)));
  }
  const std::string signature = fmt::format("fn {}({}): {}", function.name, fmt::join(parameters, ", "),
                                            lang::describe_shape(*function.result_type));
  const std::string text =
      function.body == nullptr ? "extern " + signature : signature + " = " + format_expression(*function.body);
  lambda_depth_ = 0;
  return text;
}

std::string CanonicalPrinter::format_type_test(const lang::Expr& expr) {
  const std::string test = fmt::format("{} is {}", format_operand(expr[0]), lang::describe_shape(*expr.tested_type));
  if (expr.operands.size() == 1) return test;
  // The second operand distinguishes alternatives of the same shape, such as the records of a tagged union.
  canonical_names_[expr.variable] = "it";
  return test + " where " + format_operand(expr[1]);
}

std::string CanonicalPrinter::format_expression(const lang::Expr& expr) {
  static constexpr std::array relations{"", " < ", " == ", " <= ", " > ", " != ", " >= ", ""};
  if (expr.has_constant_value()) return format_canonical(expr.constant_value);
  const std::string_view optional = (expr.flags & lang::Expr::optional_chain) != 0 ? "?" : "";
  switch (expr.kind) {
    case lang::ExprKind::constant: return format_canonical(expr.constant_value);
    case lang::ExprKind::variable: return format_variable(*expr.variable);
    case lang::ExprKind::given: return fmt::format("given.{}", expr.given->key.text());
    case lang::ExprKind::negate: return "-" + format_operand(expr[0]);
    case lang::ExprKind::logical_not: return "!" + format_operand(expr[0]);
    case lang::ExprKind::arithmetic: return format_arithmetic(expr);
    case lang::ExprKind::logical_and: return join_operands(expr, " && ");
    case lang::ExprKind::logical_or: return join_operands(expr, " || ");
    case lang::ExprKind::coalesce: return join_operands(expr, " ?? ");
    case lang::ExprKind::compare: return join_operands(expr, relations[expr.flags & runtime::Relation::all]);
    case lang::ExprKind::in_collection: return join_operands(expr, " in ");
    case lang::ExprKind::in_set:
      return fmt::format("{} in [{}]", format_operand(expr[0]), join_sorted(format_canonical_items(expr.value)));
    case lang::ExprKind::matches:
      return fmt::format("{} matches {}", format_operand(expr[0]), format_canonical(**expr.pattern));
    case lang::ExprKind::present: return fmt::format("present({})", format_expression(expr[0]));
    case lang::ExprKind::conditional: return format_conditional(expr);
    case lang::ExprKind::field: return fmt::format("{}{}.{}", format_operand(expr[0]), optional, expr.value.text());
    case lang::ExprKind::element:
      return fmt::format("{}{}[{}]", format_operand(expr[0]), optional, format_expression(expr[1]));
    case lang::ExprKind::list: return fmt::format("[{}]", join_operands(expr, ", "));
    case lang::ExprKind::record: return format_record(expr);
    case lang::ExprKind::template_string: return fmt::format("\"${{{}}}\"", join_operands(expr, "}${"));
    case lang::ExprKind::call: return fmt::format("{}({})", expr.builtin->name, join_operands(expr, ", "));
    case lang::ExprKind::call_function: return fmt::format("{}({})", expr.function->name, join_operands(expr, ", "));
    case lang::ExprKind::is_type: return format_type_test(expr);
    case lang::ExprKind::bind: return fmt::format("const {} = {}", expr.variable->name, join_operands(expr, "; "));
    case lang::ExprKind::all: return format_comprehension(expr, "all");
    case lang::ExprKind::any: return format_comprehension(expr, "any");
    case lang::ExprKind::count: return format_comprehension(expr, "count");
    case lang::ExprKind::find: return format_comprehension(expr, "find");
    case lang::ExprKind::filter: return format_comprehension(expr, "filter");
    case lang::ExprKind::map: return format_comprehension(expr, "map");
  }
  return {};
}

std::string CanonicalPrinter::format_operand(const lang::Expr& expr) {
  const bool is_infix = (expr.kind >= lang::ExprKind::arithmetic && expr.kind <= lang::ExprKind::conditional) ||
                        expr.is(lang::ExprKind::is_type);
  return is_infix && !expr.has_constant_value() ? "(" + format_expression(expr) + ")" : format_expression(expr);
}

std::string CanonicalPrinter::join_operands(const lang::Expr& expr, std::string_view separator) {
  std::string out;
  for (const lang::Expr* part : expr.operands) {
    if (!out.empty()) out += separator;
    out += format_operand(*part);
  }
  return out;
}

std::string CanonicalPrinter::format_arithmetic(const lang::Expr& expr) {
  std::string out = format_operand(expr[0]);
  for (std::size_t index = 1; index < expr.operands.size(); ++index) {
    out += fmt::format(" {} {}", get_operator_symbol(expr.steps[index - 1].op), format_operand(expr[index]));
  }
  return out;
}

std::string CanonicalPrinter::format_conditional(const lang::Expr& expr) {
  std::string out = format_operand(expr[0]);
  for (std::size_t index = 1; index < expr.operands.size(); ++index)
    out += (index % 2 == 1 ? " ? " : " : ") + format_operand(expr[index]);
  return out;
}

std::string CanonicalPrinter::format_record(const lang::Expr& expr) {
  const lang::Record& record = *lang::resolve_type(*expr.type).record;
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < expr.operands.size(); ++index) {
    parts.push_back(format_canonical(record.fields[index].key) + ": " + format_expression(expr[index]));
  }
  return "{" + join_sorted(std::move(parts)) + "}";
}

std::string CanonicalPrinter::format_comprehension(const lang::Expr& expr, std::string_view function) {
  const std::string list = format_expression(expr[0]);
  const std::string parameter = fmt::format("${}", ++lambda_depth_);
  canonical_names_[expr.variable] = parameter;
  const std::string body = format_expression(expr[1]);
  --lambda_depth_;
  return fmt::format("{}({}, {} => {})", function, list, parameter, body);
}

std::string CanonicalPrinter::format_variable(const lang::Variable& variable) const {
  const auto existing = canonical_names_.find(&variable);
  return existing == canonical_names_.end() ? std::string(variable.name) : existing->second;
}

}  // namespace gatelang::tooling
