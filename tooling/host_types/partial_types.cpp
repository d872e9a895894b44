// The types of a stream's partial value, in which any field of any record may still be missing.

#include <map>
#include <utility>
#include <vector>

#include "host_types/module.hpp"
#include "source/name_generator.hpp"

namespace gatelang::tooling::host_types {
namespace {

class PartialTypeBuilder {
 public:
  PartialTypeBuilder(Module& module, lang::UniqueNameGenerator& names) : module_(module), names_(names) {}

  void build_types() {
    for (HostGuard& guard : module_.guards) guard.partial_name = names_.reserve_name(guard.prefix + "Partial");
    const std::size_t first_index = module_.definitions.size();
    for (HostGuard& guard : module_.guards) guard.partial_output = make_partial(guard.output);
    // Converting a definition may append others.
    for (std::size_t index = first_index; index < module_.definitions.size(); ++index) {
      Definition& definition = module_.definitions[index];
      definition.target = make_partial(definition.target);
      for (HostField& field : definition.fields) {
        field.type = make_partial(field.type);
        field.is_optional = true;
      }
    }
  }

 private:
  HostType make_partial(HostType type) {
    for (HostType& operand : type.operands) operand = make_partial(std::move(operand));
    if (!type.is(HostType::Kind::named) || module_.definitions[type.definition_index].kind == Definition::Kind::set)
      return type;
    const auto [entry, is_new] = partial_indices_.try_emplace(type.definition_index, module_.definitions.size());
    if (is_new) {
      Definition copy = module_.definitions[type.definition_index];
      copy.name = names_.reserve_name("Partial" + copy.name);
      module_.definitions.push_back(std::move(copy));
    }
    type.definition_index = entry->second;
    return type;
  }

  Module& module_;
  lang::UniqueNameGenerator& names_;
  /// From the index of a definition to that of its partial copy.
  std::map<std::size_t, std::size_t> partial_indices_;
};

}  // namespace

void add_partial_types(Module& module, lang::UniqueNameGenerator& names) {
  PartialTypeBuilder(module, names).build_types();
}

}  // namespace gatelang::tooling::host_types
