#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "junk/prefilter/nfa.hpp"

namespace gatelang::runtime::patterns {

/// Runs an `Nfa` from the start of a text, and caches its states as a DFA that all threads share. A cached transition
/// is read without a lock. A full cache changes the speed, but no result.
class LazyDfa {
 public:
  /// A state takes about 2 kB. Clean English visits some 700 states of the default list, and all its examples 2,800.
  static constexpr std::size_t default_max_state_count = 4096;

  /// `starts` are the nodes at which a run can start.
  LazyDfa(Nfa nfa, std::vector<Nfa::NodeIndex> starts, std::size_t max_state_count = default_max_state_count);

  /// Returns the tags of the branches of `starts[start_index]` that may match a prefix of `text`.
  TagMask match(std::size_t start_index, std::string_view text) const;

  /// The same as `match(0, text)`.
  TagMask match_first_start(std::string_view text) const {
    if (text.size() < unrolled_length) return run(first_start_state_, text, 0);
    const State* state = run_unrolled(text.data());
    if (state == dead_state_) [[likely]]
      return 0;
    return state == &unknown_state_ ? run(first_start_state_, text, 0) : run(state, text, unrolled_length);
  }

  /// Returns true only if `match(0, text)` is 0, and makes no call.
  bool is_rejected_early(std::string_view text) const {
    return text.size() >= unrolled_length && run_unrolled(text.data()) == dead_state_;
  }

 private:
  struct State {
    /// Indexed by byte.
    mutable std::array<std::atomic<const State*>, 256> transitions;
    const NfaState* paths = nullptr;

    const State* load_transition(char byte) const {
      return transitions[static_cast<unsigned char>(byte)].load(std::memory_order_acquire);
    }
    void fill_transitions(const State* target) {
      for (auto& transition : transitions) transition.store(target, std::memory_order_relaxed);
    }
  };

  /// Most texts fail within this many bytes, which are read without a branch.
  static constexpr std::size_t unrolled_length = 6;
  /// A branch that is still undecided after this many bytes may match.
  static constexpr std::size_t max_length = 32;

  const State* run_unrolled(const char* bytes) const {
    const State* state = first_start_state_;
#pragma GCC unroll 6
    for (std::size_t offset = 0; offset < unrolled_length; ++offset) state = state->load_transition(bytes[offset]);
    return state;
  }
  TagMask run(const State* state, std::string_view text, std::size_t offset) const;
  // The caller of these two holds `mutex_`.
  TagMask run_uncached(NfaState paths, std::string_view text, std::size_t offset) const;
  /// Returns null if `paths` is new and the cache is full.
  const State* intern_state(const NfaState& paths) const;

  const State* first_start_state_ = nullptr;
  const State* dead_state_ = nullptr;
  std::vector<Nfa::NodeIndex> starts_;
  /// Parallel to `starts_`; null until it is first used.
  mutable std::vector<std::atomic<const State*>> start_states_;
  std::size_t max_state_count_;
  /// Guards `nfa_` and `states_`.
  mutable std::mutex mutex_;
  mutable Nfa nfa_;
  mutable std::map<NfaState, State> states_;
  /// The target of a transition that is not cached. All of its own transitions lead back to it.
  State unknown_state_;
};

}  // namespace gatelang::runtime::patterns
