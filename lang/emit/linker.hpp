#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "emit/coverage_probes.hpp"
#include "ir/compilation_unit.hpp"
#include "vm/program.hpp"

namespace gatelang::lang {

/// Adds operands to the program's tables and returns their indexes. A `link_*` function adds each entity once.
class Linker {
 public:
  explicit Linker(runtime::Program& target, const CoverageProbes* coverage = nullptr)
      : program(target), coverage_(coverage) {}

  runtime::Program& program;
  /// Parallel to `Program::givens` and `Program::tables`.
  std::vector<const GivenDeclaration*> givens;
  std::vector<const Table*> tables;
  /// The linked functions whose procedures have no code yet.
  std::vector<const FunctionDeclaration*> pending_functions;

  template <class T>
  static std::uint32_t append(std::vector<T>& list, T entry) {
    list.push_back(std::move(entry));
    return static_cast<std::uint32_t>(list.size() - 1);
  }

  std::uint32_t add_constant(Value value) { return append(program.constants, value); }
  std::uint32_t add_procedure(std::string_view name) {
    return append(program.procedures, {program.arena.copy_text(name)});
  }
  /// `keys` must outlive the program.
  std::uint32_t link_key_table(std::span<const Value> keys);
  std::uint32_t link_record_keys(const Record& record);
  std::uint32_t link_given(const GivenDeclaration& declaration);
  std::uint32_t link_function(const FunctionDeclaration& function);
  std::uint32_t link_table(const Table& table);
  /// Returns `Instruction::no_index` if `patterns` is empty.
  std::uint32_t link_scanner(const JunkPatterns& patterns);
  const JunkPatterns& get_scanner_patterns(std::uint32_t scanner) const;

  /// Empties the linker and the program, for compiling the next formula.
  void clear();

 private:
  template <class Make>
  std::uint32_t intern_index(const void* identity, Make make);

  const CoverageProbes* coverage_;
  std::map<const void*, std::uint32_t> indexes_;
  std::map<JunkPatterns, std::uint32_t> scanners_;
  std::vector<const JunkPatterns*> scanner_patterns_;
};

}  // namespace gatelang::lang
