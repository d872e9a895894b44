#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/limits.hpp"
#include "sql/resource_meter.hpp"

struct sqlite3_stmt;

namespace gatelang::runtime::sql {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

/// A table or a view that the host declared.
struct Relation {
  std::string name;
  std::vector<std::string> columns = {};
};

/// An in-memory SQLite database with the host's tables and sample rows. One thread uses it at a time.
class Database {
 public:
  static constexpr int max_query_bytes = 16 << 10;

  /// Runs the statements in `source`, and generates rows for each table that is still empty.
  static std::expected<std::unique_ptr<Database>, Error> load_tables(std::string_view source, const Limits& limits);

  explicit Database(std::string_view source);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  std::string_view get_source() const { return source_; }
  sqlite3* get_connection() const { return connection_; }
  const std::vector<Relation>& get_relations() const { return relations_; }
  /// Returns null unless the host declared `name`, in any letter case.
  const Relation* find_relation(std::string_view name) const;
  /// Whether `page` is the root page of a declared table or of one of its indexes.
  bool is_declared_root_page(int page) const { return root_pages_.contains(page); }

  /// Compiles the first statement of `text`, and removes it from `text`. The statement is null if `text` has only
  /// white space and comments. The error is SQLite's message.
  std::expected<Statement, std::string> prepare_statement(std::string_view& text) const;

 private:
  using Status = std::expected<void, std::string>;

  /// Runs one statement, and calls `visit_row` with it for each row.
  template <class Visitor>
  Status query_rows(std::string_view text, Visitor visit_row) const;
  Status execute_script(std::string_view script) const;
  Status read_relations();
  Status generate_rows(const Relation& table) const;
  void restrict_queries();

  std::string source_;
  sqlite3* connection_ = nullptr;
  /// Sorted by lowercase name.
  std::vector<Relation> relations_;
  std::set<int> root_pages_;
};

/// Returns the text of a column of the current row, which is empty for NULL.
std::string_view get_column_text(sqlite3_stmt* statement, int column);
/// Steps through every row of `statement`. Returns false after an error.
bool run_to_completion(sqlite3_stmt* statement);

}  // namespace gatelang::runtime::sql
