#pragma once

#include "emit/assembler.hpp"
#include "emit/expression_emitter.hpp"

namespace gatelang::lang {

/// Checks that are independent of each other, such as those of a list's elements. After one fails the others still run,
/// and the group fails at its end.
class FailureGroup {
 public:
  /// Reserves a register. If `is_enabled` is false, it emits nothing, and the first failure goes to `on_failure`.
  FailureGroup(Assembler& assembler, ExpressionEmitter& expressions, bool is_enabled, Label on_failure)
      : assembler_(assembler), is_enabled_(is_enabled), on_failure_(on_failure) {
    if (!is_enabled) return;
    status_ = assembler.reserve_registers();
    // A run that enters the recovery code after this point does so through a handler of the group, which sets
    // `status_`.
    const Assembler::RecoverySection recovery_section(assembler);
    expressions.emit_constant(status_, {});
  }

  /// Returns the handler for a check of the group that is followed by `resume`.
  Label emit_handler(Label resume) const {
    return is_enabled_ ? assembler_.emit_deferring_handler({&status_, 1}, resume) : on_failure_;
  }
  void emit_end() const {
    if (is_enabled_) assembler_.emit_jump_if_failed(status_, on_failure_);
  }

 private:
  Assembler& assembler_;
  bool is_enabled_;
  Label on_failure_;
  Register status_ = 0;
};

/// Emits `unpack`, whose handler must be the assembler's current one. If an object fails because of its keys, the
/// fields are still loaded, so control goes to `key_handler`.
inline void emit_unpack_with_key_handler(Assembler& assembler, Instruction unpack, Label key_handler) {
  const Assembler::Scope scope(assembler);
  const Label type_handler = assembler.handler;
  assembler.handler = assembler.make_label();
  unpack.flags |= std::to_underlying(UnpackFlags::report_all);
  assembler.emit(unpack);
  const Assembler::ColdSection cold_section(assembler, assembler.handler);
  assembler.emit_jump_if_kind(unpack.a, runtime::make_kind_mask(Kind::object), key_handler);
  assembler.emit_jump(type_handler);
}

}  // namespace gatelang::lang
