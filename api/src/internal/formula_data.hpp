#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/form.hpp"
#include "formula/linked_formula.hpp"
#include "gatelang/formula.hpp"

namespace gatelang {

struct Formula::Data {
  /// Owns the rules that a released formula was declared in, or the types of a deserialized one.
  std::shared_ptr<const void> rules_owner;
  lang::FunctionRegistry functions;
  /// Owns the names and the values that `form` refers to.
  runtime::Arena arena;
  lang::Form form;
  lang::LinkedFormula compiled;
  /// An input that the formula uses. A value whose kind is in `fast_path_kinds` needs no further check.
  struct UsedInput {
    std::uint32_t input_index;
    runtime::KindMask fast_path_kinds;
  };
  std::vector<UsedInput> used_inputs;
  /// An earlier formula of the same result, which this one reads directly or indirectly.
  struct Definition {
    std::string name;
    std::string text;
    const lang::Type* type;
  };
  std::vector<Definition> definitions;
  /// The type of `returns`, or null.
  const lang::Type* result_type = nullptr;
  Limits limits;
  std::optional<runtime::Days> today;
  std::optional<std::vector<std::string>> calls;
  std::string name;
  std::string path;
};

/// Compiles `text` over `data.form`, with `data.functions` and `data.limits`. Throws FormulaError.
void compile_formula_data(Formula::Data& data, std::string_view text, const lang::FormulaType& contract,
                          lang::LinkedFormula::Definitions definitions = {});

}  // namespace gatelang
