#include "source/source.hpp"

#include <doctest/doctest.h>

#include <ostream>

namespace gatelang::lang {

TEST_CASE("a line feed belongs to the line that it ends") {
  const Source source("file", "ab\ncd");
  CHECK(source.get_line(2) == 1);
  CHECK(source.get_line(3) == 2);
  CHECK(source.get_line_start(2) == 3);
}

TEST_CASE("a column counts code points") { CHECK(Source("file", "\né日x").get_column(6) == 3); }

TEST_CASE("a line's text excludes CRLF") { CHECK(Source("file", "a\r\nbc\r\n").get_line_text(2) == "bc"); }

TEST_CASE("a byte-order mark is not part of the source text") { CHECK(Source("file", "\uFEFFset").text() == "set"); }

TEST_CASE("a doc comment consists of the adjacent ## lines") {
  const Source source("file", "## detached\n\n  ## one\n  ##two\n  x: int");
  CHECK(source.get_doc_comment(static_cast<std::uint32_t>(source.text().find("x:"))) == "one\ntwo");
}

TEST_CASE("only the first item of a line has a doc comment") {
  const Source source("file", "## text\nx: int, y: int");
  CHECK(source.get_doc_comment(static_cast<std::uint32_t>(source.text().find("y:"))) == "");
}

TEST_CASE("a span's summary replaces a line break and its indentation with one space") {
  const Source source("file", "a &&\r\n    b");
  CHECK(Span{&source, 0, 11}.summarize() == "a && b");
}

}  // namespace gatelang::lang
