#pragma once

#include <algorithm>
#include <ranges>
#include <string_view>

namespace gatelang::runtime {

/// Whether `token` is one of the space-separated tokens in `list`. An empty `token` never is.
constexpr bool contains_token(std::string_view list, std::string_view token) {
  const auto matches = [&](auto&& candidate) { return std::string_view(candidate.begin(), candidate.end()) == token; };
  return !token.empty() && std::ranges::any_of(std::views::split(list, ' '), matches);
}

}  // namespace gatelang::runtime
