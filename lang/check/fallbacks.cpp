// Checks fallback, `fill` and sample values against their types.

#include <fmt/format.h>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

void Checker::fold_fallback(Fallback& fallback, const Type& type) {
  check_value(*fallback.value, type, &fallback.folded_value);
}

// The operands of a literal are checked first. That locates an error precisely, and finds it even if the literal as a
// whole is not constant.
bool Checker::check_value(const Expr& value, const Type& type, Value* folded_value) {
  if (any_subexpression(value, is_error_node) || type.is(TypeKind::unknown)) return false;
  const Type& shape = strip_nullable(type);
  bool is_valid = true;
  if (value.is(ExprKind::record) && shape.is(TypeKind::record)) {
    is_valid = check_record_value(value, shape);
  } else if (value.is(ExprKind::list) && shape.is(TypeKind::list)) {
    for (const Expr* item : value.operands) is_valid = check_value(*item, *shape.element->type) && is_valid;
  } else if (value.is(ExprKind::conditional)) {
    is_valid = check_value(*value.operands.back(), type);
    for (std::size_t index = 1; index < value.operands.size(); index += 2)
      is_valid = check_value(value[index], type) && is_valid;
  } else if (value.constant_value.is(Kind::null) && !value.constant_value.is_any(get_kind_mask(type))) {
    diagnostics_.add(value.span, fmt::format("null can never be {}", describe_type(type)), "allow it with `| null`");
    return false;
  } else {
    is_valid = expressions_.require_comparable(value, type);
  }
  if (!is_valid || !is_constant(value)) return is_valid;

  const ConstantEvaluator::EvaluationResult result = constants_.evaluate_as_type(value, type);
  if (!result.failure.empty()) diagnostics_.add(value.span, "this fallback does not match its type: " + result.failure);
  if (folded_value != nullptr) *folded_value = result.value;
  return result.failure.empty();
}

bool Checker::check_record_value(const Expr& literal, const Type& type) {
  const Record& literal_record = *literal.type->record;
  const std::size_t initial_error_count = diagnostics_.count();
  bool is_valid = true;
  for (const Field& member : literal_record.fields) {
    const Field* field = type.record->find_field(member.key.text());
    if (field == nullptr) {
      expressions_.report_unknown_field(type, member.key.text(), member.span);
    } else if (field->computed != nullptr) {
      diagnostics_.add(member.span, fmt::format("{} is computed", quote_code(member.key.text())), "leave it out");
    } else {
      is_valid = check_value(literal[literal_record.get_slot(member)], *field->type) && is_valid;
    }
  }
  const bool keys_are_known = diagnostics_.count() == initial_error_count;
  for (const Field& field : type.record->fields) {
    const bool is_required = !field.optional && field.computed == nullptr && !field.has_fallback(Fallback::Kind::value);
    if (is_required && keys_are_known && literal_record.find_field(field.key.text()) == nullptr) {
      diagnostics_.add(literal.span,
                       fmt::format("this fallback is missing the field {}", quote_code(field.key.text())));
    }
  }
  return is_valid && diagnostics_.count() == initial_error_count;
}

}  // namespace gatelang::lang
