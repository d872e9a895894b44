#include "sql/query_validator.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "sql/database.hpp"
#include "sql/query_check.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

using sql::Database;

/// The databases that no thread is using, most recently used first.
class DatabaseCache {
 public:
  static DatabaseCache& get_instance() {
    // It is never destroyed, because a check may run during static destruction.
    static auto* const cache = new DatabaseCache;
    return *cache;
  }

  /// Loading has a budget of its own, so that an answer's budget does not depend on the state of the cache.
  std::expected<std::unique_ptr<Database>, sql::Error> acquire_database(std::string_view tables, const Limits& limits) {
    {
      const std::scoped_lock lock(mutex_);
      const auto entry = std::ranges::find(databases_, tables, &Database::get_source);
      if (entry != databases_.end()) {
        std::unique_ptr<Database> database = std::move(*entry);
        databases_.erase(entry);
        return database;
      }
    }
    return Database::load_tables(tables, limits);
  }

  void release_database(std::unique_ptr<Database> database) {
    const std::scoped_lock lock(mutex_);
    databases_.push_front(std::move(database));
    if (databases_.size() > max_databases) databases_.pop_back();
  }

 private:
  static constexpr std::size_t max_databases = 32;

  std::mutex mutex_;
  std::deque<std::unique_ptr<Database>> databases_;
};

/// Returns null after recording a failure.
std::unique_ptr<Database> acquire_database(const StringValidation& validation, Value tables) {
  validation.environment.budget.charge_bytes(tables.size());
  auto database = DatabaseCache::get_instance().acquire_database(tables.text(), *validation.environment.limits);
  if (database) return std::move(*database);
  validation.fail({Gate::sandbox, database.error().code},
                  "the SQL tables cannot be loaded: " + database.error().message);
  return nullptr;
}

class TablesValidator final : public StringValidator {
 public:
  bool validate_string(const StringValidation& validation) const override {
    std::unique_ptr<Database> database = acquire_database(validation, validation.text);
    if (database == nullptr) return false;
    DatabaseCache::get_instance().release_database(std::move(database));
    return true;
  }
};

class QueryValidator final : public StringValidator {
 public:
  bool validate_string(const StringValidation& validation) const override {
    const Value tables = validation.arguments.front();
    if (!tables.is(Kind::string)) return validation.fail(FailureCode::bad_input, "the SQL tables are not a string");
    std::unique_ptr<Database> database = acquire_database(validation, tables);
    if (database == nullptr) return false;
    Environment& environment = validation.environment;
    const auto checked = sql::check_query(*database, validation.text.text(), environment.budget, *environment.limits);
    // A failed allocation may have discarded the parsed schema, so that database is not reused.
    const bool exceeds_limit = !checked && get_gate(checked.error().code) == Gate::limit;
    if (!exceeds_limit) DatabaseCache::get_instance().release_database(std::move(database));
    if (checked) return true;
    validation.fail({Gate::sandbox, checked.error().code}, checked.error().message);
    if (exceeds_limit) throw SandboxLimitExceeded{};
    return false;
  }
};

}  // namespace

std::shared_ptr<const StringValidator> make_query_validator() { return std::make_shared<QueryValidator>(); }
std::shared_ptr<const StringValidator> make_tables_validator() { return std::make_shared<TablesValidator>(); }

}  // namespace gatelang::runtime
