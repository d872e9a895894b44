#include "ir/type_queries.hpp"

#include "lang/checked_file.hpp"

namespace gatelang::lang {

using testing::CheckedFile;

TEST_CASE("stripping null from a union of two types returns the other type") {
  const CheckedFile file("type T = null | int");
  CHECK(strip_nullable(file.get_type("T")).is(TypeKind::integer));
}

TEST_CASE("a ref resolves to the type of its id") {
  const CheckedFile file("given rows: [{ id: int }]\ntype T = ref rows by id");
  CHECK(resolve_type(file.get_type("T")).is(TypeKind::integer));
}

TEST_CASE("a union's kind mask combines those of its alternatives") {
  const CheckedFile file("type T = date | [int] | true");
  CHECK(get_kind_mask(file.get_type("T")) == runtime::make_kind_mask(Kind::string, Kind::list, Kind::boolean));
}

TEST_CASE("the discriminator is the first field whose values are disjoint") {
  const CheckedFile file(R"(type T = { version: 1, op: "a" | "b" } | { version: 1, op: "c" })");
  const std::optional<Discriminator> discriminator = find_discriminator(file.get_type("T").alternatives);
  REQUIRE(discriminator.has_value());
  CHECK(discriminator->key.text() == "op");
  CHECK(discriminator->values[0].size() == 2);
}

TEST_CASE("a description for a finding has no declared names") {
  const CheckedFile file("type Step { n: int }\ntype T = Step | null");
  CHECK(describe_type(file.get_type("T")) == "T");
  CHECK(describe_shape(file.get_type("T")) == "an object or null");
}

}  // namespace gatelang::lang
