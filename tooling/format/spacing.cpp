#include "format/spacing.hpp"

#include <algorithm>

namespace gatelang::tooling::format {
namespace {

bool is_dot(const Token& token) { return token.is(".") || token.is("?."); }
bool is_key_colon(const Token& token) { return token.is(":") && !token.owner->is(lang::NodeKind::conditional); }
bool is_prefix(const Token& token, const Token& next) {
  return token.owner->is(lang::NodeKind::operator_) && next.parent != nullptr && next.parent->is(lang::NodeKind::unary);
}

/// Returns true if `right` is the opening bracket of `f(x)` or `list[0]`. Parentheses around the node itself precede
/// its first child.
bool is_postfix(const Token& left, const Token& right) {
  const bool is_call_or_index = right.is("(", lang::NodeKind::call) || right.is("[", lang::NodeKind::index);
  return is_call_or_index && right.started_node == nullptr && !left.is("(");
}

bool starts_parameters(const Token& left, const Token& right) {
  return right.is("(") && has_parameters(*right.owner) && left.owner == right.owner->children.front();
}

bool is_keyword(const Token& token) {
  const bool is_alphabetic = token.text.front() >= 'a' && token.text.front() <= 'z';
  const bool names_clause = token.owner->is(lang::NodeKind::keyword) && token.started_node != token.owner;
  return is_alphabetic && (token.owner->text.empty() || names_clause);
}

/// A field with no `:`, as in `size else 0`, would be parsed as a modifier of the previous field if its name is one of
/// these keywords. It then needs a comma before it.
bool is_continuation_keyword(std::string_view name) {
  constexpr std::string_view keywords[] = {"in",    "size",   "matches", "where",   "unique",  "one",  "fill",
                                           "junk",  "strict", "exact",   "by",      "as",      "with", "message",
                                           "typed", "calls",  "returns", "samples", "examples"};
  return std::ranges::contains(keywords, name);
}

}  // namespace

bool has_parameters(const lang::Node& node) {
  return node.is(lang::NodeKind::function) || node.is(lang::NodeKind::extern_function) || node.is(lang::NodeKind::stub);
}

bool is_opening_bracket(const Token& token) { return token.is("{") || token.is("[") || token.is("("); }
bool is_closing_bracket(const Token& token) { return token.is("}") || token.is("]") || token.is(")"); }

BracketLayout get_bracket_layout(const Token& opener) {
  if (opener.is("[", lang::NodeKind::list)) return BracketLayout::members;
  if (!opener.is("{")) return BracketLayout::preserved;
  switch (opener.owner->kind) {
    case lang::NodeKind::map_type: return BracketLayout::preserved;
    case lang::NodeKind::set: return BracketLayout::members;
    case lang::NodeKind::record: return BracketLayout::entries;
    case lang::NodeKind::guard:
    case lang::NodeKind::test:
    case lang::NodeKind::ladder:
    case lang::NodeKind::junk_list: return BracketLayout::clauses;
    default: return BracketLayout::fields;
  }
}

bool omits_space(const Token& left, const Token& right) {
  if (left.is("(") || left.is("[") || right.is(")") || right.is("]") || (left.is("{") && right.is("}"))) return true;
  if (left.is("..")) return right.started_node != nullptr && right.started_node->is(lang::NodeKind::high);
  if (right.is("..")) return right.owner->find_child(lang::NodeKind::low) != nullptr;
  return is_dot(left) || is_dot(right) || is_key_colon(right) || right.owner->is(lang::NodeKind::question) ||
         is_prefix(left, right) || is_postfix(left, right) || starts_parameters(left, right) || left.is("...");
}

bool preserves_line_break(const Token& left, const Token& right) {
  if (is_opening_bracket(left)) return !is_closing_bracket(right);
  if (is_closing_bracket(right) || right.follows_comma || is_dot(right)) return true;
  if (omits_space(left, right) || right.is("=") || right.is("=>") || right.is("{") || is_keyword(left)) return false;
  // A guard's version and a test's title stay on the first line of the declaration.
  return !right.owner->is(lang::NodeKind::guard) &&
         !(right.parent != nullptr && right.parent->is(lang::NodeKind::test));
}

bool needs_comma(BracketLayout layout, bool expanded, const lang::Node& previous_item, const Token& first) {
  if (layout == BracketLayout::clauses) {
    // Without a comma, these items can be parsed as part of the previous clause.
    const lang::Node& item = *first.started_node;
    const bool could_modify = previous_item.is(lang::NodeKind::output) &&
                              (item.is(lang::NodeKind::keyword) || item.is(lang::NodeKind::junk_choice));
    return first.follows_comma &&
           (could_modify || (previous_item.is(lang::NodeKind::ladder_step) && !item.is(lang::NodeKind::ladder_step)));
  }
  if (layout != BracketLayout::fields) return true;
  // After a comma, a computed field would be parsed as another assignment of the preceding rule.
  const bool could_assign = previous_item.find_child(lang::NodeKind::assignment) != nullptr &&
                            first.started_node->is(lang::NodeKind::computed);
  if (!expanded) return !could_assign;
  return first.follows_comma && first.started_node->is(lang::NodeKind::amended) && is_continuation_keyword(first.text);
}

}  // namespace gatelang::tooling::format
