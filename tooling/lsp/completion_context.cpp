#include "lsp/completion_context.hpp"

#include <fmt/format.h>

#include "ir/type_queries.hpp"

namespace gatelang::tooling::lsp {
namespace {

const lang::Type& get_unknown_type() { return lang::get_primitive_type(lang::TypeKind::unknown); }

const lang::Type& get_field_type(const lang::Record* record, std::string_view key) {
  const lang::Field* field = record == nullptr ? nullptr : record->find_field(key);
  return field == nullptr ? get_unknown_type() : *field->type;
}

void add_preceding_fields(const lang::Record& record, const lang::Node& block, const lang::Node& member,
                          std::vector<lang::Variable>& variables) {
  for (const lang::Field& field : record.fields) {
    // The fields of a schema or a spread are declared outside `block`.
    if (field.span.source == record.span.source && field.span.begin >= member.begin && field.span.begin < block.end)
      return;
    variables.push_back({field.key.text(), field.type, field.span});
    if (field.binding != nullptr) variables.push_back(*field.binding);
  }
}

}  // namespace

const lang::Type& get_element_type(const lang::Type& collection) {
  for (const lang::Type* alternative : lang::flatten_union(collection)) {
    if (alternative->element != nullptr) return *alternative->element->type;
  }
  return get_unknown_type();
}

std::vector<const lang::Field*> collect_fields(const lang::Type& type) {
  std::vector<const lang::Field*> fields;
  for (const lang::Type* alternative : lang::flatten_union(type)) {
    if (!alternative->is(lang::TypeKind::record)) continue;
    for (const lang::Field& field : alternative->record->fields) {
      if (!field.is_hidden) fields.push_back(&field);
    }
  }
  return fields;
}

CompletionContext::CompletionContext(const Workspace& workspace, const std::string& name, std::string text,
                                     std::size_t offset)
    : workspace_(workspace),
      analysis_(workspace.analyze(name, std::move(text))),
      path_(find_node_path(analysis_->tree(), offset)) {}

// The checker records types only for names, so this binds `expression` to a lambda parameter and checks the file again.
const lang::Type& CompletionContext::infer_type(const lang::Node& expression, const lang::Node& enclosing) {
  const lang::Source& source = analysis_->source();
  const std::string start = fmt::format("{}map([{}], _ => ", source.text().substr(0, enclosing.begin),
                                        lang::Span{&source, expression.begin, expression.end}.text());
  const std::string text = fmt::format("{}_){}", start, source.text().substr(enclosing.end));
  const auto name =
      speculative_analyses_.emplace_back(workspace_.analyze(analysis_->name(), text))->find_reference(start.size());
  return name && name->type != nullptr ? *name->type : get_unknown_type();
}

const lang::Type& CompletionContext::get_expected_type(std::size_t height) {
  const lang::Node& parent = get_ancestor(height + 1);
  switch (parent.kind) {
    case lang::NodeKind::chain: return get_compared_type(height);
    case lang::NodeKind::list: return get_element_type(get_expected_type(height + 1));
    case lang::NodeKind::else_clause:
    case lang::NodeKind::on_failure: return get_declared_type(height + 2);
    case lang::NodeKind::fill: return get_element_type(get_declared_type(height + 3));
    case lang::NodeKind::assignment: return get_field_type(find_enclosing_record(), parent[0].text);
    case lang::NodeKind::test_clause:
      return parent[0].text == "answer" ? get_declared_type(height + 2) : get_unknown_type();
    case lang::NodeKind::conditional: return get_expected_type(height + 1);
    case lang::NodeKind::entry: {
      const lang::Type& record_type = get_expected_type(height + 2);
      for (const lang::Field* field : collect_fields(record_type)) {
        if (field->key.text() == parent[0].text) return *field->type;
      }
      return get_element_type(record_type);
    }
    default: return get_unknown_type();
  }
}

const lang::Type& CompletionContext::get_compared_type(std::size_t height) {
  const lang::Node& chain = get_ancestor(height + 1);
  // The completed declaration ends at the placeholder, so the placeholder is in the last operand.
  switch (chain[1].op) {
    case lang::Operator::equal:
    case lang::Operator::not_equal:
    case lang::Operator::coalesce: return infer_type(chain[0], chain);
    case lang::Operator::in:
    case lang::Operator::not_in: return synthesized_types_.make_list_type(infer_type(chain[0], chain));
    default: return get_unknown_type();
  }
}

const lang::Type& CompletionContext::get_declared_type(std::size_t height) const {
  const lang::Node& node = get_ancestor(height);
  const lang::Node& parent = get_ancestor(height + 1);
  switch (node.kind) {
    case lang::NodeKind::amended:
    case lang::NodeKind::field: return get_field_type(analysis_->find_record(parent), node[0].text);
    case lang::NodeKind::guard:
    case lang::NodeKind::test: {
      const lang::GuardDeclaration* guard = analysis_->find_guard(node);
      return guard == nullptr ? get_unknown_type() : *guard->output.type;
    }
    case lang::NodeKind::given:
    case lang::NodeKind::type_declaration: {
      const auto name = analysis_->find_reference(node[0].begin);
      return name && name->type != nullptr ? *name->type : get_unknown_type();
    }
    case lang::NodeKind::list_type:
    case lang::NodeKind::map_type: return get_element_type(get_declared_type(height + 1));
    case lang::NodeKind::output:
    case lang::NodeKind::refined:
    case lang::NodeKind::union_type: return get_declared_type(height + 1);
    default: return get_unknown_type();
  }
}

const lang::Record* CompletionContext::find_enclosing_record() const {
  const auto nearest = std::find_if(path_.rbegin(), path_.rend(), is_record_block);
  return nearest == path_.rend() ? nullptr : analysis_->find_record(**nearest);
}

std::vector<lang::Variable> CompletionContext::collect_variables() const {
  std::vector<lang::Variable> variables;
  for (std::size_t height = 1; height < path_.size(); ++height) {
    const lang::Node& outer = get_ancestor(height);
    const lang::Node& inner = get_ancestor(height - 1);
    if (outer.is(lang::NodeKind::lambda)) variables.push_back({outer[0].text, &get_unknown_type()});
    const lang::Node& owner = get_ancestor(height + 1);
    const bool is_conversion =
        outer.is(lang::NodeKind::else_clause) && !owner.is(lang::NodeKind::computed) && !owner.is(lang::NodeKind::let);
    if (outer.is(lang::NodeKind::where) || is_conversion) variables.push_back({"it", &get_unknown_type()});
    for (const lang::Node* child : outer.children) {
      if (!child->is(lang::NodeKind::parameter) || &outer.last() != &inner) continue;
      const auto parameter = analysis_->find_reference((*child)[0].begin);
      variables.push_back({(*child)[0].text, parameter ? parameter->type : &get_unknown_type()});
    }
    // Fields are not in scope here: the id list and the tables must be given data.
    const bool reads_only_givens =
        outer.is(lang::NodeKind::ref_type) || outer.is(lang::NodeKind::one_per) || outer.is(lang::NodeKind::sql_type);
    if (reads_only_givens && &outer[0] == &inner) break;
    if (const lang::Record* record = is_record_block(&outer) ? analysis_->find_record(outer) : nullptr)
      add_preceding_fields(*record, outer, inner, variables);
    if (outer.is(lang::NodeKind::test_clause) && outer[0].text == "expect" && !analysis_->unit().tests.empty()) {
      for (const lang::Field& field : analysis_->unit().tests.front()->result->fields) {
        variables.push_back(
            {field.key.text(), field.key.text() == "value" ? &get_declared_type(height + 1) : field.type});
      }
    }
  }
  return variables;
}

}  // namespace gatelang::tooling::lsp
