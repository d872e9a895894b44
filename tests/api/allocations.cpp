// A clean answer needs no heap allocation once the thread has checked a similar answer.

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <new>
#include <sstream>

#include "gatelang/gatelang.hpp"

#ifndef GATELANG_SANITIZED

namespace {

thread_local std::size_t allocation_count = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

TEST_CASE("a clean answer allocates nothing") {
  const gatelang::Guard raw = gatelang::Rules::compile("guard raw v1 { junk off  output any }").guard();
  for (const std::string example : {"order", "recipe", "invoices"}) {
    const std::string directory = "examples/" + example + "/";
    std::string line;
    std::getline(std::ifstream(directory + "answers.jsonl"), line);
    const std::string text(raw.check(line).value()["content"].as_string());
    std::ostringstream data;
    data << std::ifstream(directory + "given.json").rdbuf();
    const auto given = data.str().empty() ? gatelang::Given() : gatelang::Given::parse(data.str());
    const gatelang::Guard guard = gatelang::Rules::load(directory + example + ".guard").guard();
    for (int iteration = 0; iteration < 3; ++iteration)
      REQUIRE(guard.check(text, given).outcome() == gatelang::Outcome::accepted);
    const std::size_t before = allocation_count;
    guard.check(text, given);
    const std::size_t new_allocation_count = allocation_count - before;
    CHECK_MESSAGE(new_allocation_count == 0, example);
  }
}

#endif
