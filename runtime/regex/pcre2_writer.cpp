#include "regex/pcre2_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "regex/backtracker.hpp"
#include "regex/re2_writer.hpp"

namespace gatelang::runtime::patterns {
namespace {

/// PCRE2's limit on a count, and on the length of a lookbehind.
constexpr std::uint64_t max_pcre2_count = 65'535;
// PCRE2 compiles to at most 64 KiB, and copies a group for each count. Past these limits, text becomes a subroutine.
constexpr std::uint64_t max_inline_copies = 32;
constexpr std::uint64_t max_inline_ranges = 3000;
/// The base in which a large count is split into nested subroutines.
constexpr std::uint32_t count_radix = 8;
/// The same for the count of a single character, which PCRE2 repeats without copies or stack frames.
constexpr std::uint32_t character_count_radix = 32'768;

bool contains_kind(const Node& node, Node::Kind kind) {
  return node.kind == kind ||
         std::ranges::any_of(node.children, [&](const Node& child) { return contains_kind(child, kind); });
}

/// In characters. Returns `std::nullopt` if it varies or exceeds `max_pcre2_count`.
std::optional<std::uint64_t> get_fixed_length(const Node& node) {
  if (node.is_single_character()) return 1;
  if (node.kind == Node::Kind::look_ahead || node.kind == Node::Kind::look_behind) return 0;
  if (node.kind == Node::Kind::repeat && node.min_count != node.max_count) return std::nullopt;
  if (node.kind == Node::Kind::back_reference) return std::nullopt;
  std::uint64_t length = 0;
  for (const Node& child : node.children) {
    const std::optional<std::uint64_t> child_length = get_fixed_length(child);
    const bool is_later_branch = node.kind == Node::Kind::choice && &child != node.children.data();
    if (!child_length || (is_later_branch && *child_length != length)) return std::nullopt;
    if (!is_later_branch) length += *child_length;
  }
  if (node.kind == Node::Kind::repeat) length *= node.min_count;
  return length <= max_pcre2_count ? std::optional(length) : std::nullopt;
}

/// Charges in advance for `character_count` characters that the engine may compare before it fails.
std::string format_callout(std::size_t character_count) {
  const std::size_t units = character_count / Backtracker::characters_per_callout_unit;
  return fmt::format("(?C{})", std::min<std::size_t>(units, Backtracker::back_reference_callout - 1));
}

class Pcre2Writer {
 public:
  explicit Pcre2Writer(const RegexAst& ast) : ast_(ast) {}

  Pcre2Source write_source(const Node& root) && {
    source_.text = format_branches(root, 1);
    for (const auto& [body, index] : subroutines_) source_.text += fmt::format("(?(DEFINE)(?<s{}>{}))", index, body);
    return std::move(source_);
  }

 private:
  /// `copy_count` is how many times PCRE2 will copy the text, because of the enclosing counts.
  std::string format_node(const Node& node, std::uint64_t copy_count) {
    const auto format_group = [&](std::string_view opening, const Node& body) {
      return fmt::format("{}{})", opening, format_branches(body, copy_count));
    };
    std::string text;
    switch (node.kind) {
      case Node::Kind::sequence:
        for (const Node& child : node.children) text += format_node(child, copy_count);
        return text;
      case Node::Kind::choice: return format_group("(?:", node);
      case Node::Kind::character:
        return format_engine_class({{node.value, node.value}, {node.case_variant, node.case_variant}});
      case Node::Kind::char_class: return format_class(ast_.classes[node.value].set, copy_count);
      case Node::Kind::repeat: return format_repeat(node, copy_count) + format_callout(0);
      case Node::Kind::capture: return format_group(fmt::format("(?<g{}>", node.value), node.children[0]);
      case Node::Kind::back_reference:
        return fmt::format("(?C{})(?{}:\\k<g{}>)", Backtracker::back_reference_callout, node.ignore_case ? "i" : "",
                           node.value);
      case Node::Kind::look_ahead: return format_group(node.negated ? "(?!" : "(?=", node.children[0]);
      case Node::Kind::look_behind:
        if (std::ranges::all_of(node.children[0].branches(),
                                [](const Node& branch) { return get_fixed_length(branch).has_value(); })) {
          return format_group(node.negated ? "(?<!" : "(?<=", node.children[0]);
        }
        source_.variable_lookbehinds.push_back(&node);
        return fmt::format("(?C'{}')", source_.variable_lookbehinds.size() - 1);
      case Node::Kind::text_start: return "\\A";
      case Node::Kind::text_end: return "\\z";
      case Node::Kind::line_start: return R"((?<![^\n\r\x{2028}\x{2029}]))";
      case Node::Kind::line_end: return R"((?![^\n\r\x{2028}\x{2029}]))";
      case Node::Kind::word_boundary: return node.negated ? "\\B" : "\\b";
    }
    std::unreachable();
  }

  /// Adds no enclosing group, because only the outermost branches of a lookbehind may differ in length.
  std::string format_branches(const Node& node, std::uint64_t copy_count) {
    std::string text;
    for (const Node& branch : node.branches()) {
      if (!text.empty()) text += '|';
      text += format_callout(branch.items().size()) + format_node(branch, copy_count);
    }
    return text;
  }

  std::string format_class(const CharSet& set, std::uint64_t copy_count) {
    constexpr std::size_t max_small_class = 16;
    const std::size_t range_count = set.ranges().size();
    source_.max_range_count = std::max(source_.max_range_count, range_count);
    std::string text = format_engine_class(set);
    if (range_count <= max_small_class) return text;
    inline_range_count_ += range_count * std::min(copy_count, max_inline_ranges);
    return inline_range_count_ <= max_inline_ranges ? text : define_subroutine(std::move(text));
  }

  std::string format_repeat(const Node& node, std::uint64_t copy_count) {
    const Node& body = node.children[0];
    // No text is long enough to distinguish a greater bound from no bound.
    const bool is_bounded = node.max_count < (1U << 30);
    const std::uint64_t count = std::max<std::uint64_t>(1, is_bounded ? node.max_count : node.min_count);
    const std::string_view laziness = node.lazy ? "?" : "";
    const auto format_counted = [&](const std::string& atom) {
      return fmt::format("{}{{{},{}}}{}", atom, node.min_count, is_bounded ? std::to_string(node.max_count) : "",
                         laziness);
    };
    std::string atom;
    std::uint32_t radix = count_radix;
    if (body.is_single_character()) {
      atom = format_node(body, copy_count);
      const bool is_subroutine = atom.starts_with('(');
      if (count <= (is_subroutine ? max_inline_copies : max_pcre2_count)) {
        return (node.min_count >= Backtracker::characters_per_callout_unit ? format_callout(node.min_count) : "") +
               format_counted(atom);
      }
      if (!is_subroutine) radix = character_count_radix;
    } else if (count == 1 || count * copy_count <= max_inline_copies || contains_kind(body, Node::Kind::capture)) {
      // A subroutine would discard its captures when it returns.
      return format_counted("(?:" + format_branches(body, std::min(count * copy_count, max_pcre2_count)) + ")");
    } else {
      atom = format_branches(body, 1);
    }
    if (radix == count_radix) atom = define_subroutine(format_callout(0) + atom);
    return format_exact_count(atom, node.min_count, radix) +
           (is_bounded ? format_optional_count(atom, node.max_count - node.min_count, radix, node.lazy)
                       : fmt::format("{}*{}", atom, laziness));
  }

  /// `atom{count}`, in text whose size is logarithmic in `count`.
  std::string format_exact_count(const std::string& atom, std::uint32_t count, std::uint32_t radix) {
    const std::uint32_t remainder = count % radix;
    std::string text = remainder == 0 ? "" : fmt::format("{}{}{{{}}}", format_callout(remainder), atom, remainder);
    if (count >= radix) text += format_exact_count(define_block(atom, radix), count / radix, count_radix);
    return text;
  }

  /// `atom{0,count}`, likewise. Each number of repetitions has one derivation, so backtracking does not multiply.
  std::string format_optional_count(const std::string& atom, std::uint32_t count, std::uint32_t radix, bool is_lazy) {
    if (count == 0) return "";
    if (count < radix) return fmt::format("{}{{0,{}}}{}", atom, count, is_lazy ? "?" : "");
    const std::string block = define_block(atom, radix);
    const std::string longer = format_exact_count(block, count / radix, count_radix) +
                               format_optional_count(atom, count % radix, radix, is_lazy);
    const std::string shorter = format_optional_count(block, count / radix - 1, count_radix, is_lazy) +
                                format_optional_count(atom, radix - 1, radix, is_lazy);
    return define_subroutine(is_lazy ? shorter + '|' + longer : longer + '|' + shorter);
  }

  std::string define_block(const std::string& atom, std::uint32_t count) {
    return define_subroutine(fmt::format("{}{}{{{}}}", format_callout(count), atom, count));
  }

  /// Returns the text of a call.
  std::string define_subroutine(std::string body) {
    return fmt::format("(?&s{})", subroutines_.try_emplace(std::move(body), subroutines_.size()).first->second);
  }

  const RegexAst& ast_;
  Pcre2Source source_;
  std::map<std::string, std::size_t> subroutines_;
  std::uint64_t inline_range_count_ = 0;
};

}  // namespace

Pcre2Source write_pcre2(const RegexAst& ast, const Node& root) { return Pcre2Writer(ast).write_source(root); }

Node reverse_node(const Node& node) {
  using enum Node::Kind;
  Node reversed = node;
  for (const auto& [forward, backward] :
       {std::pair{look_ahead, look_behind}, {text_start, text_end}, {line_start, line_end}}) {
    if (node.kind == forward) reversed.kind = backward;
    if (node.kind == backward) reversed.kind = forward;
  }
  for (Node& child : reversed.children) child = reverse_node(child);
  if (node.kind == sequence) std::ranges::reverse(reversed.children);
  return reversed;
}

}  // namespace gatelang::runtime::patterns
