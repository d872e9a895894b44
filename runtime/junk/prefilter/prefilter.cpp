#include "junk/prefilter/prefilter.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "junk/prefilter/prefixes.hpp"

namespace gatelang::runtime::patterns {
namespace {

/// A prefix is tested once per text. A literal is tested at every offset, and its hits cost more.
constexpr float literal_cost_factor = 1000;
/// A prefix is almost free to test, so literals are not extracted if it is below this probability.
constexpr float selective_prefix_probability = 0.05F;

struct PrefilterBuilder {
  void add_branch(const RegexAst& ast, const Node& branch, TagMask tags) {
    const bool is_anchored = !branch.items().empty() && branch.items()[0].kind == Node::Kind::text_start;
    const float prefix_probability = is_anchored ? estimate_prefix_probability(ast, branch) : 1;
    const Literals required =
        prefix_probability < selective_prefix_probability ? Literals(1) : find_required_literals(ast, branch);

    if (is_anchored && prefix_probability <= literal_cost_factor * estimate_probability(required)) {
      starts[0] = nfa.add_split(starts[0], nfa.add_branch(ast, branch.items(), tags));
    } else if (std::ranges::any_of(required, [](const Literal& literal) { return literal.size == 0; })) {
      unfiltered_tags |= tags;
    } else {
      add_literals(ast, required, tags);
    }
  }

  void add_literals(const RegexAst& ast, const Literals& required, TagMask tags) {
    const Node* compiled_items = nullptr;
    for (const Literal& literal : required) {
      if (std::exchange(compiled_items, literal.items.data()) != literal.items.data())
        starts.push_back(nfa.add_branch(ast, literal.items, tags));
      literals.push_back({literal, tags, static_cast<std::uint32_t>(starts.size() - 1)});
    }
  }

  Nfa nfa;
  /// The first is that of all anchored branches.
  std::vector<Nfa::NodeIndex> starts = {Nfa::no_node};
  std::vector<TaggedLiteral> literals;
  TagMask unfiltered_tags = 0;
};

}  // namespace

Prefilter::Prefilter(std::span<const TaggedAst> patterns, InstructionSet instruction_set, std::size_t max_state_count) {
  PrefilterBuilder builder;
  for (const auto& [ast, tags] : patterns) {
    for (const Node& branch : ast->root.branches()) builder.add_branch(*ast, branch, tags);
  }
  unfiltered_tags_ = builder.unfiltered_tags;
  dfa_.emplace(std::move(builder.nfa), std::move(builder.starts), max_state_count);
  literals_.emplace(std::move(builder.literals), instruction_set);
}

TagMask Prefilter::scan(std::string_view text) const {
  const TagMask start_tags = scan_start(text);
  const BlockFilter& filter = literals_->get_text_filter();
  CandidateVerifier verifier(*this, text);
  for (BlockFilter::Block block = filter.find_block(text, 0); block.mask != 0;
       block = filter.find_block(text, block.offset + BlockFilter::Block::size)) {
    for (; block.mask != 0; block.mask &= block.mask - 1) verifier.verify(block.offset + std::countr_zero(block.mask));
  }
  return start_tags | verifier.get_tags();
}

void Prefilter::CandidateVerifier::verify(std::size_t candidate) {
  prefilter_.literals_->for_each_hit(text_, candidate, [&](const TaggedLiteral& hit, std::string_view rest) {
    if ((hit.tags & ~tags_) == 0) return;
    if (remaining_run_count_ == 0) {
      tags_ |= hit.tags;
    } else {
      --remaining_run_count_;
      tags_ |= prefilter_.dfa_->match(hit.start_index, rest);
    }
  });
}

}  // namespace gatelang::runtime::patterns
