#include "ir/compile_options.hpp"

#include <algorithm>

namespace gatelang::lang {

const runtime::Builtin* FunctionRegistry::find(std::string_view name) const {
  for (const std::span<const runtime::Builtin> table : {host, standard}) {
    const auto found = std::ranges::lower_bound(table, name, {}, &runtime::Builtin::name);
    if (found != table.end() && found->name == name) return &*found;
  }
  return nullptr;
}

}  // namespace gatelang::lang
