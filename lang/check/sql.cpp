// `sql over TABLES`

#include "check/checker.hpp"
#include "sql/query_validator.hpp"

namespace gatelang::lang {

const Type& Checker::check_sql_type(const Node& node) {
  const TopLevelScope top_level(*this, expressions_.source);
  context_.hidden_variables = &top_level.saved_scope();
  const Expr& tables = expressions_.check_as(node[0], runtime::accepts::text, "the tables of `sql over`");
#ifdef GATELANG_SQL
  Type type{.kind = TypeKind::string, .span = get_span(node)};
  type.constraints.push_back({StringConstraint::Kind::sql,
                              type.span,
                              {&tables},
                              runtime::make_query_validator(),
                              runtime::make_tables_validator()});
  return ir_.store(std::move(type));
#else
  diagnostics_.add(tables.span, "`sql over` is not available, because this build of Gatelang has no SQLite",
                   "use a native build with -DGATELANG_SQL=ON; WebAssembly has no SQL");
  return get_primitive_type(TypeKind::unknown);
#endif
}

}  // namespace gatelang::lang
