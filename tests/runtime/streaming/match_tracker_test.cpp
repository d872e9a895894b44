#include "streaming/match_tracker.hpp"

#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

#include "memory/arena.hpp"
#include "regex/pattern.hpp"

TEST_CASE("a tracker releases no byte of a match, with any chunks and with a full cache") {
  using namespace gatelang::runtime;
  const std::vector<std::string> fragments{
      "a", "b", "ab", "c", " ", "\n", "é", "1", "            ", "dddddddddddddddd"};
  std::mt19937 random(1);
  std::size_t match_count = 0;
  for (const char* source : {"\\bab+c\\b", "^a|b$", "(a|é){2,3}1", "a(?=b+ )", "(?<=b)c ", "(a|b)c\\1", "c[^1]{3}1"}) {
    const Pattern pattern(source, "m");
    const std::vector<WatchedPattern> watched{{&pattern.ast()}};
    const MatchDfa dfa(watched, TextVariant::decoded, 1000);
    const MatchDfa uncached_dfa(watched, TextVariant::decoded, 3);
    for (int round = 0; round < 60; ++round) {
      MatchTracker tracker;
      MatchTracker uncached_tracker;
      tracker.reset(dfa);
      uncached_tracker.reset(uncached_dfa);
      std::string text;
      for (int chunk = 0; chunk < 3; ++chunk) {
        for (std::size_t count = random() % 14; count > 0; --count) text += fragments[random() % fragments.size()];
        tracker.advance(text);
        uncached_tracker.advance(text);
        REQUIRE(tracker.get_clean_size() == uncached_tracker.get_clean_size());
      }
      Arena arena;
      Budget budget;
      const std::string_view copy = arena.copy_text(text);
      const auto match = pattern.find(copy, budget);
      if (!match) continue;
      ++match_count;
      CHECK((tracker.has_match() || tracker.matches_at_end()));
      CHECK_MESSAGE(copy.data() + tracker.get_clean_size() <= match->data(), source, " in ", text);
    }
  }
  CHECK(match_count > 40);
}

TEST_CASE("with a full cache, a tracker holds back the rest of a long text") {
  using namespace gatelang::runtime;
  const Pattern pattern("ab", "");
  const MatchDfa dfa(std::vector<WatchedPattern>{{&pattern.ast()}}, TextVariant::normalized, 3);
  MatchTracker tracker;
  tracker.reset(dfa);
  tracker.advance(std::string(10'000, 'c'));
  CHECK(tracker.get_clean_size() == 4096);
  CHECK_FALSE(tracker.are_matches_decided());
}
