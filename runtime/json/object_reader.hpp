#pragma once

// Reads the small JSON documents that hosts store or write: counters, accounts and plans.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/money.hpp"
#include "memory/arena.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// Reads one object of a document. An invalid member throws `std::invalid_argument` with its path.
class ObjectReader {
 public:
  /// Parses a document. `document_name` is the root of the path in error messages.
  static ObjectReader parse(std::string_view json, std::string document_name, Arena& arena);

  /// Throws for any key that is not in `keys`, so that a misspelled key is not ignored.
  void require_known_keys(std::initializer_list<std::string_view> keys) const;
  /// Null counts as missing.
  bool has_member(std::string_view key) const { return !object_.find(key).is_null_or_absent(); }

  std::string_view get_string(std::string_view key) const;
  std::uint64_t get_count(std::string_view key, std::uint64_t max_value = INT64_MAX) const;
  /// Accepts a number, or a string that contains one.
  Money get_money(std::string_view key) const;
  ObjectReader get_object(std::string_view key) const;
  std::vector<ObjectReader> get_objects(std::string_view key) const;

  [[noreturn]] void throw_invalid_member(std::string_view key, std::string_view reason) const;

 private:
  ObjectReader(Value object, std::string path);

  Value object_;
  std::string path_;
};

}  // namespace gatelang::runtime
