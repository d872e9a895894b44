#include "junk/prefilter/nfa.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gatelang::runtime::patterns {

Nfa::NodeIndex Nfa::add_node(const NfaNode& node) {
  nodes_.push_back(node);
  return static_cast<NodeIndex>(nodes_.size() - 1);
}

Nfa::NodeIndex Nfa::add_branch(const RegexAst& ast, std::span<const Node> items, TagMask tags) {
  const auto branch = static_cast<std::uint32_t>(branches_.size());
  branches_.push_back({&ast, tags});
  return add_sequence(items, add_node({NfaNode::Kind::match, branch}), branch);
}

Nfa::NodeIndex Nfa::add_split(NodeIndex first, NodeIndex second) {
  return add_node({.kind = NfaNode::Kind::split, .next = first, .operand = second});
}

Nfa::NodeIndex Nfa::add_sequence(std::span<const Node> items, NodeIndex next, std::uint32_t branch) {
  if (items.empty()) return next;
  return add_node({NfaNode::Kind::sequence, branch, items.data(), next, static_cast<std::uint32_t>(items.size())});
}

void Nfa::expand_sequence(NodeIndex index) {
  const NfaNode sequence = nodes_[index];
  const NodeIndex rest = add_sequence({sequence.source + 1, sequence.operand - 1}, sequence.next, sequence.branch);
  const NodeIndex start = compile_node(*sequence.source, rest, sequence.branch);
  nodes_[index] = {.kind = NfaNode::Kind::split, .next = start, .operand = no_node};
}

Nfa::NodeIndex Nfa::compile_node(const Node& node, NodeIndex next, std::uint32_t branch) {
  switch (node.kind) {
    case Node::Kind::character:
    case Node::Kind::char_class:
    case Node::Kind::text_end: return add_node({NfaNode::Kind::test, branch, &node, next});
    case Node::Kind::sequence:
    case Node::Kind::capture: return add_sequence(node.children, next, branch);
    case Node::Kind::choice: {
      NodeIndex start = no_node;
      for (const Node& child : node.children) start = add_split(start, compile_node(child, next, branch));
      return start;
    }
    case Node::Kind::repeat: return compile_repeat(node, next, branch);
    // What follows a back-reference is at an unknown offset, so the branch ends here.
    case Node::Kind::back_reference: return add_node({NfaNode::Kind::match, branch});
    default: return next;
  }
}

Nfa::NodeIndex Nfa::compile_repeat(const Node& node, NodeIndex next, std::uint32_t branch) {
  constexpr std::uint32_t max_unrolled_count = 16;
  const Node& body = node.children[0];
  // A group is compiled once, because copies would make nested repeats exponential.
  const std::uint32_t copy_count = std::clamp(node.min_count, 1U, body.is_single_character() ? max_unrolled_count : 1U);
  NodeIndex start = no_node;
  if (node.max_count > copy_count) {
    const NodeIndex loop = add_split(next, no_node);
    start = compile_node(body, loop, branch);
    nodes_[loop].operand = start;
  } else {
    start = compile_node(body, next, branch);
  }
  for (std::uint32_t copy = 1; copy < copy_count; ++copy) start = compile_node(body, start, branch);
  return node.min_count == 0 ? add_split(start, next) : start;
}

Nfa::Overlap Nfa::test_overlap(const NfaNode& node, CharRange code_points) const {
  const auto [first, last] = code_points;
  if (node.source->kind == Node::Kind::text_end) return Overlap::none;
  if (node.source->kind == Node::Kind::character) {
    if (node.source->value - first > last - first && node.source->case_variant - first > last - first)
      return Overlap::none;
    return first == last ? Overlap::full : Overlap::partial;
  }
  const std::vector<CharRange>& ranges = branches_[node.branch].ast->classes[node.source->value].set.ranges();
  const auto range = std::ranges::lower_bound(ranges, first, {}, &CharRange::last);
  if (range == ranges.end() || range->first > last) return Overlap::none;
  return range->first <= first && last <= range->last ? Overlap::full : Overlap::partial;
}

NfaState Nfa::step(const NfaState& state, unsigned char byte) {
  // A code point is consumed at the first byte that decides every position, and its other bytes change nothing.
  const bool is_continuation = is_continuation_byte(static_cast<char>(byte));
  if (is_continuation && state.pending_byte_count == 0) return state;
  const int length_bits = std::min(std::countl_one(byte), 4);
  const char32_t bits = (is_continuation ? state.partial_code_point << 6 : 0) | (byte & 0x7F >> length_bits);
  const int pending_byte_count = is_continuation ? state.pending_byte_count - 1 : std::max(length_bits - 1, 0);
  const CharRange code_points{bits << 6 * pending_byte_count, ((bits + 1) << 6 * pending_byte_count) - 1};

  std::vector<NodeIndex> survivors;
  bool is_decided = true;
  for (const NodeIndex position : state.positions) {
    const Overlap overlap = test_overlap(nodes_[position], code_points);
    if (overlap != Overlap::none) survivors.push_back(position);
    is_decided &= overlap != Overlap::partial;
  }
  if (is_decided) {
    for (NodeIndex& position : survivors) position = nodes_[position].next;
  }
  NfaState next = compute_closure(std::move(survivors), state.matched_tags);
  if (!is_decided) {
    next.partial_code_point = bits;
    next.pending_byte_count = static_cast<std::uint8_t>(pending_byte_count);
  }
  return next;
}

NfaState Nfa::compute_closure(std::vector<NodeIndex> pending, TagMask matched_tags) {
  NfaState state;
  ++closure_count_;
  while (!pending.empty()) {
    const NodeIndex index = pending.back();
    pending.pop_back();
    if (index == no_node) continue;
    NfaNode& node = nodes_[index];
    if (node.kind == NfaNode::Kind::sequence) expand_sequence(index);
    if (std::exchange(node.last_closure, closure_count_) == closure_count_) continue;
    if (node.kind == NfaNode::Kind::test) {
      state.positions.push_back(index);
    } else if (node.kind == NfaNode::Kind::match) {
      matched_tags |= branches_[node.branch].tags;
    } else {
      pending.push_back(node.next);
      pending.push_back(node.operand);
    }
  }
  const auto get_tags = [&](NodeIndex position) { return branches_[nodes_[position].branch].tags; };
  std::erase_if(state.positions, [&](NodeIndex position) { return (get_tags(position) & ~matched_tags) == 0; });
  std::ranges::sort(state.positions);
  state.matched_tags = state.end_tags = state.possible_tags = matched_tags;
  for (const NodeIndex position : state.positions) {
    state.possible_tags |= get_tags(position);
    if (nodes_[position].source->kind == Node::Kind::text_end) state.end_tags |= get_tags(position);
  }
  return state;
}

}  // namespace gatelang::runtime::patterns
