#include "sql/query_check.hpp"

#include <fmt/format.h>
#include <private_sqlite.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "memory/budget_size.hpp"
#include "text/ascii.hpp"
#include "text/name_matching.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime::sql {
namespace {

/// Pure functions of their arguments, the clock and `random`. docs/sql.md summarises this list.
constexpr std::string_view allowed_functions =
    "count sum avg min max total group_concat string_agg "
    "like glob coalesce ifnull nullif iif if typeof likely unlikely likelihood random "
    "length octet_length lower upper trim ltrim rtrim substr substring replace instr concat concat_ws printf format "
    "char unicode hex unhex quote soundex "
    "date time datetime julianday unixepoch strftime timediff current_date current_time current_timestamp "
    "abs round sign ceil ceiling floor trunc mod pow power sqrt exp ln log log2 log10 pi degrees radians "
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh "
    "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value "
    "-> ->> json json_array json_array_length json_extract json_group_array json_group_object json_insert json_object "
    "json_patch json_quote json_remove json_replace json_set json_type json_valid";
constexpr std::string_view allowed_table_functions = "json_each json_tree";

/// Functions of other dialects, and how SQLite writes them. The nearest name would be misleading.
struct DialectHint {
  std::string_view functions;
  std::string_view replacement;
};
constexpr DialectHint dialect_hints[] = {
    {"now getdate sysdate curdate", "datetime('now') or date('now')"},
    {"year month day hour date_part date_trunc date_format to_char",
     "strftime(FORMAT, date), as in strftime('%Y', date)"},
    {"datediff date_diff timediff timestampdiff", "julianday(later) - julianday(earlier)"},
    {"dateadd date_add date_sub", "date(date, MODIFIER), as in date(date, '-7 days')"},
    {"concat concat_ws", "a || b"},
    {"string_agg listagg array_agg", "group_concat(text, separator)"},
    {"greatest least", "max(a, b) or min(a, b)"},
    {"nvl", "coalesce(a, b)"},
    {"regexp", "LIKE or GLOB"},
};

constexpr std::size_t max_message_length = 200;
constexpr std::string_view read_only_message = "only one read-only SELECT statement is allowed";

std::unexpected<Error> make_error(FailureCode code, std::string_view message) {
  return std::unexpected(Error{code, std::string(message)});
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return !std::ranges::search(text, part, {}, ascii::to_lower, ascii::to_lower).empty();
}

/// Finds the candidate that is nearest to an unknown name.
class NearestName {
 public:
  explicit NearestName(std::string_view name) : normalized_(normalize_spelling(name)) {}

  void add_candidate(std::string_view name, std::string_view qualifier = {}) {
    const std::string normalized = normalize_spelling(name);
    const double dissimilarity = compute_dissimilarity(SpellingKey(normalized_), SpellingKey(normalized));
    if (dissimilarity >= min_dissimilarity_) return;
    min_dissimilarity_ = dissimilarity;
    nearest_ = qualifier.empty() ? std::string(name) : fmt::format("{}.{}", qualifier, name);
  }
  std::string format_hint() const {
    return nearest_.empty() ? ""
                            : fmt::format("; the nearest is `{}`", escape_for_display(nearest_, max_message_length));
  }

 private:
  std::string normalized_;
  std::string nearest_;
  double min_dissimilarity_ = 3;
};

/// The check of one query. It is the connection's authorizer while it exists.
class QueryCheck {
 public:
  QueryCheck(const Database& database, std::string_view query) : database_(database), query_(query) {
    sqlite3_set_authorizer(database_.get_connection(), authorize_action, this);
  }
  ~QueryCheck() { sqlite3_set_authorizer(database_.get_connection(), nullptr, nullptr); }

  std::expected<void, Error> run_query() {
    std::string_view rest = query_;
    const auto statement = database_.prepare_statement(rest);
    if (!statement) return classify_prepare_error(statement.error());
    sqlite3_stmt* compiled = statement->get();
    if (compiled == nullptr) return make_error(FailureCode::syntax, "the text has no SQL statement");
    if (!is_select_ || sqlite3_stmt_readonly(compiled) == 0 || sqlite3_stmt_isexplain(compiled) != 0 ||
        has_statement(rest))
      return make_error(FailureCode::not_allowed, read_only_message);
    if (sqlite3_bind_parameter_count(compiled) > 0)
      return make_error(FailureCode::not_allowed, "the query has a parameter; write its value in the query");
    if (may_hide_read() && !opens_only_declared_tables(sqlite3_sql(compiled)))
      return make_error(FailureCode::not_allowed, "the query reads a table that is not one of the declared tables");
    if (run_to_completion(compiled)) return {};
    const std::string message = escape_for_display(sqlite3_errmsg(database_.get_connection()), max_message_length);
    return make_error(FailureCode::sample_failed, "the query fails on the sample rows: " + message);
  }

 private:
  static int authorize_action(void* self, int action, const char* table, const char* name, const char*, const char*) {
    auto& check = *static_cast<QueryCheck*>(self);
    if (check.is_allowed(action, table == nullptr ? "" : table, name == nullptr ? "" : name)) return SQLITE_OK;
    // This is called from C, so it copies the name without allocating.
    if (check.denied_action_ == 0) {
      check.denied_action_ = action;
      const std::string_view denied_name = action == SQLITE_FUNCTION ? name : action == SQLITE_READ ? table : "";
      denied_name.copy(check.denied_name_, sizeof check.denied_name_ - 1);
    }
    return SQLITE_DENY;
  }

  /// `name` is a column's or a function's.
  bool is_allowed(int action, std::string_view table, std::string_view name) {
    switch (action) {
      case SQLITE_SELECT: is_select_ = true; return true;
      case SQLITE_RECURSIVE: return true;
      case SQLITE_FUNCTION: return contains_token(allowed_functions, name);
      case SQLITE_READ:
        if (database_.find_relation(table) != nullptr || contains_token(allowed_table_functions, table)) return true;
        // A read of no column looks the same for an internal table and for a common table expression.
        has_unresolved_read_ = has_unresolved_read_ || name.empty();
        return name.empty();
      default: return false;
    }
  }

  bool has_statement(std::string_view text) const {
    while (!(text = ascii::trim_start(text)).empty()) {
      const auto statement = database_.prepare_statement(text);
      if (!statement || *statement != nullptr) return true;
    }
    return false;
  }

  /// SQLite does not call the authorizer for the columns that USING or NATURAL compares.
  bool may_hide_read() const {
    return has_unresolved_read_ || contains_ignoring_case(query_, "using") || contains_ignoring_case(query_, "natural");
  }

  bool opens_only_declared_tables(std::string_view statement_text) const {
    const std::string explain = fmt::format("EXPLAIN {}", statement_text);
    std::string_view text = explain;
    const auto listing = database_.prepare_statement(text);
    if (!listing) return false;
    enum Column { opcode = 1, root_page = 3, database_index = 4 };
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(listing->get())) == SQLITE_ROW) {
      if (!contains_token("OpenRead ReopenIdx", get_column_text(listing->get(), opcode))) continue;
      if (sqlite3_column_int(listing->get(), database_index) != 0 ||
          !database_.is_declared_root_page(sqlite3_column_int(listing->get(), root_page)))
        return false;
    }
    return code == SQLITE_DONE;
  }

  std::unexpected<Error> classify_prepare_error(std::string_view sqlite_message) const {
    if (denied_action_ == SQLITE_FUNCTION || denied_action_ == SQLITE_READ) {
      return make_error(FailureCode::not_allowed,
                        fmt::format("the {} `{}` is not allowed", denied_action_ == SQLITE_READ ? "table" : "function",
                                    escape_for_display(denied_name_)));
    }
    if (denied_action_ != 0) return make_error(FailureCode::not_allowed, read_only_message);
    const std::string message = escape_for_display(sqlite_message, max_message_length);
    const std::string_view name = std::string_view(message).substr(message.find_last_of(":.") + 1);
    if (message.starts_with("no such column"))
      return make_error(FailureCode::unknown_name, message + suggest_column(name));
    NearestName nearest(name);
    if (message.starts_with("no such table")) {
      for (const Relation& relation : database_.get_relations()) nearest.add_candidate(relation.name);
      return make_error(FailureCode::unknown_name, message + nearest.format_hint());
    }
    if (message.starts_with("no such function"))
      return make_error(FailureCode::unknown_function, message + suggest_function(name));
    return make_error(message.starts_with("wrong number of arg") ? FailureCode::wrong_arguments : FailureCode::syntax,
                      message);
  }

  std::string suggest_function(std::string_view name) const {
    for (const DialectHint& hint : dialect_hints) {
      if (contains_token(hint.functions, to_lower(ascii::trim_start(name))))
        return fmt::format("; in SQLite, use {}", hint.replacement);
    }
    // An older SQLite lacks some of the allowed functions.
    std::string_view listing_text = "PRAGMA function_list";
    sqlite3_set_authorizer(database_.get_connection(), nullptr, nullptr);
    const auto listing = database_.prepare_statement(listing_text);
    std::set<std::string, std::less<>> defined_functions;
    while (listing && sqlite3_step(listing->get()) == SQLITE_ROW)
      defined_functions.emplace(get_column_text(listing->get(), 0));
    NearestName nearest(name);
    for (const auto token : std::views::split(allowed_functions, ' ')) {
      const std::string_view function(token.begin(), token.end());
      if (defined_functions.contains(function)) nearest.add_candidate(function);
    }
    return nearest.format_hint();
  }

  std::string suggest_column(std::string_view name) const {
    NearestName nearest(name);
    // A tie goes to the earlier candidate, so the tables that the query mentions come first.
    for (const bool is_mentioned : {true, false}) {
      for (const Relation& relation : database_.get_relations()) {
        if (contains_ignoring_case(query_, relation.name) != is_mentioned) continue;
        for (const std::string& column : relation.columns) nearest.add_candidate(column, relation.name);
      }
    }
    const bool is_quoted = query_.contains(fmt::format("\"{}\"", ascii::trim_start(name)));
    return nearest.format_hint() + (is_quoted ? "; write a string in single quotes" : "");
  }

  const Database& database_;
  std::string_view query_;
  bool is_select_ = false;
  bool has_unresolved_read_ = false;
  /// The first action that was denied, or 0.
  int denied_action_ = 0;
  char denied_name_[64] = {};
};

}  // namespace

std::expected<void, Error> check_query(const Database& database, std::string_view query, Budget& budget,
                                       const Limits& limits) {
  if (query.size() > Database::max_query_bytes) {
    return make_error(FailureCode::size, fmt::format("the query has {} bytes, and the limit is {}", query.size(),
                                                     Database::max_query_bytes));
  }
  // SQLite would ignore the text after it, which another consumer may not.
  if (query.contains('\0')) return make_error(FailureCode::syntax, "the query has a NUL character");
  const ResourceMeter meter(budget.get_remaining_steps(),
                            compute_budget(limits.memory, limits.memory_per_byte, database.get_source().size()));
  auto result = QueryCheck(database, query).run_query();
  budget.charge(meter.get_used_steps());
  if (auto limit_error = meter.get_limit_error()) return std::unexpected(std::move(*limit_error));
  return result;
}

}  // namespace gatelang::runtime::sql
