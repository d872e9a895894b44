// Times Gatelang on the cases that `run` prepares. See `run` for the protocol.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "gatelang/schema.hpp"

namespace {

template <class Work>
double measure_nanoseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const int rounds = std::stoi(arguments[1]);
  const int repeats = std::stoi(arguments[2]);
  const gatelang::Schema any_json = gatelang::Schema::compile("true");
  for (std::string line; std::getline(std::cin, line);) {
    const gatelang::Result job = any_json.validate(line);
    std::vector<std::string_view> texts;
    for (const gatelang::Value text : job.value()["texts"].items()) texts.push_back(text.as_string());

    std::optional<gatelang::Schema> schema;
    const double compile =
        measure_nanoseconds([&] { schema = gatelang::Schema::compile(job.value()["schema"].as_string()); });
    std::string verdicts;
    for (const std::string_view text : texts) verdicts += schema->validate(text).ok() ? '1' : '0';
    double best = INFINITY;
    for (int round = 0; round < rounds; ++round) {
      best = std::min(best, measure_nanoseconds([&] {
                        for (int repeat = 0; repeat < repeats; ++repeat) {
                          for (const std::string_view text : texts) schema->validate(text);
                        }
                      }));
    }
    std::printf("%s %f %f\n", verdicts.c_str(), compile, best);
  }
}
