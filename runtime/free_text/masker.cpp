#include "free_text/masker.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <span>
#include <unordered_set>
#include <utility>

#include "free_text/byte_search.hpp"
#include "free_text/pattern_set.hpp"
#include "json/writer.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

using PatternSets = std::span<const PatternSet* const>;

/// `text` may be any bytes. If a pattern exceeds a limit, all of `text` counts as a match.
std::vector<TextEdit> find_masking_edits(PatternSets sets, std::string_view text) {
  constexpr std::size_t inline_capacity = 4096;
  boost::container::small_vector<char, inline_capacity> buffer(text.size() + Arena::padding,
                                                               boost::container::default_init);
  std::fill_n(std::ranges::copy(text, buffer.data()).out, Arena::padding, '\0');
  for (std::size_t offset = 0, invalid = 0;
       (invalid = find_invalid_utf8({buffer.data() + offset, text.size() - offset})) != std::string_view::npos;) {
    buffer[offset += invalid] = '?';
  }
  constexpr std::uint64_t base_steps = 1'000'000;
  constexpr std::uint64_t steps_per_byte = 64;
  Budget budget(base_steps + steps_per_byte * text.size());
  std::vector<TextEdit> edits;
  try {
    for (const PatternSet* set : sets) {
      for (const PatternMatch& match : set->find_matches({buffer.data(), text.size()}, budget))
        edits.push_back({match.range, redaction_marker});
    }
  } catch (const LimitExceeded&) {
    return {{{0, text.size()}, redaction_marker}};
  }
  return edits;
}

std::string overwrite_with_asterisks(std::string_view text, const std::vector<TextEdit>& edits) {
  std::string masked(text);
  for (const TextEdit& edit : edits) {
    for (std::size_t offset = edit.range.begin; offset < edit.range.end; ++offset) {
      if (!is_line_break(masked[offset])) masked[offset] = '*';
    }
  }
  return masked;
}

/// Masks the findings of one result. A message may hold a truncated, escaped or partial copy of a match, which no
/// pattern matches, so this also masks the fragments of the matches that it has collected.
class FindingMasker {
 public:
  FindingMasker(PatternSets sets, Arena& arena) : sets_(sets), arena_(arena) {}

  void collect_matches(Value value) {
    if (value.is(Kind::list)) {
      for (const Value item : value.items()) collect_matches(item);
    } else if (value.is(Kind::object)) {
      for (const Member& member : value.members()) {
        collect_matches(member.key);
        collect_matches(member.value);
      }
    } else if (value.is(Kind::string)) {
      collect_text_matches(value.text());
    } else if (value.is_number()) {
      collect_text_matches(format_number_text(value));
    }
  }

  /// `collect_matches` must have been called for the `was` of every finding.
  void mask_finding(Finding& finding) {
    if (fragments_) finding.was = mask_value(finding.was);
    finding.now = mask_value(finding.now);
    // `field` has only the names that the rule file declares.
    const auto declared_size = std::ranges::mismatch(finding.path, finding.field).in1 - finding.path.begin();
    if (finding.path != finding.field) finding.path = mask_string(finding.path, declared_size, finding.field);
    for (std::string_view* message : {&finding.message, &finding.feedback}) {
      if (finding.gate == Gate::junk && fragments_) *message = mask_junk_quote(*message);
      *message = mask_string(*message);
    }
  }

 private:
  static std::string format_number_text(Value number) {
    std::string text;
    write_json(text, number);
    return text;
  }

  void collect_text_matches(std::string_view text) {
    for (const TextEdit& edit : find_masking_edits(sets_, text)) {
      if (!fragments_) fragments_.emplace();
      fragments_->add_match(edit.range.slice(text));
    }
  }

  /// Leaves the fragments that end in the first `declared_size` bytes of `text`, or that occur in `declared_text`.
  std::string_view mask_string(std::string_view text, std::size_t declared_size = 0,
                               std::string_view declared_text = {}) {
    if (text.empty()) return text;
    std::vector<TextEdit> edits = find_masking_edits(sets_, text);
    for (const TextRange range : fragments_ ? fragments_->find_fragments(text) : std::vector<TextRange>()) {
      if (range.end <= declared_size || declared_text.contains(range.slice(text))) continue;
      edits.push_back({range, redaction_marker});
    }
    return edits.empty() ? text : arena_.copy_text(apply_edits(text, std::move(edits)));
  }

  /// A junk pattern may match fewer bytes of a secret than a fragment has.
  std::string_view mask_junk_quote(std::string_view message) {
    constexpr std::string_view opening = " matches \"";
    const std::size_t position = message.find(opening);
    if (position == std::string_view::npos) return message;
    const TextRange range{position + opening.size(), message.rfind('"')};
    if (range.end <= range.begin) return message;
    if (!fragments_->overlaps_match(range.slice(message))) return message;
    return arena_.copy_text(apply_edits(message, {{range, redaction_marker}}));
  }

  Value mask_value(Value value) {
    if (value.is(Kind::string)) return Value::string(mask_string(value.text()));
    if (value.is_number())
      return find_masking_edits(sets_, format_number_text(value)).empty()
                 ? value
                 : Value::string(arena_.copy_text(redaction_marker));
    if (value.is(Kind::list)) {
      const std::span<Value> items = arena_.copy_array(value.items());
      for (Value& item : items) item = mask_value(item);
      return Value::list(items.data(), items.size());
    }
    if (!value.is(Kind::object)) return value;
    const std::span<Member> members = arena_.copy_array(value.members());
    std::unordered_set<std::string_view> keys;
    std::size_t count = 0;
    for (const Member member : members) {
      // Keys must be distinct, so only the first of those that are equal after masking is retained.
      const Value key = mask_value(member.key);
      if (keys.insert(key.text()).second) members[count++] = {key, mask_value(member.value)};
    }
    return Value::object(members.data(), count);
  }

  PatternSets sets_;
  Arena& arena_;
  /// Empty until a match is collected.
  std::optional<FragmentIndex> fragments_;
};

}  // namespace

std::string SourceMasker::add_source(std::string_view text) {
  std::vector<TextEdit> edits = find_masking_edits(sets_, text);
  for (const TextEdit& edit : edits) fragments_.add_match(edit.range.slice(text));
  return overwrite_with_asterisks(text, edits);
}

std::string SourceMasker::mask_message(std::string_view message) const {
  std::vector<TextEdit> edits = find_masking_edits(sets_, message);
  for (const TextRange range : fragments_.find_copies(message)) edits.push_back({range, redaction_marker});
  return apply_edits(message, std::move(edits));
}

Masker::Masker(std::shared_ptr<const PatternSet> patterns, std::function<const PatternSet&()> get_standard_secrets,
               std::vector<std::string_view> rule_texts)
    : patterns_(std::move(patterns)),
      get_standard_secrets_(std::move(get_standard_secrets)),
      rule_texts_(std::move(rule_texts)) {}

const SourceMasker& Masker::get_rule_masker() const {
  std::call_once(rule_masker_flag_, [&] {
    rule_masker_.emplace(std::vector{patterns_.get()});
    for (const std::string_view text : rule_texts_) rule_masker_->add_source(text);
  });
  return *rule_masker_;
}

std::vector<const PatternSet*> Masker::select_pattern_sets(const CheckResult& result) const {
  std::vector<const PatternSet*> sets;
  if (patterns_) sets.push_back(patterns_.get());
  if (std::ranges::contains(result.findings, Gate::junk, &Finding::gate)) sets.push_back(&get_standard_secrets_());
  return sets;
}

void Masker::mask_findings(CheckResult& result, Value input, Arena& arena) const {
  const std::vector<const PatternSet*> sets = select_pattern_sets(result);
  if (sets.empty()) return;
  arena.set_limit(Arena::unlimited);
  FindingMasker masker(sets, arena);
  masker.collect_matches(input);
  for (const Finding& finding : result.findings) masker.collect_matches(finding.was);
  for (Finding& finding : result.findings) {
    masker.mask_finding(finding);
    // A message truncates a long expression that it quotes from a rule file.
    for (std::string_view* message : {&finding.message, &finding.feedback}) {
      if (has_patterns() && message->contains("…"))
        *message = arena.copy_text(get_rule_masker().mask_message(*message));
    }
  }
}

std::string Masker::mask_source(std::string_view text, const CheckResult& result) const {
  return overwrite_with_asterisks(text, find_masking_edits(select_pattern_sets(result), text));
}

std::string Masker::mask_text(std::string_view text) const {
  const PatternSet* set = patterns_.get();
  return apply_edits(text, find_masking_edits({&set, has_patterns() ? 1U : 0U}, text));
}

}  // namespace gatelang::runtime
