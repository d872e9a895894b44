#include "internal/compared_records.hpp"

#include <algorithm>
#include <map>

#include "ir/reachable_nodes.hpp"
#include "ir/type_queries.hpp"

namespace gatelang {
namespace {

class ComparedRecordCollector {
 public:
  std::set<const lang::Record*> records;

  void visit_type(const lang::Type& type) {
    for (const lang::Condition& condition : type.conditions) visit_expression(*condition.test);
    for (const lang::Type* alternative : type.alternatives) visit_type(*alternative);
    for (const lang::UniqueConstraint& unique : type.unique) {
      const lang::Record* row = type.element->type->record;
      const bool has_key = row != nullptr && unique.key.is(runtime::Kind::string);
      const lang::Field* key = has_key ? row->find_field(unique.key.text()) : nullptr;
      if (key != nullptr || unique.key.is(runtime::Kind::absent)) add_records(key ? *key->type : *type.element->type);
    }
  }

  /// Returns true if `expr` compares a container, so that a function's caller can add its arguments.
  bool visit_expression(const lang::Expr& expr) {
    bool has_comparison = compares_operands(expr);
    if (has_comparison) {
      for (const lang::Expr* operand : expr.operands) add_records(*operand->type);
    }
    for (const lang::Expr* operand : expr.operands) has_comparison = visit_expression(*operand) || has_comparison;
    return has_comparison;
  }

 private:
  static bool is_container(const lang::Expr* expr) {
    return (lang::get_kind_mask(*expr->type) & runtime::make_kind_mask(runtime::Kind::list, runtime::Kind::object)) !=
           0;
  }

  bool compares_operands(const lang::Expr& expr) {
    switch (expr.kind) {
      case lang::ExprKind::compare:
      case lang::ExprKind::in_collection: return std::ranges::all_of(expr.operands, is_container);
      case lang::ExprKind::call:
        return expr.function == nullptr && expr.builtin->name != "len" &&
               std::ranges::any_of(expr.operands, is_container);
      case lang::ExprKind::call_function: {
        const auto [entry, is_new] = function_comparisons_.try_emplace(expr.function);
        if (is_new) entry->second = visit_expression(*expr.function->body);
        return entry->second;
      }
      default: return false;
    }
  }

  void add_records(const lang::Type& type) {
    for (const lang::Type* alternative : lang::flatten_union(type)) {
      if (!added_types_.insert(alternative).second) continue;
      if (alternative->element != nullptr) add_records(*alternative->element->type);
      if (alternative->record == nullptr) continue;
      records.insert(alternative->record);
      for (const lang::Field& field : alternative->record->fields) add_records(*field.type);
    }
  }

  std::set<const lang::Type*> added_types_;
  std::map<const lang::FunctionDeclaration*, bool> function_comparisons_;
};

}  // namespace

std::set<const lang::Record*> collect_compared_records(const lang::GuardDeclaration& guard) {
  const lang::GuardDeclaration* guards[] = {&guard};
  const lang::ReachableNodes nodes = lang::collect_reachable_nodes(guards);
  ComparedRecordCollector collector;
  for (const lang::Slot* slot : nodes.slots) collector.visit_type(*slot->type);
  for (const lang::Record* record : nodes.records) {
    for (const lang::Rule& rule : record->rules) collector.visit_expression(*rule.test);
    for (const lang::Field& field : record->fields) {
      if (field.computed != nullptr) collector.visit_expression(*field.computed);
    }
  }
  return std::move(collector.records);
}

}  // namespace gatelang
