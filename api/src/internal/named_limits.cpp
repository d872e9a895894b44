#include "internal/named_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "gatelang/errors.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {

void set_limit(Limits& limits, std::string_view name, std::uint64_t value) {
  std::string known_names;
  const auto try_set = [&]<class Count>(std::string_view limit_name, Count& member) {
    if (limit_name == name)
      member = static_cast<Count>(std::min<std::uint64_t>(value, std::numeric_limits<Count>::max()));
    known_names += fmt::format("{}{}", known_names.empty() ? "" : ", ", limit_name);
    return limit_name == name;
  };
#define GATELANG_TRY_SET(member) try_set(#member, limits.member)
  const bool found = GATELANG_TRY_SET(answer_bytes) || GATELANG_TRY_SET(answer_depth) ||
                     GATELANG_TRY_SET(rule_file_bytes) || GATELANG_TRY_SET(rule_file_depth) ||
                     GATELANG_TRY_SET(formula_bytes) || GATELANG_TRY_SET(formula_depth) ||
                     GATELANG_TRY_SET(formula_steps) || GATELANG_TRY_SET(formula_memory) || GATELANG_TRY_SET(steps) ||
                     GATELANG_TRY_SET(steps_per_byte) || GATELANG_TRY_SET(memory) ||
                     GATELANG_TRY_SET(memory_per_byte) || GATELANG_TRY_SET(findings);
#undef GATELANG_TRY_SET
  if (!found) throw Error(fmt::format("there is no limit {}; the limits are {}", lang::quote_code(name), known_names));
}

}  // namespace gatelang
