#include "syntax/parser.hpp"

#include <doctest/doctest.h>

#include <ostream>
#include <string>

namespace gatelang::lang {
namespace {

constexpr std::size_t parser_max_depth = 8;

/// Formats a leaf as its text, and any other node as its children in parentheses.
std::string format_tree(const Node& node) {
  if (node.children.empty()) return std::string(node.text);
  std::string children;
  for (const Node* child : node.children) children += (children.empty() ? "" : " ") + format_tree(*child);
  return "(" + children + ")";
}

/// Returns the formula's tree, or the code of its error.
std::string parse_to_string(std::string_view text) {
  const Source source("formula", text);
  runtime::Arena arena;
  DiagnosticSink diagnostics;
  const Node* root = parse_formula(source, parser_max_depth, arena, diagnostics);
  return root != nullptr ? format_tree(*root) : "error: " + std::string(diagnostics.errors().at(0).code.name());
}

struct ParsedRules {
  explicit ParsedRules(std::string_view text)
      : source("file", text), root(parse_rules(source, parser_max_depth, arena, diagnostics)) {}

  Source source;
  runtime::Arena arena;
  DiagnosticSink diagnostics;
  const Node& root;
};

}  // namespace

TEST_CASE("binary operators are grouped by precedence") {
  CHECK(parse_to_string("a ?? b || c && d < e + f * g") == "(a ?? (b || (c && (d < (e + (f * g))))))");
  CHECK(parse_to_string("a % b - c != d && e || f ?? g") == "((((((a % b) - c) != d) && e) || f) ?? g)");
}

TEST_CASE("operators of one precedence form one chain") { CHECK(parse_to_string("a - b + c") == "(a - b + c)"); }

TEST_CASE("a power is right-associative and has higher precedence than unary minus") {
  CHECK(parse_to_string("-a ** b ** c") == "(- (a ** (b ** c)))");
}

TEST_CASE("the keyword not applies to a whole comparison") {
  CHECK(parse_to_string("not a > b and c") == "((not (a > b)) and c)");
}

TEST_CASE("chained conditionals form one node") { CHECK(parse_to_string("a ? b : c ? d : e") == "(a b c d e)"); }

TEST_CASE("escape sequences are decoded, including surrogate pairs") {
  CHECK(parse_to_string(R"("\t\u{41}\ud83d\ude00")") == "\tA😀");
}

TEST_CASE("a lone surrogate is a syntax error") { CHECK(parse_to_string(R"("\ud83d")") == "error: syntax"); }

TEST_CASE("parentheses may nest up to the depth limit") {
  const auto nest = [](std::size_t depth) { return std::string(depth, '(') + "a" + std::string(depth, ')'); };
  CHECK(parse_to_string(nest(parser_max_depth)) == "a");
  CHECK(parse_to_string(nest(parser_max_depth + 1)) == "error: depth");
}

TEST_CASE("a long chain of member accesses exceeds the depth limit") {
  std::string text = "a";
  while (text.size() < 100) text += ".a";
  CHECK(parse_to_string(text) == "error: depth");
}

TEST_CASE("formula notation is an error in a rule file") {
  CHECK(parse_to_string("a ^ 2") == "(a ^ 2)");
  CHECK(ParsedRules("const x = a ^ 2").diagnostics.errors().at(0).hint == "write `**` for a power");
}

TEST_CASE("a keyword followed by a colon is a field name") {
  const ParsedRules parsed("type T { rule: int size: int }");
  CHECK(parsed.diagnostics.empty());
  CHECK(format_tree(parsed.root) == "((T ((rule int) (size int))))");
}

TEST_CASE("a node's span excludes trailing white space and comments") {
  const ParsedRules parsed("const x = 1  # comment\n");
  CHECK(parsed.root[0].end == 11);
}

TEST_CASE("parsing resumes at the declaration after a syntax error") {
  const ParsedRules parsed("const a = )\n  indented\nconst b = 2");
  CHECK(parsed.diagnostics.count() == 1);
  REQUIRE(parsed.root.children.size() == 2);
  CHECK(parsed.root[0].is(NodeKind::error));
  CHECK(format_tree(parsed.root[1]) == "(b 2)");
}

TEST_CASE("a file that is not UTF-8 has one error and no declarations") {
  const ParsedRules parsed("const a = 1 # \xFF");
  CHECK(parsed.diagnostics.count() == 1);
  CHECK(parsed.root.children.empty());
}

}  // namespace gatelang::lang
