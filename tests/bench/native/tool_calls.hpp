#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "job.hpp"

namespace bench {

/// Reads `tools.json` in the directory of the rule file.
inline std::string read_tool_definitions(const Input& input) {
  std::ifstream file(std::filesystem::path(input.rules_path).replace_filename("tools.json"));
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A job whose result is only whether `is_ok` holds for a sample.
template <class Sample, class Predicate>
Job make_verdict_job(const std::vector<Sample>& samples, Predicate is_ok) {
  return {make_pass(samples, is_ok), [samples, is_ok](std::size_t line) -> std::string {
            return is_ok(samples[line]) ? R"({"outcome":"accepted","value":null})"
                                        : R"({"outcome":"rejected","value":null})";
          }};
}

}  // namespace bench
