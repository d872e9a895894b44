#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "memory/budget.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

/// The argument of `links in`. URLs compare after RFC 3986 normalization, without the fragment.
class UrlList {
 public:
  /// Elements that are not strings are ignored, and a value that is not a list allows no URL.
  explicit UrlList(Value urls) : urls_(urls.is(Kind::list) ? urls : Value::list(nullptr, 0)) {}

  bool contains(std::string_view url, Budget& budget);

 private:
  Value urls_;
  /// Whether normalization changes none of them. It is computed on first use.
  std::optional<bool> are_urls_plain_;
  /// Built on first use.
  std::optional<std::unordered_set<std::string>> normalized_urls_;
};

}  // namespace gatelang::runtime
