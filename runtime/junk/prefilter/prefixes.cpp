#include "junk/prefilter/prefixes.hpp"

#include <algorithm>
#include <span>

#include "junk/prefilter/bytes.hpp"

namespace gatelang::runtime::patterns {
namespace {

/// Estimates the probability that a node matches at one offset, as if characters were independent.
struct PrefixEstimator {
  static constexpr float negligible_probability = 1e-6F;

  float estimate_sequence(std::span<const Node> items) {
    float product = 1;
    for (auto item = items.begin(); item != items.end() && product > negligible_probability && !is_unbounded; ++item)
      product *= estimate_node(*item);
    return product;
  }

  float estimate_node(const Node& node) {
    switch (node.kind) {
      case Node::Kind::character: return byte_frequency[std::min<char32_t>(node.value, 0xFF)];
      case Node::Kind::char_class: return ByteSet::from_lead_bytes(ast.classes[node.value].set).get_frequency();
      case Node::Kind::sequence:
      case Node::Kind::capture: return estimate_sequence(node.children);
      case Node::Kind::choice: {
        float sum = 0;
        for (const Node& child : node.children) sum += estimate_node(child);
        return std::min(sum, 1.0F);
      }
      case Node::Kind::repeat: {
        const float probability = estimate_node(node.children[0]);
        // A repeat that accepts most characters keeps a run alive, whatever follows it.
        is_unbounded |= probability > 0.5F && node.max_count > 1;
        return node.min_count == 0 ? 1 : probability;
      }
      default: return 1;
    }
  }

  const RegexAst& ast;
  bool is_unbounded = false;
};

}  // namespace

float estimate_prefix_probability(const RegexAst& ast, const Node& branch) {
  return PrefixEstimator{ast}.estimate_node(branch);
}

}  // namespace gatelang::runtime::patterns
