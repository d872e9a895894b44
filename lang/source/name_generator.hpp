#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

namespace gatelang::lang {

/// Generates distinct names for the declarations of a generated rule file or schema.
class UniqueNameGenerator {
 public:
  /// Returns `requested` if it is unused, and otherwise `requested` with a numeric suffix that starts at 2.
  std::string reserve_name(const std::string& requested) {
    std::size_t& suffix = last_suffixes_[requested];
    if (++suffix == 1) return requested;
    while (!last_suffixes_.try_emplace(requested + std::to_string(suffix), 1).second) ++suffix;
    return requested + std::to_string(suffix);
  }

 private:
  std::unordered_map<std::string, std::size_t> last_suffixes_;
};

}  // namespace gatelang::lang
