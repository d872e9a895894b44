// Compares the scan of a whole answer with the unfiltered search of each string, for every instruction set.

#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "../regex/random_patterns.hpp"
#include "junk/prefilter/block_filter.hpp"
#include "junk/scanner.hpp"
#include "memory/arena.hpp"
#include "text/utf8.hpp"

using namespace gatelang::runtime;

namespace {

/// The source has no padding, so a sanitizer detects a read past its end.
bool index_json(const JunkScanner& scanner, std::string_view json, Arena& arena, AnswerIndex& index) {
  const std::vector<char> source(json.begin(), json.end());
  const std::size_t size = JunkScanner::copy_margin + json.size() + JunkScanner::copy_padding;
  char* destination = arena.copy_array<char>(std::string(size, '\xE2')).data() + JunkScanner::copy_margin;
  const bool is_valid_utf8 = scanner.copy_and_index({source.data(), source.size()}, destination, index);
  REQUIRE(index.text == json);
  return is_valid_utf8;
}

JunkRule make_pattern_rule(const std::string& source, const std::string& flags = "") {
  return {"List", source, std::make_shared<Pattern>(source, flags), {}};
}

}  // namespace

TEST_CASE("an answer's index passes every string that a rule matches") {
  for (const patterns::InstructionSet instruction_set : patterns::get_instruction_sets()) {
    RandomPatterns random(5);
    Budget budget;
    int match_count = 0;
    int rejected_count = 0;
    for (int iteration = 0; iteration < 100; ++iteration) {
      std::vector<JunkRule> rules;
      for (std::size_t count = 1 + random.next_index(3); count > 0; --count)
        rules.push_back(make_pattern_rule(random.make_pattern(), random.make_flags()));
      const JunkScanner scanner(rules, instruction_set);
      std::string json = "[";
      std::vector<std::pair<std::size_t, std::size_t>> spans;
      for (int count = 0; count < 30; ++count) {
        std::string text = random.make_text();
        std::erase_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
        spans.emplace_back(json.size() + 1, text.size());
        json += '"' + text + random.pick({"\",", "\", ", "\",\n  ", "\"}, {"});
      }
      Arena arena;
      AnswerIndex index;
      CHECK(index_json(scanner, json, arena, index));
      for (const auto& [offset, size] : spans) {
        const std::string_view text = index.text.substr(offset, size);
        const bool is_passed = scanner.may_match(text, index);
        const auto match = scanner.find_without_fast_paths(text, budget);
        rejected_count += !is_passed;
        match_count += match.has_value();
        if (match) CHECK_MESSAGE(is_passed, match->rule->name, " on ", std::string(text));
      }
    }
    CHECK(match_count > 400);
    CHECK(rejected_count > 800);
  }
}

TEST_CASE("an answer's index finds each of many words, at every offset") {
  RandomPatterns random(6);
  std::vector<JunkRule> rules;
  for (int count = 0; count < 400; ++count) {
    std::string word;
    while (word.size() < 4U + count % 9) word += random.pick({"a", "e", "t", "n", "s", "r", "k", "z", "u", "l", "é"});
    rules.push_back(make_pattern_rule(word, count % 2 == 0 ? "i" : ""));
  }
  for (const patterns::InstructionSet instruction_set : patterns::get_instruction_sets()) {
    const JunkScanner scanner(rules, instruction_set);
    for (std::size_t number = 0; number < rules.size(); ++number) {
      const std::string word = number % 4 == 0 ? to_upper(rules[number].name) : rules[number].name;
      const std::string text = std::string(number % 131, '.') + word + std::string(number % 3, '.');
      Arena arena;
      AnswerIndex index;
      index_json(scanner, '"' + text + '"', arena, index);
      CHECK_MESSAGE(scanner.may_match(index.text.substr(1, text.size()), index), text);
      CHECK_MESSAGE(scanner.may_match(arena.copy_text(text)), text);
      CHECK(!scanner.may_match(index.text.substr(1, number % 131), index));
    }
  }
}

TEST_CASE("an answer's index finds the shortest repetition of each period, at every alignment") {
  for (const patterns::InstructionSet instruction_set : patterns::get_instruction_sets()) {
    for (const std::uint32_t repeat_count : {3, 8}) {
      const JunkScanner scanner({{"List", "loop", nullptr, nullptr, repeat_count}}, instruction_set);
      for (const std::size_t period : {1, 9, 10, 11, 16, 17, 32, 33, 64, 65}) {
        std::string text;
        while (text.size() < repeat_count * std::max<std::size_t>(period, 10))
          text += static_cast<char>(text.size() % period == 0 ? 'z' : 'a' + text.size() % period * 7 % 25);
        for (std::size_t indent = 0; indent < 64; ++indent) {
          Arena arena;
          AnswerIndex index;
          index_json(scanner, std::string(indent, ' ') + '"' + text + '"', arena, index);
          CHECK_MESSAGE(scanner.may_match(index.text.substr(indent + 1, text.size()), index), period, " ", indent);
        }
      }
    }
  }
}

TEST_CASE("an answer's index does not apply to another scanner or another text") {
  const JunkScanner indexing({make_pattern_rule("lantern")});
  const JunkScanner other({make_pattern_rule("kettle")});
  Arena arena;
  AnswerIndex index;
  index_json(indexing, R"("A brass kettle")", arena, index);
  CHECK(!indexing.may_match(index.text.substr(1, 14), index));
  CHECK(other.may_match(index.text.substr(1, 14), index));
  CHECK(indexing.may_match(arena.copy_text("A brass lantern"), index));
}

TEST_CASE("the scan of an answer validates UTF-8 as the decoder does") {
  for (const patterns::InstructionSet instruction_set : patterns::get_instruction_sets()) {
    const JunkScanner scanner({}, instruction_set);
    RandomPatterns random(7);
    int valid_count = 0;
    for (int iteration = 0; iteration < 6000; ++iteration) {
      // The sequence starts near the end of a vector or a block.
      std::string json(16 * (1 + random.next_index(8)) - random.next_index(5), 'a');
      json += random.pick({"", "", "é", "語"});
      json += random.pick({"\x80", "\xC0", "\xC1", "\xC2", "\xDF", "\xE0", "\xE1", "\xED", "\xEF", "\xF0", "\xF1",
                           "\xF4", "\xF5", "\xFF"});
      for (std::size_t count = random.next_index(4); count > 0; --count)
        json += random.pick({"\x80", "\x8F", "\x90", "\x9F", "\xA0", "\xBF", "\xC2", "\x7F"});
      json.append(random.next_index(2) * random.next_index(90), 'a');
      Arena arena;
      AnswerIndex index;
      const bool expected = find_invalid_utf8(json) == json.npos;
      valid_count += expected;
      CHECK_MESSAGE(index_json(scanner, json, arena, index) == expected, escape_for_display(json));
    }
    CHECK(valid_count > 400);
    Arena arena;
    AnswerIndex index;
    CHECK(!index_json(scanner, "\x80 is a continuation byte", arena, index));
  }
}
