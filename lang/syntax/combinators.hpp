#pragma once

// PEGTL rules that build the syntax tree as they match. To keep parsing linear, a grammar rule should not backtrack
// over more than a token or two.

#include <algorithm>
#include <tao/pegtl.hpp>

#include "syntax/builder.hpp"

namespace gatelang::lang::grammar {

namespace pegtl = tao::pegtl;
using pegtl::at;
using pegtl::not_at;
using pegtl::one;
using pegtl::opt;
using pegtl::plus;
using pegtl::seq;
using pegtl::sor;
using pegtl::star;

using Input = pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf_crlf, const char*>;

template <std::size_t Size>
struct FixedString {
  char characters[Size] = {};

  constexpr FixedString(const char (&text)[Size]) { std::copy_n(text, Size, characters); }  // NOLINT(*-explicit-*)
  constexpr std::string_view view() const { return {characters, Size - 1}; }
};

template <class Rule>
bool match_rule(Input& in, SyntaxTreeBuilder& builder) {
  return pegtl::normal<Rule>::template match<pegtl::apply_mode::nothing, pegtl::rewind_mode::required, pegtl::nothing,
                                             pegtl::normal>(in, builder);
}

/// Adapts a type with `static bool parse(Input&, SyntaxTreeBuilder&)` to a PEGTL rule.
template <class Self>
struct CustomRule {
  using rule_t = Self;
  using subs_t = pegtl::empty_list;

  template <pegtl::apply_mode, pegtl::rewind_mode, template <class...> class, template <class...> class>
  static bool match(Input& in, SyntaxTreeBuilder& builder) {
    return Self::parse(in, builder);
  }
};

template <FixedString Characters>
struct literal : CustomRule<literal<Characters>> {
  static bool parse(Input& in, SyntaxTreeBuilder&) {
    if (!std::string_view(in.current(), in.size()).starts_with(Characters.view())) return false;
    in.bump_in_this_line(Characters.view().size());
    return true;
  }
};

template <class Rule, bool IsFormula>
struct in_dialect : CustomRule<in_dialect<Rule, IsFormula>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    return builder.is_formula() == IsFormula && match_rule<Rule>(in, builder);
  }
};
template <class... Rules>
using in_formulas = in_dialect<seq<Rules...>, true>;
template <class... Rules>
using in_rule_files = in_dialect<seq<Rules...>, false>;

/// Throws a CompileError that names `Expected` unless the rule matches.
template <class Rule, FixedString Expected>
struct expect : CustomRule<expect<Rule, Expected>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    if (!match_rule<Rule>(in, builder)) builder.throw_unexpected_token(in.current(), Expected.view());
    return true;
  }
};

template <NodeKind Kind, class Rule, Operator Op = Operator::none>
struct leaf : CustomRule<leaf<Kind, Rule, Op>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    const char* start = in.current();
    if (!match_rule<Rule>(in, builder)) return false;
    builder.push_leaf(Kind, start, in.current()).op = Op;
    return true;
  }
};

/// Calls `Action(builder, checkpoint)` if the rule matches, and otherwise discards the nodes that the rule pushed.
template <auto Action, class Rule>
struct with_action : CustomRule<with_action<Action, Rule>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    const SyntaxTreeBuilder::Checkpoint checkpoint = builder.make_checkpoint(in.current());
    if (!match_rule<Rule>(in, builder)) {
      builder.rewind(checkpoint);
      return false;
    }
    Action(builder, checkpoint);
    return true;
  }
};

template <NodeKind Kind, std::size_t MinChildren>
void close_node(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint& checkpoint) {
  if (builder.count_nodes_since(checkpoint) >= MinChildren) builder.close_node(Kind, checkpoint);
}
template <NodeKind Kind>
void extend_node(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint& checkpoint) {
  builder.extend_node(Kind, checkpoint);
}

template <NodeKind Kind, class... Rules>
using node = with_action<close_node<Kind, 0>, seq<Rules...>>;
/// Creates a node only if it has several children. A single child stays on the stack unwrapped.
template <NodeKind Kind, class... Rules>
using node_if_multiple = with_action<close_node<Kind, 2>, seq<Rules...>>;
/// Creates a node whose first child is the preceding node, as for a call or an index.
template <NodeKind Kind, class... Rules>
using suffix = with_action<extend_node<Kind>, seq<Rules...>>;

/// Counts nesting depth. Every cycle in the grammar must pass through it, so that recursion is bounded.
template <class Rule>
struct nested : CustomRule<nested<Rule>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    builder.enter_nesting(in.current());
    const bool matched = match_rule<Rule>(in, builder);
    builder.leave_nesting();
    return matched;
  }
};

/// Parses one item, and resumes at the next item after a syntax error. `Rule` must either match or throw.
template <class Rule>
struct with_recovery : CustomRule<with_recovery<Rule>> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    const SyntaxTreeBuilder::Checkpoint checkpoint = builder.make_checkpoint(in.current());
    const char* enclosing = builder.begin_item(checkpoint.start);
    try {
      match_rule<Rule>(in, builder);
    } catch (const CompileError& error) {
      // Resuming at the next line would skip the closing brace of a one-line block, so the enclosing item recovers.
      if (enclosing != nullptr && builder.is_same_line(enclosing, checkpoint.start)) throw;
      in.iterator() = builder.recover(error, checkpoint);
    }
    builder.begin_item(enclosing);
    return true;
  }
};

}  // namespace gatelang::lang::grammar
