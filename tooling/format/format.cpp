#include "format/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "format/layout.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/rule_masker.hpp"
#include "syntax/parser.hpp"

namespace gatelang::tooling {
namespace {

struct ScannedFile {
  ScannedFile(std::string_view name, std::string_view text, const Limits& limits)
      : source(name, text), tree(lang::parse_rules(source, limits.rule_file_depth, arena, diagnostics)) {
    if (diagnostics.empty()) tokens = format::scan_tokens(source, tree);
  }

  std::uint32_t get_offset(const format::Token& token) const {
    return static_cast<std::uint32_t>(token.text.empty() ? source.text().size()
                                                         : token.text.data() - source.text().data());
  }

  /// Returns the doc comment of `token`, without trailing whitespace on its lines.
  std::string get_doc_comment(const format::Token& token) const {
    std::string doc;
    if (token.comments.empty() || token.started_node == nullptr) return doc;
    for (const char character : source.get_doc_comment(get_offset(token)) + '\n') {
      if (character == '\n') doc.erase(doc.find_last_not_of(" \t\r") + 1);
      doc += character;
    }
    return doc;
  }

  runtime::Arena arena;
  lang::DiagnosticSink diagnostics;
  lang::Source source;
  const lang::Node& tree;
  std::vector<format::Token> tokens;
};

/// Returns the first node of `lhs` that differs from the corresponding node of `rhs`, or null.
const lang::Node* find_changed_node(const lang::Node& lhs, const lang::Node& rhs) {
  if (lhs.kind != rhs.kind || lhs.op != rhs.op || lhs.parenthesised != rhs.parenthesised) return &lhs;
  for (std::size_t index = 0; index < std::min(lhs.children.size(), rhs.children.size()); ++index) {
    if (const lang::Node* changed = find_changed_node(lhs[index], rhs[index])) return changed;
  }
  // The text of `not in` includes the whitespace between its words.
  const bool has_same_text = lhs.is(lang::NodeKind::operator_) || lhs.text == rhs.text;
  return has_same_text && lhs.children.size() == rhs.children.size() ? nullptr : &lhs;
}

/// Returns the offset in `lhs` of the first difference in syntax tree, comments or doc comments.
std::optional<std::uint32_t> find_semantic_change(const ScannedFile& lhs, const ScannedFile& rhs) {
  if (const lang::Node* changed = find_changed_node(lhs.tree, rhs.tree)) return changed->begin;
  if (!lhs.diagnostics.empty() || !rhs.diagnostics.empty() || lhs.tokens.size() != rhs.tokens.size()) return 0;
  for (std::size_t index = 0; index < lhs.tokens.size(); ++index) {
    const format::Token& before = lhs.tokens[index];
    const format::Token& after = rhs.tokens[index];
    constexpr auto text = &format::Comment::text;
    const bool same_comments = std::ranges::equal(before.comments, after.comments, {}, text, text);
    if (!same_comments || lhs.get_doc_comment(before) != rhs.get_doc_comment(after)) return lhs.get_offset(before);
  }
  return {};
}

/// Checks `source`, without its imports, to find the `without` lists that mask `errors`.
FormattedText make_format_errors(const lang::DiagnosticSink& errors, const lang::Source& source, const Limits& limits) {
  Options options;
  options.limits = limits;
  lang::Compilation compilation;
  lang::check_rules(source.name(), source.text(), make_compile_options(options), compilation);
  return std::unexpected(make_masked_diagnostics(errors, compilation.unit));
}

FormattedText make_format_error(const lang::CompileError& error, const Limits& limits) {
  lang::DiagnosticSink errors;
  errors.add(error);
  return make_format_errors(errors, *error.span.source, limits);
}

}  // namespace

FormattedText format_rule_file(std::string_view name, std::string_view text, const Limits& limits) {
  const std::size_t limit = std::min<std::size_t>(limits.rule_file_bytes, UINT32_MAX);
  const lang::Source empty_source(name, "");
  if (text.size() > limit) {
    return make_format_error(
        {{&empty_source}, fmt::format("the file is longer than the limit of {} bytes (limits.rule_file_bytes)", limit)},
        limits);
  }
  const ScannedFile before(name, text, limits);
  if (!before.diagnostics.empty()) return make_format_errors(before.diagnostics, before.source, limits);
  const bool has_crlf = text.substr(0, text.find('\n')).ends_with('\r');
  std::string formatted(text.substr(0, text.size() - before.source.text().size()));
  formatted += format::format_tokens(before.tokens, has_crlf ? "\r\n" : "\n");
  if (formatted == text) return formatted;
  if (formatted.size() > limit) {
    return make_format_error(
        {{&empty_source},
         fmt::format("the formatted file would have {} bytes; the limit is {} (limits.rule_file_bytes)",
                     formatted.size(), limit)},
        limits);
  }
  if (const auto change = find_semantic_change(before, ScannedFile(name, formatted, limits))) {
    return make_format_error(
        {{&before.source, *change, *change},
         "formatting would change the meaning here",
         "start this item on a new line, indent it with ASCII spaces, and quote any name that is a keyword"},
        limits);
  }
  return formatted;
}

bool are_equivalent(std::string_view lhs, std::string_view rhs) {
  return !find_semantic_change(ScannedFile("", lhs, {}), ScannedFile("", rhs, {}));
}

}  // namespace gatelang::tooling
