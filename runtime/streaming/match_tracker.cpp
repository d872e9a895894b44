#include "streaming/match_tracker.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "text/utf8.hpp"

namespace gatelang::runtime {

template <class T>
MatchDfa::LazyArray<T> MatchDfa::allocate_lazy_array(std::size_t count) {
  LazyArray<T> array(static_cast<T*>(std::calloc(count, sizeof(T))));
  if (array == nullptr) throw std::bad_alloc();
  return array;
}

MatchDfa::MatchDfa(std::span<const WatchedPattern> watched_patterns, TextVariant variant, std::size_t max_state_count)
    : nfa_(watched_patterns, variant),
      boundaries_(nfa_.collect_boundaries()),
      max_state_count_(max_state_count),
      states_(allocate_lazy_array<State>(max_state_count)),
      ages_(allocate_lazy_array<std::uint8_t>(max_state_count)) {
  // The padding keeps the columns from mapping to the same cache sets. The bytes above ASCII share the last column.
  const std::size_t column_size = max_state_count + 160;
  transitions_ = allocate_lazy_array<StateIndex>(0x81 * column_size);
  for (std::size_t byte = 0; byte < columns_.size(); ++byte)
    columns_[byte] = &transitions_[std::min<std::size_t>(byte, 0x80) * column_size];
  ages_[slow_state] = ages_[uncached_state] = MatchThread::max_age;
  MatchThreads start_threads;
  intern_state(start_threads);
}

MatchDfa::StateIndex MatchDfa::intern_state(MatchThreads& threads) const {
  if (const auto entry = indexes_.find(threads); entry != indexes_.end()) return entry->second;
  const std::size_t index = start_state + indexes_.size();
  if (index == max_state_count_) return uncached_state;
  ages_[index] = threads.age;
  states_[index].threads = &indexes_.emplace(std::move(threads), static_cast<StateIndex>(index)).first->first;
  return static_cast<StateIndex>(index);
}

MatchDfa::StateIndex* MatchDfa::find_slow_transition(StateIndex state, char32_t code_point) const {
  StateIndex* transitions = std::atomic_ref(states_[state].slow_transitions).load(std::memory_order_acquire);
  if (transitions == nullptr) return nullptr;
  return transitions + (std::ranges::upper_bound(boundaries_, code_point) - boundaries_.begin() - 1);
}

MatchDfa::StateIndex MatchDfa::step(StateIndex state, char32_t code_point, MatchThreads& uncached_threads) const {
  if (StateIndex* transition = find_slow_transition(state, code_point)) {
    if (const StateIndex cached = std::atomic_ref(*transition).load(std::memory_order_acquire); cached != slow_state)
      return cached;
  }
  const std::lock_guard lock(mutex_);
  MatchThreads threads = nfa_.step(state == uncached_state ? uncached_threads : *states_[state].threads, code_point);
  const StateIndex next = intern_state(threads);
  if (next == uncached_state) uncached_threads = std::move(threads);
  if (next == uncached_state || state == uncached_state) return next;
  if (code_point < 0x80 && !states_[next].threads->has_match) {
    std::atomic_ref(columns_[code_point][state]).store(next, std::memory_order_release);
    return next;
  }
  constexpr std::size_t max_slow_transitions = 1 << 22;
  if (find_slow_transition(state, code_point) == nullptr) {
    if (slow_transition_arrays_.size() * boundaries_.size() > max_slow_transitions) return next;
    slow_transition_arrays_.push_back(std::make_unique<StateIndex[]>(boundaries_.size()));
    std::atomic_ref(states_[state].slow_transitions)
        .store(slow_transition_arrays_.back().get(), std::memory_order_release);
  }
  std::atomic_ref(*find_slow_transition(state, code_point)).store(next, std::memory_order_release);
  return next;
}

// Each step waits for the load before it, so a long chunk runs as four independent lanes. A lane starts a few bytes
// early from a guessed state, and is correct if it then has the state in which the lane before it ends.
MatchDfa::StateIndex MatchDfa::run_cached(StateIndex state, std::string_view text) const {
  constexpr std::size_t overlap = 5;
  if (text.size() >= 4 * overlap) {
    const std::size_t stride = (text.size() - overlap) / 4;
    const char* cursor = text.data();
    StateIndex first = state, second = state, third = state, fourth = state;
    const auto step_lanes = [&] [[gnu::always_inline]] () {
      first = get_next(first, cursor[0]);
      second = get_next(second, cursor[stride]);
      third = get_next(third, cursor[2 * stride]);
      fourth = get_next(fourth, cursor[3 * stride]);
      ++cursor;
    };
    for (std::size_t count = 0; count < overlap; ++count) step_lanes();
    const StateIndex second_start = second, third_start = third, fourth_start = fourth;
    for (std::size_t count = 0; count < stride; ++count) step_lanes();
    const std::size_t correct_count = first != second_start   ? 1
                                      : second != third_start ? 2
                                      : third != fourth_start ? 3
                                                              : 4;
    state = correct_count == 1 ? first : correct_count == 2 ? second : correct_count == 3 ? third : fourth;
    if (state == slow_state) return state;
    text.remove_prefix(correct_count * stride + overlap);
  }
  for (const char byte : text) state = get_next(state, byte);
  return state;
}

void MatchTracker::advance(std::string_view text) {
  if (has_stopped_) [[unlikely]] {
    offset_ = text.size();
    return;
  }
  const MatchDfa::StateIndex state = dfa_->run_cached(state_, {text.data() + offset_, text.size() - offset_});
  const std::uint8_t age = dfa_->ages_[state];
  if (age == MatchThread::max_age) return advance_slow_path(text);
  state_ = state;
  offset_ = text.size();
  decided_size_ = offset_ - age;
}

void MatchTracker::advance_slow_path(std::string_view text) {
  const MatchDfa& dfa = *dfa_;
  while (offset_ < text.size() && !has_stopped_) {
    MatchDfa::StateIndex state = state_;
    std::size_t offset = offset_;
    std::size_t decided_size = decided_size_;
    for (MatchDfa::StateIndex next;
         offset < text.size() && (next = dfa.get_next(state, text[offset])) != MatchDfa::slow_state;) {
      state = next;
      const std::size_t age = dfa.ages_[state];
      ++offset;
      decided_size = age < MatchThread::max_age ? offset - age : decided_size;
    }
    state_ = state;
    offset_ = offset;
    decided_size_ = decided_size;
    if (offset == text.size()) return;

    std::string_view rest = text.substr(offset);
    state_ = dfa.step(state, take_code_point(rest), uncached_threads_);
    const MatchThreads& threads = get_threads();
    if (state_ == MatchDfa::uncached_state) {
      has_stopped_ = uncached_step_credit_ == 0;
      uncached_step_credit_ -= has_stopped_ ? 0 : 1;
    }
    if (threads.has_match || has_stopped_) {
      if (!std::exchange(has_match_, true)) size_before_match_ = decided_size_;
      match_end_ = has_stopped_ ? SIZE_MAX : offset_;
    }
    offset_ = text.size() - rest.size();
    if (threads.age < MatchThread::max_age) decided_size_ = offset_ - threads.age;
  }
}

}  // namespace gatelang::runtime
