#include "streaming/match_nfa.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

using patterns::CharSet;
using PatternKind = patterns::Node::Kind;
using Previous = MatchThread::Previous;
using ThreadEscape = MatchThread::Escape;

/// Above this count, the rest of a pattern is approximated by any text.
constexpr std::size_t max_nfa_node_count = 1 << 18;
constexpr std::uint32_t max_unrolled_count = 128;

/// The code points that the variants of a text remove or replace.
struct VariantSets {
  CharSet any{{0, patterns::max_code_point}};
  CharSet line_breaks = CharSet::make_line_terminators();
  CharSet leading_padding{{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0xAD, 0xAD},     {0x34F, 0x34F},
                          {0x61C, 0x61C},   {0x1680, 0x1680}, {0x180E, 0x180E}, {0x2000, 0x200F}, {0x2028, 0x202F},
                          {0x205F, 0x2069}, {0x3000, 0x3000}, {0x3164, 0x3164}, {0xFE0F, 0xFE0F}, {0xFEFF, 0xFEFF}};
  CharSet emphasis{{'*', '*'}, {'_', '_'}, {0x200B, 0x200B}};
  CharSet apostrophes{{0x2BC, 0x2BC}, {0x2018, 0x2019}};
  CharSet zero_width{{0xAD, 0xAD}, {0x200B, 0x200D}, {0x2060, 0x2060}, {0xFEFF, 0xFEFF}};
  CharSet no_break_spaces{{0xA0, 0xA0}, {0x202F, 0x202F}};
  CharSet no_break_hyphens{{0x2011, 0x2011}};
};

const VariantSets& get_variant_sets() {
  // It is never destroyed, because a guard may have static storage duration too.
  static const VariantSets* const sets = new VariantSets();
  return *sets;
}

char to_ascii(char32_t code_point) { return code_point < 0x80 ? static_cast<char>(code_point) : '\0'; }

Previous classify_code_point(char32_t code_point) {
  if (code_point > patterns::max_code_point) return Previous::unknown;
  if (ascii::is_word_byte(to_ascii(code_point))) return Previous::word;
  return get_variant_sets().line_breaks.contains(code_point) ? Previous::line_break : Previous::other;
}

bool may_hold(const patterns::Node& assertion, Previous previous, Previous next) {
  switch (assertion.kind) {
    case PatternKind::text_start: return previous == Previous::text_start;
    case PatternKind::line_start: return previous != Previous::word && previous != Previous::other;
    case PatternKind::line_end: return next == Previous::line_break || next == Previous::unknown;
    case PatternKind::word_boundary:
      return previous == Previous::unknown || next == Previous::unknown ||
             ((previous == Previous::word) != (next == Previous::word)) != assertion.negated;
    default: return false;
  }
}

}  // namespace

MatchNfa::MatchNfa(std::span<const WatchedPattern> watched_patterns, TextVariant variant) : variant_(variant) {
  add_node({.kind = NfaNode::Kind::split, .is_context = true});
  const std::uint32_t loop = add_node({.kind = NfaNode::Kind::character, .set = &get_variant_sets().any});
  std::uint32_t start = add_node({.kind = NfaNode::Kind::dead_end});
  for (const WatchedPattern& pattern : watched_patterns) {
    compiled_pattern_ = &pattern;
    const std::uint32_t end = add_node({pattern.reports_match ? NfaNode::Kind::match : NfaNode::Kind::dead_end});
    for (const PatternNode& branch : pattern.ast->root.branches())
      start = add_split(start, compile_branch(branch, end));
  }
  compiled_pattern_ = nullptr;
  nodes_[0].next = loop;
  nodes_[0].alternative = start;
  visit_stamps_.resize(nodes_.size());
}

std::uint32_t MatchNfa::add_node(NfaNode node) {
  node.matches_escapes = compiled_pattern_ == nullptr || compiled_pattern_->matches_escapes;
  nodes_.push_back(node);
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

std::uint32_t MatchNfa::add_split(std::uint32_t first, std::uint32_t second) {
  return add_node({NfaNode::Kind::split, first, second});
}

std::uint32_t MatchNfa::add_any_text(std::uint32_t next) {
  const std::uint32_t loop = add_split(next, next);
  const std::uint32_t body = add_node({.kind = NfaNode::Kind::character, .next = loop, .set = &get_variant_sets().any});
  nodes_[loop].alternative = body;
  return loop;
}

// A junk pattern such as `^[^{]*",` starts with a run of ordinary prose, which only says where the junk may be. If that
// run were part of the match, no text could ever be shown.
std::uint32_t MatchNfa::compile_branch(const PatternNode& branch, std::uint32_t next) {
  const std::span<const PatternNode> items = branch.items();
  const std::size_t index = !items.empty() && items.front().kind == PatternKind::text_start ? 1 : 0;
  const auto is_prose_run = [&](const PatternNode& node) {
    if (node.kind != PatternKind::repeat || node.min_count > 0 || node.max_count != PatternNode::unbounded ||
        node.children[0].kind != PatternKind::char_class)
      return false;
    const CharSet& set = compiled_pattern_->ast->classes[node.children[0].value].set;
    return set.contains(' ') && set.contains('e');
  };
  if (variant_ != TextVariant::normalized || index + 1 >= items.size() || !is_prose_run(items[index]))
    return compile_sequence(items, next);
  const std::uint32_t loop = compile_sequence(items.subspan(index), next);
  nodes_[loop].is_context = true;
  return compile_sequence(items.first(index), loop);
}

std::uint32_t MatchNfa::compile_sequence(std::span<const PatternNode> items, std::uint32_t next) {
  for (const PatternNode& item : items | std::views::reverse) next = compile_node(item, next);
  return next;
}

std::uint32_t MatchNfa::compile_node(const PatternNode& node, std::uint32_t next) {
  if (nodes_.size() > max_nfa_node_count) return add_any_text(next);
  switch (node.kind) {
    case PatternKind::character: return add_node({NfaNode::Kind::character, next, 0, &node});
    case PatternKind::char_class:
      return add_node({NfaNode::Kind::character, next, 0, &node, &compiled_pattern_->ast->classes[node.value].set});
    case PatternKind::sequence:
    case PatternKind::capture: return compile_sequence(node.children, next);
    case PatternKind::choice: {
      std::uint32_t start = add_node({NfaNode::Kind::dead_end});
      for (const PatternNode& child : node.children) start = add_split(start, compile_node(child, next));
      return start;
    }
    case PatternKind::repeat: return compile_repeat(node, next);
    case PatternKind::back_reference: return add_any_text(next);
    // A lookaround is assumed to hold. The text that a lookahead reads is held back until it is decided.
    case PatternKind::look_ahead:
      return add_split(next, compile_sequence(node.children, add_node({NfaNode::Kind::dead_end})));
    case PatternKind::look_behind: return next;
    default: return add_node({NfaNode::Kind::assertion, next, 0, &node});
  }
}

std::uint32_t MatchNfa::compile_repeat(const PatternNode& node, std::uint32_t next) {
  const PatternNode& body = node.children[0];
  std::uint32_t start = next;
  if (node.max_count > max_unrolled_count) {
    start = add_split(next, next);
    const std::uint32_t body_start = compile_node(body, start);
    nodes_[start].alternative = body_start;
  } else {
    for (std::uint32_t count = node.min_count; count < node.max_count; ++count)
      start = add_split(next, compile_node(body, start));
  }
  for (std::uint32_t count = 0; count < std::min(node.min_count, max_unrolled_count); ++count)
    start = compile_node(body, start);
  return start;
}

std::vector<char32_t> MatchNfa::collect_boundaries() const {
  // The length of a code point's encoding changes at the first three.
  std::vector<char32_t> boundaries{0x80, 0x800, 0x10000};
  const VariantSets& sets = get_variant_sets();
  std::vector<const CharSet*> used_sets{&sets.line_breaks,     &sets.leading_padding, &sets.emphasis,
                                        &sets.apostrophes,     &sets.zero_width,      &sets.no_break_spaces,
                                        &sets.no_break_hyphens};
  for (const NfaNode& node : nodes_) {
    if (node.set != nullptr) {
      used_sets.push_back(node.set);
    } else if (node.kind == NfaNode::Kind::character) {
      for (const char32_t value : {node.source->value, node.source->case_variant})
        boundaries.insert(boundaries.end(), {value, value + 1});
    }
  }
  std::ranges::sort(used_sets);
  used_sets.erase(std::ranges::unique(used_sets).begin(), used_sets.end());
  for (const CharSet* set : used_sets) {
    for (const patterns::CharRange range : set->ranges())
      boundaries.insert(boundaries.end(), {range.first, range.last + 1});
  }
  for (char32_t code_point = 0; code_point < 0x80; ++code_point) boundaries.push_back(code_point);
  std::ranges::sort(boundaries);
  boundaries.erase(std::ranges::unique(boundaries).begin(), boundaries.end());
  return boundaries;
}

MatchThreads MatchNfa::step(const MatchThreads& current, char32_t code_point) {
  next_ = {.threads = {}};
  const int byte_count = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  for (MatchThread thread : current.threads) {
    thread.age = static_cast<std::uint8_t>(std::min<int>(thread.age + byte_count, MatchThread::max_age));
    thread.escape == ThreadEscape::none ? step_thread(thread, code_point) : step_escape(thread, code_point);
  }
  // Of the threads that differ only in age, the oldest is retained.
  std::ranges::sort(next_.threads, std::greater());
  const auto get_position = [](const MatchThread& thread) {
    return std::tuple(thread.node, thread.previous, thread.escape, thread.digit);
  };
  next_.threads.erase(std::ranges::unique(next_.threads, {}, get_position).begin(), next_.threads.end());
  next_.age = std::ranges::max(next_.threads, {}, &MatchThread::age).age;
  const bool has_match = std::exchange(next_.has_match, false);
  for (const MatchThread thread : next_.threads) consume(thread, end_of_text);
  next_.matches_at_end = std::exchange(next_.has_match, has_match);
  return std::move(next_);
}

void MatchNfa::step_thread(MatchThread thread, char32_t code_point) {
  const VariantSets& sets = get_variant_sets();
  consume(thread, code_point);
  if (variant_ == TextVariant::normalized) {
    if (sets.apostrophes.contains(code_point)) consume(thread, '\'');
    if (sets.emphasis.contains(code_point) ||
        (thread.previous == Previous::text_start && sets.leading_padding.contains(code_point)))
      add_thread(thread);
    return;
  }
  if (sets.no_break_spaces.contains(code_point)) consume(thread, ' ');
  if (sets.no_break_hyphens.contains(code_point)) consume(thread, '-');
  if (sets.zero_width.contains(code_point)) add_thread(thread);
  thread.escape = code_point == '\\'  ? ThreadEscape::backslash
                  : code_point == '&' ? ThreadEscape::reference
                  : code_point == '%' ? ThreadEscape::percent
                                      : ThreadEscape::none;
  if (thread.escape != ThreadEscape::none) add_thread(thread);
}

void MatchNfa::step_escape(MatchThread thread, char32_t code_point) {
  const char byte = to_ascii(code_point);
  const ThreadEscape escape = std::exchange(thread.escape, ThreadEscape::none);
  if (escape == ThreadEscape::percent || escape == ThreadEscape::percent_digit) {
    if (!ascii::is_hex_digit(byte)) return;
    const int digit = ascii::is_digit(byte) ? byte - '0' : ascii::to_lower(byte) - 'a' + 10;
    if (escape == ThreadEscape::percent_digit) return consume(thread, static_cast<char32_t>(thread.digit * 16 + digit));
    // Only ASCII is decoded.
    if (digit < 8)
      add_thread(
          {thread.node, thread.previous, ThreadEscape::percent_digit, static_cast<std::uint8_t>(digit), thread.age});
    return;
  }
  if (escape == ThreadEscape::backslash && byte != 'u') {
    const std::size_t index = std::string_view("nrtbf").find(byte);
    if (index != std::string_view::npos) consume(thread, U"\n\r\t\b\f"[index]);
    if (byte > ' ' && !ascii::is_alphanumeric(byte)) consume(thread, code_point);
    return;
  }
  if (escape == ThreadEscape::reference ? byte == ';' : escape == ThreadEscape::digits_1 && ascii::is_hex_digit(byte)) {
    consume(thread, any_code_point);
    // The escape may be that of a zero-width character.
    return add_thread(thread);
  }
  if (escape == ThreadEscape::backslash) {
    thread.escape = ThreadEscape::digits_4;
  } else if (escape == ThreadEscape::reference) {
    if (byte == '#' || ascii::is_alphanumeric(byte)) thread.escape = escape;
  } else if (ascii::is_hex_digit(byte)) {
    thread.escape = static_cast<ThreadEscape>(std::to_underlying(escape) + 1);
  }
  if (thread.escape != ThreadEscape::none) add_thread(thread);
}

void MatchNfa::consume(MatchThread thread, char32_t code_point) {
  const bool is_at_end = code_point == end_of_text;
  const Previous next_class = is_at_end ? Previous::line_break : classify_code_point(code_point);
  ++stamp_;
  std::vector<std::uint32_t> pending{thread.node};
  while (!pending.empty()) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    if (std::exchange(visit_stamps_[index], stamp_) == stamp_) continue;
    const NfaNode& node = nodes_[index];
    if (node.kind == NfaNode::Kind::split) {
      pending.insert(pending.end(), {node.next, node.alternative});
    } else if (node.kind == NfaNode::Kind::assertion) {
      if (node.source->kind == PatternKind::text_end ? is_at_end : may_hold(*node.source, thread.previous, next_class))
        pending.push_back(node.next);
    } else if (node.kind == NfaNode::Kind::match) {
      next_.has_match = true;
    } else if (node.kind == NfaNode::Kind::character && !is_at_end) {
      const bool matches = code_point == any_code_point ? node.matches_escapes
                           : node.set != nullptr
                               ? node.set->contains(code_point)
                               : code_point == node.source->value || code_point == node.source->case_variant;
      if (matches) add_thread({node.next, next_class, ThreadEscape::none, 0, thread.age});
    }
  }
}

void MatchNfa::add_thread(MatchThread thread) {
  if (nodes_[thread.node].is_context && thread.escape == ThreadEscape::none) thread.age = 0;
  next_.threads.push_back(thread);
}

}  // namespace gatelang::runtime
