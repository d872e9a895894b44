#include "expressions/expression_checker.hpp"

#include "ir/type_queries.hpp"
#include "lang/checked_file.hpp"

namespace gatelang::lang {
namespace {

/// An expression, checked as a computed field after some fields of common types.
struct CheckedExpression : testing::CheckedFile {
  explicit CheckedExpression(const std::string& text)
      : CheckedFile(
            "set Size { small, large }\ngiven limit: int\n"
            "type T { n: int, x: number, d: date, size: Size, rows: [{ id: int }], result = " +
            text + " }") {}

  const Expr& get_expr() const { return *get_type("T").record->fields.back().computed; }
};

std::string infer_type(const std::string& text) { return describe_type(*CheckedExpression(text).get_expr().type); }

}  // namespace

TEST_CASE("arithmetic on ints is an int, except for division and powers") {
  CHECK(infer_type("n * n - n % 2") == "an int");
  CHECK(infer_type("n / n") == "a number");
  CHECK(infer_type("n ** 2") == "a number");
}

TEST_CASE("a date plus days is a date, and the difference of two dates is an int") {
  CHECK(infer_type("1 + d") == "a date (YYYY-MM-DD)");
  CHECK(infer_type("d - d") == "an int");
}

TEST_CASE("an int branch and a number branch unify to a number") { CHECK(infer_type("n > 0 ? n : x") == "a number"); }

TEST_CASE("branches of incompatible types are an error") {
  CHECK(CheckedExpression("n > 0 ? n : d").format_errors().starts_with("d: the branches of a condition"));
}

TEST_CASE("map returns a list of its lambda's result type") {
  CHECK(infer_type("map(rows, row => row.id)") == "a list of int");
}

TEST_CASE("a lambda parameter shadows a field only inside the lambda") {
  CHECK(infer_type("count(rows, d => d.id > 0) + d") == "a date (YYYY-MM-DD)");
}

TEST_CASE("a lambda parameter is not a free variable") {
  const CheckedExpression checked("all(rows, row => row.id > n && row.id < n * 2)");
  const std::vector<const Variable*> variables = collect_free_variables(checked.get_expr());
  REQUIRE(variables.size() == 2);
  CHECK(variables[0]->name == "rows");
  CHECK(variables[1]->name == "n");
}

TEST_CASE("an expression is constant unless it reads a field, a given or the clock") {
  CHECK(is_constant(CheckedExpression("sum([1, 2], item => item * 2)").get_expr()));
  for (const char* text : {"n + 1", "limit + 1", "today()"}) CHECK(!is_constant(CheckedExpression(text).get_expr()));
}

TEST_CASE("an optional chain extends to the end of the chain, but not past parentheses") {
  CHECK(CheckedExpression("rows?.[0].id").get_expr().flags == Expr::optional_chain);
  CHECK(CheckedExpression("(rows?.[0]).id").get_expr().flags == 0);
}

TEST_CASE("a comparison with a string that is not in the set is reported at the string") {
  CHECK(CheckedExpression(R"("huge" == size)").format_errors() == R"("huge": "huge" is not in the set Size)");
}

TEST_CASE("an unknown name causes no errors in the enclosing expressions") {
  CHECK(CheckedExpression("len(missing.a[0]) + 1 > 2").format_errors() == "missing: unknown name `missing`");
}

TEST_CASE("an argument count error names the actual and the valid counts") {
  CHECK(CheckedExpression("round(x, 1, 2)").format_errors().ends_with("cannot take 3 arguments: it takes 1 to 2"));
}

}  // namespace gatelang::lang
