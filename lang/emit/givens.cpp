// The unpacking of the object that holds the given data.

#include <unordered_set>

#include "emit/emitter.hpp"

namespace gatelang::lang {

Register Emitter::emit_unpack_givens(std::span<const GivenDeclaration* const> used) {
  std::vector<Value> keys;
  std::unordered_set<std::string_view> seen;
  const auto add_key = [&](const GivenDeclaration& given) {
    if (seen.insert(given.key.text()).second) keys.push_back(given.key);
  };
  for (const GivenDeclaration* given : used) add_key(*given);
  // The key of a given that only other guards use is not a misspelling.
  for (const Declaration* declaration : options_.declarations) {
    if (declaration->given != nullptr) add_key(*declaration->given);
  }
  const std::uint32_t key_table =
      linker_.link_key_table(linker_.program.arena.copy_array(std::span<const Value>(keys)));
  for (std::size_t index = 0; index < keys.size(); ++index) {
    linker_.program.key_tables[key_table].set_role(index, index >= used.size()    ? runtime::KeyRole::unused
                                                          : used[index]->optional ? runtime::KeyRole::optional
                                                                                  : runtime::KeyRole::required);
  }
  const Register first = assembler_.reserve_registers(keys.size());
  assembler_.emit(
      {Opcode::unpack, UnpackFlags::ignore_unknown | UnpackFlags::reject_misspelling, 0, first, 0, key_table});
  return first;
}

}  // namespace gatelang::lang
