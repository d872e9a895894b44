#include <doctest/doctest.h>

#include "memory/arena.hpp"
#include "memory/budget.hpp"

using namespace gatelang::runtime;

TEST_CASE("the step limit message names the limit") {
  Budget budget(100);
  budget.charge(100);
  CHECK_THROWS_WITH_AS(budget.charge(1), "step limit exceeded: more than 100 steps", LimitExceeded);
}

TEST_CASE("the memory limit message names the bytes allowed after set_limit") {
  Arena arena;
  arena.allocate(512);
  arena.set_limit(arena.get_used_bytes() + 4096);
  arena.allocate(4096);
  CHECK_THROWS_WITH_AS(arena.allocate(1), "memory limit exceeded: more than 4096 bytes", LimitExceeded);
}
