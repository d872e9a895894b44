#include "regex/engine.hpp"

#include <re2/re2.h>

#include <memory>

#include "regex/backtracker.hpp"
#include "regex/pattern.hpp"
#include "regex/re2_writer.hpp"
#include "regex/scan_bound.hpp"

namespace gatelang::runtime::patterns {
namespace {

/// Lock-free lazy initialization. Racing threads each create an object, and only the first is stored.
template <class T, class Make>
const T& get_or_create(std::atomic<const T*>& slot, Make factory) {
  const T* existing = slot.load(std::memory_order_acquire);
  if (existing) return *existing;
  std::unique_ptr<const T> result = factory();
  return slot.compare_exchange_strong(existing, result.get(), std::memory_order_acq_rel) ? *result.release()
                                                                                         : *existing;
}

unsigned get_thread_index() {
  static std::atomic<unsigned> thread_count;
  thread_local const unsigned number = thread_count++;
  return number;
}

bool has_non_lf_terminator(std::string_view text) {
  return text.contains('\r') || text.contains("\u2028") || text.contains("\u2029");
}

}  // namespace

struct Engine::Automaton {
  explicit Automaton(const RegexAst& ast) : re2(to_re2(ast), RE2::Quiet), match_group(ast.has_non_boundary ? 1 : 0) {}

  std::optional<std::string_view> search(std::string_view text, bool needs_match_text, std::size_t offset) const {
    std::array<re2::StringPiece, 2> groups;
    if (!re2.Match({text.data(), text.size()}, offset, text.size(), RE2::UNANCHORED, groups.data(),
                   needs_match_text ? match_group + 1 : 0)) {
      return std::nullopt;
    }
    return std::string_view(groups[match_group].data(), groups[match_group].size());
  }

  RE2 re2;
  int match_group;
};

Engine::Engine(const RegexAst& ast) : ast_(ast), is_re2_compatible_(is_re2_compatible(ast)) {
  // Compile PCRE2 eagerly: it is fast, and it reports a pattern that is too large.
  if (!is_re2_compatible_) backtracker_ = new Backtracker(ast);
}

Engine::~Engine() {
  for (const auto& copy : automata_) delete copy.load();
  delete backtracker_.load();
  delete repeating_backtracker_.load();
  delete scan_bound_.load();
}

const Engine::Automaton* Engine::find_automaton(std::string_view text, std::size_t offset) const {
  // RE2's source for `\B` is anchored at offset 0, and a search for terminators at each offset would be quadratic.
  if (!is_re2_compatible_ || (offset > 0 && ast_.has_non_boundary) ||
      (ast_.has_line_anchor && (offset > 0 || has_non_lf_terminator(text)))) {
    return nullptr;
  }
  const Automaton& automaton = get_or_create(automata_[get_thread_index() % automata_.size()],
                                             [&] { return std::make_unique<Automaton>(ast_); });
  // An RE2 that failed to compile, for example for lack of memory, would report no match.
  return automaton.re2.ok() ? &automaton : nullptr;
}

const Backtracker& Engine::get_backtracker(PatternUse use) const {
  try {
    return get_or_create(use == PatternUse::test ? backtracker_ : repeating_backtracker_,
                         [&] { return std::make_unique<Backtracker>(ast_, use); });
  } catch (const PatternError& error) {
    throw LimitExceeded(LimitKind::pattern, error.what());
  }
}

std::optional<std::string_view> Engine::search(std::string_view text, bool needs_match_text, Budget& budget) const {
  const Automaton* automaton = find_automaton(text, 0);
  return automaton != nullptr ? automaton->search(text, needs_match_text, 0)
                              : get_backtracker(PatternUse::test).find(text, budget);
}

std::optional<std::string_view> Engine::search_from(std::string_view text, std::size_t offset, Budget& budget) const {
  const Automaton* automaton = find_automaton(text, offset);
  // The backtracker charges for its own work, except for the start optimizations of `PatternUse::test`.
  const auto match =
      automaton != nullptr
          ? automaton->search(text, true, offset)
          : get_backtracker(offset == 0 ? PatternUse::test : PatternUse::extract).find(text, budget, offset);
  const std::size_t end = match ? static_cast<std::size_t>(match->data() - text.data()) + match->size() : text.size();
  budget.charge_bytes(end - offset);
  if (automaton != nullptr && end < text.size()) {
    const ScanBound& bound = get_or_create(scan_bound_, [&] { return std::make_unique<ScanBound>(ast_); });
    // A later search reads these bytes again. They cost more than others, so that the budget soon ends quadratic work.
    constexpr std::size_t rescanned_bytes_per_step = 4;
    budget.charge(bound.count_scanned_bytes(text.substr(end)) / rescanned_bytes_per_step);
  }
  return match;
}

}  // namespace gatelang::runtime::patterns
