// Compiles and evaluates formulas.

#include "gatelang/formula.hpp"
#include "gatelang/formula_json.hpp"
#include "internal/formula_description.hpp"
#include "internal/handles.hpp"
#include "options.hpp"

namespace gatelang::node {
namespace {

napi_value compile_formula(NapiEnv js, const Arguments& args) {
  std::vector<Formula::Input> inputs;
  for (napi_value pair : js.get_elements(args[1])) {
    const std::vector<std::string> name_and_type = js.get_strings(pair);
    inputs.push_back({name_and_type.at(0), name_and_type.at(1)});
  }
  const std::string text = js.get_string(args[0]);
  return js.make_handle(Formula::compile(text, inputs, read_formula_options(js, args[2])),
                        estimate_compiled_bytes(text.size()));
}

napi_value serialize_to_json(NapiEnv js, const Arguments& args) {
  return js.make_string(serialize_formula(js.get_handle_payload<Formula>(args[0])));
}

/// Returns the handle and the description.
napi_value deserialize_from_json(NapiEnv js, const Arguments& args) {
  const FormulaOptions options = read_formula_options(js, args[1]);
  const std::string json = js.get_string(args[0]);
  const Formula formula = deserialize_formula(json, options.functions, options.today);
  return js.make_array({js.make_handle(formula, estimate_compiled_bytes(json.size())),
                        js.make_string(serialize_formula_description(formula))});
}

napi_value evaluate_formula(NapiEnv js, const Arguments& args) {
  const Evaluation evaluation = js.get_handle_payload<Formula>(args[0]).evaluate_json(js.get_bytes(args[1]));
  return js.make_tape([&](Tape& tape) { tape.put(HandleAccess::unwrap(evaluation.value())); });
}

napi_value try_evaluate_formula(NapiEnv js, const Arguments& args) {
  const auto evaluation = js.get_handle_payload<Formula>(args[0]).try_evaluate_json(js.get_bytes(args[1]));
  return js.make_tape([&](Tape& tape) {
    tape.put(runtime::Value::boolean(evaluation.has_value()));
    if (evaluation) return tape.put(HandleAccess::unwrap(evaluation->value()));
    tape.put_text(evaluation.error().code());
    tape.put_text(evaluation.error().what());
  });
}

constexpr ExportedFunction formula_table[] = {
    {"compileFormula", compile_formula},           {"serializeFormula", serialize_to_json},
    {"deserializeFormula", deserialize_from_json}, {"evaluateFormula", evaluate_formula},
    {"tryEvaluateFormula", try_evaluate_formula},
};

}  // namespace

std::span<const ExportedFunction> get_formula_exports() { return formula_table; }

}  // namespace gatelang::node
