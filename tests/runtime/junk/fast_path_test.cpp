// Compares each fast path with a reference implementation.

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "../regex/random_patterns.hpp"
#include "junk/normalization.hpp"
#include "junk/prefilter/prefilter.hpp"
#include "junk/repetition.hpp"
#include "junk/scanner.hpp"
#include "memory/arena.hpp"
#include "regex/backtracker.hpp"
#include "regex/direct_matcher.hpp"
#include "regex/engine.hpp"

using namespace gatelang::runtime;
using namespace gatelang::runtime::patterns;

namespace {

/// Copies `text` with random padding, which exposes a fast path that depends on bytes past the end.
std::string_view copy_with_random_padding(Arena& arena, const std::string& text, RandomPatterns& random) {
  return arena.copy_text(text + random.make_text() + std::string(Arena::padding, 'a')).substr(0, text.size());
}

bool has_repetition_brute_force(std::string_view text, std::size_t repeat_count) {
  for (std::size_t period = 1; period <= max_period; ++period) {
    for (std::size_t end = period, start = 0; end < text.size(); ++end) {
      if (text[end] != text[end - period]) start = end - period + 1;
      const std::size_t min_length = repeat_count * std::max(period, min_counted_period);
      if (end + 1 - start < min_length) continue;
      const bool has_letter = text.substr(start, period).find_first_of("abc") != text.npos;
      if (has_letter || end + 1 - start >= min_length * letterless_factor) return true;
    }
  }
  return false;
}

}  // namespace

TEST_CASE("the direct matcher and both engines agree") {
  RandomPatterns random(1);
  Budget budget;
  int direct_count = 0;
  for (int iteration = 0; iteration < 1500; ++iteration) {
    const Pattern pattern(random.make_pattern(), random.make_flags());
    const Engine engine(pattern.ast());
    const Backtracker backtracker(pattern.ast());
    direct_count += DirectMatcher::try_compile(pattern.ast()) != nullptr;
    Arena arena;
    for (int i = 0; i < 20; ++i) {
      const std::string_view text = copy_with_random_padding(arena, random.make_text(), random);
      INFO(pattern.source(), " /", pattern.flags(), " on ", std::string(text));
      const auto expected = engine.search(text, true, budget);
      CHECK((pattern.find(text, budget) == expected));
      if (text.size() < 16) CHECK(backtracker.find(text, budget).has_value() == expected.has_value());
    }
  }
  CHECK(direct_count > 200);
}

TEST_CASE("a prefilter passes every match, whatever the instruction set and the padding") {
  RandomPatterns random(2);
  Budget budget;
  int matches = 0;
  int rejected_count = 0;
  for (const std::size_t count : {1, 2, 3, 5, 8, 8, 20, 20, 64, 64, 64, 64, 400}) {
    std::deque<Pattern> compiled;
    std::vector<TaggedAst> asts;
    for (std::size_t i = 0; i < count; ++i) {
      asts.push_back({&compiled.emplace_back(random.make_pattern(), random.make_flags()).ast(), TagMask{1} << i % 64});
    }
    const Prefilter best(asts);
    std::deque<Prefilter> others;
    for (const InstructionSet instruction_set : get_instruction_sets().first(get_instruction_sets().size() - 1))
      others.emplace_back(asts, instruction_set);
    Arena arena;
    for (int iteration = 0; iteration < 400; ++iteration) {
      const std::string_view text = copy_with_random_padding(arena, random.make_text(), random);
      const TagMask passed = best.scan(text);
      for (const Prefilter& other : others)
        CHECK(passed == other.scan(copy_with_random_padding(arena, std::string(text), random)));
      for (std::size_t i = 0; i < count; ++i) {
        const bool passes = (passed & asts[i].tags) != 0;
        rejected_count += !passes;
        if (!compiled[i].test(text, budget)) continue;
        ++matches;
        CHECK_MESSAGE(passes, compiled[i].source(), " /", compiled[i].flags(), " on ", std::string(text));
      }
    }
  }
  CHECK(matches > 10'000);
  CHECK(rejected_count > 10'000);
}

TEST_CASE("the scanner finds the first rule that matches a text before or after normalization") {
  RandomPatterns random(3);
  Budget budget;
  std::string buffer;
  for (int iteration = 0; iteration < 100; ++iteration) {
    std::vector<JunkRule> rules;
    for (std::size_t i = iteration == 0 ? 150 : 1 + random.next_index(4); i > 0; --i) {
      rules.push_back(
          {"List", std::to_string(i), std::make_shared<Pattern>(random.make_pattern(), random.make_flags()), {}});
    }
    const JunkScanner scanner(rules);
    Arena arena;
    for (int i = 0; i < 100; ++i) {
      const std::string_view text = copy_with_random_padding(arena, random.make_text(), random);
      const std::string_view normalized = normalize_text(text, buffer);
      const auto expected = std::find_if(rules.begin(), rules.end(), [&](const JunkRule& rule) {
        return rule.pattern->test(text, budget) || rule.pattern->test(normalized, budget);
      });
      const auto found = scanner.may_match(text) ? scanner.find(text, budget) : std::nullopt;
      CHECK_MESSAGE((found ? found->rule->name : "") == (expected == rules.end() ? "" : expected->name),
                    std::string(text));
    }
  }
}

TEST_CASE("sampling finds the same repetitions as a brute-force search") {
  RandomPatterns random(4);
  int repetition_count = 0;
  const auto make_noise = [&](std::size_t size) {
    std::string result;
    while (result.size() < size) result += random.pick({"a", "b", "c", "1", "%", "0"});
    return result;
  };
  for (int iteration = 0; iteration < 600; ++iteration) {
    const std::size_t repeat_count = 2 + random.next_index(7);
    const std::string phrase = make_noise(1 + random.next_index(iteration % 20 == 0  ? 530
                                                                : iteration % 2 == 0 ? 70
                                                                                     : 4));
    // The minimum length of a repetition, or one byte less.
    const std::size_t factor = phrase.find_first_of("abc") == phrase.npos ? letterless_factor : 1;
    const std::size_t size = factor * repeat_count * std::max(phrase.size(), min_counted_period) - random.next_index(2);
    std::string text = make_noise(random.next_index(90));
    for (std::size_t i = 0; i < size; ++i) text += phrase[i % phrase.size()];
    text += make_noise(random.next_index(3));
    Arena arena;
    const bool expected = has_repetition_brute_force(text, repeat_count);
    repetition_count += expected;
    CHECK_MESSAGE(find_repetition(copy_with_random_padding(arena, text, random), repeat_count).has_value() == expected,
                  repeat_count, " ", text);
  }
  CHECK((repetition_count > 200 && repetition_count < 550));
}
