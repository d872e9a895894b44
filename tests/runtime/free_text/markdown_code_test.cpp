#include "free_text/markdown_code.hpp"

#include <doctest/doctest.h>

#include <iterator>
#include <random>
#include <string>

#include "memory/arena.hpp"

using namespace gatelang::runtime;

TEST_CASE("abridged Markdown has the same code as the whole text") {
  const char* parts[] = {"a",     "b c",   "\n",      "\n\n",    "\n\n",  "\n\n", "\n\nword", "\n\nword", "`",   "`a`",
                         "``",    "\n```", "\n```\n", "\n~~~\n", "  ",    "    ", "\t",       "- ",       "1. ", "> ",
                         "# ",    "<div>", "<!--",    "-->",     "<pre>", "[",    "](",       ")",        "\"",  "|",
                         "\n-|-", "===",   "[^1]",    "\\",      "é",     "*",    "</pre>"};
  std::mt19937 random(1);
  int code_count = 0;
  for (int document = 0; document < 20'000; ++document) {
    std::string markdown;
    for (auto count = random() % 20; count > 0; --count) markdown += parts[random() % std::size(parts)];
    Arena arena;
    Budget budget;
    const std::string_view text = arena.copy_text(markdown);
    const auto expected = overwrite_markdown_code(text, budget, false);
    CAPTURE(markdown);
    REQUIRE(overwrite_markdown_code(text, budget).value_or("none") == expected.value_or("none"));
    code_count += expected ? 1 : 0;
  }
  CHECK(code_count > 4000);
}
