#pragma once

// The opcodes that the emitter writes. This list generates the enum, the handler declarations, the dispatch loop and
// the OpcodeInfo table, which the disassembler, the verifier and the emitter's dependency analysis read. The
// optimiser's opcodes are in optimized_opcodes.hpp.
//
// X(name, placement, flags, a, b, c, operand, flow)
//   placement  `inlined` into the dispatch loop, `framing` (inlined, and changes the call frame) or `outlined`
//   flags      the type of `Instruction::flags`, from flags.hpp
//   a, b, c    the FieldType of each 16-bit field, from instruction.hpp
//   operand    the OperandType of the 32-bit field
//   flow       the ControlFlow

// clang-format off
#define GATELANG_OPCODES(X)                                                                                            \
  /* ---- Control flow ---- */                                                                                         \
  /* Leaves the dispatch loop. It appears in no procedure. */                                                          \
  X(stop, inlined, NoFlags, none, none, none, none, exits)                                                             \
  /* a = procedure(a). The callee's registers start at b. */                                                           \
  X(call, framing, NoFlags, reg, frame, none, procedure, may_fail)                                                     \
  /* Returns a to the caller. */                                                                                       \
  X(return_value, framing, NoFlags, reg, none, none, none, exits)                                                      \
  /* Fails the caller's `call`. */                                                                                     \
  X(unwind, framing, NoFlags, none, none, none, none, exits)                                                           \
  /* Jumps. */                                                                                                         \
  X(jump, inlined, NoFlags, none, none, none, target, exits)                                                           \
  /* Jumps if a is true. Fails if a is not a bool. */                                                                  \
  X(jump_if_true, inlined, NoFlags, reg, none, none, target, may_fail)                                                 \
  /* Jumps if a is false. Fails if a is not a bool. */                                                                 \
  X(jump_if_false, inlined, NoFlags, reg, none, none, target, may_fail)                                                \
  /* Jumps if the kind of a is in c. */                                                                                \
  X(jump_if_kind, inlined, NoFlags, reg, none, kinds, target, continues)                                               \
  /* Jumps if a is a blank string. */                                                                                  \
  X(jump_if_blank, outlined, NoFlags, reg, none, none, target, continues)                                              \
  /* Jumps if the string a starts like the JSON of a kind in c. */                                                     \
  X(jump_if_encoded_json, outlined, NoFlags, reg, none, kinds, target, continues)                                      \
  /* Jumps if the ordering of b and c is in the flags. */                                                              \
  X(jump_compare, inlined, CompareFlags, none, reg, reg, target, may_fail)                                             \
  /* ---- Loops ---- */                                                                                                \
  /* Starts the loop a over the container b. */                                                                        \
  X(loop_begin, inlined, LoopFlags, loop, reg, plan, none, may_fail)                                                   \
  /* b = the next element of the loop a, and charges c steps. Jumps after the last element. */                         \
  X(loop_next, inlined, LoopFlags, loop, element, number, target, continues)                                           \
  /* Appends b to the output of the loop a, and jumps. */                                                              \
  X(append, inlined, AppendFlags, loop, reg, none, target, exits)                                                      \
  /* Appends the value b, unless it is absent, under the key b + 1 to the output of the loop a, and jumps. */          \
  X(append_member, outlined, NoFlags, loop, pair, none, target, exits)                                                 \
  /* ---- Expressions ---- */                                                                                          \
  /* a = constant. */                                                                                                  \
  X(load_constant, inlined, NoFlags, reg, none, none, constant, continues)                                             \
  /* a = b. */                                                                                                         \
  X(move, inlined, NoFlags, reg, reg, none, none, continues)                                                           \
  /* a = given. */                                                                                                     \
  X(load_given, inlined, NoFlags, reg, none, none, given, continues)                                                   \
  /* a = b + c, for numbers, strings or lists. */                                                                      \
  X(add, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                              \
  /* a = b - c. */                                                                                                     \
  X(subtract, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                         \
  /* a = b * c. */                                                                                                     \
  X(multiply, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                         \
  /* a = b / c. */                                                                                                     \
  X(divide, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                           \
  /* a = b % c. */                                                                                                     \
  X(remainder, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                        \
  /* a = b ** c. */                                                                                                    \
  X(power, inlined, NoFlags, reg, reg, reg, none, may_fail)                                                            \
  /* a = -b. */                                                                                                        \
  X(negate, outlined, NoFlags, reg, reg, none, none, may_fail)                                                         \
  /* a = whether b is an element or a key of c. */                                                                     \
  X(contains, outlined, NoFlags, reg, reg, reg, key_function, may_fail)                                                \
  /* a = whether b is in the key table. */                                                                             \
  X(in_set, outlined, NoFlags, reg, reg, none, key_table, continues)                                                   \
  /* a = whether the string b matches the pattern. */                                                                  \
  X(match_pattern, outlined, NoFlags, reg, reg, none, pattern, may_fail)                                               \
  /* a = the member of b whose key is the constant. c is its likely index. */                                          \
  X(get_field, inlined, AccessFlags, reg, reg, number, constant, may_fail)                                             \
  /* a = b[c]. */                                                                                                      \
  X(get_element, inlined, AccessFlags, reg, reg, reg, none, may_fail)                                                  \
  /* a = the list of the c registers from b. */                                                                        \
  X(make_list, outlined, NoFlags, reg, span, number, none, continues)                                                  \
  /* a = the object of the registers from b, under the table's keys. */                                                \
  X(make_record, inlined, NoFlags, reg, fields, none, key_table, continues)                                            \
  /* a = the c registers from b, formatted and concatenated. */                                                        \
  X(concatenate, outlined, NoFlags, reg, span, number, none, may_fail)                                                 \
  /* a = builtin(the c registers from b). */                                                                           \
  X(call_builtin, outlined, NoFlags, reg, span, number, builtin, may_fail)                                             \
  /* ---- Type checks, which coerce a in place ---- */                                                                 \
  /* Jumps if a is absent. Coercion makes null absent. */                                                              \
  X(skip_optional, inlined, CoerceFlags, reg, none, none, target, continues)                                           \
  /* Checks that the kind of a is in c. */                                                                             \
  X(check_kind, inlined, NoFlags, reg, none, kinds, none, may_fail)                                                    \
  /* Fast path for the c fields from a. The handler has their full checks; no failure is recorded. */                  \
  X(check_kinds, inlined, NoFlags, span, none, number, kind_masks, may_fail)                                           \
  /* Checks that a is a string, and scans it for junk. */                                                              \
  X(check_string, inlined, StringFlags, reg, none, none, optional_scanner, may_fail)                                   \
  /* Checks that a is a number in the range. */                                                                        \
  X(check_number, inlined, NumberFlags, reg, none, none, range, may_fail)                                              \
  /* Checks that a is a bool. */                                                                                       \
  X(check_bool, inlined, CoerceFlags, reg, none, none, none, may_fail)                                                 \
  /* If a is the string "null", sets it to null and jumps. */                                                          \
  X(coerce_null, outlined, NoFlags, reg, none, none, target, continues)                                                \
  /* Checks that a is a date. */                                                                                       \
  X(check_date, outlined, CoerceFlags, reg, none, none, none, may_fail)                                                \
  /* Checks that a is in the key table. */                                                                             \
  X(check_member, inlined, CoerceFlags, reg, none, none, key_table, may_fail)                                          \
  /* Checks that a is an id in the table. b = its row. */                                                              \
  X(check_ref, inlined, NoFlags, reg, reg, none, table, may_fail)                                                      \
  /* Checks that the string a matches the pattern. */                                                                  \
  X(check_pattern, inlined, NoFlags, reg, none, none, pattern, may_fail)                                               \
  /* Checks that the size of the string or container a is in the range. */                                             \
  X(check_size, outlined, NoFlags, reg, none, none, range, may_fail)                                                   \
  /* Scans every string and key within a for junk. */                                                                  \
  X(check_junk, outlined, NoFlags, reg, none, none, scanner, may_fail)                                                 \
  /* Validates and copies the formula a. From b: its inputs, examples, name and the preceding list elements. */        \
  X(check_formula, outlined, NoFlags, reg, span, number, formula, may_fail)                                            \
  /* Validates the string a. The c registers from b are the arguments, and then the binding, which it sets. */         \
  X(validate_string, outlined, ValidationFlags, reg, span, number, string_validator, may_fail)                         \
  /* Checks that a is an object, and copies its fields to the registers from b. */                                     \
  X(unpack, inlined, UnpackFlags, reg, fields, plan, key_table, may_fail)                                              \
  /* Records a finding if a, the model's value for a computed field, is present. */                                    \
  X(report_computed_field, inlined, NoFlags, reg, none, none, none, continues)                                         \
  /* ---- Lists. A dropped element is an absent value (a hole) until `compact` ---- */                                 \
  /* Checks that the elements of a differ, or their members under the constant key, at the likely index c. */          \
  X(check_unique, outlined, UniqueFlags, reg, reg, number, optional_constant, may_fail)                                \
  /* Gives a one element per table row, by the id at the likely index c. Goes to the handler if it has holes. */       \
  X(align_rows, outlined, AlignFlags, reg, none, number, table, may_fail)                                              \
  /* b = the id of the current row of the loop a. Records a `missing_row` failure, and continues. */                   \
  X(record_missing_row, outlined, NoFlags, loop, reg, none, table, continues)                                          \
  /* Removes the holes from a. */                                                                                      \
  X(compact, inlined, NoFlags, reg, none, none, none, continues)                                                       \
  /* ---- JSON Schema. Marks record which children of a container have been evaluated ---- */                          \
  /* Checks that the number a is a multiple of the constant. */                                                        \
  X(check_multiple, outlined, NoFlags, reg, none, none, constant, may_fail)                                            \
  /* Checks that the string a has the format c. */                                                                     \
  X(check_format, outlined, FormatFlags, reg, none, format, none, may_fail)                                            \
  /* a = empty marks for the children of b. */                                                                         \
  X(begin_marks, outlined, NoFlags, reg, reg, none, none, continues)                                                   \
  /* Marks, in a, the current element of the loop b. */                                                                \
  X(set_mark, outlined, NoFlags, reg, loop, none, none, continues)                                                     \
  /* Adds the marks b to a. */                                                                                         \
  X(merge_marks, outlined, NoFlags, reg, reg, none, none, continues)                                                   \
  /* Jumps if the current element of the loop b is marked in a. */                                                     \
  X(jump_if_marked, outlined, NoFlags, reg, loop, none, target, continues)                                             \
  /* Appends the members of b to the object a. */                                                                      \
  X(merge_objects, outlined, NoFlags, reg, reg, none, none, continues)                                                 \
  /* ---- Given data ---- */                                                                                           \
  /* given = a. */                                                                                                     \
  X(set_given, inlined, NoFlags, reg, none, none, output_given, continues)                                             \
  /* table = the index of the rows in the list a. */                                                                   \
  X(index_table, outlined, NoFlags, reg, none, none, output_table, may_fail)                                           \
  /* ---- Failures and findings ---- */                                                                                \
  /* Records the failure of b that the DiagnosticInfo describes. Its message quotes the registers from a. */           \
  X(fail, outlined, FailFlags, message_values, reg, none, none, fails)                                                 \
  /* a = the finding count, and a + 1 = b. */                                                                          \
  X(checkpoint, inlined, NoFlags, pair, reg, none, none, continues)                                                    \
  /* Discards the findings recorded since the checkpoint a. */                                                         \
  X(rollback, outlined, NoFlags, reg, none, none, none, continues)                                                     \
  /* Records the last failure as a finding: the Action in the flags replaced b with a. */                              \
  X(report, outlined, Action, reg, reg, none, none, continues)                                                         \
  /* Records the last failure as an unhandled one, marks a as failed, and jumps into the recovery code. */             \
  X(defer_failure, outlined, NoFlags, reg, none, none, target, exits)                                                  \
  /* Jumps if a is marked as failed. */                                                                                \
  X(jump_if_failed, outlined, NoFlags, reg, none, none, target, continues)                                             \
  /* Fails because of the failures that `defer_failure` has recorded. */                                               \
  X(fail_deferred, outlined, NoFlags, none, none, none, none, fails)                                                   \
  /* Pushes a copy of the last failure, before a conversion. */                                                        \
  X(push_failure, outlined, NoFlags, none, none, none, none, continues)                                                \
  /* Pops that copy, which becomes the last failure again. */                                                          \
  X(pop_failure, outlined, PopFlags, none, none, none, none, continues)                                                \
  /* ---- Instrumentation ---- */                                                                                      \
  /* Appends a finding that has only a code, the constant. It is emitted only to measure coverage. */                  \
  X(record_probe, outlined, NoFlags, none, none, none, constant, continues)                                            \
  /* Runs the opcode in `Program::replaced_opcodes` without its fast path, with that opcode's operands. */             \
  X(run_reference, outlined, NoFlags, none, none, none, none, may_fail)
// clang-format on
