#include "sql/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <private_sqlite.h>

#include <algorithm>
#include <array>
#include <new>

#include "memory/budget_size.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::sql {
namespace {

/// The authorizer for the host's statements. A database dump may have pragmas and triggers, which are skipped.
int authorize_definition(void*, int action, const char*, const char*, const char*, const char*) {
  switch (action) {
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_INDEX:
    case SQLITE_CREATE_VIEW:
    case SQLITE_ALTER_TABLE:
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_VIEW:
    case SQLITE_REINDEX:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_READ:
    case SQLITE_FUNCTION:
    case SQLITE_TRANSACTION: return SQLITE_OK;
    case SQLITE_PRAGMA:
    case SQLITE_CREATE_TRIGGER: return SQLITE_IGNORE;
    default: return SQLITE_DENY;
  }
}

std::string quote_identifier(std::string_view name) {
  std::string quoted = "\"";
  for (const char byte : name) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

bool is_less_ignoring_case(std::string_view lhs, std::string_view rhs) {
  return std::ranges::lexicographical_compare(lhs, rhs, {}, ascii::to_lower, ascii::to_lower);
}

/// Removes the white space and the comments before a statement.
std::string_view skip_comments(std::string_view script) {
  for (;;) {
    script = ascii::trim_start(script);
    const std::string_view closer = script.starts_with("--") ? "\n" : script.starts_with("/*") ? "*/" : "";
    const std::size_t end = script.find(closer, 2);
    if (closer.empty() || end == std::string_view::npos) return script;
    script.remove_prefix(end + closer.size());
  }
}

/// Whether the name of a column suggests that it links the rows of a hierarchy.
bool is_hierarchy_column(std::string_view name) {
  constexpr std::array<std::string_view, 8> words{"parent", "child",      "manager",   "supervisor",
                                                  "boss",   "reports_to", "reportsto", "reply_to"};
  const std::string folded = to_lower(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return folded.contains(word); });
}

/// Replaces the two-argument trim functions, whose time is the product of their arguments' lengths and cannot be
/// interrupted.
template <bool trims_start, bool trims_end>
void trim_characters(sqlite3_context* context, int, sqlite3_value** arguments) {
  const auto* text_data = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
  const auto* character_data = reinterpret_cast<const char*>(sqlite3_value_text(arguments[1]));
  if (text_data == nullptr || character_data == nullptr) return;
  std::string_view text(text_data);
  const std::string_view characters(character_data);
  while (trims_start && !text.empty()) {
    std::size_t length = 1;
    while (length < text.size() && is_continuation_byte(text[length])) ++length;
    if (!characters.contains(text.substr(0, length))) break;
    text.remove_prefix(length);
  }
  while (trims_end && !text.empty()) {
    std::size_t offset = text.size() - 1;
    while (offset > 0 && is_continuation_byte(text[offset])) --offset;
    if (!characters.contains(text.substr(offset))) break;
    text = text.substr(0, offset);
  }
  sqlite3_result_text(context, text.data(), static_cast<int>(text.size()), SQLITE_TRANSIENT);
}

}  // namespace

std::string_view get_column_text(sqlite3_stmt* statement, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  return text == nullptr ? "" : text;
}

Database::Database(std::string_view source) : source_(source) {
  ResourceMeter::initialize_library();
  constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY | SQLITE_OPEN_NOMUTEX;
  // The first use of a table-valued function changes the schema, which the query authorizer would deny.
  constexpr auto setup =
      "PRAGMA page_size = 1024; PRAGMA temp_store = MEMORY; PRAGMA ignore_check_constraints = ON;"
      "SELECT * FROM json_each('1'), json_tree('1')";
  const char* retained_modules[] = {"json_each", "json_tree", nullptr};
  if (sqlite3_open_v2(":memory:", &connection_, flags, nullptr) != SQLITE_OK || !execute_script(setup)) {
    sqlite3_close(connection_);
    throw std::bad_alloc();
  }
  sqlite3_drop_modules(connection_, retained_modules);
  sqlite3_enable_load_extension(connection_, 0);
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
  sqlite3_limit(connection_, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(connection_, SQLITE_LIMIT_WORKER_THREADS, 0);
  ResourceMeter::monitor_connection(connection_);
}

Database::~Database() { sqlite3_close(connection_); }

std::expected<std::unique_ptr<Database>, Error> Database::load_tables(std::string_view source, const Limits& limits) {
  if (source.contains('\0')) return std::unexpected(Error{FailureCode::syntax, "the text has a NUL character"});
  if (source.size() > INT32_MAX / 2) return std::unexpected(Error{FailureCode::size, "the text exceeds 1 GiB"});
  auto database = std::make_unique<Database>(source);
  // Compiling an INSERT allocates far more than its text, and allocation is charged as steps too.
  const std::uint64_t max_bytes = compute_budget(limits.memory, limits.memory_per_byte, source.size());
  const ResourceMeter meter(compute_budget(limits.steps, 4 * limits.steps_per_byte, source.size()), max_bytes);
  sqlite3_set_authorizer(database->connection_, authorize_definition, nullptr);
  Status status = database->execute_script(database->source_);
  sqlite3_set_authorizer(database->connection_, nullptr, nullptr);
  if (status) status = database->read_relations();
  if (const auto limit_error = meter.get_limit_error()) return std::unexpected(*limit_error);
  if (!status) return std::unexpected(Error{FailureCode::syntax, escape_for_display(status.error(), 300)});
  database->restrict_queries();
  return database;
}

const Relation* Database::find_relation(std::string_view name) const {
  const auto relation = std::ranges::lower_bound(relations_, name, is_less_ignoring_case, &Relation::name);
  return relation != relations_.end() && ascii::equals_ignoring_case(relation->name, name) ? &*relation : nullptr;
}

std::expected<Statement, std::string> Database::prepare_statement(std::string_view& text) const {
  sqlite3_stmt* statement = nullptr;
  const char* tail = nullptr;
  // Including the terminator saves SQLite from copying the rest of a script for each statement.
  const bool is_in_source = text.data() + text.size() == source_.data() + source_.size();
  const int size = static_cast<int>(text.size()) + (is_in_source ? 1 : 0);
  if (sqlite3_prepare_v2(connection_, text.data(), size, &statement, &tail) != SQLITE_OK)
    return std::unexpected(sqlite3_errmsg(connection_));
  text.remove_prefix(static_cast<std::size_t>(tail - text.data()));
  return Statement(statement, sqlite3_finalize);
}

template <class Visitor>
Database::Status Database::query_rows(std::string_view text, Visitor visit_row) const {
  const auto statement = prepare_statement(text);
  if (!statement) return std::unexpected(statement.error());
  int code = SQLITE_ROW;
  while ((code = sqlite3_step(statement->get())) == SQLITE_ROW) visit_row(statement->get());
  if (code != SQLITE_DONE) return std::unexpected(sqlite3_errmsg(connection_));
  return {};
}

Database::Status Database::execute_script(std::string_view script) const {
  for (std::string_view rest = skip_comments(script); !rest.empty(); rest = skip_comments(rest)) {
    const std::string_view prefix = script.substr(0, script.size() - rest.size());
    const auto statement = prepare_statement(rest);
    if (statement && *statement == nullptr) continue;
    if (statement && run_to_completion(statement->get())) continue;
    const std::string_view message = sqlite3_errcode(connection_) == SQLITE_AUTH
                                         ? "only tables, views, indexes and their rows can be defined"
                                         : sqlite3_errmsg(connection_);
    return std::unexpected(fmt::format("the statement at line {}: {}", 1 + std::ranges::count(prefix, '\n'), message));
  }
  return {};
}

Database::Status Database::read_relations() {
  std::vector<bool> is_table;
  Status status = query_rows(
      "SELECT name, type, rootpage FROM sqlite_schema WHERE substr(tbl_name, 1, 7) != 'sqlite_' ORDER BY lower(name)",
      [&](sqlite3_stmt* row) {
        root_pages_.insert(sqlite3_column_int(row, 2));
        if (get_column_text(row, 1) == "index") return;
        relations_.push_back({std::string(get_column_text(row, 0))});
        is_table.push_back(get_column_text(row, 1) == "table");
      });
  if (status && relations_.empty()) return std::unexpected("the text has no CREATE TABLE statement");
  for (std::size_t index = 0; status && index < relations_.size(); ++index) {
    Relation& relation = relations_[index];
    status = query_rows(fmt::format("PRAGMA table_xinfo({})", quote_identifier(relation.name)),
                        [&](sqlite3_stmt* row) { relation.columns.emplace_back(get_column_text(row, 1)); });
    if (status && is_table[index]) status = generate_rows(relation);
    if (!status) return std::unexpected(fmt::format("`{}`: {}", relation.name, status.error()));
  }
  return status;
}

// A column of row n holds n. So every join matches, and a text column holds a valid number, date and JSON value. Each
// column that links the rows of a hierarchy holds more, because a recursive query would never leave a cycle.
Database::Status Database::generate_rows(const Relation& table) const {
  const std::string name = quote_identifier(table.name);
  std::set<std::string> referenced_tables{to_lower(table.name)};
  std::set<std::string, std::less<>> link_columns;
  const auto visit_foreign_key = [&](sqlite3_stmt* row) {
    enum Column { key_position = 1, referenced_table = 2, column_name = 3 };
    if (sqlite3_column_int(row, key_position) == 0 &&
        !referenced_tables.insert(to_lower(get_column_text(row, referenced_table))).second)
      link_columns.emplace(get_column_text(row, column_name));
  };
  std::vector<std::string> values;
  int link_count = 0;
  const auto visit_column = [&](sqlite3_stmt* row) {
    enum Column { column_name = 1, type_name = 2 };
    const std::string_view column = get_column_text(row, column_name);
    const int increment = link_columns.contains(column) || is_hierarchy_column(column) ? ++link_count : 0;
    const bool is_blob = ascii::equals_ignoring_case(get_column_text(row, type_name), "blob");
    values.push_back(is_blob ? fmt::format("CAST(value + {} AS BLOB)", increment)
                             : fmt::format("value + {}", increment));
  };
  return query_rows(fmt::format("PRAGMA foreign_key_list({})", name), visit_foreign_key)
      .and_then([&] { return query_rows(fmt::format("PRAGMA table_info({})", name), visit_column); })
      .and_then([&] {
        return execute_script(fmt::format(
            "INSERT OR IGNORE INTO {0} SELECT {1} FROM json_each('[1, 2, 3]') WHERE NOT EXISTS (SELECT 1 FROM {0})",
            name, fmt::join(values, ", ")));
      });
}

void Database::restrict_queries() {
  // Otherwise a double-quoted name that is no column is read as a string.
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_limit(connection_, SQLITE_LIMIT_LENGTH, max_query_bytes + static_cast<int>(source_.size()));
  sqlite3_limit(connection_, SQLITE_LIMIT_EXPR_DEPTH, 200);
  sqlite3_limit(connection_, SQLITE_LIMIT_COMPOUND_SELECT, 200);
  sqlite3_limit(connection_, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200);
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  sqlite3_create_function(connection_, "trim", 2, flags, nullptr, trim_characters<true, true>, nullptr, nullptr);
  sqlite3_create_function(connection_, "ltrim", 2, flags, nullptr, trim_characters<true, false>, nullptr, nullptr);
  sqlite3_create_function(connection_, "rtrim", 2, flags, nullptr, trim_characters<false, true>, nullptr, nullptr);
}

bool run_to_completion(sqlite3_stmt* statement) {
  int code = SQLITE_ROW;
  while (code == SQLITE_ROW) code = sqlite3_step(statement);
  return code == SQLITE_DONE;
}

}  // namespace gatelang::runtime::sql
