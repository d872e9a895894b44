#include "regex/backtracker.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <new>
#include <string>
#include <utility>

#include "regex/pattern.hpp"
#include "regex/pcre2_writer.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

// The unit of work is one scanned byte. Other operations cost the number of bytes that take the same time.
constexpr std::uint64_t work_per_callout = 16;
constexpr std::uint64_t work_per_lookbehind = 64;
constexpr std::uint64_t work_per_reversed_byte = 16;
constexpr std::uint64_t ranges_per_work_unit = 64;
constexpr std::uint64_t work_per_step = 64;
constexpr std::uint64_t base_work_limit = 16'000'000;
constexpr std::uint64_t work_limit_per_byte = 256;
constexpr std::uint32_t max_heap_kibibytes = 32 * 1024;
constexpr std::uint32_t max_backtrack_depth = 200'000;

/// The mutable state of a match. Each thread has one per lookbehind depth, so matching rarely allocates.
struct MatchScratch {
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data{pcre2_match_data_create(1, nullptr),
                                                                      pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context{pcre2_match_context_create(nullptr),
                                                                               pcre2_match_context_free};

  MatchScratch() {
    if (!data || !context) throw std::bad_alloc();
    pcre2_set_heap_limit(context.get(), max_heap_kibibytes);
    pcre2_set_depth_limit(context.get(), max_backtrack_depth);
    pcre2_set_match_limit(context.get(), UINT32_MAX);
  }
};

std::string reverse_text(std::string_view text) {
  std::string reversed(text.size(), '\0');
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view previous = rest;
    take_code_point(rest);
    previous.copy(&reversed[rest.size()], previous.size() - rest.size());
  }
  return reversed;
}

std::string get_pcre2_message(int error) {
  std::array<PCRE2_UCHAR, 200> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

/// One call of `pcre2_match`. The searches of lookbehinds share the work counter of the outermost one.
struct Backtracker::Search {
  struct SharedState {
    std::string_view text;
    std::uint64_t work_limit;
    std::uint64_t work = 0;
    std::uint64_t charged_steps = 0;
    /// Empty until a lookbehind needs it.
    std::string reversed_text = {};
  };

  const Backtracker& pattern;
  SharedState& shared;
  /// The number of enclosing lookbehinds. The text is reversed if it is odd.
  std::size_t depth = 0;
  std::size_t position = 0;
  /// Receives the offsets of the groups. If it is null, the scratch receives those of the match.
  pcre2_match_data* groups = nullptr;

  static std::uint64_t get_step_limit(std::string_view text) {
    return (base_work_limit + work_limit_per_byte * text.size()) / work_per_step;
  }
  static SharedState make_shared_state(std::string_view text, const Budget& budget) {
    return {text, (std::min(get_step_limit(text), budget.get_remaining_steps()) + 1) * work_per_step};
  }

  /// Searches from `position`, and charges for the work. Returns the offsets of the match, or null.
  const std::size_t* find_match(Budget& budget) {
    const int result = run_match();
    const std::uint64_t steps = shared.work / work_per_step;
    budget.charge(steps - std::exchange(shared.charged_steps, steps));
    if (result == PCRE2_ERROR_NOMATCH) return nullptr;
    if (result >= 0) return pcre2_get_ovector_pointer(groups != nullptr ? groups : get_scratch().data.get());
    const std::string cause = result == PCRE2_ERROR_CALLOUT
                                  ? fmt::format("more than {} steps", get_step_limit(shared.text))
                                  : get_pcre2_message(result);
    throw LimitExceeded(
        LimitKind::pattern,
        fmt::format("backtracking limit exceeded by a pattern on {} bytes of text: {}", shared.text.size(), cause));
  }

  MatchScratch& get_scratch() const {
    thread_local std::deque<MatchScratch> scratch_by_depth;
    if (depth == scratch_by_depth.size()) scratch_by_depth.emplace_back();
    return scratch_by_depth[depth];
  }

  /// Returns the result of `pcre2_match`.
  int run_match() {
    const MatchScratch& scratch = get_scratch();
    const auto callout = [](pcre2_callout_block* block, void* search) {
      return static_cast<Search*>(search)->handle_callout(*block);
    };
    pcre2_set_callout(scratch.context.get(), callout, this);
    const std::string_view text = depth % 2 == 0 ? shared.text : std::string_view(shared.reversed_text);
    return pcre2_match(pattern.code_.get(), reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()), text.size(),
                       position, PCRE2_NO_UTF_CHECK | (depth > 0 ? PCRE2_ANCHORED : 0),
                       groups != nullptr ? groups : scratch.data.get(), scratch.context.get());
  }

  /// Returns 0 to continue, 1 to backtrack, or a negative error code.
  int handle_callout(const pcre2_callout_block& block) {
    const std::size_t distance =
        std::max(block.current_position, position) - std::min(block.current_position, position);
    position = block.current_position;
    shared.work += work_per_callout + distance * pattern.work_per_scanned_byte_;
    if (block.callout_number != back_reference_callout) {
      shared.work += std::uint64_t{block.callout_number} * characters_per_callout_unit;
    } else {
      for (std::size_t group = 1; group < block.capture_top; ++group) {
        shared.work += 1 + block.offset_vector[2 * group + 1] - block.offset_vector[2 * group];
      }
    }
    if (shared.work > shared.work_limit) return PCRE2_ERROR_CALLOUT;
    if (block.callout_string == nullptr) return 0;
    const auto* digits = reinterpret_cast<const char*>(block.callout_string);
    std::size_t index = 0;
    std::from_chars(digits, digits + block.callout_string_length, index);
    return test_lookbehind(pattern.lookbehinds_[index]);
  }

  int test_lookbehind(const Backtracker& lookbehind) {
    shared.work += work_per_lookbehind;
    if (shared.reversed_text.empty()) {
      shared.work += shared.text.size() * work_per_reversed_byte;
      shared.reversed_text = reverse_text(shared.text);
    }
    const int result = Search{lookbehind, shared, depth + 1, shared.text.size() - position}.run_match();
    if (result < 0 && result != PCRE2_ERROR_NOMATCH) return result;
    return (result >= 0) == lookbehind.is_negated_ ? 1 : 0;
  }
};

Backtracker::Backtracker(const RegexAst& ast, const Node& root, PatternUse use) : code_(nullptr, pcre2_code_free) {
  const Pcre2Source source = write_pcre2(ast, root);
  // PCRE2 ignores callouts when it decides that a repeat never has to backtrack.
  // The start optimizations scan ahead without a callout, which repeated searches would make quadratic.
  const std::uint32_t options = (use == PatternUse::extract ? PCRE2_NO_START_OPTIMIZE : 0) | PCRE2_UTF |
                                PCRE2_MATCH_UNSET_BACKREF |
                                (source.variable_lookbehinds.empty() ? 0 : PCRE2_NO_AUTO_POSSESS);
  int error = 0;
  std::size_t offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.text.data()), source.text.size(), options, &error,
                            &offset, nullptr));
  if (error == PCRE2_ERROR_BAD_SUBPATTERN_REFERENCE) {
    throw PatternError("a back-reference cannot cross the boundary of a lookbehind whose length varies", 0);
  }
  if (!code_) throw PatternError("cannot compile the pattern: " + get_pcre2_message(error), 0);
  for (std::uint32_t group = 1; use == PatternUse::extract && group <= ast.group_count; ++group) {
    const std::string name = fmt::format("g{}", group);
    const int number = pcre2_substring_number_from_name(code_.get(), reinterpret_cast<PCRE2_SPTR>(name.c_str()));
    if (number < 0) throw PatternError("a lookbehind whose length varies cannot capture; write its groups as (?:…)", 0);
    group_numbers_.push_back(static_cast<std::size_t>(number));
  }
  work_per_scanned_byte_ += source.max_range_count / ranges_per_work_unit;
  for (const Node* lookbehind : source.variable_lookbehinds) {
    lookbehinds_.push_back(Backtracker(ast, reverse_node(lookbehind->children[0])));
    lookbehinds_.back().is_negated_ = lookbehind->negated;
  }
}

std::optional<std::string_view> Backtracker::find(std::string_view text, Budget& budget, std::size_t offset) const {
  Search::SharedState shared = Search::make_shared_state(text, budget);
  const std::size_t* bounds = Search{*this, shared, 0, offset}.find_match(budget);
  if (bounds == nullptr) return std::nullopt;
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

void Backtracker::for_each_match(std::string_view text, Budget& budget, const MatchVisitor& visit) const {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  if (!data) throw std::bad_alloc();
  Search::SharedState shared = Search::make_shared_state(text, budget);
  std::vector<std::optional<std::string_view>> groups(group_numbers_.size() + 1);
  for (std::size_t start = 0;;) {
    budget.charge(groups.size());
    const std::size_t* bounds = Search{*this, shared, 0, start, data.get()}.find_match(budget);
    if (bounds == nullptr) return;
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const std::size_t* pair = bounds + (index == 0 ? 0 : 2 * group_numbers_[index - 1]);
      groups[index] = pair[0] == PCRE2_UNSET ? std::nullopt : std::optional(text.substr(pair[0], pair[1] - pair[0]));
    }
    std::string_view rest = text.substr(bounds[1]);
    if (!visit(groups) || (groups[0]->empty() && rest.empty())) return;
    if (groups[0]->empty()) take_code_point(rest);
    start = text.size() - rest.size();
  }
}

}  // namespace gatelang::runtime::patterns
