// Rules, guards, results, formulas, schemas and tools.

#include <vector>

#include "handles.hpp"
#include "internal/formula_description.hpp"
#include "json/stream_writer.hpp"

using namespace gatelang;
using namespace gatelang::c;

namespace {

std::string serialize_names(const std::vector<std::string_view>& names) {
  std::string json;
  runtime::JsonWriter writer(json);
  writer.begin_array();
  for (const std::string_view name : names) writer.write_value(name);
  writer.end_array();
  return json;
}

}  // namespace

gatelang_rules* gatelang_load(const char* path, const gatelang_options* options, gatelang_error** error) {
  return make_handle<gatelang_rules>(
      error, [&] { return LiveRules(require_non_null(path, "path"), get_payload_or_default(options)); });
}

gatelang_rules* gatelang_compile(const char* text, size_t size, const char* name, const gatelang_options* options,
                                 gatelang_error** error) {
  return make_handle<gatelang_rules>(error, [&] {
    return LiveRules(Rules::compile(make_string_view(text, size), name != nullptr ? name : "<rules>",
                                    get_payload_or_default(options)));
  });
}

gatelang_rules* gatelang_from_schema(const char* json, size_t size, const gatelang_options* options,
                                     gatelang_error** error) {
  return make_handle<gatelang_rules>(error, [&] {
    return LiveRules(Rules::from_schema(make_string_view(json, size), "<schema>", get_payload_or_default(options)));
  });
}

bool gatelang_reload(gatelang_rules* rules, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_payload(rules).reload(); });
}

bool gatelang_replace(gatelang_rules* rules, const gatelang_rules* newer, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_payload(rules).replace(get_payload(newer).current()); });
}

gatelang_guard* gatelang_guard_named(const gatelang_rules* rules, const char* name, gatelang_error** error) {
  return make_handle<gatelang_guard>(error, [&] { return get_payload(rules).guard(make_optional_view(name)); });
}

gatelang_text* gatelang_rules_get_guard_names(const gatelang_rules* rules, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return serialize_names(get_payload(rules).current().guard_names()); });
}

gatelang_view gatelang_guard_get_name(const gatelang_guard* guard) {
  return make_c_view(guard != nullptr ? guard->payload.name() : "");
}

uint32_t gatelang_guard_get_version(const gatelang_guard* guard) {
  return guard != nullptr ? guard->payload.version() : 0;
}

gatelang_given* gatelang_given_parse(const char* json, size_t size, gatelang_error** error) {
  return make_handle<gatelang_given>(error, [&] { return Given::parse(make_string_view(json, size)); });
}

gatelang_given* gatelang_prepare(const gatelang_guard* guard, const gatelang_given* given, gatelang_error** error) {
  return make_handle<gatelang_given>(error, [&] { return get_payload(guard).prepare(get_payload_or_default(given)); });
}

gatelang_result* gatelang_check(const gatelang_guard* guard, const char* text, size_t size, const gatelang_given* given,
                                gatelang_error** error) {
  return make_handle<gatelang_result>(
      error, [&] { return get_payload(guard).check(make_string_view(text, size), get_payload_or_default(given)); });
}

gatelang_result* gatelang_check_response(const gatelang_guard* guard, const char* json, size_t size,
                                         const gatelang_given* given, const char* tool, gatelang_error** error) {
  return make_handle<gatelang_result>(error, [&] {
    return get_payload(guard).check_response(make_string_view(json, size), get_payload_or_default(given),
                                             make_optional_view(tool));
  });
}

gatelang_result* gatelang_call_failed(const gatelang_guard* guard, int status, const char* detail,
                                      const gatelang_given* given, gatelang_error** error) {
  return make_handle<gatelang_result>(error, [&] {
    return get_payload(guard).call_failed(status, make_optional_view(detail), get_payload_or_default(given));
  });
}

bool gatelang_result_ok(const gatelang_result* result) { return result != nullptr && result->payload.ok(); }
bool gatelang_result_retry(const gatelang_result* result) { return result != nullptr && result->payload.retry(); }

gatelang_view gatelang_result_outcome(const gatelang_result* result) {
  return make_c_view(result != nullptr ? name(result->payload.outcome()) : "");
}

gatelang_view gatelang_result_gate(const gatelang_result* result) {
  return make_c_view(result != nullptr ? name(result->payload.gate()) : "");
}

gatelang_view gatelang_result_code(const gatelang_result* result) {
  return make_c_view(result != nullptr ? result->payload.code() : "");
}

gatelang_text* gatelang_result_value(const gatelang_result* result, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(result).value().json(); });
}

gatelang_text* gatelang_result_json(const gatelang_result* result, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(result).json(); });
}

gatelang_text* gatelang_result_get_feedback(const gatelang_result* result, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(result).feedback().value_or(""); });
}

gatelang_formula* gatelang_formula_compile(const char* text, size_t size, const char* const* inputs,
                                           const gatelang_options* options, gatelang_error** error) {
  return make_handle<gatelang_formula>(error, [&] {
    std::vector<Formula::Input> declared_inputs;
    for (; inputs != nullptr && inputs[0] != nullptr; inputs += 2)
      declared_inputs.push_back({inputs[0], require_non_null(inputs[1], "inputs[2 * i + 1]")});
    const Options& rule_options = get_payload_or_default(options);
    return Formula::compile(make_string_view(text, size), declared_inputs,
                            {rule_options.limits, {}, rule_options.functions, rule_options.today});
  });
}

gatelang_text* gatelang_formula_evaluate(const gatelang_formula* formula, const char* json, size_t size,
                                         gatelang_error** error) {
  return make_handle<gatelang_text>(
      error, [&] { return get_payload(formula).evaluate_json(make_string_view(json, size)).value().json(); });
}

gatelang_text* gatelang_formula_try_evaluate(const gatelang_formula* formula, const char* json, size_t size,
                                             gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    const auto evaluation = get_payload(formula).try_evaluate_json(make_string_view(json, size));
    std::string out;
    runtime::JsonWriter writer(out);
    writer.begin_object().write_member("ok", evaluation.has_value());
    if (evaluation) {
      writer.write_key("value").write_raw(evaluation->value().json());
    } else {
      writer.write_member("code", evaluation.error().code());
      writer.write_member("message", std::string_view(evaluation.error().what()));
    }
    writer.end_object();
    return out;
  });
}

gatelang_text* gatelang_formula_describe(const gatelang_formula* formula, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return serialize_formula_description(get_payload(formula)); });
}

gatelang_formulas* gatelang_result_get_formulas(const gatelang_result* result, gatelang_error** error) {
  return make_handle<gatelang_formulas>(error, [&] { return get_payload(result).formulas(); });
}

size_t gatelang_formulas_get_count(const gatelang_formulas* formulas) {
  return get_payload_or_default(formulas).size();
}

gatelang_formula* gatelang_formulas_get_item(const gatelang_formulas* formulas, size_t index, gatelang_error** error) {
  return make_handle<gatelang_formula>(error, [&] {
    const std::vector<Formula>& items = get_payload(formulas);
    if (index >= items.size())
      throw Error("`index` is " + std::to_string(index) + ", but the formula count is " + std::to_string(items.size()));
    return items[index];
  });
}

gatelang_text* gatelang_export(const gatelang_guard* guard, const char* target, const gatelang_given* given,
                               gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    return export_schema(get_payload(guard),
                         {schema_target(require_non_null(target, "target")), get_payload_or_default(given)})
        .json();
  });
}

gatelang_schema* gatelang_schema_compile(const char* json, size_t size, bool formats, const gatelang_options* options,
                                         gatelang_error** error) {
  return make_handle<gatelang_schema>(error, [&] {
    SchemaOptions schema_options = get_payload_or_default(options).schemas;
    schema_options.formats = formats;
    return Schema::compile(make_string_view(json, size), schema_options, get_payload_or_default(options).limits);
  });
}

gatelang_result* gatelang_validate(const gatelang_schema* schema, const char* json, size_t size,
                                   gatelang_error** error) {
  return make_handle<gatelang_result>(error,
                                      [&] { return get_payload(schema).validate(make_string_view(json, size)); });
}

gatelang_text* gatelang_export_tools(const gatelang_rules* rules, const char* target, const gatelang_given* given,
                                     gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    const ExportOptions options{schema_target(require_non_null(target, "target")), get_payload_or_default(given)};
    return export_tools(get_payload(rules).current(), options).json();
  });
}

bool gatelang_options_set_rules(gatelang_options* options, const gatelang_rules* rules, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_payload(options).tool_rules = get_payload(rules).current(); });
}

gatelang_tools* gatelang_tools_compile(const char* definitions, size_t size, const gatelang_options* options,
                                       gatelang_error** error) {
  return make_handle<gatelang_tools>(error, [&] {
    const CombinedOptions& combined = get_payload_or_default(options);
    return Tools::compile(make_string_view(definitions, size),
                          {combined.limits, combined.exact, combined.junk, combined.schemas, combined.tool_rules});
  });
}

gatelang_text* gatelang_tools_get_names(const gatelang_tools* tools, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return serialize_names(get_payload(tools).names()); });
}

gatelang_text* gatelang_tools_get_definition_error(const gatelang_tools* tools, const char* name,
                                                   gatelang_error** error) {
  return make_handle<gatelang_text>(
      error, [&] { return get_payload(tools).definition_error(require_non_null(name, "name")).value_or(""); });
}

gatelang_result* gatelang_tools_check_call(const gatelang_tools* tools, const char* name, const char* arguments,
                                           size_t size, const gatelang_given* given, gatelang_error** error) {
  return make_handle<gatelang_result>(error, [&] {
    return get_payload(tools).check(require_non_null(name, "name"), make_string_view(arguments, size),
                                    get_payload_or_default(given));
  });
}

gatelang_text* gatelang_tools_check(const gatelang_tools* tools, const char* response, size_t size,
                                    gatelang_error** error) {
  return gatelang_tools_check_response(tools, response, size, nullptr, error);
}

gatelang_text* gatelang_tools_check_response(const gatelang_tools* tools, const char* response, size_t size,
                                             const gatelang_given* given, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    return get_payload(tools).check_response(make_string_view(response, size), get_payload_or_default(given)).json();
  });
}
