#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "emit/emitter.hpp"

namespace gatelang::lang {

struct Emitter::RecordFrame {
  const Record& record;
  CheckContext context;
  /// The first of the consecutive registers of the released fields. Each `let` has a register after them.
  Register fields;
  /// Parallel to `Record::fields`.
  std::vector<Register> field_registers = {};
  /// The register of the field that declares each variable.
  std::map<const Variable*, Register> declaring_registers = {};
  /// The rules that a later assignment can falsify. For a warning or an escalation, the register records whether it was
  /// already reported.
  std::map<const Rule*, Register> rules_to_recheck = {};
  Register any_assigned = 0;
  /// For each field that several rules assign, a register that holds the name of the rule that has assigned it.
  std::map<std::uint32_t, Register> assigning_rules = {};
  /// The handler of the field or the rule that is being emitted.
  mutable Label on_failure = {};

  Register get_register(const Field& field) const { return field_registers[record.get_slot(field)]; }
};

}  // namespace gatelang::lang
