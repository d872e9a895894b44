#include "junk/prefilter/lazy_dfa.hpp"

#include <algorithm>
#include <utility>

namespace gatelang::runtime::patterns {

LazyDfa::LazyDfa(Nfa nfa, std::vector<Nfa::NodeIndex> starts, std::size_t max_state_count)
    : starts_(std::move(starts)),
      start_states_(starts_.size()),
      // The minimum holds the dead state and the first start state.
      max_state_count_(std::max<std::size_t>(max_state_count, 2)),
      nfa_(std::move(nfa)) {
  unknown_state_.fill_transitions(&unknown_state_);
  dead_state_ = intern_state({});
  first_start_state_ = intern_state(nfa_.make_start_state(starts_.front()));
}

const LazyDfa::State* LazyDfa::intern_state(const NfaState& paths) const {
  if (const auto found = states_.find(paths); found != states_.end()) return &found->second;
  if (states_.size() == max_state_count_) return nullptr;
  auto& [key, state] = *states_.try_emplace(paths).first;
  state.paths = &key;
  state.fill_transitions(paths.positions.empty() ? &state : &unknown_state_);
  return &state;
}

TagMask LazyDfa::match(std::size_t start_index, std::string_view text) const {
  const State* state = start_states_[start_index].load(std::memory_order_acquire);
  if (state == nullptr) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    NfaState paths = nfa_.make_start_state(starts_[start_index]);
    state = intern_state(paths);
    if (state == nullptr) return run_uncached(std::move(paths), text, 0);
    start_states_[start_index].store(state, std::memory_order_release);
  }
  return run(state, text, 0);
}

TagMask LazyDfa::run(const State* state, std::string_view text, std::size_t offset) const {
  for (const std::size_t end = std::min(text.size(), max_length); offset < end; ++offset) {
    const State* next = state->load_transition(text[offset]);
    if (next == dead_state_) return 0;
    if (next == &unknown_state_) [[unlikely]] {
      const std::lock_guard lock(mutex_);
      const auto byte = static_cast<unsigned char>(text[offset]);
      NfaState paths = nfa_.step(*state->paths, byte);
      next = intern_state(paths);
      if (next == nullptr) return run_uncached(std::move(paths), text, offset + 1);
      state->transitions[byte].store(next, std::memory_order_release);
    }
    if (next == state && state->paths->positions.empty()) break;
    state = next;
  }
  return offset == text.size() ? state->paths->end_tags : state->paths->possible_tags;
}

TagMask LazyDfa::run_uncached(NfaState paths, std::string_view text, std::size_t offset) const {
  for (; offset < std::min(text.size(), max_length) && !paths.positions.empty(); ++offset)
    paths = nfa_.step(paths, static_cast<unsigned char>(text[offset]));
  return offset == text.size() ? paths.end_tags : paths.possible_tags;
}

}  // namespace gatelang::runtime::patterns
