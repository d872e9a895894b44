// The types of computed fields. An expression's IR type omits null and absent, because the evaluator checks for them
// at run time, so they are inferred again here.

#include <algorithm>

#include "host_types/module_builder.hpp"
#include "host_types/source_text.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::tooling::host_types {
namespace {

HostType add_alternative(const HostType& type, HostType::Kind kind) { return make_union({type, {kind}}); }

/// An absent element is released as null.
HostType make_list_type(const HostType& element) {
  const HostType present = remove_alternative(element, HostType::Kind::absent);
  return {HostType::Kind::list, {present == element ? element : add_alternative(present, HostType::Kind::null)}};
}

}  // namespace

HostType ModuleBuilder::infer_field_type(const lang::Field& field, const std::string& name_hint) {
  if (const auto literal = literal_field_values_.find(&field); literal != literal_field_values_.end())
    return infer_expression_type(*literal->second, name_hint);
  std::vector<HostType> alternatives;
  if (field.computed == nullptr) {
    alternatives.push_back(convert_type(*field.type, name_hint, Direction::released));
  } else {
    alternatives.push_back(infer_expression_type(*field.computed, name_hint));
    for (const lang::Fallback& fallback : field.fallbacks) {
      if (fallback.value != nullptr) alternatives.push_back(infer_expression_type(*fallback.value, name_hint));
    }
  }
  if (field.optional) alternatives.push_back({HostType::Kind::absent});
  return make_union(alternatives);
}

HostType ModuleBuilder::infer_expression_type(const lang::Expr& expr, const std::string& name_hint) {
  // An expression that depends on itself through a recursive record sees this initial entry.
  const auto [entry, is_new] = expression_types_.try_emplace(&expr, add_alternative({}, HostType::Kind::absent));
  HostType& type = entry->second;
  if (is_new) type = infer_uncached_type(expr, name_hint);
  return type;
}

HostType ModuleBuilder::infer_uncached_type(const lang::Expr& expr, const std::string& name_hint) {
  using lang::ExprKind;
  const auto infer_operand = [&](std::size_t index) { return infer_expression_type(expr[index], name_hint); };
  const std::size_t operand_count = expr.operands.size();
  std::vector<HostType> alternatives;
  switch (expr.kind) {
    case ExprKind::variable: return infer_variable_type(expr, name_hint);
    case ExprKind::given:
      alternatives.push_back(convert_type(*expr.type, name_hint, Direction::released));
      if (expr.given->optional) alternatives.push_back({HostType::Kind::absent});
      break;
    case ExprKind::field:
    case ExprKind::element:
      alternatives.push_back(
          infer_child_type(infer_operand(0), expr.is(ExprKind::field) ? expr.value : runtime::Value()));
      if ((expr.flags & lang::Expr::optional_chain) != 0) alternatives.push_back({HostType::Kind::absent});
      break;
    case ExprKind::conditional:
      for (std::size_t index = 1; index < operand_count; index += 2) alternatives.push_back(infer_operand(index));
      alternatives.push_back(infer_operand(operand_count - 1));
      break;
    case ExprKind::coalesce:
      for (std::size_t index = 0; index + 1 < operand_count; ++index)
        alternatives.push_back(remove_null_and_absent(infer_operand(index)));
      alternatives.push_back(infer_operand(operand_count - 1));
      break;
    case ExprKind::list:
      for (std::size_t index = 0; index < operand_count; ++index) alternatives.push_back(infer_operand(index));
      return make_list_type(make_union(alternatives));
    case ExprKind::record:
      for (std::size_t index = 0; index < operand_count; ++index)
        literal_field_values_.emplace(&expr.type->record->fields[index], &expr[index]);
      return convert_type(*expr.type, name_hint, Direction::released);
    case ExprKind::bind: lambda_parameter_types_[expr.variable] = infer_operand(0); return infer_operand(1);
    case ExprKind::filter: return make_list_type(infer_child_type(infer_operand(0), {}));
    case ExprKind::find: return add_alternative(infer_child_type(infer_operand(0), {}), HostType::Kind::null);
    case ExprKind::map:
      lambda_parameter_types_[expr.variable] = infer_child_type(infer_operand(0), {});
      return make_list_type(infer_expression_type(expr[1], name_hint + "Item"));
    case ExprKind::count: return {.kind = HostType::Kind::integer, .is_bounded = true};
    case ExprKind::call:
    case ExprKind::call_function: return infer_call_type(expr, name_hint);
    case ExprKind::arithmetic:
      if (!expr.type->is(lang::TypeKind::list)) return convert_type(*expr.type, name_hint, Direction::released);
      for (std::size_t index = 0; index < operand_count; ++index)
        alternatives.push_back(infer_child_type(infer_operand(index), {}));
      return make_list_type(make_union(alternatives));
    default:
      if (expr.constant_value.is(runtime::Kind::null)) return {HostType::Kind::null};
      HostType type = convert_type(*expr.type, name_hint, Direction::released);
      if (expr.constant_value.is(runtime::Kind::integer) && !type.is(HostType::Kind::named)) {
        constexpr std::int64_t limit = std::int64_t{1} << 53;
        type.is_bounded = -limit < expr.constant_value.as_integer() && expr.constant_value.as_integer() < limit;
      }
      return type;
  }
  return make_union(alternatives);
}

HostType ModuleBuilder::infer_variable_type(const lang::Expr& expr, const std::string& name_hint) {
  const bool is_narrowed = expr.type != expr.variable->type;
  if (const auto found = lambda_parameter_types_.find(expr.variable);
      !is_narrowed && found != lambda_parameter_types_.end())
    return found->second;
  const auto found = variable_fields_.find(expr.variable);
  if (is_narrowed || found == variable_fields_.end()) return convert_type(*expr.type, name_hint, Direction::released);
  const lang::Field& field = *found->second;
  if (field.variable == expr.variable) return infer_field_type(field, name_hint);
  const HostType bound = convert_type(*expr.type, name_hint, Direction::released);
  const bool may_be_unbound = field.optional || field.type->is(lang::TypeKind::union_type);
  return may_be_unbound ? make_union({bound, {HostType::Kind::null}, {HostType::Kind::absent}}) : bound;
}

HostType ModuleBuilder::infer_call_type(const lang::Expr& expr, const std::string& name_hint) {
  if (expr.is(lang::ExprKind::call_function)) {
    // A call does not validate its arguments, so a null or absent one may be returned.
    std::vector<HostType> alternatives{infer_expression_type(*expr.function->body, name_hint)};
    for (std::size_t index = 0; index < expr.operands.size(); ++index) {
      if (expr.function->body->is(lang::ExprKind::arithmetic) || expr.function->body->is(lang::ExprKind::coalesce))
        break;
      for (const HostType& argument : expand_aliases(infer_expression_type(expr[index], name_hint))) {
        if (argument.is(HostType::Kind::null) || argument.is(HostType::Kind::absent)) alternatives.push_back(argument);
      }
    }
    return make_union(alternatives);
  }
  if (expr.function != nullptr) return convert_type(*expr.function->result_type, name_hint, Direction::released);
  const std::string_view name = expr.builtin->name;
  const auto infer_element = [&] { return infer_child_type(infer_expression_type(expr[0], name_hint), {}); };
  if (name == "len") return {.kind = HostType::Kind::integer, .is_bounded = true};
  if (name == "first" || name == "last") return add_alternative(infer_element(), HostType::Kind::null);
  if (name == "capture") {
    const HostType group = add_alternative({HostType::Kind::string}, HostType::Kind::null);
    return add_alternative(make_list_type(group), HostType::Kind::null);
  }
  if (expr.builtin->return_type == runtime::ReturnType::same_as_first && expr.type->is(lang::TypeKind::list))
    return make_list_type(infer_element());
  HostType type = convert_type(*expr.type, name_hint, Direction::released);
  // The IR may reuse the type of an argument, whose range and members do not apply to the result.
  if (lang::get_parameter_mask(*expr.type) == runtime::accepts::number)
    type = {type.is(HostType::Kind::integer) ? HostType::Kind::integer : HostType::Kind::number};
  return type;
}

HostType ModuleBuilder::infer_child_type(const HostType& owner, runtime::Value key) {
  const bool has_key = !key.is(runtime::Kind::absent);
  std::vector<HostType> children;
  for (const HostType& alternative : expand_aliases(owner)) {
    if (alternative.is(HostType::Kind::list) && !has_key) children.push_back(alternative.operands.back());
    if (alternative.is(HostType::Kind::map) || alternative.is(HostType::Kind::any)) {
      children.push_back(add_alternative(alternative.operands.empty() ? alternative : alternative.operands.back(),
                                         HostType::Kind::absent));
    }
    if (!alternative.is(HostType::Kind::named)) continue;
    const lang::Record* record = sources_[alternative.definition_index].type->record;
    if (record == nullptr) continue;
    if (has_key && record->find_field(key.text()) == nullptr) children.push_back({HostType::Kind::absent});
    const std::string& record_name = module_.definitions[alternative.definition_index].name;
    for (const lang::Field& field : record->fields) {
      if (!field.is_hidden && (!has_key || field.key.text() == key.text()))
        children.push_back(infer_field_type(field, record_name + to_pascal_case(field.key.text())));
    }
  }
  return make_union(children);
}

std::vector<HostType> ModuleBuilder::expand_aliases(const HostType& type) {
  std::vector<HostType> expanded;
  for (const HostType& alternative : get_alternatives(type)) {
    const std::size_t index = alternative.definition_index;
    if (!alternative.is(HostType::Kind::named) || module_.definitions[index].kind != Definition::Kind::alias) {
      expanded.push_back(alternative);
      continue;
    }
    complete_definition(index);
    for (HostType& target : expand_aliases(module_.definitions[index].target)) expanded.push_back(std::move(target));
  }
  return expanded;
}

HostType ModuleBuilder::remove_null_and_absent(const HostType& type) {
  const HostType expanded = make_union(expand_aliases(type));
  const HostType non_null = remove_alternative(expanded, HostType::Kind::null);
  return remove_alternative(non_null == expanded ? type : non_null, HostType::Kind::absent);
}

}  // namespace gatelang::tooling::host_types
