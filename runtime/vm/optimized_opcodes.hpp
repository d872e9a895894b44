#pragma once

// The opcodes that only the optimiser writes. Each replaces the opcode of one instruction, whose operands stay as they
// are. The instructions after it also stay, so every jump target, handler and diagnostic remains valid.

// clang-format off

// X(name, placement, original): a faster form of the opcode `original`.
#define GATELANG_SPECIALIZED_OPCODES(X)                                                                                \
  /* Runs the RecordPlan c. Continues at its end, or at the first check that it cannot decide. */                      \
  X(check_record, outlined, unpack)                                                                                    \
  /* Runs the ListPlan c. Continues after the loop, or enters it at the first element that it cannot decide. */        \
  X(check_list, outlined, loop_begin)                                                                                  \
  /* Calls `len`, inline for a list. */                                                                                \
  X(call_len, inlined, call_builtin)                                                                                   \
  /* Calls `blank`, inline for a string. */                                                                            \
  X(call_blank, inlined, call_builtin)

// X(name, placement, components...): a superinstruction, which runs its components with no dispatch between them, and
// stops at one that branches or fails. `append` and `jump` continue at their target. The first match in this list wins.
#define GATELANG_SUPERINSTRUCTIONS(X)                                                                                  \
  X(compare_constant, inlined, load_constant, jump_compare)                                                            \
  X(compare_length, inlined, call_len, load_constant, jump_compare)                                                    \
  X(compare_field, inlined, get_field, load_constant, jump_compare)                                                    \
  X(compare_sum, inlined, add, jump_compare)                                                                           \
  X(compare_product, inlined, multiply, jump_compare)                                                                  \
  X(branch_if_blank, inlined, call_blank, jump_if_true)                                                                \
  X(branch_unless_blank, inlined, call_blank, jump_if_false)                                                           \
  X(branch_if_contains, inlined, load_constant, contains, jump_if_true)                                                \
  X(branch_unless_contains, inlined, load_constant, contains, jump_if_false)                                           \
  X(coalesce_field, inlined, get_field, jump_if_kind)                                                                  \
  X(call_with_constant, inlined, move, load_constant, call_builtin)                                                    \
  X(return_record, framing, make_record, return_value)                                                                 \
  X(check_guarded_list, inlined, checkpoint, check_list)                                                               \
  X(begin_guarded_list, framing, checkpoint, loop_begin, loop_next, checkpoint, call)                                  \
  X(begin_guarded_calls, framing, loop_begin, loop_next, checkpoint, call)                                             \
  X(begin_calls, framing, loop_begin, loop_next, call)                                                                 \
  X(begin_iteration, inlined, loop_begin, loop_next)                                                                   \
  X(append_and_call_guarded, framing, append, loop_next, checkpoint, call)                                             \
  X(append_and_call, framing, append, loop_next, call)                                                                 \
  X(append_and_map_field, inlined, append, loop_next, get_field, jump_if_kind)                                         \
  X(append_and_iterate, inlined, append, loop_next)                                                                    \
  X(jump_and_iterate, inlined, jump, loop_next)

// clang-format on
