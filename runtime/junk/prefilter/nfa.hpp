#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "junk/prefilter/bytes.hpp"
#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// Every path through an `Nfa` after some bytes of UTF-8.
struct NfaState {
  /// The sorted indexes of the nodes that wait for a code point or for the end of the text.
  std::vector<std::uint32_t> positions;
  /// The tags of the branches that have matched.
  TagMask matched_tags = 0;
  /// `matched_tags`, and the tags of the branches that match if the text ends here.
  TagMask end_tags = 0;
  /// `matched_tags`, and the tags of `positions`.
  TagMask possible_tags = 0;
  /// The leading bits of a code point that `positions` cannot accept or reject yet, and its number of unread bytes.
  char32_t partial_code_point = 0;
  std::uint8_t pending_byte_count = 0;

  auto operator<=>(const NfaState&) const = default;
};

/// A Thompson NFA that accepts at least what its branches match. It assumes that assertions other than `$` hold, and
/// relaxes counted repeats, so its size is linear in that of the patterns. Few of its paths are ever taken, so a
/// sequence is compiled only as far as a state has reached. It is not thread-safe.
class Nfa {
 public:
  using NodeIndex = std::uint32_t;
  static constexpr NodeIndex no_node = UINT32_MAX;

  /// Returns the start of a branch that matches `items` in sequence. `ast` must outlive the NFA.
  NodeIndex add_branch(const RegexAst& ast, std::span<const Node> items, TagMask tags);
  /// Returns a node that continues at both arguments. Either may be `no_node`.
  NodeIndex add_split(NodeIndex first, NodeIndex second);

  NfaState make_start_state(NodeIndex start) { return compute_closure({start}, 0); }
  NfaState step(const NfaState& state, unsigned char byte);

 private:
  struct NfaNode {
    enum class Kind : std::uint8_t {
      /// `source` is a character, a class or `$`.
      test,
      /// Continues at `next` and at `operand`.
      split,
      /// `source` is the first of `operand` items that are not compiled yet.
      sequence,
      match,
    };

    Kind kind;
    /// An index in `branches_`.
    std::uint32_t branch = 0;
    const Node* source = nullptr;
    NodeIndex next = no_node;
    std::uint32_t operand = 0;
    /// The value of `closure_count_` when a closure last visited it.
    std::uint64_t last_closure = 0;
  };
  struct Branch {
    const RegexAst* ast;
    TagMask tags;
  };
  enum class Overlap : std::uint8_t { none, partial, full };

  NodeIndex add_node(const NfaNode& node);
  NodeIndex add_sequence(std::span<const Node> items, NodeIndex next, std::uint32_t branch);
  NodeIndex compile_node(const Node& node, NodeIndex next, std::uint32_t branch);
  NodeIndex compile_repeat(const Node& node, NodeIndex next, std::uint32_t branch);
  /// Compiles the first item of a `sequence` node.
  void expand_sequence(NodeIndex index);
  Overlap test_overlap(const NfaNode& node, CharRange code_points) const;
  NfaState compute_closure(std::vector<NodeIndex> pending, TagMask matched_tags);

  /// A deque grows without moving its nodes.
  std::deque<NfaNode> nodes_;
  std::vector<Branch> branches_;
  std::uint64_t closure_count_ = 0;
};

}  // namespace gatelang::runtime::patterns
