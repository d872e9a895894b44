// Type names, literal types, lists, maps and unions.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"
#include "syntax/syntax_hints.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {
namespace {

constexpr std::pair<std::string_view, TypeKind> primitive_types[] = {
    {"string", TypeKind::string}, {"int", TypeKind::integer}, {"number", TypeKind::number}, {"bool", TypeKind::boolean},
    {"date", TypeKind::date},     {"any", TypeKind::any},     {"null", TypeKind::null},     {"blank", TypeKind::blank},
};

bool has_modifiers(const Type& type) {
  return type.exact || type.strict || type.junk != nullptr || !type.conditions.empty() || type.validates;
}

/// Types that are validated against a JSON Schema need no discriminator: validation selects the alternative.
bool are_schemas(const std::vector<const Type*>& types) { return std::ranges::all_of(types, &Type::validates); }

/// In `string | blank size ..80`, the modifier is parsed as part of `blank`, but is meant for `string`.
bool is_modified_null_or_blank(const Node& term) {
  const Node* base = term.is(NodeKind::refined) ? term.find_child(NodeKind::name) : nullptr;
  return base != nullptr && (base->text == "blank" || base->text == "null");
}

}  // namespace

const Type& Checker::check_type(const Node& node) {
  switch (node.kind) {
    case NodeKind::name: return check_type_name(node);
    case NodeKind::string: return make_set_type({ir_.intern(node.text)}, get_span(node));
    case NodeKind::number: return make_set_type({expressions_.parse_number(node)}, get_span(node));
    case NodeKind::refined: return check_refined(node);
    case NodeKind::union_type: return check_union(node);
    case NodeKind::list_type:
    case NodeKind::map_type: return check_collection(node);
    case NodeKind::ref_type: return check_ref(node);
    case NodeKind::quote_type: return check_quote_type(node);
    case NodeKind::sql_type: return check_sql_type(node);
    case NodeKind::formula_type: return check_formula_type(node);
    case NodeKind::schema_type: return check_schema_type(node);
    case NodeKind::record_type: {
      const auto [type, record] = begin_record(node, {});
      check_members(record, node);
      return type;
    }
    default:
      diagnostics_.add(get_span(node), "this cannot be used as a type");
      return get_primitive_type(TypeKind::unknown);
  }
}

const Type& Checker::check_type_name(const Node& node) {
  const auto make_recursion = [&](const Symbol& symbol) -> const Type& {
    return ir_.store(
        Type{.kind = TypeKind::recursion, .name = symbol.name, .span = get_span(node), .target = &symbol.type});
  };
  NameSuggester suggester(node.text);
  for (const auto& [name, kind] : primitive_types) {
    if (name == node.text) return get_primitive_type(kind);
  }
  if (node.text == "true" || node.text == "false")
    return make_set_type({Value::boolean(node.text == "true")}, get_span(node));
  const bool may_be_blocked = container_depth_ > 0 && !expressions_.source->is_standard();
  if (const Symbol* symbol = may_be_blocked ? find_blocked_type(node.text) : nullptr) {
    record_reference({get_span(node), symbol->span});
    return make_recursion(*symbol);
  }
  if (const Symbol* symbol = find_symbol(types_, get_span(node))) {
    if (symbol->type != nullptr) return *symbol->type;
    if (container_depth_ > symbol->container_depth_at_start) return make_recursion(*symbol);
    diagnostics_.add(get_span(node), fmt::format("{} is defined as itself", quote_code(node.text)),
                     "a type can refer to itself only inside a list, a map or a record");
    return get_primitive_type(TypeKind::unknown);
  }
  for (const auto& [name, kind] : primitive_types) suggester.add_candidate(name);
  suggest_symbols(types_, suggester);
  const std::string_view suggestion = suggest_type_name(node.text);
  diagnostics_.add(get_span(node), fmt::format("unknown type {}", quote_code(node.text)),
                   suggestion.empty() ? suggester.format_hint() : fmt::format("write {}", quote_code(suggestion)));
  return get_primitive_type(TypeKind::unknown);
}

const Type& Checker::make_set_type(const std::vector<Value>& members, Span span) {
  runtime::Budget unlimited_budget;
  runtime::ValueIndex distinct(members.size(), ir_.arena);
  for (const Value member : members) distinct.add(member, unlimited_budget);
  return ir_.store(Type{.kind = TypeKind::set, .span = span, .members = distinct.keys()});
}

const Type& Checker::check_collection(const Node& node) {
  const bool is_map = node.is(NodeKind::map_type);
  Type type{.kind = is_map ? TypeKind::map : TypeKind::list, .span = get_span(node)};
  for (std::size_t* count : {&nesting_depth_, &container_depth_, &context_.collection_depth}) ++*count;
  if (is_map) {
    type.key = &check_type(node[0]);
    if (get_kind_mask(*type.key) != runtime::make_kind_mask(Kind::string) && !type.key->is(TypeKind::unknown)) {
      diagnostics_.add(get_span(node[0]),
                       fmt::format("a map key must be a string, but this is {}", describe_type(*type.key)));
    }
  }
  Slot& element = ir_.store(Slot{&check_type(node[is_map ? 1 : 0])});
  check_fallbacks(element, node, true);
  for (std::size_t* count : {&nesting_depth_, &container_depth_, &context_.collection_depth}) --*count;
  type.element = &element;
  type.depth = element.type->depth + 1;
  return expressions_.check_depth(ir_.store(std::move(type)), get_span(node));
}

const Type& Checker::check_union(const Node& node) {
  std::vector<const Type*> terms;
  for (const Node* term : node.children) {
    terms.push_back(&check_type(is_modified_null_or_blank(*term) ? *term->find_child(NodeKind::name) : *term));
  }
  if (is_modified_null_or_blank(node.last())) {
    const auto is_null_or_blank = [](const Type* type) {
      return type->is(TypeKind::null) || type->is(TypeKind::blank);
    };
    if (std::ranges::count_if(terms, is_null_or_blank) + 1 == std::ssize(terms)) {
      const Type*& main = *std::ranges::find_if_not(terms, is_null_or_blank);
      main = &check_refined(node.last(), main);
    } else {
      diagnostics_.add(get_span(node.last()), "this modifier could apply to more than one alternative",
                       "write it after the alternative that it applies to");
    }
  }
  for (const Node* term : node.children.first(node.children.size() - 1)) {
    if (is_modified_null_or_blank(*term))
      diagnostics_.add(get_span(*term), "a modifier cannot apply to `null` or `blank`",
                       "write it after the alternative that it applies to");
  }

  return make_union_type(terms, get_span(node));
}

const Type& Checker::make_union_type(const std::vector<const Type*>& terms, Span span) {
  Type union_type{.kind = TypeKind::union_type, .span = span};
  std::vector<Value> literals;
  const auto add = [&](const Type* type) {
    if (type->is(TypeKind::set) && !has_modifiers(*type)) {
      literals.insert(literals.end(), type->members.begin(), type->members.end());
    } else if (!std::ranges::contains(union_type.alternatives, type)) {
      union_type.alternatives.push_back(type);
      union_type.depth = std::max(union_type.depth, type->depth + 1);
    }
  };
  for (const Type* type : terms) {
    if (type->is_dynamic() && !type->validates) return *type;
    if (type->is(TypeKind::union_type) && !has_modifiers(*type)) {
      std::ranges::for_each(type->alternatives, add);
    } else {
      add(type);
    }
  }
  if (!literals.empty()) {
    const auto is_set = [](const Type* type) { return type->is(TypeKind::set) && !has_modifiers(*type); };
    const auto first = std::ranges::find_if(terms, is_set);
    const bool is_one_set = first != terms.end() && (*first)->members.size() == literals.size();
    union_type.alternatives.insert(union_type.alternatives.begin(),
                                   is_one_set ? *first : &make_set_type(literals, union_type.span));
  }

  // `string | blank` needs no union: it is a string without the blank check.
  const auto text = std::ranges::find_if(union_type.alternatives, is_unconstrained_string);
  if (text != union_type.alternatives.end() &&
      std::ranges::contains(union_type.alternatives, TypeKind::blank, &Type::kind)) {
    *text = &make_blank_allowed(**text);
    std::erase_if(union_type.alternatives, [](const Type* type) { return type->is(TypeKind::blank); });
  }
  if (union_type.alternatives.size() == 1) return *union_type.alternatives.front();
  return expressions_.check_depth(*unions_.emplace_back(&ir_.store(std::move(union_type))), span);
}

// The VM selects one alternative without backtracking. Trying each record in turn could drop keys that the right one
// needs, and take exponential time.
void Checker::check_union_is_decidable(const Type& union_type) {
  if (std::ranges::contains(flatten_union(union_type), TypeKind::unknown, &Type::kind)) return;
  const std::vector<const Type*> lists = filter_alternatives(union_type, runtime::make_kind_mask(Kind::list));
  if (lists.size() > 1 && !are_schemas(lists)) {
    diagnostics_.add(union_type.span, "a union cannot distinguish two lists", "write `[A | B]`");
  }
  const std::vector<const Type*> objects = filter_alternatives(union_type, runtime::make_kind_mask(Kind::object));
  if (objects.size() > 1 && !find_discriminator(objects) && !are_schemas(objects)) {
    diagnostics_.add(union_type.span, "the records of this union have no discriminator field",
                     "give each record the same field with a different value, such as kind: \"circle\"");
  }
}

const Type& Checker::make_blank_allowed(const Type& type) {
  if (!type.is(TypeKind::string) && !type.is(TypeKind::union_type)) return type;
  Type& copy = ir_.store(type);
  copy.allow_blank = true;
  for (const Type*& alternative : copy.alternatives) alternative = &make_blank_allowed(*alternative);
  return copy;
}

}  // namespace gatelang::lang
