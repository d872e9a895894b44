#include "junk/scanner.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <string>

#include "junk/normalization.hpp"
#include "memory/arena.hpp"
#include "text/utf8.hpp"

using namespace gatelang::runtime;

namespace {

JunkRule make_junk_rule(const std::string& name, const std::string& source, const char* unless = nullptr) {
  return {"Mine", name, std::make_shared<Pattern>(source, "i"),
          unless ? std::make_shared<Pattern>(unless, "") : nullptr};
}

/// The rule's name and the matched text, or "clean".
std::string find_junk(const JunkScanner& scanner, std::string_view text) {
  Arena arena;
  Budget budget;
  const std::string_view copied = arena.copy_text(text);
  const auto found = scanner.may_match(copied) ? scanner.find(copied, budget) : std::nullopt;
  return found ? found->rule->name + ": " + found->text : "clean";
}

}  // namespace

TEST_CASE("both a pattern and its `unless` match the normalized text") {
  const JunkScanner scanner(
      {make_junk_rule("wait", "^don't wait\\b", "won't last"), make_junk_rule("buy", "\\bbuy now\\b")});
  for (const char* text : {"Don't wait", "Don’t wait", " \uFEFF\u200B\nDon't wait", "**Don't** wait", "_Don’t wait_!",
                           "***Don't* wait**", "Don't\u200B wait"}) {
    CHECK_MESSAGE(find_junk(scanner, text) == "wait: Don't wait", std::string(text));
  }
  CHECK(find_junk(scanner, std::string(100'000, '.') + " buy __now__") == "buy: buy now");
  CHECK(find_junk(scanner, "Don't wait, it won’t last") == "clean");
  CHECK(find_junk(scanner, "Don't wait, it won't last, buy now") == "buy: buy now");
}

TEST_CASE("normalization preserves markers that are not emphasis") {
  Arena arena;
  std::string buffer;
  for (const char* text : {"2 * 3 * 4", "* one\n* two", "snake_case_name", "*: a footnote", "a*b*c", "_private"}) {
    CHECK(std::string(patterns::normalize_text(arena.copy_text(text), buffer)) == std::string(text));
  }
}

TEST_CASE("normalization_pattern matches every character that normalization changes") {
  const Pattern pattern(patterns::normalization_pattern, "");
  Arena arena;
  Budget budget;
  std::string buffer;
  for (char32_t code_point = 0; code_point < 0x10000; code_point += code_point == 0xD7FF ? 0x801 : 1) {
    for (std::string text : {"", "a"}) {
      append_utf8(text, code_point);
      const std::string_view copied = arena.copy_text(text);
      if (patterns::normalize_text(copied, buffer) != copied)
        CHECK_MESSAGE(pattern.test(copied, budget), escape_for_display(text));
    }
  }
}

TEST_CASE("a repetition is reported on code point boundaries") {
  const JunkScanner scanner({{"Mine", "loop", nullptr, nullptr, 3}});
  std::string loop;
  for (int i = 0; i < 6; ++i) loop += "好的";
  CHECK(find_junk(scanner, "的" + loop + "奾") == "loop: 的" + loop);
  CHECK(find_junk(scanner, "no no no no no") == "clean");
}

TEST_CASE("among a thousand patterns, each matches and the prefilter rejects prose") {
  std::vector<JunkRule> rules;
  for (int i = 0; i < 1000; ++i) {
    rules.push_back(
        make_junk_rule(std::to_string(i), (i % 2 == 0 ? "^offer " : "\\boffer ") + std::to_string(i) + " ends"));
  }
  const JunkScanner scanner(rules);
  for (int i = 0; i < 1000; i += 37) {
    const std::string text = "Offer " + std::to_string(i) + " ends";
    CHECK(find_junk(scanner, text + " soon") == std::to_string(i) + ": " + text);
  }
  Arena arena;
  CHECK_FALSE(scanner.may_match(arena.copy_text("Offer a guest tea before the evening ends, or offer 12 biscuits.")));
}
