#include "json/value_formatting.hpp"
#include "lang/checked_file.hpp"

namespace gatelang::lang {

using testing::CheckedFile;

TEST_CASE("a declaration can use a later one") {
  const CheckedFile file("const a = b * 2\nconst b = 21");
  CHECK(runtime::format_preview(file.get_declaration("a").constant) == "42");
}

TEST_CASE("a cycle of constants is reported once") {
  CHECK(CheckedFile("const a = b\nconst b = a").format_errors() == "a: `a` depends on itself");
}

TEST_CASE("a type that refers to itself inside a list resolves to its declaration") {
  const CheckedFile file("type Tree = [Tree]");
  const Type& element = *file.get_type("Tree").element->type;
  REQUIRE(element.is(TypeKind::recursion));
  CHECK(*element.target == &file.get_type("Tree"));
}

TEST_CASE("a user's type shadows a standard one") {
  CHECK(CheckedFile("type uuid = int\ntype T = uuid").get_type("T").is(TypeKind::integer));
}

TEST_CASE("a range modifier narrows a copy of the declared type") {
  const CheckedFile file("type Wide = int in 0..9\ntype Narrow = Wide in 5..20");
  CHECK(runtime::format_preview(file.get_type("Narrow").range->low) == "5");
  CHECK(runtime::format_preview(file.get_type("Narrow").range->high) == "9");
  CHECK(runtime::format_preview(file.get_type("Wide").range->low) == "0");
}

TEST_CASE("an empty range error names both bounds") {
  CHECK(CheckedFile("type T = int in 9..1").format_errors().ends_with("the minimum 9 exceeds the maximum 1"));
}

TEST_CASE("a union of literals is one set") {
  const CheckedFile file(R"(type T = "a" | "b" | "a")");
  CHECK(file.get_type("T").is(TypeKind::set));
  CHECK(file.get_type("T").members.size() == 2);
}

TEST_CASE("a modifier after blank applies to the string alternative") {
  const CheckedFile file("type T = string | blank size ..8");
  const auto& alternatives = file.get_type("T").alternatives;
  REQUIRE(alternatives.size() == 2);
  CHECK(alternatives[0]->size.has_value());
  CHECK(!alternatives[1]->size.has_value());
}

TEST_CASE("a constant fallback is folded at compile time") {
  const CheckedFile file("type T { n: int else 6 * 7 }");
  CHECK(runtime::format_preview(file.get_type("T").record->fields[0].fallbacks.at(0).folded_value) == "42");
}

TEST_CASE("a fallback that reads given data is not folded") {
  const CheckedFile file("given floor: int\ntype T { n: int else floor }");
  CHECK(file.get_type("T").record->fields[0].fallbacks.at(0).folded_value.is(Kind::absent));
}

TEST_CASE("refs to the same list and key share one table") {
  const CheckedFile file("given rows: [{ id: int }]\ntype A = ref rows by id\ntype B = ref rows by id");
  REQUIRE(file.get_type("A").table != nullptr);
  CHECK(file.get_type("A").table == file.get_type("B").table);
}

TEST_CASE("an import path is relative to the importing file") {
  const CheckedFile file(R"(import "lib/a.guard")",
                         {{"lib/a.guard", R"(import "b.guard")"}, {"lib/b.guard", "type T = int"}});
  CHECK(file.get_declaration("T").span.source->name() == "lib/b.guard");
}

TEST_CASE("a cycle of imports reads each file once") {
  const CheckedFile file("import \"a.guard\"\ntype T = int", {{"a.guard", R"(import "./main.guard")"}});
  CHECK(file.format_errors() == "");
}

TEST_CASE("a repeated guard clause is named in the error") {
  CHECK(CheckedFile("guard g v1 { output int, output bool }").format_errors() ==
        "output bool: a guard can have only one `output` clause");
}

TEST_CASE("a use of a declaration with a syntax error causes no further error") {
  CHECK(CheckedFile("type Broken = [\ntype T { field: Broken }").compilation.diagnostics.count() == 1);
}

}  // namespace gatelang::lang
