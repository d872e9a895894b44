// `ref` and `one per`, which look up ids in given data.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {

const Type* Checker::check_key(const Type& row, const Node& key, runtime::Register& slot) {
  const Field* field = nullptr;
  const Type* type = expressions_.find_field_type(row, key.text, &field);
  if (type == nullptr) expressions_.report_unknown_field(row, key.text, get_span(key));
  if (field != nullptr) record_reference({get_span(key), field->span, type});
  if (field != nullptr && strip_nullable(row).is(TypeKind::record)) slot = strip_nullable(row).record->get_slot(*field);
  return type;
}

const Table* Checker::check_table(const Node& list, const Node* key) {
  const TopLevelScope top_level(*this, expressions_.source);
  context_.hidden_variables = &top_level.saved_scope();
  const Expr& rows = expressions_.check_as(list, runtime::accepts::list, "a source of ids");
  const Type& container = strip_nullable(*rows.type);
  if (container.is(TypeKind::unknown)) return nullptr;

  Table table{.rows = &rows,
              .row_type = container.is(TypeKind::list) ? container.element->type : &get_primitive_type(TypeKind::any),
              .spec = {}};
  table.key_type = table.row_type;
  table.spec.source = ir_.arena.copy_text(rows.span.summarize());
  if (key != nullptr) {
    table.key_type = check_key(*table.row_type, (*key)[0], table.spec.key_slot);
    if (table.key_type == nullptr) return nullptr;
    table.spec.key = ir_.intern((*key)[0].text);
  }
  constexpr auto id_kinds = runtime::number_kinds | runtime::make_kind_mask(Kind::string);
  if ((get_kind_mask(*table.key_type) & id_kinds) == 0) {
    diagnostics_.add(get_span(key != nullptr ? *key : list),
                     fmt::format("an id must be a string or a number, but this is {}", describe_type(*table.key_type)),
                     key == nullptr ? "name the field that identifies a record, as in `by id`" : "");
    return nullptr;
  }
  const Table*& shared = tables_[fmt::format("{}\n{}", rows.span.text(), key != nullptr ? (*key)[0].text : "")];
  if (shared == nullptr) shared = &ir_.store(table);
  return shared;
}

const Variable* Checker::declare_binding(const Node& binding, const Type& type) {
  const Node& name = binding[0];
  if (context_.field == nullptr || context_.collection_depth > 0 || context_.field->binding != nullptr) {
    diagnostics_.add(get_span(binding), "`as` can be used only once in a field, and not inside a list or a map",
                     "write it on a field; for a list, make each element a record with that field");
    return nullptr;
  }
  if (is_declared_in_record(name.text)) {
    diagnostics_.add(get_span(name), fmt::format("{} is already declared in this record", quote_code(name.text)));
    return nullptr;
  }
  return context_.field->binding = &ir_.make_variable(name.text, type, get_span(name));
}

const Type& Checker::check_ref(const Node& node) {
  const Table* table = check_table(node[0], node.find_child(NodeKind::key));
  Type type{.kind = TypeKind::ref, .span = get_span(node), .table = table};
  if (const Node* binding = node.find_child(NodeKind::binding))
    type.binding =
        declare_binding(*binding, table != nullptr ? *table->row_type : get_primitive_type(TypeKind::unknown));
  return table != nullptr ? ir_.store(std::move(type)) : get_primitive_type(TypeKind::unknown);
}

void Checker::add_one_per(Type& list, const Node& node) {
  if (list.one_per != nullptr) return diagnostics_.add(get_span(node), "this list already has a `one per`");
  const Node& key = *node.find_child(NodeKind::key);
  const Type& element = *list.element->type;
  OnePer& one_per = ir_.store(OnePer{.table = check_table(node[0], &key), .span = get_span(node)});
  const Type* element_key_type = check_key(element, key[0], one_per.key_slot);
  if (one_per.table == nullptr || element_key_type == nullptr) return;
  if ((get_kind_mask(*element_key_type) & get_kind_mask(*one_per.table->key_type)) == 0) {
    return diagnostics_.add(
        get_span(key), fmt::format("the key {} is {} in the answer, but {} in the given data", quote_code(key[0].text),
                                   describe_shape(*element_key_type), describe_shape(*one_per.table->key_type)));
  }
  if (const Node* fill = node.find_child(NodeKind::fill)) add_fill(one_per, element, (*fill)[0]);
  list.one_per = &one_per;
}

void Checker::add_fill(OnePer& one_per, const Type& element, const Node& node) {
  const Expr& fill_expr = expressions_.check(node);
  if (fill_expr.type->is(TypeKind::unknown)) return;
  if (!fill_expr.is(ExprKind::record))
    return diagnostics_.add(fill_expr.span, "`fill` takes a record, as in `fill { risk: \"review\" }`");
  const Value key = one_per.table->spec.key;
  if (const Field* key_field = fill_expr.type->record->find_field(key.text())) {
    return diagnostics_.add(
        key_field->span,
        fmt::format("`fill` cannot set the key {}, which comes from the given data", quote_code(key.text())),
        "leave it out");
  }
  one_per.missing_key = &ir_.make_variable(key.text(), *one_per.table->key_type, fill_expr.span);
  std::vector<Value> keys{key};
  std::vector<const Expr*> values{&expressions_.make_variable_use(*one_per.missing_key, fill_expr.span)};
  for (const Field& field : fill_expr.type->record->fields) keys.push_back(field.key);
  values.insert(values.end(), fill_expr.operands.begin(), fill_expr.operands.end());
  one_per.fill = &expressions_.make_record(keys, values, fill_expr.span);
  deferred_checks_.emplace_back([this, fill = one_per.fill, &element] { check_value(*fill, element); });
}

}  // namespace gatelang::lang
