#pragma once

#include <string>
#include <string_view>

namespace gatelang::runtime {

/// Rejoins a surrogate pair that a server has split between two events. Each event alone is not valid Unicode.
class SurrogateJoiner {
 public:
  /// Returns `json` with the held high surrogate before the first string that starts with a low one, and without a
  /// high surrogate that ends a string, which is then held.
  std::string join_surrogates(std::string_view json);
  bool has_high_surrogate() const { return !high_surrogate_.empty(); }

 private:
  /// The escape, such as `\ud83d`.
  std::string high_surrogate_;
};

}  // namespace gatelang::runtime
