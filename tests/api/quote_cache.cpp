// The folded sources that answers share. CI also runs this suite under ThreadSanitizer.

#include <doctest/doctest.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "gatelang/gatelang.hpp"

namespace {

gatelang::Guard compile_quoting_guard() {
  return gatelang::Rules::compile(
             "given pages: [string]\nguard g v1 { output { page: int, text: quote from pages[page] } }")
      .guard("g");
}

}  // namespace

TEST_CASE("threads share the sources of prepared given data") {
  const gatelang::Guard guard = compile_quoting_guard();
  const gatelang::Given given = guard.prepare(gatelang::Given::parse(R"({"pages": ["Page one", "Page two"]})"));
  std::atomic<int> correct_count = 0;
  std::vector<std::thread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&] {
      for (int iteration = 0; iteration < 20; ++iteration) {
        correct_count += guard.check(R"({"page": 0, "text": "page one"})", given).ok() &&
                         !guard.check(R"({"page": 1, "text": "page one"})", given).ok();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(correct_count == 80);
}

TEST_CASE("a source at the address of an earlier one is folded again") {
  const gatelang::Guard guard = compile_quoting_guard();
  for (const std::string word : {"one", "two", "one"}) {
    const gatelang::Given given = gatelang::Given::parse(R"({"pages": ["Page )" + word + "\"]}");
    CHECK(guard.check(R"({"page": 0, "text": "one"})", given).ok() == (word == "one"));
  }
}
