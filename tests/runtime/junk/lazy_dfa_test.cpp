#include <doctest/doctest.h>

#include <deque>
#include <future>
#include <string>
#include <vector>

#include "../regex/random_patterns.hpp"
#include "junk/prefilter/prefilter.hpp"
#include "memory/arena.hpp"
#include "regex/pattern.hpp"

using namespace gatelang::runtime;
using namespace gatelang::runtime::patterns;

TEST_CASE("a prefilter's tags depend neither on the size of its DFA cache nor on other threads") {
  RandomPatterns random(8);
  std::deque<Pattern> compiled;
  std::vector<TaggedAst> asts;
  for (std::size_t index = 0; index < 20; ++index)
    asts.push_back({&compiled.emplace_back(random.make_pattern(), random.make_flags()).ast(), TagMask{1} << index});
  Arena arena;
  std::vector<std::string_view> texts;
  while (texts.size() < 300) texts.push_back(arena.copy_text(random.make_text()));
  const auto scan_texts = [&](const Prefilter& prefilter) {
    std::vector<TagMask> tags;
    for (const std::string_view text : texts) tags.push_back(prefilter.scan(text));
    return tags;
  };

  const std::vector<TagMask> expected = scan_texts(Prefilter(asts, InstructionSet::portable, 0));
  for (const std::size_t max_state_count : {std::size_t{20}, LazyDfa::default_max_state_count}) {
    const Prefilter shared(asts, InstructionSet::portable, max_state_count);
    auto concurrent = std::async(std::launch::async, [&] { return scan_texts(shared); });
    CHECK(scan_texts(shared) == expected);
    CHECK(concurrent.get() == expected);
  }
}

TEST_CASE("a prefilter rejects a near miss after a prefix or a literal") {
  const Pattern anchored(R"(^Wait,? (let me|I need)|^\s)", "");
  const Pattern unanchored(R"(\bI have to (\w+ )?decline)", "");
  const Prefilter prefilter(std::vector<TaggedAst>{{&anchored.ast(), 1}, {&unanchored.ast(), 2}});
  Arena arena;
  const auto scan = [&](std::string_view text) { return prefilter.scan(arena.copy_text(text)); };
  CHECK(scan("Wait, let me see") == 1);
  CHECK(scan("Wait, let it cool") == 0);
  CHECK(scan("\u3000と") == 1);
  CHECK(scan("、と") == 0);
  CHECK(scan("So I have to politely decline") == 2);
  CHECK(scan("So I have to leave at noon") == 0);
}
