// Compares the manual's tables of codes with `failure_codes`.

#include "results/failure_code.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <ranges>
#include <set>
#include <string>
#include <vector>

using namespace gatelang;
using namespace gatelang::runtime;

namespace {

/// Each element is `gate: code`.
using GateCodeSet = std::set<std::string>;

std::vector<std::string> split_table_text(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

/// Adds the codes in the table of `path` whose header starts with `header`. They are in the first column. If `gate` is
/// `none`, the first column has the gate and the second has the codes.
void add_documented_codes(GateCodeSet& codes, const std::string& path, std::string_view header, Gate gate) {
  CAPTURE(path);
  std::ifstream page(path);
  std::string row;
  while (std::getline(page, row) && !row.starts_with(header)) continue;
  REQUIRE(std::getline(page, row));
  while (std::getline(page, row) && row.starts_with('|')) {
    const std::vector<std::string> cells = split_table_text(row, '|');
    const std::string gate_name =
        gate == Gate::none ? split_table_text(cells.at(1), '`').at(1) : std::string(name(gate));
    const std::vector<std::string> parts = split_table_text(cells.at(gate == Gate::none ? 2 : 1), '`');
    for (std::size_t index = 1; index < parts.size(); index += 2) codes.insert(gate_name + ": " + parts[index]);
  }
}

}  // namespace

TEST_CASE("the manual lists every built-in code under its gate, and no other code") {
  GateCodeSet documented;
  add_documented_codes(documented, "docs/providers.md", "| code |", Gate::call);
  add_documented_codes(documented, "docs/answers.md", "| code |", Gate::parse);
  add_documented_codes(documented, "docs/sandbox.md", "| code |", Gate::sandbox);
  add_documented_codes(documented, "docs/language.md", "| `gate` | `code` |", Gate::none);

  GateCodeSet defined;
  for (const FailureCodeInfo& info : failure_codes) {
    defined.insert(std::string(name(info.gate)) + ": " + std::string(info.name));
    if (info.applies_to_formulas) defined.insert("sandbox: " + std::string(info.name));
  }
  for (const std::string& code : defined) CHECK_MESSAGE(documented.contains(code), "not documented: ", code);
  for (const std::string& code : documented) CHECK_MESSAGE(defined.contains(code), "not defined: ", code);
}

TEST_CASE("a finding's code is a built-in code or a user-defined name") {
  const FindingCode built_in = FailureCode::wrong_size;
  const FindingCode rule_name = std::string_view("total_adds_up");
  CHECK(built_in.name() == "wrong_size");
  CHECK(built_in == FailureCode::wrong_size);
  CHECK(rule_name.name() == "total_adds_up");
  CHECK(rule_name != built_in);
  CHECK(FindingCode().empty());
}
