#include "schema_export/regex_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "regex/ast.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

namespace patterns = runtime::patterns;
using PatternNode = patterns::Node;

bool has_word_boundary(const PatternNode& node) {
  return node.kind == PatternNode::Kind::word_boundary || std::ranges::any_of(node.children, has_word_boundary);
}

/// Writes a regex AST, to which the flags are already applied, in JavaScript syntax that needs no flags.
class FlagInliner {
 public:
  explicit FlagInliner(const patterns::RegexAst& tree) : tree_(tree) {}

  std::string write_pattern() && {
    write_branches(tree_.root);
    return std::move(out_);
  }

 private:
  void write_node(const PatternNode& node) {
    using enum PatternNode::Kind;
    switch (node.kind) {
      case sequence:
        for (const PatternNode& child : node.children) write_node(child);
        break;
      case choice: write_group("(?:", node); break;
      case character: write_literal(node); break;
      case char_class: write_class(tree_.classes[node.value]); break;
      case repeat: write_repetition(node); break;
      case capture: write_group("(", node.children[0]); break;
      case back_reference: out_ += fmt::format("(?:\\{})", node.value); break;
      case look_ahead: write_group(node.negated ? "(?!" : "(?=", node.children[0]); break;
      case look_behind: write_group(node.negated ? "(?<!" : "(?<=", node.children[0]); break;
      case text_start: out_ += '^'; break;
      case text_end: out_ += '$'; break;
      case line_start: out_ += R"((?<![^\n\r\u2028\u2029]))"; break;
      case line_end: out_ += R"((?![^\n\r\u2028\u2029]))"; break;
      case word_boundary: out_ += node.negated ? "\\B" : "\\b"; break;
    }
  }

  void write_group(const char* prefix, const PatternNode& body) {
    out_ += prefix;
    write_branches(body);
    out_ += ')';
  }

  void write_branches(const PatternNode& node) {
    for (const PatternNode& branch : node.branches()) {
      if (&branch != node.branches().data()) out_ += '|';
      write_node(branch);
    }
  }

  void write_repetition(const PatternNode& node) {
    const PatternNode& body = node.children[0];
    body.is_single_character() || body.kind == PatternNode::Kind::capture ? write_node(body) : write_group("(?:", body);
    if (node.max_count == PatternNode::unbounded) {
      out_ += node.min_count == 0 ? "*" : node.min_count == 1 ? "+" : fmt::format("{{{},}}", node.min_count);
    } else if (node.min_count == node.max_count) {
      out_ += fmt::format("{{{}}}", node.min_count);
    } else {
      out_ += node.max_count == 1 ? "?" : fmt::format("{{{},{}}}", node.min_count, node.max_count);
    }
    if (node.lazy) out_ += '?';
  }

  void write_literal(const PatternNode& node) {
    if (node.case_variant == node.value) return write_code_point(node.value, R"(^$\.*+?()[]{}|)");
    write_class({.set = {{node.value, node.value}, {node.case_variant, node.case_variant}}});
  }

  void write_class(const patterns::CharClass& char_class) {
    if (!char_class.property_source.empty()) {
      out_ += char_class.property_source;
      return;
    }
    const bool is_negated = char_class.set.contains(patterns::max_code_point);
    const patterns::CharSet set =
        (is_negated ? char_class.set.complement() : char_class.set).subtract({{0xD800, 0xDFFF}});
    if (set.ranges().empty()) {
      out_ += is_negated ? R"([\s\S])" : R"([^\s\S])";
      return;
    }
    out_ += is_negated ? "[^" : "[";
    for (const patterns::CharRange range : set.ranges()) {
      write_code_point(range.first, R"(^\[]-)");
      if (range.last > range.first + 1) out_ += '-';
      if (range.last > range.first) write_code_point(range.last, R"(^\[]-)");
    }
    out_ += ']';
  }

  void write_code_point(char32_t code_point, std::string_view special) {
    if (code_point < ' ' || (code_point > '~' && code_point <= 0xFFFF)) {
      out_ += fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code_point));
      return;
    }
    if (code_point <= '~' && special.contains(static_cast<char>(code_point))) out_ += '\\';
    runtime::append_utf8(out_, code_point);
  }

  const patterns::RegexAst& tree_;
  std::string out_;
};

}  // namespace

std::optional<std::string> inline_pattern_flags(const runtime::Pattern& pattern) {
  // Few validators read `(?i:…)`, so a pattern with modifiers is rewritten too.
  const bool is_portable = (pattern.flags().empty() || pattern.flags() == "u") && !pattern.ast().has_unportable_syntax;
  if (is_portable && runtime::Pattern::is_strictly_valid(pattern.source())) return pattern.source();
  const patterns::RegexAst& tree = pattern.ast();
  const auto needs_flags = [](const patterns::CharClass& char_class) {
    return !char_class.property_source.empty() &&
           (char_class.ignore_case || !runtime::Pattern::is_strictly_valid(char_class.property_source));
  };
  if (tree.has_caseless_back_reference || std::ranges::any_of(tree.classes, needs_flags)) return {};
  return FlagInliner(tree).write_pattern();
}

std::string get_portable_source(const runtime::Pattern& pattern) {
  if (!pattern.ast().has_unportable_syntax) return pattern.source();
  return inline_pattern_flags(pattern).value_or(pattern.source());
}

bool has_unicode_property(const patterns::RegexAst& tree) {
  return std::ranges::any_of(tree.classes, [](const auto& char_class) { return !char_class.property_source.empty(); });
}

bool is_supported_pattern(std::string_view source, const ProviderProfile& profile) {
  try {
    const patterns::RegexAst tree = patterns::parse_pattern(source, "u", patterns::SyntaxMode::tolerant);
    return !tree.has_unportable_syntax && !tree.has_lookaround && !tree.has_back_reference &&
           (profile.accepts_word_boundaries || !has_word_boundary(tree.root)) &&
           (profile.accepts_unicode_properties || !has_unicode_property(tree));
  } catch (const runtime::PatternError&) {
    return false;
  }
}

}  // namespace gatelang::lang
