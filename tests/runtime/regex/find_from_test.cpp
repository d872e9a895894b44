#include <doctest/doctest.h>

#include <cstdint>
#include <string>

#include "junk/match_iteration.hpp"
#include "memory/arena.hpp"

using namespace gatelang::runtime;

namespace {

std::uint64_t count_iteration_steps(const char* source, std::string_view unit, int unit_count) {
  std::string text;
  for (int index = 0; index < unit_count; ++index) text += unit;
  Arena arena;
  Budget budget;
  int match_count = 0;
  for_each_match(Pattern(source, ""), Checksum::none, arena.copy_text(text), 0, budget,
                 [&](std::string_view) { ++match_count; });
  CHECK(match_count == unit_count);
  return UINT64_MAX - budget.get_remaining_steps();
}

}  // namespace

TEST_CASE("find_from charges for the text that it reads outside a match") {
  for (const char* source : {"a*b|a", "a.*?b|a", "a(?:a+c)?", "a{1,1000}b|a", "(?=a)a*b|a", "(?<=^|b*a)a"}) {
    CAPTURE(source);
    CHECK(count_iteration_steps(source, "a", 800) > 10 * count_iteration_steps(source, "a", 200));
  }
}

TEST_CASE("find_from charges linearly for a pattern that cannot read far past a match") {
  for (const char* source : {R"(\w+@\w+)", "key.*", R"(key@\w+(\D\D)?)", R"((?<!x)key)"}) {
    CAPTURE(source);
    CHECK(count_iteration_steps(source, "a key@host é\n", 800) <
          5 * count_iteration_steps(source, "a key@host é\n", 200));
  }
}
