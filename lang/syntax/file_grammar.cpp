// The grammar of types and declarations. An item ends at the first token of the next, so line breaks rarely matter.

#include "syntax/expression_grammar.hpp"
#include "syntax/parser.hpp"
#include "syntax/tokens.hpp"

namespace gatelang::lang::grammar {
namespace {

using required_name = expect<name, "a name">;
using required_string = expect<string_literal, "a string">;
using required_number = expect<number, "a number">;
using required_pattern = expect<pattern, "a pattern between slashes">;
using colon = expect<punctuation<":">, "`:`">;
using comma = opt<punctuation<",">>;
struct equals : punctuation<"=", one<'='>> {};
struct on_same_line : CustomRule<on_same_line> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) { return !builder.is_line_start(in.current()); }
};
struct question : seq<leaf<NodeKind::question, one<'?'>>, skip> {};

/// A keyword that continues the preceding item. Before `else`, the word is the name of a field in a `with` block.
template <FixedString Characters>
using clause_keyword = seq<keyword<Characters>, not_at<bare_keyword<"else">>>;
struct message : node<NodeKind::message, clause_keyword<"message">, required_expression> {};
struct ellipsis : literal<"..."> {};

template <class Item, FixedString Expected>
using block =
    seq<punctuation<"{">, star<not_at<sor<one<'}'>, pegtl::eof>>, with_recovery<expect<Item, Expected>>, comma>,
        expect<punctuation<"}">, "`}`">>;
template <class Block>
using required_block = expect<Block, "`{`">;

// Junk

struct junk_name : node<NodeKind::junk_name, name, opt<punctuation<".">, required_name>> {};
struct junk_sign : seq<sor<leaf<NodeKind::operator_, one<'+'>, Operator::plus>,
                           leaf<NodeKind::operator_, one<'-'>, Operator::minus>>,
                       skip> {};
using required_junk_name = expect<junk_name, "the name of a junk list, `default` or `off`">;
struct junk_terms : seq<opt<junk_sign>, required_junk_name, star<junk_sign, required_junk_name>> {};
struct junk_declaration_follows : seq<identifier, white_space, one<'{', '='>> {};
struct junk_choice : node<NodeKind::junk_choice, keyword<"junk">, not_at<junk_declaration_follows>, junk_terms> {};

struct strings : seq<required_string, star<punctuation<",">, string_literal>, comma> {};
struct junk_pattern
    : node<NodeKind::junk_pattern, name, colon,
           expect<sor<pattern, seq<keyword<"repeats">, required_number, expect<keyword<"times">, "`times`">>>,
                  "a pattern between slashes, or `repeats`">,
           opt<keyword<"checksum">, expect<keyword_node<"luhn", "iban">, "`luhn` or `iban`">>,
           opt<node<NodeKind::unless, keyword<"unless">, required_pattern>>,
           star<sor<node<NodeKind::catches, keyword<"catches">, strings>,
                    node<NodeKind::spares, keyword<"spares">, strings>>>> {};

// Types

struct type;
using required_type = expect<type, "a type">;
using required_inner_type = expect<nested<type>, "a type">;

struct bound : sor<signed_number, name> {};
/// A name after `0..` is the next field unless it follows the dots with no space.
struct upper_end
    : seq<literal<"..">,
          sor<seq<at<identifier>, node<NodeKind::high, name>>, seq<skip, opt<node<NodeKind::high, signed_number>>>>> {};
struct bounds : sor<upper_end, seq<node<NodeKind::low, bound>, expect<upper_end, "`..`">>> {};
void retain_nodes(SyntaxTreeBuilder&, const SyntaxTreeBuilder::Checkpoint&) {}
struct exact_size : with_action<retain_nodes, seq<bound, sor<at<ellipsis>, not_at<one<'.'>>>>> {};

struct key : node<NodeKind::key, keyword<"by">, expect<field_name, "a field's name">> {};
struct mode : keyword_node<"strict", "exact"> {};
struct modifier
    : sor<node<NodeKind::range, keyword<"in">, expect<bounds, "a range such as 1..9 or 0..">>,
          node<NodeKind::size, keyword<"size">, sor<exact_size, expect<bounds, "a size such as 3, 1..9 or ..9">>>,
          node<NodeKind::matches, keyword<"matches">, required_pattern>,
          node<NodeKind::where, keyword<"where">, required_expression, opt<message>>,
          node<NodeKind::unique, keyword<"unique">, opt<key>>,
          node<NodeKind::one_per, keyword<"one">, expect<keyword<"per">, "`per`">, required_expression,
               expect<key, "`by`">, opt<node<NodeKind::fill, keyword<"fill">, required_expression>>>,
          node<NodeKind::without, clause_keyword<"without">, node<NodeKind::junk_choice, junk_terms>>,
          node<NodeKind::links, clause_keyword<"links">, expect<keyword<"in">, "`in`">, required_expression>,
          node<NodeKind::cites, clause_keyword<"cites">, required_expression, opt<key>>, junk_choice, mode> {};

struct else_clause : node<NodeKind::else_clause, keyword<"else">,
                          sor<seq<not_at<literal<"clamp(">>, keyword_node<"drop", "clamp">>,
                              expect<expression, "a value, `drop` or `clamp`">>> {};
struct assignment : sor<node<NodeKind::assignment, field_name, equals, required_expression>,
                        node<NodeKind::assignment, keyword<"drop">, on_same_line, field_name, not_at<field_follows>>> {
};
struct rule
    : node<NodeKind::rule, keyword<"rule">, expect<name, "the rule's name">, colon, required_expression, opt<message>,
           opt<keyword<"else">,
               expect<sor<keyword_node<"warn", "escalate">, seq<assignment, star<punctuation<",">, assignment>>>,
                      "`warn`, `escalate`, `drop` and a field, or a new value as in risk = \"review\"">>> {};
struct computed : node<NodeKind::computed, field_name, equals, required_expression, star<else_clause>> {};
struct field : node<NodeKind::field, field_name, opt<question>, colon, required_inner_type, star<else_clause>> {};
struct let : node<NodeKind::let, clause_keyword<"let">, required_name, expect<equals, "`=`">, required_expression,
                  star<else_clause>> {};
struct spread : node<NodeKind::spread, ellipsis, skip, expect<name, "the name of a record type">> {};
struct record_type
    : node<NodeKind::record_type, block<sor<rule, let, spread, computed, field>, "a field, a `rule` or `}`">> {};

struct map_type
    : node<NodeKind::map_type, punctuation<"{">, punctuation<"[">, required_inner_type, expect<punctuation<"]">, "`]`">,
           colon, required_inner_type, star<else_clause>, comma, expect<punctuation<"}">, "`}`">> {};
struct list_type : node<NodeKind::list_type, punctuation<"[">, required_inner_type, star<else_clause>,
                        expect<punctuation<"]">, "`]`">> {};
struct as_binding : node<NodeKind::binding, keyword<"as">, required_name> {};
struct ref_type
    : node<NodeKind::ref_type, keyword<"ref">, expect<expression, "a given list">, opt<key>, opt<as_binding>> {};
struct quote_type
    : node<NodeKind::quote_type, keyword<"quote">, keyword<"from">, required_expression, opt<as_binding>> {};
struct sql_type : node<NodeKind::sql_type, keyword<"sql">, keyword<"over">, required_expression> {};
struct type_primary;
struct formula_clause
    : node<NodeKind::formula_clause, sor<seq<keyword_node<"by", "typed", "calls", "examples">, required_name>,
                                         seq<keyword_node<"defines">, not_at<bare_keyword<"else">>, required_name>,
                                         seq<keyword_node<"samples">, required_expression>,
                                         seq<keyword_node<"returns">, expect<nested<type_primary>, "a type">>>> {};
struct formula_type
    : node<NodeKind::formula_type, keyword<"formula">,
           expect<
               node<NodeKind::formula_clause, keyword_node<"over">, expect<nested<type_primary>, "a field or a type">>,
               "`over`">,
           star<formula_clause>> {};
struct amended : node<NodeKind::amended, field_name, else_clause, star<else_clause>> {};
struct amendments
    : node<NodeKind::amendments, block<sor<rule, let, computed, amended, field>, "a field, a `rule` or `}`">> {};
struct schema_type
    : node<NodeKind::schema_type, keyword<"schema">, string_literal, opt<keyword<"with">, required_block<amendments>>> {
};
struct type_primary
    : sor<ref_type, quote_type, sql_type, formula_type, schema_type, name, string_literal, signed_number, list_type,
          map_type, record_type, seq<punctuation<"(">, required_inner_type, expect<punctuation<")">, "`)`">>> {};
struct term : node_if_multiple<NodeKind::refined, star<mode>, type_primary, star<modifier>> {};
struct type : node_if_multiple<NodeKind::union_type, opt<punctuation<"|">>, term,
                               star<punctuation<"|">, expect<term, "a type">>> {};

// Declarations

struct ladder_amount
    : seq<number, opt<sor<keyword_node<"in", "out", "cache_read", "cache_write">,
                          seq<keyword<"per">, expect<keyword_node<"call", "day">, "`call` or `day`">>>>> {};
struct ladder_setting : node<NodeKind::ladder_setting, keyword_node<"price", "charge", "correct", "retry", "budget">,
                             expect<ladder_amount, "a number">, star<punctuation<",">, ladder_amount>> {};
/// A `retry` at the start of a line applies to the ladder, not to the preceding step.
struct ladder_step : node<NodeKind::ladder_step, keyword<"step">, expect<name, "the tier's name">,
                          expect<string_literal, "the model's name as a string">,
                          star<sor<on_same_line, not_at<sor<literal<"retry">, literal<"budget">>>>, ladder_setting>> {};
struct ladder : node<NodeKind::ladder, keyword<"ladder">,
                     required_block<block<sor<ladder_step, ladder_setting>, "`step`, `retry` or `budget`">>> {};

struct guard_item_ends : at<sor<one<'}', ','>, bare_keyword<"output">, bare_keyword<"junk">, bare_keyword<"exact">,
                                bare_keyword<"ladder">>> {};
struct on_failure : node<NodeKind::on_failure, keyword<"on">, expect<keyword<"failure">, "`failure`">,
                         sor<seq<keyword_node<"degrade">, required_expression>,
                             seq<expect<keyword_node<"escalate">, "`degrade` or `escalate`">,
                                 sor<guard_item_ends, required_expression>>>> {};
struct guard_item : sor<node<NodeKind::output, keyword<"output">, required_type, star<else_clause>>, junk_choice,
                        keyword_node<"exact">, on_failure, ladder> {};
struct guard : node<NodeKind::guard, keyword<"guard">, required_name,
                    expect<seq<one<'v'>, leaf<NodeKind::number, digits>, skip>, "a version such as v1">,
                    required_block<block<guard_item, "`output`, `on failure`, `junk`, `exact` or `ladder`">>> {};

template <class Parameter>
using function_head =
    seq<required_name, expect<punctuation<"(">, "`(`">, opt<Parameter, star<punctuation<",">, Parameter>, comma>,
        expect<punctuation<")">, "`,` or `)`">>;
struct typed_parameter
    : node<NodeKind::parameter, name, expect<punctuation<":">, "`:` and the parameter's type">, required_type> {};
struct signature
    : seq<function_head<typed_parameter>, expect<punctuation<":">, "`:` and the result type">, required_type> {};
struct function_body : seq<expect<equals, "`=`">, required_expression> {};

struct stub : node<NodeKind::stub, keyword<"stub">, function_head<node<NodeKind::parameter, name>>, function_body> {};
struct test_clause
    : node<NodeKind::test_clause, keyword_node<"answer", "response", "given", "expect">, required_expression> {};
struct test : node<NodeKind::test, keyword<"test">, opt<name>, expect<string_literal, "the test's title as a string">,
                   required_block<block<sor<test_clause, stub>, "`answer`, `response`, `given`, `stub` or `expect`">>> {
};

struct declaration
    : sor<node<NodeKind::import, keyword<"import">, required_string>,
          node<NodeKind::set, keyword<"set">, required_name,
               required_block<block<sor<name, string_literal, signed_number>, "a name, a string or a number">>>,
          node<NodeKind::type_declaration, keyword<"type">, required_name,
               expect<sor<equals, at<sor<one<'{'>, literal<"strict">, literal<"exact">>>>, "`{` or `=`">,
               required_type>,
          node<NodeKind::constant, keyword<"const">, required_name, expect<equals, "`=`">, required_expression>,
          node<NodeKind::given, keyword<"given">, expect<field_name, "a name">, opt<question>, colon, required_type>,
          node<
              NodeKind::junk_list, keyword<"junk">, required_name,
              expect<sor<seq<equals, node<NodeKind::junk_choice, junk_terms>>, block<junk_pattern, "a pattern's name">>,
                     "`{` or `=`">>,
          node<NodeKind::function, keyword<"fn">, signature, function_body>,
          node<NodeKind::extern_function, keyword<"extern">, expect<keyword<"fn">, "`fn`">, signature>, guard, test> {};
struct required_declaration
    : expect<declaration, "`set`, `type`, `const`, `given`, `fn`, `extern`, `junk`, `guard`, `test` or `import`"> {};
struct file : node<NodeKind::file, skip, star<not_at<pegtl::eof>, with_recovery<required_declaration>>> {};

}  // namespace
}  // namespace gatelang::lang::grammar

namespace gatelang::lang {

const Node& parse_rules(const Source& source, std::size_t max_depth, runtime::Arena& arena,
                        DiagnosticSink& diagnostics) {
  SyntaxTreeBuilder builder(source, false, max_depth, arena, diagnostics);
  if (!builder.validate_encoding()) return *arena.create<Node>(NodeKind::file);
  grammar::Input in(source.text().data(), source.text().size(), "");
  grammar::match_rule<grammar::file>(in, builder);
  return builder.top();
}

}  // namespace gatelang::lang
