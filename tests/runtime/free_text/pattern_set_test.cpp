#include "free_text/pattern_set.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "memory/arena.hpp"

using namespace gatelang::runtime;

TEST_CASE("the prefilter and the run filter do not change the matches of a pattern set") {
  const char* parts[] = {"1", "23", "456", "-", " ", "a", "K", "é", "\n", "%31"};
  std::mt19937 random(1);
  std::size_t match_count = 0;
  for (const char* source :
       {R"(\b\d{3}\b)", R"(^\d\d|\d-$)", R"(\d+( \d+)?-)", R"(\B\d[é1]{2})", R"((?<!K)\d{3})", "k?1*"}) {
    for (const char* flags : {"", "im"}) {
      const std::vector<JunkRule> rules{{"List", "name", std::make_shared<const Pattern>(source, flags), {}}};
      const PatternSet fast(rules);
      const PatternSet reference(rules, false);
      for (int round = 0; round < 200; ++round) {
        std::string text;
        for (auto count = random() % 24; count > 0; --count) text += parts[random() % std::size(parts)];
        Arena arena;
        Budget budget;
        const auto find_ranges = [&](const PatternSet& set) {
          std::vector<TextRange> ranges;
          for (const PatternMatch& match : set.find_matches(arena.copy_text(text), budget))
            ranges.push_back(match.range);
          return ranges;
        };
        const std::vector<TextRange> expected = find_ranges(reference);
        const bool is_equal = find_ranges(fast) == expected;
        REQUIRE_MESSAGE(is_equal, std::string(source), " on ", text);
        match_count += expected.size();
      }
    }
  }
  CHECK(match_count > 1000);
}
