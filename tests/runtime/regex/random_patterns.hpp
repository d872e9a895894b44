#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string>

/// Patterns and texts over one small alphabet, so that they often match.
class RandomPatterns {
 public:
  explicit RandomPatterns(unsigned seed) : random_(seed) {}

  std::size_t next_index(std::size_t bound) { return random_() % bound; }
  std::string pick(std::initializer_list<const char*> options) { return options.begin()[next_index(options.size())]; }

  std::string make_flags() { return pick({"", "", "i", "iu", "m", "s"}); }

  std::string make_pattern() {
    std::string source = pick({"", "^"}) + make_sequence(0) + pick({"", "", "$"});
    return next_index(6) == 0 ? source + "|" + make_pattern() : source;
  }

  std::string make_text() {
    std::string result;
    for (std::size_t remaining = next_index(next_index(4) == 0 ? 60 : 7); remaining > 0; --remaining) {
      result += pick({"a", "b", "ab", "abab", "Ab k", "ab k", "k", "K", "\u212A", " ", "\n", "\r",     "1",     "é",
                      "É", "р", "Р",  "σ",    "😀",   "<",    "{", "'", "’",      "*", "_",  "\u200B", "\u00A0"});
    }
    return result;
  }

 private:
  std::string make_sequence(int depth) {
    std::string source;
    for (std::size_t remaining = 1 + next_index(4); remaining > 0; --remaining) {
      if (next_index(12) == 0) source += pick({"\\b", "\\B", "^", "$"});
      source += make_atom(depth) + (next_index(3) == 0 ? pick({"?", "*", "+", "{2}", "{1,3}", "{0}", "+?"}) : "");
    }
    return source;
  }

  std::string make_atom(int depth) {
    if (depth < 2 && next_index(6) == 0) {
      const std::string first = make_sequence(depth + 1);
      return "(" + first + (next_index(2) == 0 ? "|" + make_sequence(depth + 1) : "") + ")";
    }
    return pick({"a",    "b",     "ab",    "abab", "ab k",  "k",   "K",    " ",    "é",
                 "р",    "σ",     "😀",    "<",    "\\{",   "'",   "[ab]", "[^a]", "[Kk]",
                 "[{[]", "[a-k]", "[é😀]", "[^é]", "[à-ž]", "\\d", "\\s",  "\\w",  "."});
  }

  std::mt19937 random_;
};
