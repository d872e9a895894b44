#include "free_text/pattern_set.hpp"

#include <algorithm>
#include <utility>

#include "free_text/byte_search.hpp"
#include "free_text/escapes.hpp"
#include "junk/match_iteration.hpp"

namespace gatelang::runtime {
namespace {

constexpr patterns::TagMask get_pattern_tag(std::size_t index) { return patterns::TagMask{1} << index % 64; }

std::vector<patterns::TaggedAst> make_tagged_asts(const std::vector<JunkRule>& rules) {
  std::vector<patterns::TaggedAst> asts;
  for (const JunkRule& rule : rules) asts.push_back({&rule.pattern->ast(), get_pattern_tag(asts.size())});
  return asts;
}

/// Adds the characters that `node` can match to `alphabet`, and returns a lower bound of the size of a match.
std::size_t collect_alphabet(const patterns::RegexAst& ast, const patterns::Node& node, patterns::CharSet& alphabet) {
  using NodeKind = patterns::Node::Kind;
  if (node.kind == NodeKind::char_class) alphabet.add(ast.classes[node.value].set);
  if (node.kind == NodeKind::character)
    alphabet.add({{node.value, node.value}, {node.case_variant, node.case_variant}});
  if (node.is_single_character()) return 1;
  constexpr std::size_t max_size = 1024;
  std::size_t size = node.kind == NodeKind::choice ? max_size : 0;
  for (const patterns::Node& child : node.children) {
    const std::size_t child_size = collect_alphabet(ast, child, alphabet);
    size = node.kind == NodeKind::choice ? std::min(size, child_size) : size + child_size;
  }
  return std::min(max_size, node.kind == NodeKind::repeat ? size * node.min_count : size);
}

TextRange get_range_in(std::string_view text, std::string_view part) {
  const auto begin = static_cast<std::size_t>(part.data() - text.data());
  return {begin, begin + part.size()};
}

}  // namespace

PatternSet::PatternSet(std::vector<JunkRule> rules, bool uses_fast_paths)
    : rules_(std::move(rules)), prefilter_(make_tagged_asts(rules_)), uses_fast_paths_(uses_fast_paths) {
  for (const JunkRule& rule : rules_)
    run_filters_.push_back(uses_fast_paths ? make_run_filter(rule.pattern->ast()) : RunFilter());
}

PatternSet::RunFilter PatternSet::make_run_filter(const patterns::RegexAst& ast) {
  if (ast.has_lookaround || ast.has_back_reference) return {};
  patterns::CharSet alphabet;
  RunFilter filter{.min_size = collect_alphabet(ast, ast.root, alphabet)};
  // If every word is a run, one search of the whole text is faster.
  constexpr std::size_t min_rare_word_size = 16;
  if (alphabet.contains('e') && filter.min_size < min_rare_word_size) return {};
  filter.alphabet = alphabet.to_byte_table();
  return filter;
}

std::vector<TextRange> PatternSet::find_rule_matches(std::size_t rule_index, std::string_view text,
                                                     Budget& budget) const {
  const JunkRule& rule = rules_[rule_index];
  const RunFilter& filter = run_filters_[rule_index];
  std::vector<TextRange> ranges;
  const auto add_range = [&](std::string_view match) { ranges.push_back(get_range_in(text, match)); };
  if (filter.min_size == 0) {
    for_each_match(*rule.pattern, rule.checksum, text, 0, budget, add_range);
    return ranges;
  }
  const auto is_in_alphabet = [&](char byte) { return filter.alphabet[static_cast<unsigned char>(byte)]; };
  for (std::size_t probe = filter.min_size - 1; probe < text.size(); probe += filter.min_size) {
    if (!is_in_alphabet(text[probe])) continue;
    const std::size_t begin = skip_backward(text, probe, is_in_alphabet);
    probe = skip_forward(text, probe, is_in_alphabet);
    if (probe - begin < filter.min_size) continue;
    // One more code point on each side is the context of `\b`, `^` and `$`.
    const std::size_t before = std::max<std::size_t>(skip_backward(text, begin, is_continuation_byte), 1) - 1;
    const std::size_t after = skip_forward(text, probe + 1, is_continuation_byte);
    for_each_match(*rule.pattern, rule.checksum, text.substr(before, after - before), begin - before, budget,
                   add_range);
  }
  return ranges;
}

void PatternSet::append_matches(std::string_view text, Budget& budget, std::vector<PatternMatch>& matches) const {
  budget.charge_bytes(text.size());
  const patterns::TagMask candidates = uses_fast_paths_ ? prefilter_.scan(text) : ~patterns::TagMask{0};
  for (std::size_t index = 0; candidates != 0 && index < rules_.size(); ++index) {
    if ((candidates & get_pattern_tag(index)) == 0) continue;
    const JunkRule& rule = rules_[index];
    const std::vector<TextRange> ranges = find_rule_matches(index, text, budget);
    std::vector<TextRange> exemptions;
    if (!ranges.empty() && rule.unless) {
      for_each_match(*rule.unless, Checksum::none, text, 0, budget,
                     [&](std::string_view match) { exemptions.push_back(get_range_in(text, match)); });
    }
    for (const TextRange range : ranges) {
      const auto exemption = std::ranges::upper_bound(exemptions, range.begin, {}, &TextRange::end);
      if (exemption == exemptions.end() || exemption->begin >= range.end) matches.push_back({range, &rule});
    }
  }
}

std::vector<PatternMatch> PatternSet::find_matches(std::string_view text, Budget& budget) const {
  std::vector<PatternMatch> matches;
  append_matches(text, budget, matches);
  if (const auto decoded = DecodedText::decode(text, EscapeSyntax::any)) {
    const std::size_t first = matches.size();
    append_matches(decoded->text(), budget, matches);
    for (std::size_t index = first; index < matches.size(); ++index)
      matches[index].range = decoded->map_to_source(matches[index].range);
  }
  if (matches.empty()) return matches;
  std::ranges::stable_sort(matches, {}, [](const PatternMatch& match) { return match.range.begin; });
  std::vector<PatternMatch> merged;
  for (const PatternMatch& match : matches) {
    if (merged.empty() || match.range.begin >= merged.back().range.end) merged.push_back(match);
    merged.back().range.end = std::max(merged.back().range.end, match.range.end);
  }
  return merged;
}

}  // namespace gatelang::runtime
