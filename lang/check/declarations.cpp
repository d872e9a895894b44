// Symbol lookup, and the declarations of sets, types, constants and givens.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {

Checker::Symbol* Checker::find_symbol(SymbolTable& table, Span name, bool skips_resolving) {
  Symbol* symbol = nullptr;
  if (const auto user_symbol = table.user.find(name.text());
      user_symbol != table.user.end() && !name.source->is_standard()) {
    symbol = user_symbol->second;
  }
  if (symbol == nullptr || (skips_resolving && symbol->state == Symbol::ResolutionState::resolving)) {
    if (const auto standard = table.standard.find(name.text()); standard != table.standard.end())
      symbol = standard->second;
  }
  if (symbol == nullptr) return nullptr;
  resolve_symbol(*symbol);
  record_reference({name, symbol->span, symbol->type});
  return symbol;
}

void Checker::suggest_symbols(const SymbolTable& table, NameSuggester& suggester) const {
  // Further errors are only counted, and a search for each would be quadratic.
  if (diagnostics_.is_full()) return;
  // Sort the names, so that the suggestion does not depend on the order of the hash table.
  std::vector<std::string_view> known;
  for (const auto* symbols : {&table.user, &table.standard}) {
    for (const auto& [name, symbol] : *symbols) known.push_back(name);
  }
  std::ranges::sort(known);
  for (const std::string_view name : known) suggester.add_candidate(name);
}

void Checker::resolve_symbol(Symbol& symbol) {
  if (symbol.state != Symbol::ResolutionState::unresolved) return;
  symbol.state = Symbol::ResolutionState::resolving;
  symbol.container_depth_at_start = container_depth_;
  if (++nesting_depth_ > options_.limits.rule_file_depth && !symbol.span.source->is_standard()) {
    diagnostics_.add(symbol.span,
                     fmt::format("the chain of declarations that leads to {} exceeds the depth limit of {}",
                                 quote_code(symbol.name), options_.limits.rule_file_depth),
                     "declare each one above its first use");
  } else {
    const TopLevelScope top_level(*this, symbol.span.source);
    check_declaration(symbol);
  }
  --nesting_depth_;
  if (symbol.type == nullptr) symbol.type = &get_primitive_type(TypeKind::unknown);
  symbol.state = Symbol::ResolutionState::resolved;
}

void Checker::check_declaration(Symbol& symbol) {
  const Node& node = *symbol.syntax;
  switch (node.kind) {
    case NodeKind::set: symbol.type = &check_set(node); break;
    case NodeKind::type_declaration: check_type_declaration(symbol); break;
    case NodeKind::given: check_given(symbol); break;
    case NodeKind::junk_list: symbol.junk = check_junk_list(symbol); break;
    case NodeKind::function:
    case NodeKind::extern_function: check_function(symbol); break;
    case NodeKind::constant: {
      const Expr& value = expressions_.check(node[1]);
      symbol.constant = evaluate_constant(value, "a `const`");
      if (!symbol.constant.is(Kind::absent)) symbol.type = value.type;
      break;
    }
    default: break;
  }
}

const Type& Checker::check_set(const Node& node) {
  runtime::Budget unlimited_budget;
  runtime::ValueIndex members(node.children.size(), ir_.arena);
  for (const Node* member : node.children.subspan(1)) {
    if (member->is(NodeKind::error)) return get_primitive_type(TypeKind::unknown);
    const Value value = member->is(NodeKind::number) ? expressions_.parse_number(*member) : ir_.intern(member->text);
    if (members.add(value, unlimited_budget) != runtime::ValueIndex::npos) {
      diagnostics_.add(get_span(*member), fmt::format("{} is in the set twice", runtime::format_preview(value)));
    }
  }
  if (members.keys().empty()) {
    diagnostics_.add(get_span(node[0]),
                     fmt::format("the set {} is empty, so no value can match", quote_code(node[0].text)));
    return get_primitive_type(TypeKind::unknown);
  }
  return ir_.store(
      Type{.kind = TypeKind::set, .name = node[0].text, .span = get_span(node), .members = members.keys()});
}

void Checker::check_type_declaration(Symbol& symbol) {
  const Node& node = (*symbol.syntax)[1];
  if (node.is(NodeKind::record_type)) {
    // Publish the type before checking the fields, so that they can refer to it.
    const auto [type, record] = begin_record(node, symbol.name);
    symbol.type = &type;
    return check_members(record, node);
  }
  const Type& type = check_type(node);
  if (type.is(TypeKind::unknown)) return;
  Type& named = ir_.store(type);
  named.name = symbol.name;
  for (Condition& condition : named.conditions) {
    if (condition.type_name.empty()) condition.type_name = symbol.name;
  }
  symbol.type = &named;
}

void Checker::check_given(Symbol& symbol) {
  const Node& node = *symbol.syntax;
  const bool optional = node.find_child(NodeKind::question) != nullptr;
  const Type& type = check_type(node.last());
  symbol.type = optional ? &make_blank_allowed(type) : &type;
  symbol.given = &ir_.store(GivenDeclaration{ir_.intern(symbol.name), symbol.span, optional, symbol.type});
}

Value Checker::evaluate_constant(const Expr& expr, std::string_view role) {
  if (any_subexpression(expr, is_error_node)) return {};
  if (!is_constant(expr)) {
    diagnostics_.add(expr.span, fmt::format("{} must be known when the file compiles", role),
                     "it cannot use given data, the clock or host functions");
    return {};
  }
  const ConstantEvaluator::EvaluationResult result = constants_.evaluate(expr);
  if (!result.failure.empty()) diagnostics_.add(expr.span, result.failure);
  return result.value;
}

const Expr* Checker::find_value(Span name) {
  const Symbol* symbol = find_symbol(values_, name);
  if (symbol == nullptr) return nullptr;
  Expr expr{.type = &get_primitive_type(TypeKind::unknown), .span = name};
  if (symbol->state == Symbol::ResolutionState::resolving) {
    diagnostics_.add(name, fmt::format("{} depends on itself", quote_code(symbol->name)));
  } else {
    expr.kind = symbol->given != nullptr ? ExprKind::given : ExprKind::constant;
    expr.type = symbol->type;
    expr.given = symbol->given;
    expr.constant_value = symbol->constant;
  }
  return &ir_.store(expr);
}

const Type* Checker::find_set(Span name) {
  if (expressions_.has_variable(name.text()) || values_.user.contains(name.text())) return nullptr;
  const Symbol* symbol = find_symbol(types_, name);
  return symbol != nullptr && symbol->type != nullptr && symbol->type->is(TypeKind::set) ? symbol->type : nullptr;
}

std::string Checker::explain_unusable(std::string_view name) {
  if (context_.hidden_variables != nullptr &&
      std::ranges::contains(*context_.hidden_variables, name, &Variable::name)) {
    return "ids must come from given data, not from a field that the model wrote";
  }
  if (context_.record != nullptr && context_.record->find_field_or_let(name) != nullptr) {
    return "fields and rules run in written order, so move this below that field";
  }
  if (context_.enclosing_record != nullptr && context_.enclosing_record->find_field_or_let(name) != nullptr &&
      !is_global_name(name)) {
    return "a nested record can read only the fields above it in the enclosing record";
  }
  if (functions_.user.contains(name)) return fmt::format("that is a function; call it, as in `{}(…)`", name);
  return types_.user.contains(name) ? "that is a type, not a value" : "";
}

}  // namespace gatelang::lang
