#include "regex/pattern.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "memory/arena.hpp"

using namespace gatelang::runtime;

namespace {

/// The text of the match, or "none".
std::string find_match(const Pattern& pattern, std::string_view text, Budget budget = Budget()) {
  Arena arena;
  const std::string_view copied = arena.copy_text(text);
  const auto found = pattern.find(copied, budget);
  CHECK(pattern.test(copied, budget) == found.has_value());
  return std::string(found.value_or("none"));
}

}  // namespace

TEST_CASE("patterns have JavaScript semantics") {
  const struct {
    const char *source, *flags, *text, *match;
  } cases[] = {
      {"^ord_[0-9a-f]{8}$", "", "ord_0123abcd", "ord_0123abcd"},
      {"^ord_[0-9a-f]{8}$", "", "ord_0123abcde", "none"},
      {"^abc$", "", "abc\n", "none"},
      {"^[a-z]*a$", "", "banana", "banana"},
      {"^.{2}$", "", "é😀", "é😀"},
      {"\\s+", "", "a\u00A0\uFEFF\vb", "\u00A0\uFEFF\v"},
      {"\\w+", "", "été", "t"},
      {"\\d", "", "٣", "none"},
      {"a.b", "", "a\rb a\u2028b", "none"},
      {"a.b", "s", "a\nb", "a\nb"},
      {"^b$", "m", "a\nb\nc", "b"},
      {"^b$", "m", "a\r\nb\r\nc", "b"},
      {"^b$", "m", "a\u2028b", "b"},
      {"\\B", "", "aéb", "none"},
      {"\\Bb", "", "b éab", "b"},
      {"[]a]", "", "a]", "none"},
      {"[^]", "", "\n", "\n"},
      {"[[:alpha:]]", "", "b a]", "a]"},
      {"\\u00e9\\x41\\u{1F600}\\ud83d\\ude00", "", "éA😀😀", "éA😀😀"},
      {"\\ud83d", "", "😀", "none"},
      {"\\cJ\\101[\\b]", "", "\nA\b", "\nA\b"},
      {"a{,2}}\\-\\a", "", "a{,2}}-a", "a{,2}}-a"},
      {"[\\w-.]+", "", "a-.,", "a-."},
      {"\\p{Uppercase_Letter}\\p{Script=Greek}\\P{L}", "", "Éσ1", "Éσ1"},
      {"\\p{Emoji_Presentation}", "", "a😀", "😀"},
      {"\\p{sc=Grek}", "", "aσ", "σ"},
      {"^\\p{L}{1,400}$", "", "été", "été"},
      {"(ab){1001}|c", "", "abc", "c"},
      {"ÉТΣ", "i", "éтσ", "éтσ"},
      {"[^a]", "i", "Ab", "b"},
      {"k", "i", "\u212A", "none"},
      {"k", "iu", "\u212A", "\u212A"},
      {"[^\\W]", "iu", "-k", "k"},
      {"[\\u0080-\\uffff]", "i", "sk", "none"},
      {"^(?!\\.)(?=.*\\d)\\w+", "", "a1", "a1"},
      {"(?<=a|bc)d", "", "d bcd", "d"},
      {"(?<!a)d.", "", "ad1 d2", "d2"},
      {"(?<q>['\"]).\\k<q>", "", "'a\" 'b'", "'b'"},
      {"(a)\\1", "i", "aA", "aA"},
      {"(?:(a)|b)\\1c", "", "bc", "bc"},
      {"(?i)^[a-z]{3}$", "u", "EUR", "EUR"},
      {"(?sm)(?i)^A.B$", "u", "x\na\nb", "a\nb"},
      {"(?iu)é", "u", "É", "É"},
      {"\\Aa+\\Z", "u", "aa", "aa"},
      {"(?m)\\Aa\\Z", "u", "a\na", "none"},
      {"\\A", "", "A", "A"},
      {"(?P<q>a|b)-(?P=q)", "u", "a-b b-b", "b-b"},
      {"(?i:a)b(?-i:c)", "", "ABc Abc", "Abc"},
      {"(?:(?<n>a)|(?<n>b))\\k<n>", "", "ab bb", "bb"},
      {"(?<=^a+)b.", "", "aab1 b2", "b1"},
      {"^a{70000}|((ab){999}){999}|c", "", "abc", "c"},
      {"[\\c1]", "", "c\x11", "\x11"},
      {"\\p{Lu}", "iu", "a", "a"},
      {"a+?", "", "aaa", "a"},
      {"", "", "", ""},
  };
  for (const auto& row : cases) {
    INFO(std::string(row.source));
    CHECK(find_match(Pattern(row.source, row.flags), row.text) == std::string(row.match));
  }
}

TEST_CASE("a pattern error has a message and an offset") {
  const struct {
    std::string source;
    const char* message_part;
    std::size_t offset;
  } cases[] = {
      {"a(b", "unclosed (", 1},
      {"ab)", "unmatched )", 2},
      {"a[b", "unclosed [", 1},
      {"a**", "nothing to repeat", 2},
      {"^*", "nothing to repeat", 1},
      {"a{2,1}", "minimum, 2, exceeds its maximum, 1", 1},
      {"[z-a]", "z-a is out of order", 1},
      {"a\\", "ends in a backslash", 1},
      {"a(?i)b", "invalid group", 1},
      {"(?i-i:a)", "invalid group", 0},
      {"(?-:a)", "invalid group", 0},
      {"(?:(?<n>a)|b)(?<n>c)", "duplicate group name 'n'", 13},
      {"(?<1>a)", "name", 3},
      {"(?<n>a)(?<n>b)", "duplicate group name 'n'", 7},
      {"(?<n>a)\\k<m>", "no group is named 'm'", 7},
      {"a\\p{Greek}", "no Unicode property 'Greek'", 1},
      {"\\u{110000}", "code point", 0},
      {"a\xFF", "UTF-8", 1},
      {std::string(1000, '('), "nested", 64},
      {std::string(70'000, 'a'), "has 70000 bytes; the maximum is 65536", 0},
  };
  for (const auto& error_case : cases) {
    INFO(error_case.source.substr(0, 40));
    try {
      const Pattern pattern(error_case.source, "");
      FAIL_CHECK("accepted");
    } catch (const PatternError& error) {
      CHECK_MESSAGE(std::string(error.what()).find(error_case.message_part) != std::string::npos,
                    std::string(error.what()));
      CHECK(error.offset() == error_case.offset);
    }
  }
  CHECK_THROWS_AS(Pattern("a", "g"), PatternError);
  CHECK_THROWS_AS(Pattern("a", "ii"), PatternError);
}

TEST_CASE("strict mode rejects Annex B and Python syntax") {
  for (const char* source : {"\\a", "a{", "]", "[\\w-a]", "\\1", "\\01", "\\c1", "\\k", "(?=a)*", "\\-", "\\u12",
                             "(?i)a", "(?P<n>a)", "\\A"}) {
    INFO(std::string(source));
    CHECK_NOTHROW(Pattern(source, ""));
    CHECK_FALSE(Pattern::is_strictly_valid(source));
  }
  for (const char* source : {"[\\-a]", "(a)\\1", "\\/", "(?<=a+)b", "\\0"}) CHECK(Pattern::is_strictly_valid(source));
}

TEST_CASE("excessive backtracking throws instead of reporting no match") {
  CHECK_THROWS_AS(find_match(Pattern("^(?=a)(a+)+$", ""), std::string(60, 'a') + "!"), LimitExceeded);
  // Quadratic, though cheap at each position.
  CHECK_THROWS_AS(find_match(Pattern("(?=a*[bc])", ""), std::string(100'000, 'a')), LimitExceeded);
  CHECK_THROWS_AS(find_match(Pattern("^(?=a)(a+)+$", ""), std::string(12, 'a') + "!", Budget(100)), LimitExceeded);
  CHECK(find_match(Pattern("^(a+)+$", ""), std::string(100'000, 'a') + "!") == "none");
  CHECK(find_match(Pattern("(?<!a)[bc]", ""), std::string(1'000'000, 'a') + "b") == "none");
}

TEST_CASE("threads share a pattern from its first use") {
  const Pattern linear("(cat|dog)s$", "");
  const Pattern backtracking("(?<!hot)dogs$", "");
  Arena arena;
  const std::string_view text = arena.copy_text("cats and dogs");
  std::atomic<int> matches = 0;
  std::vector<std::thread> threads;
  for (int i = 0; i < 12; ++i) {
    threads.emplace_back([&] {
      Budget budget;
      matches += linear.test(text, budget) + backtracking.test(text, budget);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(matches == 24);
}
