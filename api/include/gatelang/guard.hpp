#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "gatelang/result.hpp"
#include "gatelang/stream.hpp"

namespace gatelang {

/// The data that the host passes with a call: one JSON object, with a key for each `given` that the guard uses.
/// It is immutable, cheap to copy, and thread-safe.
class Given {
 public:
  /// No data.
  Given() = default;
  /// Throws GivenError.
  static Given parse(std::string_view json);

  struct Data;

 private:
  friend struct HandleAccess;
  std::shared_ptr<const Data> data_;
};

/// One guard of a rule file. It is immutable, cheap to copy, and thread-safe.
///
/// Every function that takes given data throws GivenError if that data does not match the guard's declarations.
class Guard {
 public:
  std::string_view name() const;
  std::uint32_t version() const;

  /// Checks the text that a model wrote.
  Result check(std::string_view text, const Given& given = {}) const;
  /// Checks a provider's response, as JSON: its text, or the arguments of its call of `tool`.
  Result check_response(std::string_view json, const Given& given = {}, std::string_view tool = {}) const;
  /// Returns the result for a call with no response. `status` is the HTTP status, or 0 for a timeout or a lost
  /// connection.
  Result call_failed(int status, std::string_view detail = {}, const Given& given = {}) const;
  /// Starts checking an answer that arrives in parts. The stream keeps the guard and the given data alive.
  Stream stream(const Given& given = {}, const StreamOptions& options = {}) const;

  /// Returns a validated and indexed copy of `given`. This guard's checks with that copy skip the work.
  Given prepare(const Given& given) const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit Guard(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
