#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "streaming/match_nfa.hpp"

namespace gatelang::runtime {

/// Caches the steps of a MatchNfa as a DFA that all threads share. A cached transition is read without a lock. With a
/// full cache, a tracker is slower, and then holds back the rest of its text.
class MatchDfa {
 public:
  /// `max_state_count` is from 3 to 65,535.
  MatchDfa(std::span<const WatchedPattern> watched_patterns, TextVariant variant, std::size_t max_state_count);

 private:
  friend class MatchTracker;
  using StateIndex = std::uint16_t;
  /// The target of a transition that is not cached, that leads to a match, or whose byte is above ASCII. All of its own
  /// transitions lead back to it, so the fast path tests for it only at the end of a chunk.
  static constexpr StateIndex slow_state = 0;
  /// Stands for a state that the cache has no room for. The tracker holds its threads.
  static constexpr StateIndex uncached_state = 1;
  static constexpr StateIndex start_state = 2;

  struct State {
    const MatchThreads* threads;
    /// Null, or the transitions that the fast path cannot take: one for each interval of `boundaries_`.
    StateIndex* slow_transitions;
  };
  struct FreeDeleter {
    void operator()(void* memory) const { std::free(memory); }
  };
  /// It is zeroed, and its pages are not touched until they are used.
  template <class T>
  using LazyArray = std::unique_ptr<T[], FreeDeleter>;

  template <class T>
  static LazyArray<T> allocate_lazy_array(std::size_t count);
  StateIndex get_next(StateIndex state, char byte) const {
    return std::atomic_ref(columns_[static_cast<unsigned char>(byte)][state]).load(std::memory_order_acquire);
  }
  /// Returns `slow_state` if any transition does.
  StateIndex run_cached(StateIndex state, std::string_view text) const;
  /// `uncached_threads` are read if `state` is `uncached_state`, and written if the result is.
  StateIndex step(StateIndex state, char32_t code_point, MatchThreads& uncached_threads) const;
  StateIndex intern_state(MatchThreads& threads) const;
  StateIndex* find_slow_transition(StateIndex state, char32_t code_point) const;

  mutable MatchNfa nfa_;
  std::vector<char32_t> boundaries_;
  std::size_t max_state_count_;
  LazyArray<StateIndex> transitions_;
  /// For each byte, its transition from each state. The common states are created first, so they share cache lines.
  std::array<StateIndex*, 256> columns_;
  LazyArray<State> states_;
  /// For each state, `MatchThreads::age`, or `max_age` if it has no threads.
  LazyArray<std::uint8_t> ages_;
  mutable std::mutex mutex_;
  mutable std::map<MatchThreads, StateIndex> indexes_;
  mutable std::vector<std::unique_ptr<StateIndex[]>> slow_transition_arrays_;
};

/// Follows a growing text, to find how much of it cannot be part of a match.
class MatchTracker {
 public:
  void reset(const MatchDfa& dfa) {
    dfa_ = &dfa;
    uncached_step_credit_ = std::min(uncached_step_credit_ + offset_ / bytes_per_uncached_step, max_uncached_steps);
    state_ = MatchDfa::start_state;
    offset_ = decided_size_ = match_end_ = 0;
    has_match_ = has_stopped_ = false;
  }

  /// `text` must be valid UTF-8, and start with the text of the previous call.
  void advance(std::string_view text);

  /// No partial match starts in this prefix.
  std::size_t get_decided_size() const { return decided_size_; }
  /// Neither a partial match nor a possible complete match starts in this prefix.
  std::size_t get_clean_size() const { return has_match_ ? size_before_match_ : decided_size_; }
  /// Whether there is a possible match that `dismiss_matches` has not dismissed.
  bool has_match() const { return has_match_; }
  /// Whether no further text can extend or change those matches.
  bool are_matches_decided() const { return decided_size_ >= match_end_; }
  void dismiss_matches() { has_match_ = false; }
  /// Whether the text, if it ends here, has a possible match that `has_match` does not report yet.
  bool matches_at_end() const { return get_threads().matches_at_end; }

 private:
  /// A step of the NFA takes microseconds, so their number is limited.
  static constexpr std::size_t max_uncached_steps = 4096;
  static constexpr std::size_t bytes_per_uncached_step = 64;

  const MatchThreads& get_threads() const {
    return state_ == MatchDfa::uncached_state ? uncached_threads_ : *dfa_->states_[state_].threads;
  }
  void advance_slow_path(std::string_view text);

  const MatchDfa* dfa_ = nullptr;
  MatchDfa::StateIndex state_ = MatchDfa::start_state;
  MatchThreads uncached_threads_;
  std::size_t offset_ = 0;
  std::size_t decided_size_ = 0;
  std::size_t size_before_match_ = 0;
  std::size_t match_end_ = 0;
  std::size_t uncached_step_credit_ = max_uncached_steps;
  bool has_match_ = false;
  /// The credit is spent, and the rest of the text counts as an undecided match.
  bool has_stopped_ = false;
};

}  // namespace gatelang::runtime
