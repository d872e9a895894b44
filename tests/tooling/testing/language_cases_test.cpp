// Runs the rule files under tests/cases, the examples and the standard modules.

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <ranges>
#include <string>

#include "gatelang/gatelang.hpp"
#include "testing/test_runner.hpp"
#include "vm/verifier.hpp"

namespace {

constexpr const char* valid_rule_directories[] = {"tests/cases/passing", "examples", "stdlib/modules"};

std::vector<std::filesystem::path> list_rule_files(const char* directory) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    if (entry.path().extension() == ".guard") files.push_back(entry.path());
  }
  REQUIRE(!files.empty());
  return files;
}

/// A line that ends in `# error: WORDS` must get a diagnostic whose message or hint has those words.
std::map<std::uint32_t, std::string> read_expected_errors(const std::filesystem::path& file) {
  const std::string marker = "# error: ";
  std::map<std::uint32_t, std::string> errors;
  std::ifstream stream(file);
  std::uint32_t line_number = 1;
  for (std::string line; std::getline(stream, line); ++line_number) {
    if (const auto offset = line.find(marker); offset != std::string::npos)
      errors[line_number] = line.substr(offset + marker.size());
  }
  return errors;
}

gatelang::Rules load_rules(const std::filesystem::path& file, bool fast_paths = true) {
  gatelang::Options options;
  options.fast_paths = fast_paths;
  options.allow_unregistered_functions = true;
  return gatelang::Rules::load(file, options);
}

std::string serialize_result(const gatelang::Result& result) { return result.json(); }

}  // namespace

TEST_CASE("every test in a rule file passes, with the same result when fast paths are off") {
  std::size_t test_count = 0;
  for (const char* directory : valid_rule_directories) {
    for (const auto& file : list_rule_files(directory)) {
      INFO(file.string());
      std::optional<gatelang::Rules> rules;
      CHECK_NOTHROW(rules = load_rules(file));
      if (!rules) continue;
      const auto outcomes = gatelang::tooling::run_tests(*rules);
      const gatelang::Rules slow_rules = load_rules(file, false);
      const auto slow_outcomes = gatelang::tooling::run_tests(slow_rules);
      REQUIRE(outcomes.size() == slow_outcomes.size());
      for (const auto& [outcome, slow_outcome] : std::views::zip(outcomes, slow_outcomes)) {
        ++test_count;
        INFO(outcome.name);
        CHECK(slow_outcome.failures.size() == outcome.failures.size());
        CHECK(slow_outcome.result.transform(serialize_result) == outcome.result.transform(serialize_result));
        for (const auto& failure : outcome.failures) {
          FAIL_CHECK(outcome.name, " at line ", failure.span.line(), ": ", failure.message, "\n",
                     outcome.result ? outcome.result->json() : "");
        }
      }
    }
  }
  CHECK(test_count > 100);
}

TEST_CASE("the bytecode of every rule file verifies, with fast paths on and off") {
  for (const char* directory : valid_rule_directories) {
    for (const auto& file : list_rule_files(directory)) {
      for (const bool fast_paths : {true, false}) {
        const gatelang::Rules rules = load_rules(file, fast_paths);
        const auto verified =
            gatelang::runtime::verify_program(gatelang::HandleAccess::get_data(rules)->compilation.program);
        if (!verified) FAIL_CHECK(file.string(), " with fast_paths = ", fast_paths, ": ", verified.error());
      }
    }
  }
}

TEST_CASE("every expected compile error is reported on its line, and no other") {
  for (const auto& file : list_rule_files("tests/cases/compile_errors")) {
    INFO(file.string());
    auto expected = read_expected_errors(file);
    REQUIRE(!expected.empty());
    try {
      load_rules(file);
    } catch (const gatelang::RuleError& error) {
      for (const gatelang::Diagnostic& diagnostic : error.diagnostics()) {
        const auto expected_error = expected.extract(diagnostic.line);
        const std::string actual_text = diagnostic.message + " " + diagnostic.hint;
        CHECK_MESSAGE((expected_error && actual_text.find(expected_error.mapped()) != std::string::npos),
                      diagnostic.text());
      }
    }
    for (const auto& missed : expected) FAIL_CHECK("line ", missed.first, " was not reported: ", missed.second);
  }
}
