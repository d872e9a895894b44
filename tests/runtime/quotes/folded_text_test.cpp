#include "quotes/folded_text.hpp"

#include <doctest/doctest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "quotes/key_searcher.hpp"
#include "quotes/source_cache.hpp"

namespace gatelang::runtime {

TEST_CASE("the ASCII fast path folds like the plain path") {
  constexpr std::array pieces{"Word", "Zz@[", "a", "12", " ", " ",      "\n", "\r\n",   "\t",     "-",
                              ".",    "$",    "—", "²",  "ﬁ", "\u0301", "語", "\u00AD", "\u00A0", "\x01"};
  std::mt19937 random(1);
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    for (int index = 0; index < 30; ++index) text += pieces[random() % (random() % 2 == 0 ? 7 : pieces.size())];
    CAPTURE(text);
    const FoldedText fast = fold_text(text);
    const FoldedText plain = fold_text(text, false);
    REQUIRE(fast.key == plain.key);
    REQUIRE(fast.flags == plain.flags);
    const ByteRange key_range{0, fast.key.size()};
    REQUIRE(fast.get_source_range(text, key_range).slice(text) == plain.get_source_range(text, key_range).slice(text));
  }
}

TEST_CASE("KeySearcher finds the occurrences that std::string::find does") {
  std::mt19937 random(2);
  const auto generate_text = [&](std::size_t size) {
    std::string text;
    while (text.size() < size) text += "aaabc"[random() % 5];
    return text;
  };
  for (int iteration = 0; iteration < 500; ++iteration) {
    const std::string text = generate_text(random() % 400);
    const std::string pattern = generate_text(1 + random() % 8);
    std::vector<std::size_t> expected;
    for (auto offset = text.find(pattern); offset != text.npos; offset = text.find(pattern, offset + 1))
      expected.push_back(offset);
    const FoldedSource source(text);
    Budget budget;
    KeySearcher searcher(source, pattern, budget);
    std::vector<std::size_t> actual;
    while (const auto found = searcher.find_next()) actual.push_back(found->start);
    REQUIRE(actual == expected);
  }
}

TEST_CASE("FoldedSourceCache folds equal text once, up to its capacity") {
  FoldedSourceCache cache(8);
  const FoldedSource* const folded = cache.add_source(std::string("First"));
  REQUIRE(folded != nullptr);
  CHECK(cache.find_source("First") == folded);
  CHECK(cache.add_source("First") == folded);
  CHECK(cache.add_source("Second") == nullptr);
}

}  // namespace gatelang::runtime
