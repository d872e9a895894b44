#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "formula/input.hpp"
#include "ir/context.hpp"

namespace gatelang::lang {

/// Whether the field that `typed` names may hold `type_name`.
bool is_form_type_name(std::string_view type_name);

/// The inputs of a formula type. Loading again reuses its memory.
class Form {
 public:
  /// Loads the fields of `contract.input_record`, or else the records of the list `declarations`, which must outlive
  /// `inputs`. Returns a message if they are malformed.
  std::expected<void, std::string> load_inputs(const FormulaType& contract, Value declarations,
                                               runtime::Budget& budget);

  std::vector<FormulaInput> inputs;

 private:
  /// An error of these continues a sentence that names the input.
  std::expected<void, std::string> load_bounds(FormulaInput& input, Value declaration);
  std::expected<void, std::string> load_options(FormulaInput& input, Value options, bool is_select,
                                                runtime::Budget& budget);
  std::expected<void, std::string> load_default(FormulaInput& input, Value default_value);

  IrContext ir_;
};

}  // namespace gatelang::lang
