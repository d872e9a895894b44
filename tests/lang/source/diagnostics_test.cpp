#include "source/diagnostics.hpp"

#include <doctest/doctest.h>

#include <initializer_list>
#include <ostream>

namespace gatelang::lang {
namespace {

std::string suggest_name(std::string_view unknown_name, std::initializer_list<std::string_view> candidates) {
  NameSuggester suggester(unknown_name);
  for (const std::string_view candidate : candidates) suggester.add_candidate(candidate);
  return suggester.format_hint("no suggestion");
}

}  // namespace

TEST_CASE("errors beyond the maximum are counted but not stored") {
  const Source source("file", "x");
  DiagnosticSink diagnostics;
  while (!diagnostics.is_full()) diagnostics.add({&source}, "stored");
  diagnostics.add({&source}, "counted");
  CHECK(diagnostics.count() == DiagnosticSink::max_errors + 1);
  CHECK(diagnostics.errors().size() == DiagnosticSink::max_errors);
}

TEST_CASE("diagnostics are sorted by offset, with the first error at each offset") {
  const Source source("file", "a b");
  DiagnosticSink sink;
  sink.add({&source, 2, 3}, "at b");
  sink.add({&source, 0, 1}, "at a");
  sink.add({&source, 2, 3}, "at b again");
  const std::vector<Diagnostic> diagnostics = sink.to_diagnostics();
  REQUIRE(diagnostics.size() == 2);
  CHECK(diagnostics[0].message == "at a");
  CHECK(diagnostics[1].message == "at b");
}

TEST_CASE("carets are aligned after wide characters") {
  const Source source("file", "日本 xy");
  CHECK(CompileError{{&source, 7, 9}, "message"}.to_diagnostic().excerpt == "   1 | 日本 xy\n     |      ^^");
}

TEST_CASE("the excerpt of a long line is shortened on both sides of the span") {
  const std::string text = std::string(500, 'a') + "X" + std::string(500, 'b');
  const Source source("file", text);
  const std::string excerpt = CompileError{{&source, 500, 501}, "message"}.to_diagnostic().excerpt;
  CHECK(excerpt.starts_with("   1 | …" + std::string(40, 'a') + "X" + std::string(80, 'b') + "…\n"));
}

TEST_CASE("the closest candidate is suggested") {
  CHECK(suggest_name("wieght", {"height", "weight", "width"}) == "did you mean `weight`?");
}

TEST_CASE("a suggestion ignores letter case") { CHECK(suggest_name("TOTAL", {"total"}) == "did you mean `total`?"); }

TEST_CASE("a dissimilar candidate is not suggested") {
  CHECK(suggest_name("price", {"total", "x"}) == "no suggestion");
}

TEST_CASE("quoted code contains no terminal control characters") { CHECK(!quote_code("a\x1b[2J").contains('\x1b')); }

}  // namespace gatelang::lang
