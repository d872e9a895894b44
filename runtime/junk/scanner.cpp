#include "junk/scanner.hpp"

#include <algorithm>
#include <utility>

#include "junk/match_iteration.hpp"
#include "junk/normalization.hpp"
#include "junk/prefilter/prefilter.hpp"
#include "junk/repetition.hpp"

namespace gatelang::runtime {
namespace {

using patterns::TagMask;

constexpr TagMask normalization_tag = TagMask{1} << 63;
constexpr TagMask get_rule_tag(std::size_t index) { return TagMask{1} << index % 63; }

/// `may_match` returns true for a longer text that needs normalization, so that no thread retains a large buffer.
constexpr std::size_t max_retained_buffer_size = 64 * 1024;

std::string& get_normalization_buffer() {
  thread_local std::string buffer;
  return buffer;
}

patterns::Prefilter build_prefilter(const std::vector<JunkRule>& rules, patterns::InstructionSet instruction_set) {
  static const patterns::RegexAst normalization_ast =
      parse_pattern(patterns::normalization_pattern, "", patterns::SyntaxMode::strict);
  std::vector<patterns::TaggedAst> asts{{&normalization_ast, normalization_tag}};
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].pattern) asts.push_back({&rules[i].pattern->ast(), get_rule_tag(i)});
  }
  return patterns::Prefilter(asts, instruction_set);
}

std::optional<std::string_view> find_first_match(const JunkRule& rule, std::string_view text, Budget& budget) {
  if (rule.checksum == Checksum::none) return rule.pattern->find(text, budget);
  std::optional<std::string_view> first;
  for_each_match(*rule.pattern, rule.checksum, text, 0, budget,
                 [&](std::string_view match) { first = first.value_or(match); });
  return first;
}

/// The original or normalized text, with the tags of the rules that may match it.
struct ScannedText {
  std::string_view text;
  TagMask candidates = 0;
};

}  // namespace

struct JunkScanner::State {
  State(std::vector<JunkRule> all_rules, patterns::InstructionSet instruction_set)
      : rules(std::move(all_rules)), prefilter(build_prefilter(rules, instruction_set)) {
    for (const JunkRule& rule : rules) {
      if (!rule.pattern) min_repeats = std::min<std::uint64_t>(min_repeats, rule.repeats);
    }
    const bool is_sampled = min_repeats >= patterns::min_sampled_count;
    first_unsampled_period = is_sampled ? patterns::max_sampled_period + 1 : 1;
    min_unsampled_size = min_repeats * std::max(first_unsampled_period, patterns::min_counted_period);
  }

  /// A repetition that matches any rule also matches the rule with the lowest count.
  bool has_repetition(std::string_view text) const {
    return text.size() >= min_repeats * patterns::min_counted_period && patterns::find_repetition(text, min_repeats);
  }

  [[gnu::noinline]] bool may_match_normalized(std::string_view text) const {
    if (text.size() > max_retained_buffer_size) return true;
    return (prefilter.scan(patterns::normalize_text(text, get_normalization_buffer())) & ~normalization_tag) != 0;
  }

  bool may_match_tags(std::string_view text, TagMask tags) const {
    return tags != 0 && (tags != normalization_tag || may_match_normalized(text));
  }

  /// The slow path of `may_match` for a `text` at the offset `start` of `index.text`.
  [[gnu::noinline]] bool verify_indexed(std::string_view text, const AnswerIndex& index, std::size_t start,
                                        std::size_t candidate_end) const {
    patterns::Prefilter::CandidateVerifier verifier(prefilter, text);
    bool has_recurring_sample = false;
    for (; candidate_end > start; candidate_end = index.find_candidate_end(candidate_end - 1)) {
      verifier.verify(candidate_end - 1 - start);
      has_recurring_sample |= (candidate_end - 1) % patterns::sample_stride == 0;
    }
    if (may_match_tags(text, prefilter.scan_start(text) | verifier.get_tags())) return true;
    if (has_recurring_sample) return has_repetition(text);
    return text.size() >= min_unsampled_size && patterns::find_repetition(text, min_repeats, first_unsampled_period);
  }

  /// `scan_text` returns the tags of the rules that may match a text.
  template <class ScanText>
  std::optional<JunkMatch> find_match(std::string_view text, Budget& budget, std::string_view list_name,
                                      ScanText scan_text) const;

  std::vector<JunkRule> rules;
  patterns::Prefilter prefilter;
  std::uint64_t min_repeats = UINT32_MAX;
  /// The shortest period that an AnswerIndex does not cover, and the size of the shortest repetition that has it.
  std::size_t first_unsampled_period;
  std::uint64_t min_unsampled_size;
};

JunkScanner::JunkScanner(std::vector<JunkRule> rules)
    : JunkScanner(std::move(rules), patterns::get_instruction_sets().back()) {}

JunkScanner::JunkScanner(std::vector<JunkRule> rules, patterns::InstructionSet instruction_set)
    : state_(std::make_unique<State>(std::move(rules), instruction_set)) {}

JunkScanner::~JunkScanner() = default;

[[gnu::noinline]] bool JunkScanner::may_match(std::string_view text) const {
  return state_->may_match_tags(text, state_->prefilter.scan(text)) || state_->has_repetition(text);
}

bool JunkScanner::may_match(std::string_view text, const AnswerIndex& index) const {
  const std::size_t start =
      reinterpret_cast<std::uintptr_t>(text.data()) - reinterpret_cast<std::uintptr_t>(index.text.data());
  if (index.scanner != this || start >= index.text.size() || text.size() > index.text.size() - start) [[unlikely]]
    return may_match(text);
  const State& state = *state_;
  const std::size_t candidate_end = index.find_candidate_end(start + text.size());
  if (candidate_end <= start && text.size() < state.min_unsampled_size && state.prefilter.is_start_rejected_early(text))
      [[likely]] {
    return false;
  }
  return state.verify_indexed(text, index, start, candidate_end);
}

bool JunkScanner::copy_and_index(std::string_view json, char* destination, AnswerIndex& index) const {
  const bool is_valid_utf8 = state_->prefilter.get_json_filter().copy_and_index(json, destination, index);
  index.scanner = this;
  index.text = {destination, json.size()};
  return is_valid_utf8;
}

template <class ScanText>
std::optional<JunkMatch> JunkScanner::State::find_match(std::string_view text, Budget& budget,
                                                        std::string_view list_name, ScanText scan_text) const {
  budget.charge_bytes(text.size());
  const ScannedText original{text, scan_text(text)};
  ScannedText normalized;
  std::string large_buffer;
  const bool needs_normalization = (original.candidates & normalization_tag) != 0;
  if (needs_normalization) {
    normalized.text = patterns::normalize_text(
        text, text.size() > max_retained_buffer_size ? large_buffer : get_normalization_buffer());
    normalized.candidates = scan_text(normalized.text);
  }

  for (std::size_t i = 0; i < rules.size(); ++i) {
    const JunkRule& rule = rules[i];
    if (!list_name.empty() && rule.list != list_name) continue;
    const auto find_in = [&](const ScannedText& scanned) {
      return (scanned.candidates & get_rule_tag(i)) != 0 ? find_first_match(rule, scanned.text, budget) : std::nullopt;
    };
    auto match = rule.pattern ? find_in(original) : patterns::find_repetition(text, rule.repeats);
    if (!match && rule.pattern) match = find_in(normalized);
    if (!match) continue;
    const Pattern* unless = rule.unless.get();
    if (unless && (unless->test(text, budget) || (needs_normalization && unless->test(normalized.text, budget))))
      continue;
    return JunkMatch{&rule, std::string(*match)};
  }
  return std::nullopt;
}

std::optional<JunkMatch> JunkScanner::find(std::string_view text, Budget& budget, std::string_view list_name) const {
  return state_->find_match(text, budget, list_name,
                            [&](std::string_view input) { return state_->prefilter.scan(input); });
}

std::optional<JunkMatch> JunkScanner::find_without_fast_paths(std::string_view text, Budget& budget) const {
  return state_->find_match(text, budget, {}, [](std::string_view) { return ~TagMask{0}; });
}

}  // namespace gatelang::runtime
