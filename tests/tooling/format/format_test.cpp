#include "format/format.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <random>

#include "format/scan.hpp"
#include "internal/compiled_rules.hpp"
#include "syntax/parser.hpp"

namespace {

using gatelang::tooling::are_equivalent;
using gatelang::tooling::format_rule_file;

std::string read_rules(const std::filesystem::path& path) { return gatelang::read_rule_file(path, SIZE_MAX).value(); }

std::string format_checked(std::string_view text) {
  const auto result = format_rule_file("case.guard", text);
  if (!result) FAIL(result.error().front().text());
  return *result;
}

bool has_valid_syntax(std::string_view text) { return are_equivalent(text, text); }

/// Returns every rule file in the project that has valid syntax.
std::vector<std::filesystem::path> find_rule_files() {
  std::vector<std::filesystem::path> files{"tests/data/format/input.txt"};
  for (const char* directory : {"tests/cases", "examples", "stdlib"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
      if (entry.path().extension() == ".guard" && has_valid_syntax(read_rules(entry))) files.push_back(entry);
    }
  }
  REQUIRE(files.size() > 10);
  return files;
}

/// Returns `text` with `change` applied to the whitespace, commas and comments before each token.
template <class Change>
std::string transform_gaps(std::string_view text, Change change) {
  gatelang::runtime::Arena arena;
  gatelang::lang::DiagnosticSink diagnostics;
  const gatelang::lang::Source source("", text);
  std::string changed;
  const char* rest = text.data();
  for (const auto& token :
       gatelang::tooling::format::scan_tokens(source, parse_rules(source, 128, arena, diagnostics))) {
    if (token.text.empty()) break;
    changed.append(change(std::string(rest, token.text.data()))).append(token.text);
    rest = token.text.data() + token.text.size();
  }
  return changed.append(rest, text.data() + text.size());
}

}  // namespace

TEST_CASE("an unformatted file gets the standard layout") {
  CHECK(format_checked(read_rules("tests/data/format/input.txt")) == read_rules("tests/data/format/expected.txt"));
}

TEST_CASE("the layout of small files") {
  const std::pair<std::string, std::string> cases[] = {
      {"", ""},
      {" \n\n", ""},
      {"  # alone  ", "# alone\n"},
      {"\xEF\xBB\xBFset A {a\r\nb}  # c\r\n", "\xEF\xBB\xBFset A {\r\n  a,\r\n  b,\r\n}  # c\r\n"},
      {"set\u00A0A { a }", "set A { a }\n"},
      {"const A = 1 const B = 2", "const A = 1\nconst B = 2\n"},
      {"const A = [1 # one\n, 2 # two\n, # more\n3]", "const A = [\n  1,  # one\n  2,  # two\n  # more\n  3,\n]\n"},
      {"type A { # nothing\n}", "type A {  # nothing\n}\n"},
      {"const A = ((f)(1))", "const A = ((f)(1))\n"},
      {"const A = max(\n1,\n2,\n)", "const A = max(\n  1,\n  2\n)\n"},
      {"type A { a: int in 0.., b: int size 1 .. }", "type A { a: int in 0.., b: int size 1.. }\n"},
      {"guard g v1 { ladder { step a \"m\", retry 2 } }", "guard g v1 { ladder { step a \"m\", retry 2 } }\n"},
      {"type A = schema \"a.json\" with\n{ a: int, size else 0, colour else 1\nrule r: a > 0 }",
       "type A = schema \"a.json\" with {\n  a: int,\n  size   else 0\n  colour else 1\n  rule r: a > 0\n}\n"},
      // A line of exactly 120 code points is not wrapped; one of 121 is.
      {"set A { " + std::string(110, 'a') + " }", "set A { " + std::string(110, 'a') + " }\n"},
      {"set A { " + std::string(111, 'a') + " }", "set A {\n  " + std::string(111, 'a') + ",\n}\n"},
      // Columns are not aligned if that needs more than 32 spaces.
      {"given a: int\ngiven " + std::string(34, 'b') + ": int",
       "given a: int\ngiven " + std::string(34, 'b') + ": int\n"},
  };
  for (const auto& test_case : cases) CHECK(format_checked(test_case.first) == test_case.second);
}

TEST_CASE("are_equivalent detects each kind of change") {
  const std::pair<const char*, const char*> different[] = {
      {"const A = 1", "const A = 2"},
      {"const A = 1 + 2", "const A = 1 - 2"},
      {"const A = 1", "const A = (1)"},
      {"const A = \"a b\"", "const A = \"a  b\""},
      {"set A { a }", "set A { a, b }"},
      {"set A { a } # note", "set A { a }"},
      {"set A { a # note\n b }", "set A { a b # note\n }"},
      {"## doc\nset A { a }", "## doc\n\nset A { a }"},
      {"guard g v1 { output A, exact }", "guard g v1 { output A exact }"},
      {"guard g v1 { ladder { step a \"m\" retry 2 } }", "guard g v1 { ladder { step a \"m\"\nretry 2 } }"},
  };
  for (const auto& pair : different) {
    INFO(pair.first);
    CHECK((has_valid_syntax(pair.first) && has_valid_syntax(pair.second)));
    CHECK_FALSE(are_equivalent(pair.first, pair.second));
  }
  CHECK(are_equivalent("## doc \r\nset A{a b}", "## doc\nset A {\n  a, b,\n}\n"));
}

TEST_CASE("formatting fails if it would change the meaning") {
  // Removing the comma would make the comment the doc comment of `b`.
  const auto result = format_rule_file("", "type A { a: int\n  ## of a\n  , b: int }");
  REQUIRE_FALSE(result.has_value());
  REQUIRE(result.error().size() == 1);
  CHECK(result.error()[0].message == "formatting would change the meaning here");
  CHECK(result.error()[0].line == 3);
}

TEST_CASE("the amount of space within a line does not matter") {
  for (const auto& file : find_rule_files()) {
    INFO(file.string());
    const std::string text = read_rules(file);
    const std::string padded = transform_gaps(
        text, [](const std::string& gap) { return gap.empty() || gap.starts_with('#') ? gap : "\t " + gap + "  \t"; });
    CHECK(format_checked(padded) == format_checked(text));
  }
}

TEST_CASE("formatting preserves the meaning and is idempotent with random line breaks and comments") {
  constexpr const char* separators[] = {" ",       "\t",           "\n",         "\n\n\n",
                                        "\r\n   ", " # note, }\n", "\n## doc\n", "\n# a\n\n# b\n"};
  std::mt19937 random(8);
  std::size_t variant_count = 0;
  std::size_t valid_count = 0;
  for (const auto& file : find_rule_files()) {
    for (const unsigned percent : {0U, 1U, 3U, 10U, 30U, 100U}) {
      const std::string text = transform_gaps(read_rules(file), [&](const std::string& gap) {
        if (random() % 100 >= percent) return gap;
        const std::string preserved = gap.find('#') != gap.npos ? gap : gap.find(',') != gap.npos ? "," : "";
        return preserved + separators[random() % std::size(separators)];
      });
      ++variant_count;
      // Inserting whitespace in `0..LIMIT` makes it a syntax error.
      if (!has_valid_syntax(text)) continue;
      ++valid_count;
      INFO(file.string(), " with ", percent, "% of its gaps changed");
      const std::string formatted = format_checked(text);
      CHECK(are_equivalent(text, formatted));
      CHECK(format_checked(formatted) == formatted);
    }
  }
  CHECK(valid_count > variant_count * 9 / 10);
}
