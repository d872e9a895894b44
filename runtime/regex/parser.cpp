#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "regex/ast.hpp"
#include "regex/lexer.hpp"
#include "regex/pattern.hpp"
#include "regex/unicode_data.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

struct PatternGroups {
  std::uint32_t count = 0;
  /// Groups in different alternatives may share a name.
  std::map<std::string, std::vector<std::uint32_t>> named;
};

/// The flags that a group can change.
struct PatternModifiers {
  bool ignore_case = false;
  bool multiline = false;
  bool dot_all = false;
};

/// The offsets at which an enclosing choice and its current branch start.
struct OpenChoice {
  std::size_t start_offset;
  std::size_t branch_offset;
};

class PatternParser {
 public:
  /// The meaning of `\2` or `\k` depends on all groups of the pattern. `all_groups` is null in the first pass, which
  /// collects them.
  PatternParser(std::string_view source, std::string_view flags, SyntaxMode mode, const PatternGroups* all_groups)
      : lexer_(source, mode), all_groups_(all_groups) {
    ast_.is_unicode = flags.contains('u');
    set_modifiers({flags.contains('i'), flags.contains('m'), flags.contains('s')});
  }

  RegexAst parse() {
    parse_leading_flags();
    ast_.root = parse_choice();
    if (!lexer_.is_at_end()) throw PatternError("unmatched )", lexer_.offset());
    ast_.group_count = all_groups_ ? groups_.count : 0;
    return std::move(ast_);
  }

  const PatternGroups& groups() const { return groups_; }

 private:
  using Kind = Node::Kind;

  static Node wrap_node(Node outer, Node inner) {
    outer.children.push_back(std::move(inner));
    return outer;
  }

  /// Throws `message` in `SyntaxMode::strict`.
  void accept_python_syntax(const char* message, std::size_t offset) {
    lexer_.reject_if_strict(message, offset);
    ast_.has_unportable_syntax = true;
  }

  void set_modifiers(PatternModifiers modifiers) {
    modifiers_ = modifiers;
    lexer_.set_unicode_folding(modifiers.ignore_case && ast_.is_unicode);
  }

  /// Reads `ims-ims`, and returns the current modifiers with those changes. `letters` receives what was read.
  PatternModifiers parse_modifiers(std::string& letters) {
    PatternModifiers modifiers = modifiers_;
    while (std::string_view("ims-").contains(lexer_.peek()) && !letters.contains(lexer_.peek())) {
      const auto letter = static_cast<char>(lexer_.read_character());
      letters += letter;
      if (letter == '-') continue;
      bool& flag = letter == 'i' ? modifiers.ignore_case : letter == 'm' ? modifiers.multiline : modifiers.dot_all;
      flag = !letters.contains('-');
    }
    return modifiers;
  }

  /// Python's `(?i)`, which applies to the whole pattern. Its `a` and `u` change nothing.
  void parse_leading_flags() {
    for (std::size_t start_offset = 0; lexer_.consume("(?"); start_offset = lexer_.offset()) {
      const PatternModifiers previous = modifiers_;
      std::string letters;
      do {
        modifiers_ = parse_modifiers(letters);
      } while (lexer_.consume("a") || lexer_.consume("u"));
      if (lexer_.offset() == start_offset + 2 || letters.contains('-') || !lexer_.consume(")")) {
        modifiers_ = previous;
        return lexer_.seek(start_offset);
      }
      accept_python_syntax("JavaScript has no leading flags", start_offset);
      set_modifiers(modifiers_);
    }
  }

  Node parse_choice() {
    open_choices_.push_back({lexer_.offset(), lexer_.offset()});
    Node node = parse_sequence();
    if (lexer_.peek() == '|') node = wrap_node({.kind = Kind::choice}, std::move(node));
    while (lexer_.consume("|")) {
      open_choices_.back().branch_offset = lexer_.offset();
      node.children.push_back(parse_sequence());
    }
    open_choices_.pop_back();
    return node;
  }

  Node parse_sequence() {
    // Items accumulate on a shared stack, so that each sequence allocates once.
    const std::size_t base = pending_.size();
    while (!lexer_.is_at_end() && lexer_.peek() != '|' && lexer_.peek() != ')') {
      if (const auto literal = lexer_.try_read_literal()) {
        pending_.push_back(make_character_node(*literal));
        continue;
      }
      Node item = parse_term();
      if (item.kind == Kind::sequence) {
        std::move(item.children.begin(), item.children.end(), std::back_inserter(pending_));
      } else {
        pending_.push_back(std::move(item));
      }
    }
    Node node;
    if (pending_.size() == base + 1) {
      node = std::move(pending_.back());
    } else {
      node.children.assign(std::move_iterator(pending_.begin() + base), std::move_iterator(pending_.end()));
    }
    pending_.resize(base);
    return node;
  }

  Node parse_term() {
    if (auto node = try_parse_assertion()) return std::move(*node);
    const bool is_lookahead =
        lexer_.peek() == '(' && lexer_.peek(1) == '?' && (lexer_.peek(2) == '=' || lexer_.peek(2) == '!');
    Node node = parse_atom();
    const std::size_t start_offset = lexer_.offset();
    const auto quantifier = lexer_.try_read_quantifier();
    if (!quantifier) return node;
    if (is_lookahead) lexer_.reject_if_strict("a lookahead cannot be repeated", start_offset);
    return wrap_node({.kind = Kind::repeat,
                      .lazy = lexer_.consume("?"),
                      .min_count = quantifier->min_count,
                      .max_count = quantifier->max_count},
                     std::move(node));
  }

  std::optional<Node> try_parse_assertion() {
    const std::size_t start_offset = lexer_.offset();
    const char next = lexer_.peek();
    if (lexer_.consume("^") || lexer_.consume("$")) {
      ast_.has_line_anchor |= modifiers_.multiline;
      if (next == '^') return Node{.kind = modifiers_.multiline ? Kind::line_start : Kind::text_start};
      return Node{.kind = modifiers_.multiline ? Kind::line_end : Kind::text_end};
    }
    if (ast_.is_unicode && (lexer_.consume("\\A") || lexer_.consume("\\Z") || lexer_.consume("\\z"))) {
      accept_python_syntax("invalid escape sequence", start_offset);
      return Node{.kind = lexer_.get_source_from(start_offset) == "\\A" ? Kind::text_start : Kind::text_end};
    }
    if (lexer_.consume("\\b")) return Node{.kind = Kind::word_boundary};
    if (lexer_.consume("\\B")) {
      ast_.has_non_boundary = true;
      return Node{.kind = Kind::word_boundary, .negated = true};
    }
    if (lexer_.consume("(?<=")) return parse_lookaround(Kind::look_behind, false, start_offset);
    if (lexer_.consume("(?<!")) return parse_lookaround(Kind::look_behind, true, start_offset);
    return std::nullopt;
  }

  Node parse_atom() {
    const std::size_t start_offset = lexer_.offset();
    const std::size_t property_count = lexer_.get_property_count();
    switch (lexer_.peek()) {
      case '(': return parse_group();
      case '[': {
        lexer_.consume("[");
        const bool negated = lexer_.consume("^");
        return finish_class(lexer_.read_class_members(start_offset), negated, start_offset, property_count);
      }
      case '.':
        lexer_.consume(".");
        return make_class_node({(modifiers_.dot_all ? CharSet() : CharSet::make_line_terminators()).complement()});
      case '\\':
        if (auto node = try_parse_back_reference()) return std::move(*node);
        if (CharClass members; lexer_.try_read_class_escape(members)) {
          return finish_class(std::move(members), false, start_offset, property_count);
        }
        break;
      case '*':
      case '+':
      case '?':
      case '{':
        if (lexer_.try_read_quantifier()) throw PatternError("the quantifier has nothing to repeat", start_offset);
        [[fallthrough]];
      case '}':
      case ']': lexer_.reject_if_strict("a literal bracket must be escaped with a backslash", start_offset); break;
      default: break;
    }
    return make_character_node(lexer_.read_character());
  }

  Node make_character_node(char32_t code_point) {
    const auto get_variant = [&](char32_t letter) {
      return modifiers_.ignore_case ? get_next_case_variant(letter, ast_.is_unicode) : letter;
    };
    const char32_t case_variant = get_variant(code_point);
    const bool is_pair = get_variant(case_variant) == code_point;
    const bool is_surrogate = code_point >= 0xD800 && code_point < 0xE000;
    if (case_variant == code_point ? !is_surrogate : is_pair)
      return {.kind = Kind::character, .value = code_point, .case_variant = case_variant};
    return finish_class({{{code_point, code_point}}}, false, 0, lexer_.get_property_count());
  }

  /// Applies the flags to a class that was read from `start_offset`, when the lexer had read `property_count`.
  Node finish_class(CharClass members, bool negated, std::size_t start_offset, std::size_t property_count) {
    if (lexer_.get_property_count() > property_count) members.property_source = lexer_.get_source_from(start_offset);
    members.ignore_case = modifiers_.ignore_case;
    if (members.ignore_case) add_case_variants(members.set, ast_.is_unicode);
    if (negated) members.set = members.set.complement();
    return make_class_node(std::move(members));
  }

  Node make_class_node(CharClass members) {
    ast_.classes.push_back(std::move(members));
    return {.kind = Kind::char_class, .value = static_cast<std::uint32_t>(ast_.classes.size() - 1)};
  }

  Node parse_group() {
    const std::size_t start_offset = lexer_.offset();
    if (lexer_.consume("(?:")) return parse_group_body(start_offset);
    if (lexer_.consume("(?=")) return parse_lookaround(Kind::look_ahead, false, start_offset);
    if (lexer_.consume("(?!")) return parse_lookaround(Kind::look_ahead, true, start_offset);
    if (lexer_.consume("(?P=")) {
      accept_python_syntax("JavaScript writes (?P=name) as \\k<name>", start_offset);
      return make_named_reference(lexer_.read_group_name(")"), start_offset);
    }
    const bool is_python_name = lexer_.consume("(?P<");
    if (is_python_name) accept_python_syntax("JavaScript writes (?P<name> as (?<name>", start_offset);
    if (is_python_name || lexer_.consume("(?<")) {
      declare_group_name(lexer_.read_group_name(), start_offset);
    } else if (lexer_.consume("(?")) {
      return parse_modifier_group(start_offset);
    } else {
      lexer_.consume("(");
    }
    const Node capture{.kind = Kind::capture, .value = ++groups_.count};
    // Captures are observable only through back-references and extraction.
    return all_groups_ ? wrap_node(capture, parse_group_body(start_offset)) : parse_group_body(start_offset);
  }

  void declare_group_name(const std::string& name, std::size_t offset) {
    const auto [previous, is_new] = name_offsets_.try_emplace(name, offset);
    const std::size_t previous_offset = std::exchange(previous->second, offset);
    const auto separates_groups = [&](OpenChoice open) {
      return open.start_offset <= previous_offset && previous_offset < open.branch_offset;
    };
    if (!is_new && std::ranges::none_of(open_choices_, separates_groups)) {
      throw PatternError(fmt::format("duplicate group name '{}' in one alternative", escape_for_display(name, 40)),
                         offset);
    }
    groups_.named[name].push_back(groups_.count + 1);
  }

  /// Parses `(?i-s:…)` from after the `(?`.
  Node parse_modifier_group(std::size_t open_offset) {
    ast_.has_unportable_syntax = true;
    const PatternModifiers outer = modifiers_;
    std::string letters;
    set_modifiers(parse_modifiers(letters));
    if (letters == "-" || !lexer_.consume(":")) {
      throw PatternError(
          "invalid group: (? must be followed by one of : = ! <= <! <name>, or by flags from ims and a colon",
          open_offset);
    }
    Node body = parse_group_body(open_offset);
    set_modifiers(outer);
    return body;
  }

  Node parse_lookaround(Kind kind, bool negated, std::size_t open_offset) {
    ast_.has_lookaround = true;
    return wrap_node({.kind = kind, .negated = negated}, parse_group_body(open_offset));
  }

  Node parse_group_body(std::size_t open_offset) {
    if (++depth_ > RegexAst::max_nesting_depth) {
      throw PatternError(fmt::format("groups are nested more than {} deep", RegexAst::max_nesting_depth), open_offset);
    }
    Node body = parse_choice();
    if (!lexer_.consume(")")) throw PatternError("unclosed (", open_offset);
    --depth_;
    return body;
  }

  std::optional<Node> try_parse_back_reference() {
    const std::size_t start_offset = lexer_.offset();
    const char next = lexer_.peek(1);
    if (next != 'k' && (next < '1' || next > '9')) return std::nullopt;
    if (!all_groups_) {
      ast_.has_back_reference = true;
      lexer_.seek(start_offset + 2);
      return Node{};
    }
    if (next == 'k' && !all_groups_->named.empty()) {
      return make_named_reference(lexer_.consume("\\k<") ? lexer_.read_group_name() : "", start_offset);
    }
    lexer_.consume("\\");
    if (const auto group = lexer_.try_read_number(); group && *group <= all_groups_->count)
      return make_reference(*group, start_offset);
    lexer_.seek(start_offset);
    return std::nullopt;
  }

  Node make_reference(std::uint32_t group, std::size_t offset) {
    // Only names that many groups share can exceed this.
    if (++reference_count_ > RegexAst::max_source_size) {
      throw PatternError(fmt::format("back-references name more than {} groups in total", RegexAst::max_source_size),
                         offset);
    }
    ast_.has_back_reference = true;
    ast_.has_caseless_back_reference |= modifiers_.ignore_case;
    return {.kind = Kind::back_reference, .ignore_case = modifiers_.ignore_case, .value = group};
  }

  /// At most one group of a name is set, and a reference to any other matches empty text.
  Node make_named_reference(const std::string& name, std::size_t offset) {
    if (!all_groups_) return make_reference(0, offset);
    const auto groups = all_groups_->named.find(name);
    if (groups == all_groups_->named.end()) {
      throw PatternError(fmt::format("no group is named '{}'", escape_for_display(name, 40)), offset);
    }
    Node references;
    for (const std::uint32_t group : groups->second) references.children.push_back(make_reference(group, offset));
    return references;
  }

  PatternLexer lexer_;
  const PatternGroups* all_groups_;
  PatternModifiers modifiers_;
  RegexAst ast_;
  PatternGroups groups_;
  std::vector<Node> pending_;
  std::vector<OpenChoice> open_choices_;
  /// The offset of the latest group of each name.
  std::map<std::string, std::size_t> name_offsets_;
  std::size_t reference_count_ = 0;
  std::size_t depth_ = 0;
};

void check_pattern_flags(std::string_view flags, std::size_t offset) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!std::string_view("imsu").contains(flags[i]) || flags.find(flags[i]) != i) {
      throw PatternError(fmt::format("invalid flags '{}': a pattern's flags are i, m, s and u, each at most once",
                                     escape_for_display(flags, 40)),
                         offset);
    }
  }
}

}  // namespace

RegexAst parse_pattern(std::string_view source, std::string_view flags, SyntaxMode mode, bool keeps_groups) {
  if (source.size() > RegexAst::max_source_size) {
    throw PatternError(
        fmt::format("the pattern has {} bytes; the maximum is {}", source.size(), RegexAst::max_source_size), 0);
  }
  if (const std::size_t start_offset = find_invalid_utf8(source); start_offset != std::string_view::npos) {
    throw PatternError("the pattern is not valid UTF-8", start_offset);
  }
  check_pattern_flags(flags, source.size());
  PatternParser first(source, flags, mode, nullptr);
  RegexAst ast = first.parse();
  if (!ast.has_back_reference && !keeps_groups) return ast;
  return PatternParser(source, flags, mode, &first.groups()).parse();
}

}  // namespace gatelang::runtime::patterns
