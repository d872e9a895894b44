// The grammar of expressions, for rule files and formulas. Binary operators are parsed as a flat sequence and then
// grouped by precedence.

#include "syntax/expression_grammar.hpp"

#include "syntax/parser.hpp"
#include "syntax/tokens.hpp"

namespace gatelang::lang::grammar {
namespace {

template <Operator Op, class... Alternatives>
using operator_token = seq<leaf<NodeKind::operator_, sor<Alternatives...>, Op>, skip>;
template <char... Characters>
using formula_keyword = in_formulas<pegtl::istring<Characters...>, not_at<identifier_character>>;

struct spreadsheet_equals : CustomRule<spreadsheet_equals> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    return builder.is_in_spreadsheet_call && match_rule<seq<one<'='>, not_at<one<'>'>>>>(in, builder);
  }
};
struct typographic_minus : sor<literal<"−">, literal<"–">> {};
struct formula_operator
    : in_formulas<sor<operator_token<Operator::equal, spreadsheet_equals>,
                      operator_token<Operator::concatenate, seq<one<'&'>, not_at<one<'&'>>>>,
                      operator_token<Operator::is_not, seq<literal<"is ">, formula_keyword<'n', 'o', 't'>>>,
                      seq<not_at<pegtl::ascii::seven>, sor<operator_token<Operator::times, literal<"×">, literal<"·">>,
                                                           operator_token<Operator::divide, literal<"÷">>,
                                                           operator_token<Operator::minus, typographic_minus>,
                                                           operator_token<Operator::less_equal, literal<"≤">>,
                                                           operator_token<Operator::greater_equal, literal<"≥">>,
                                                           operator_token<Operator::not_equal, literal<"≠">>>>>> {};
/// Followed by `else`, the word is the name of the next field in the amendments of a schema.
template <FixedString Word>
using operator_keyword = seq<bare_keyword<Word>, not_at<white_space, bare_keyword<"else">>>;

struct non_logical_operator
    : sor<operator_token<Operator::times, one<'*'>>, operator_token<Operator::plus, one<'+'>>,
          operator_token<Operator::minus, one<'-'>>,
          operator_token<Operator::divide, seq<one<'/'>, not_at<one<'/', '*'>>>>,
          operator_token<Operator::remainder, one<'%'>>,
          operator_token<Operator::equal, in_formulas<literal<"===">>, literal<"==">>,
          operator_token<Operator::not_equal, in_formulas<sor<literal<"!==">, literal<"<>">>>, literal<"!=">>,
          operator_token<Operator::less_equal, literal<"<=">>, operator_token<Operator::greater_equal, literal<">=">>,
          operator_token<Operator::less, one<'<'>>, operator_token<Operator::greater, one<'>'>>,
          operator_token<Operator::in, bare_keyword<"in">>,
          operator_token<Operator::matches, in_rule_files<bare_keyword<"matches">>>,
          operator_token<Operator::not_in, seq<literal<"not">, plus<one<' ', '\t'>>, bare_keyword<"in">>>,
          formula_operator, operator_token<Operator::is, operator_keyword<"is">>> {};
/// Rejects a keyword of another language, such as `and`, which would otherwise parse as the next field's name.
template <FixedString Expected, class... Keywords>
using rejected_keyword = in_rule_files<at<sor<Keywords...>>, expect<pegtl::failure, Expected>>;
struct logical_operator : sor<operator_token<Operator::logical_and, literal<"&&">, formula_keyword<'a', 'n', 'd'>>,
                              operator_token<Operator::logical_or, literal<"||">, formula_keyword<'o', 'r'>>,
                              operator_token<Operator::coalesce, literal<"??">>,
                              operator_token<Operator::implies, operator_keyword<"implies">>,
                              rejected_keyword<"an operator", bare_keyword<"and">, bare_keyword<"or">>> {};
struct binary_operator : seq<not_at<one<')', ',', ':'>>, not_at<pegtl::eof>,
                             sor<seq<not_at<one<'?', '|'>>, non_logical_operator>, logical_operator>> {};

void close_operation(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint& checkpoint) {
  if (builder.count_nodes_since(checkpoint) > 1) builder.close_operation(checkpoint);
}
void close_parentheses(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint& checkpoint) {
  builder.close_parentheses(checkpoint);
}

template <class Item>
using comma_list = opt<Item, star<punctuation<",">, Item>, opt<punctuation<",">>>;
using inner_expression = nested<expression>;
using required_inner_expression = expect<inner_expression, "a value">;

struct interpolation : seq<punctuation<"${">, required_inner_expression, expect<one<'}'>, "`}`">> {};
template <FixedString Open, FixedString Close>
using typographic_string = with_action<
    close_string,
    seq<literal<Open>, leaf<NodeKind::string, star<not_at<literal<Close>>, pegtl::not_one<'\n', '\r', '\\'>>>,
        expect<literal<Close>, "the quote that ends the string">, skip>>;
struct string_expression : sor<quoted_string<'"', interpolation>, in_rule_files<raw_string>,
                               in_formulas<sor<quoted_string<'\'', interpolation>, quoted_string<'`', interpolation>,
                                               typographic_string<"“", "”">, typographic_string<"‘", "’">>>> {};
struct list
    : node<NodeKind::list, punctuation<"[">, comma_list<inner_expression>, expect<punctuation<"]">, "`,` or `]`">> {};
struct entry_key : sor<field_name, in_formulas<quoted_string<'\'', pegtl::failure>>> {};
struct entry : node<NodeKind::entry, entry_key, expect<punctuation<":">, "`:`">, required_inner_expression> {};
struct record : node<NodeKind::record, punctuation<"{">, star<entry, opt<punctuation<",">>>,
                     expect<punctuation<"}">, "a field or `}`">> {};
struct parentheses : with_action<close_parentheses,
                                 seq<punctuation<"(">, required_inner_expression, expect<punctuation<")">, "`)`">>> {};
struct primary : sor<name, number, parentheses, string_expression, list, record, in_rule_files<pattern>> {};

struct lambda_head
    : seq<sor<identifier, seq<one<'('>, white_space, identifier, white_space, one<')'>>>, white_space, literal<"=>">> {
};
struct lambda : seq<at<lambda_head>, node<NodeKind::lambda, opt<punctuation<"(">>, name, opt<punctuation<")">>,
                                          punctuation<"=>">, required_inner_expression>> {};
struct optional_dot : seq<leaf<NodeKind::question, literal<"?.">>, skip> {};
/// The `:end` of Python's `text[start:end]`. The colon is an `operator_` child of the `index` node.
struct slice_end : in_formulas<operator_token<Operator::none, one<':'>>, sor<at<one<']'>>, required_inner_expression>> {
};
struct subscript : seq<punctuation<"[">, sor<slice_end, seq<required_inner_expression, opt<slice_end>>>,
                       expect<punctuation<"]">, "`]`">> {};
struct arguments : CustomRule<arguments> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    const bool was_in_spreadsheet_call = builder.is_in_spreadsheet_call;
    if (const Node& callee = builder.top(); builder.is_formula() && callee.is(NodeKind::name)) {
      Input callee_input(callee.text.data(), callee.text.size(), "");
      builder.is_in_spreadsheet_call |=
          match_rule<sor<formula_keyword<'i', 'f'>, formula_keyword<'a', 'n', 'd'>, formula_keyword<'o', 'r'>>>(
              callee_input, builder);
    }
    match_rule<comma_list<sor<lambda, inner_expression>>>(in, builder);
    builder.is_in_spreadsheet_call = was_in_spreadsheet_call;
    return true;
  }
};
struct postfix : sor<suffix<NodeKind::call, punctuation<"(">, arguments, expect<punctuation<")">, "`,` or `)`">>,
                     suffix<NodeKind::member, punctuation<".", one<'.'>>, expect<name, "a field's name">>,
                     suffix<NodeKind::index, subscript>, suffix<NodeKind::member, optional_dot, name>,
                     suffix<NodeKind::index, optional_dot, subscript>> {};

struct unary;
using required_operand = expect<nested<unary>, "a value">;

template <class Operators>
using operator_chain = with_action<close_operation, seq<unary, star<Operators, expect<unary, "a value">>>>;

/// Right-associative, with higher precedence than unary minus: `-2 ** 2` is -4 and `2 ** -1` is 0.5.
struct power_suffix
    : suffix<NodeKind::chain, operator_token<Operator::power, literal<"**">, in_formulas<one<'^'>>>, required_operand> {
};
struct power : seq<primary, star<at<one<'(', '.', '[', '?'>>, postfix>, opt<at<one<'*', '^'>>, power_suffix>> {};
/// As in Python and SQL, `not a > b` negates the comparison. With no operand after it, `not` is an input's name.
struct keyword_not : node<NodeKind::unary, operator_token<Operator::logical_not, formula_keyword<'n', 'o', 't'>>,
                          not_at<one<'+', '-'>>, nested<operator_chain<non_logical_operator>>> {};
struct prefix_operation
    : node<NodeKind::unary,
           sor<operator_token<Operator::minus, one<'-'>>, operator_token<Operator::logical_not, one<'!'>>,
               in_formulas<operator_token<Operator::plus, one<'+'>>>>,
           required_operand> {};
struct unary
    : sor<seq<at<one<'-', '!', '+', 'n', 'N'>>,
              sor<prefix_operation, keyword_not,
                  rejected_keyword<"a value", seq<literal<"not ">, sor<identifier, one<'('>>>>>>,
          power,
          node<NodeKind::unary, operator_token<Operator::minus, in_formulas<typographic_minus>>, required_operand>> {};

struct operation : operator_chain<binary_operator> {};
/// `a ? b : c ? d : e` is one node, so its length does not count as nesting depth.
struct ternary_branches
    : plus<punctuation<"?">, required_inner_expression, expect<punctuation<":">, "`:`">, expect<operation, "a value">> {
};
struct if_keyword : seq<formula_keyword<'i', 'f'>, skip> {};
struct required_else : expect<seq<formula_keyword<'e', 'l', 's', 'e'>, skip>, "`else`"> {};
/// Python's `a if c else b`.
struct postfix_branches : plus<if_keyword, expect<operation, "a value">, required_else, expect<operation, "a value">> {
};
/// `if c then a else b`. With a parenthesis after it, `if` is a call.
struct prefix_conditional
    : node<NodeKind::conditional, at<formula_keyword<'i', 'f'>, white_space, identifier_character>, if_keyword,
           expect<operation, "a value">, expect<seq<formula_keyword<'t', 'h', 'e', 'n'>, skip>, "`then`">,
           required_inner_expression, required_else, required_inner_expression> {};

struct conditional : CustomRule<conditional> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    if (match_rule<seq<at<one<'i', 'I'>>, prefix_conditional>>(in, builder)) return true;
    const SyntaxTreeBuilder::Checkpoint checkpoint = builder.make_checkpoint(in.current());
    if (!match_rule<operation>(in, builder)) return false;
    if (match_rule<ternary_branches>(in, builder)) {
      builder.close_node(NodeKind::conditional, checkpoint);
    } else if (match_rule<postfix_branches>(in, builder)) {
      builder.close_postfix_conditional(checkpoint);
    }
    return true;
  }
};

struct line_start : CustomRule<line_start> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) { return builder.is_line_start(in.current()); }
};
/// A name, or `[first, second]` for the elements of a list.
struct binding_target
    : sor<name, node<NodeKind::list, punctuation<"[">, name, star<punctuation<",">, name>, punctuation<"]">>> {};
struct binding : seq<expect<binding_target, "a name">, expect<punctuation<"=">, "`=`">, required_expression> {};
/// An input may be named `const`, `let` or `var`, so the lookahead requires a target and `=`.
struct binding_keyword
    : seq<sor<literal<"const">, literal<"let">, literal<"var">>, not_at<identifier_character>,
          at<white_space, sor<identifier, seq<one<'['>, star<sor<identifier_character, one<' ', ','>>>, one<']'>>>,
             white_space, one<'='>, not_at<one<'='>>>,
          skip> {};
struct binding_statement
    : seq<binding_keyword, binding, star<punctuation<",">, binding>, expect<sor<punctuation<";">, line_start>, "`;`">> {
};
/// Before an operator, `return` is the name of an input.
struct return_keyword
    : seq<literal<"return">,
          at<sor<one<'('>,
                 seq<one<' '>, sor<seq<one<'-'>, not_at<one<' '>>>, identifier_character, one<'(', '\'', '"', '`'>>>>>,
          skip> {};

struct formula
    : seq<skip, opt<punctuation<"=", one<'='>>>,
          node_if_multiple<NodeKind::bindings, star<binding_statement>, opt<return_keyword>, required_expression>,
          opt<punctuation<";">>, expect<pegtl::eof, "an operator">> {};

}  // namespace

bool expression::parse(Input& in, SyntaxTreeBuilder& builder) { return match_rule<conditional>(in, builder); }

}  // namespace gatelang::lang::grammar

namespace gatelang::lang {

const Node* parse_formula(const Source& source, std::size_t max_depth, runtime::Arena& arena,
                          DiagnosticSink& diagnostics) {
  SyntaxTreeBuilder builder(source, true, max_depth, arena, diagnostics);
  if (!builder.validate_encoding()) return nullptr;
  grammar::Input in(source.text().data(), source.text().size(), "");
  try {
    grammar::match_rule<grammar::formula>(in, builder);
    const Node& root = builder.top();
    if (!root.is(NodeKind::string) || source.text()[root.begin] != '`') return &root;
    diagnostics.add({{&source, root.begin, root.end},
                     "the backticks make the whole formula a string literal",
                     "write it without them",
                     FailureCode::syntax});
    return nullptr;
  } catch (const CompileError& error) {
    diagnostics.add(error);
    return nullptr;
  }
}

}  // namespace gatelang::lang
