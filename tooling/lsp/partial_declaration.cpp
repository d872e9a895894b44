#include "lsp/partial_declaration.hpp"

#include <algorithm>
#include <cctype>

#include "syntax/parser.hpp"

namespace gatelang::tooling::lsp {
namespace {

struct SpeculativeParse {
  explicit SpeculativeParse(std::string source_text)
      : text(std::move(source_text)),
        source("", text),
        tree(lang::parse_rules(source, Limits().rule_file_depth, arena, diagnostics)) {}

  /// Returns true if there is a syntax error at the last character, which means that the parser reached it.
  bool fails_at_last_character() const {
    return std::ranges::any_of(diagnostics.errors(), [&](const lang::CompileError& diagnostic) {
      return diagnostic.span.begin + 1 == text.size() && diagnostic.span.end == text.size();
    });
  }

  std::string text;
  runtime::Arena arena;
  lang::DiagnosticSink diagnostics;
  lang::Source source;
  const lang::Node& tree;
};

/// No token starts with `@`, so the parser reports an error there if the preceding text is a valid prefix.
constexpr const char* invalid_token = " @";

bool is_valid_prefix(const std::string& text) {
  return SpeculativeParse(text + invalid_token).fails_at_last_character();
}

bool is_complete_declaration(const std::string& text) {
  const SpeculativeParse parse(text);
  return !parse.tree.children.empty() && !parse.tree.last().is(lang::NodeKind::error);
}

bool is_identifier_byte(char character) {
  return character == '_' || std::isalnum(static_cast<unsigned char>(character)) != 0 || (character & 0x80) != 0;
}

std::size_t find_token_start(std::string_view text, std::size_t cursor) {
  while (cursor > 0 && is_identifier_byte(text[cursor - 1]) && !text.substr(0, cursor).ends_with("\u00A0")) --cursor;
  return cursor;
}

/// Scans the text, because in the syntax tree an incomplete declaration consumes the tokens that follow it.
std::size_t find_next_declaration(std::string_view text, std::size_t cursor) {
  for (std::size_t end = text.find('\n', cursor); end < text.size() - 1; end = text.find('\n', end + 1)) {
    if (is_identifier_byte(text[end + 1]) || text[end + 1] == '#') return end;
  }
  return text.size();
}

/// Returns true if `text` ends in a line's indentation, and that is no deeper than the previous non-blank line's.
bool ends_at_new_item(std::string_view text) {
  const std::size_t line_start = text.rfind('\n') + 1;
  const std::size_t last_code = text.find_last_not_of(" \t\r\n");
  if (last_code >= line_start) return false;
  const std::string_view previous_line = text.substr(text.rfind('\n', last_code) + 1);
  return text.size() - line_start <= previous_line.find_first_not_of(" \t");
}

}  // namespace

PartialDeclaration::PartialDeclaration(const Analysis& analysis, std::size_t cursor)
    : text_(analysis.source().text()),
      token_start_(find_token_start(text_, cursor)),
      declaration_start_(0),
      next_declaration_start_(find_next_declaration(text_, cursor)) {
  for (const lang::Node* node : analysis.tree().children) {
    if (node->begin < token_start_) declaration_start_ = node->begin;
  }
  keyword_prefix_ = text_.substr(declaration_start_, token_start_ - declaration_start_);
  // The grammar lets any line continue the previous item, so use the indentation to detect a new item.
  if (!ends_at_new_item(keyword_prefix_)) return;
  if (is_complete_declaration(keyword_prefix_) && keyword_prefix_.ends_with('\n')) {
    keyword_prefix_.clear();
  } else if (is_valid_prefix(keyword_prefix_ + ",")) {
    keyword_prefix_ += ", ";
  }
}

bool PartialDeclaration::accepts_keyword(std::string_view keyword) const {
  // The parser commits to some keywords, such as `strict` and `schema`, only when it sees the next token.
  constexpr const char* suffixes[] = {"", " \"\""};
  return std::ranges::any_of(suffixes, [&](const char* suffix) {
    const SpeculativeParse parse(keyword_prefix_ + std::string(keyword) + suffix + invalid_token);
    // Keywords are not reserved, so check that it was not parsed as a name.
    return parse.fails_at_last_character() &&
           !find_node_path(parse.tree, keyword_prefix_.size()).back()->is(lang::NodeKind::name);
  });
}

std::optional<std::string> PartialDeclaration::complete_document() const {
  constexpr const char* endings[] = {")", "]", "}", "\"", "}\"", ": _", " = _", " by _", " \"\" {", "..", "()"};
  constexpr int max_ending_count = 32;
  std::string declaration(text_.substr(declaration_start_, token_start_ - declaration_start_));
  declaration += placeholder;
  for (int count = 0; !is_complete_declaration(declaration); ++count) {
    const auto* ending =
        std::ranges::find_if(endings, [&](const char* candidate) { return is_valid_prefix(declaration + candidate); });
    if (ending == std::end(endings) || count == max_ending_count) return {};
    declaration += *ending;
  }
  return std::string(text_.substr(0, declaration_start_))
      .append(declaration)
      .append(text_.substr(next_declaration_start_));
}

}  // namespace gatelang::tooling::lsp
