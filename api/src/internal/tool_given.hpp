#pragma once

// The given data of a tool policy: the host's data, and the list `earlier_calls` that `Tools` maintains.

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "internal/handles.hpp"

namespace gatelang {

inline constexpr std::string_view earlier_calls_key = "earlier_calls";

bool uses_earlier_calls(const Guard& guard);

/// The calls of one response that were ok or escalated.
class CallHistory {
 public:
  explicit CallHistory(Given host_given) : host_given_(std::move(host_given)) {}

  const Given& get_host_given() const { return host_given_; }
  std::size_t get_call_count() const { return calls_.size(); }
  /// Copies `{name, arguments}`.
  void append_call(std::string_view name, Value arguments);
  /// Returns the host's data, with the appended calls after its own `earlier_calls`. Throws GivenError if that member
  /// is not a list, or if it is absent and a key that `guard`'s rules do not declare is a misspelling of it.
  Given make_given(const Guard& guard) const;

 private:
  Given host_given_;
  /// Owns the elements of `calls_`. Each Given that `make_given` returns shares it.
  std::shared_ptr<runtime::Arena> arena_;
  std::vector<runtime::Value> calls_;
  std::size_t byte_count_ = 0;
};

}  // namespace gatelang
