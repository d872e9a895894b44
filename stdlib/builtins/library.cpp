#include "builtins/library.hpp"

#include <vector>

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {

std::span<const Builtin> get_builtins() {
  static const std::vector<Builtin> sorted = [] {
    std::vector<Builtin> all;
    for (const auto table : {get_aggregate_builtins(), get_date_builtins(), get_format_builtins(), get_list_builtins(),
                             get_number_builtins(), get_math_builtins(), get_date_parsing_builtins(),
                             get_number_parsing_builtins(), get_path_builtins(), get_pattern_builtins(),
                             get_padding_builtins(), get_sequence_builtins(), get_text_builtins()}) {
      all.insert(all.end(), table.begin(), table.end());
    }
    std::ranges::sort(all, {}, &Builtin::name);
    return all;
  }();
  return sorted;
}

}  // namespace gatelang::stdlib
