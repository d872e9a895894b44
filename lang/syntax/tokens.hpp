#pragma once

// The tokens of the language. Each token rule also consumes the white space and comments after it.

#include "syntax/combinators.hpp"

namespace gatelang::lang::grammar {

struct comment : seq<one<'#'>, star<pegtl::not_one<'\n'>>> {};
struct no_break_space : literal<"\u00A0"> {};
struct white_space : star<sor<one<' ', '\t', '\r', '\n'>, no_break_space, in_rule_files<comment>>> {};

struct skip : CustomRule<skip> {
  static bool parse(Input& in, SyntaxTreeBuilder& builder) {
    builder.end_token(in.current());
    return match_rule<white_space>(in, builder);
  }
};

/// Letters of any script: these ranges exclude the Unicode blocks of punctuation and symbols.
struct non_ascii_letter
    : pegtl::utf8::ranges<0xB5, 0xB5, 0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x1FFF, 0x2C00, 0x2DFF, 0x3005, 0x3007, 0x3040,
                          0xD7FF, 0xF900, 0xFDFF, 0xFF66, 0xFFDC, 0x20000, 0x3FFFD> {};
struct identifier_character : sor<pegtl::identifier_other, non_ascii_letter> {};
struct identifier : seq<sor<pegtl::identifier_first, non_ascii_letter>, star<identifier_character>> {};

template <FixedString Characters, class... Unless>
using punctuation = seq<literal<Characters>, not_at<sor<Unless...>>, skip>;

/// No keyword is reserved: an identifier followed by `:`, `?:` or `=` is a field name.
struct field_follows
    : seq<white_space, sor<seq<opt<one<'?'>, white_space>, one<':'>>, seq<one<'='>, not_at<one<'='>>>>> {};
template <FixedString Characters>
using bare_keyword = seq<literal<Characters>, not_at<identifier_character>, not_at<field_follows>>;
template <FixedString Characters>
using keyword = seq<bare_keyword<Characters>, skip>;
/// A keyword that is stored in the tree as a `NodeKind::keyword` leaf.
template <FixedString... Choices>
using keyword_node = seq<leaf<NodeKind::keyword, sor<bare_keyword<Choices>...>>, skip>;

struct name : seq<leaf<NodeKind::name, identifier>, skip> {};

struct digits : plus<pegtl::digit> {};
struct exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, digits> {};
struct bare_number : seq<sor<seq<digits, opt<one<'.'>, digits>>, in_formulas<one<'.'>, digits>>, opt<exponent>> {};
struct number : seq<leaf<NodeKind::number, bare_number>, skip> {};
struct signed_number : seq<leaf<NodeKind::number, seq<opt<one<'-'>>, bare_number>>, skip> {};

struct escape : seq<one<'\\'>, pegtl::not_one<'\n', '\r'>> {};
struct pattern_class : seq<one<'['>, star<sor<escape, pegtl::not_one<']', '\n', '\r'>>>, one<']'>> {};
struct bare_pattern : seq<one<'/'>, plus<sor<escape, pattern_class, pegtl::not_one<'/', '[', '\n', '\r'>>>,
                          expect<one<'/'>, "the `/` that ends the pattern">, star<pegtl::alpha>> {};
struct pattern : seq<leaf<NodeKind::pattern, bare_pattern>, skip> {};

template <bool HasEscapes>
void decode_string(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint&) {
  builder.decode_string(HasEscapes);
}
inline void close_string(SyntaxTreeBuilder& builder, const SyntaxTreeBuilder::Checkpoint& checkpoint) {
  builder.close_string(checkpoint);
}

template <char Quote>
using string_segment = with_action<
    decode_string<true>,
    leaf<NodeKind::string, star<sor<escape, seq<not_at<literal<"${">>, pegtl::not_one<Quote, '\\', '\n', '\r'>>>>>>;
/// `Interpolation` is the rule for a `${…}` between two segments.
template <char Quote, class Interpolation>
using quoted_string =
    with_action<close_string, seq<one<Quote>, string_segment<Quote>, star<Interpolation, string_segment<Quote>>,
                                  expect<one<Quote>, "the quote that ends the string">, skip>>;
struct raw_string
    : with_action<close_string,
                  seq<one<'`'>, with_action<decode_string<false>, leaf<NodeKind::string, star<pegtl::not_one<'`'>>>>,
                      expect<one<'`'>, "the backtick that ends the string">, skip>> {};
struct string_literal : sor<quoted_string<'"', pegtl::failure>, raw_string> {};
struct field_name : sor<name, string_literal> {};

}  // namespace gatelang::lang::grammar
