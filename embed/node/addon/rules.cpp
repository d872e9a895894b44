// Rules, guards and schemas.

#include "gatelang/export.hpp"
#include "gatelang/gatelang.hpp"
#include "gatelang/schema.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/formula_description.hpp"
#include "internal/handles.hpp"
#include "options.hpp"

namespace gatelang::node {
namespace {

std::size_t estimate_unit_bytes(const lang::CompilationUnit& unit) {
  std::size_t source_bytes = 0;
  for (const lang::ParsedFile& file : unit.files) source_bytes += file.source->text().size();
  return estimate_compiled_bytes(source_bytes) + unit.ir.arena.get_used_bytes();
}

std::size_t estimate_rules_bytes(const Rules& rules) {
  return estimate_unit_bytes(HandleAccess::get_data(rules)->compilation.unit);
}

napi_value make_rules_handle(NapiEnv js, const Rules& rules) {
  return js.make_handle(rules, estimate_rules_bytes(rules));
}
napi_value make_live_rules_handle(NapiEnv js, const LiveRules& live) {
  return js.make_handle(live, estimate_rules_bytes(live.current()));
}

napi_value load_rules(NapiEnv js, const Arguments& args) {
  return make_rules_handle(js, Rules::load(js.get_string(args[0]), read_options(js, args[1])));
}

napi_value compile_rules(NapiEnv js, const Arguments& args) {
  return make_rules_handle(js,
                           Rules::compile(js.get_string(args[0]), js.get_string(args[1]), read_options(js, args[2])));
}

napi_value get_guard_names(NapiEnv js, const Arguments& args) {
  return js.make_string_array(js.get_handle_payload<Rules>(args[0]).guard_names());
}

napi_value find_guard(NapiEnv js, const Arguments& args) {
  Guard guard = js.get_handle_payload<Rules>(args[0]).guard(js.get_string(args[1]));
  if (!js.is_undefined(args[2])) guard = add_host_validator(guard, read_validator(js, args[2]));
  return js.make_array({js.make_handle(guard), js.make_string(guard.name()), js.make_number(guard.version()),
                        js.make_number(HandleAccess::get_data(guard)->program->formulas.empty() ? 0 : 1),
                        js.make_number(HandleAccess::get_data(guard)->declaration->takes_text ? 1 : 0)});
}

/// Makes the live rules reject any replacement that lacks the guard.
napi_value require_live_guard(NapiEnv js, const Arguments& args) {
  js.get_handle_payload<LiveRules>(args[0]).guard(js.get_string(args[1]));
  return nullptr;
}

napi_value load_live_rules(NapiEnv js, const Arguments& args) {
  return make_live_rules_handle(js, LiveRules(js.get_string(args[0]), read_options(js, args[1])));
}
napi_value make_live_rules(NapiEnv js, const Arguments& args) {
  return make_live_rules_handle(js, LiveRules(js.get_handle_payload<Rules>(args[0])));
}
napi_value get_current_rules(NapiEnv js, const Arguments& args) {
  return make_rules_handle(js, js.get_handle_payload<LiveRules>(args[0]).current());
}

napi_value reload_rules(NapiEnv js, const Arguments& args) {
  js.get_handle_payload<LiveRules>(args[0]).reload();
  return nullptr;
}

napi_value replace_rules(NapiEnv js, const Arguments& args) {
  js.get_handle_payload<LiveRules>(args[0]).replace(js.get_handle_payload<Rules>(args[1]));
  return nullptr;
}

napi_value prepare_given(NapiEnv js, const Arguments& args) {
  const Given prepared = js.get_handle_payload<Guard>(args[0]).prepare(read_given(js, args[1]));
  return js.make_handle(prepared, estimate_given_bytes(prepared));
}

/// `Source` is Guard or Rules.
template <class Source, ExportedSchema (*export_source)(const Source&, const ExportOptions&)>
napi_value export_json(NapiEnv js, const Arguments& args) {
  const ExportedSchema exported =
      export_source(js.get_handle_payload<Source>(args[0]),
                    {.target = schema_target(js.get_string(args[2])), .given = read_given(js, args[1])});
  const Given schema = Given::parse(exported.schema);
  return js.make_tape([&](Tape& tape) {
    tape.put(HandleAccess::get_data(schema)->value);
    tape.put_count(exported.local.size());
    for (const LocalCheck& local : exported.local) {
      tape.put_text(local.path);
      tape.put_text(local.check);
    }
  });
}

/// Returns the handle and the description of each formula of `result`.
napi_value convert_formulas(NapiEnv js, const Result& result) {
  std::vector<napi_value> pairs;
  for (const Formula& formula : result.formulas()) {
    pairs.push_back(js.make_array({js.make_handle(formula, estimate_compiled_bytes(formula.text().size())),
                                   js.make_string(serialize_formula_description(formula))}));
  }
  return js.make_array(pairs);
}

napi_value get_result_formulas(NapiEnv js, const Arguments& args) {
  return convert_formulas(js, *js.get_handle_payload<std::shared_ptr<Result>>(args[0]));
}

napi_value get_climb_formulas(NapiEnv js, const Arguments& args) {
  return convert_formulas(js, js.get_handle_payload<std::shared_ptr<Climb>>(args[0])->result());
}

napi_value compile_schema(NapiEnv js, const Arguments& args) {
  const Limits limits = read_limits(js, js.get_property(args[1], "limits"));
  const std::string json = js.get_string(args[0]);
  return js.make_handle(Schema::compile(json, read_schema_options(js, args[1]), limits),
                        estimate_compiled_bytes(json.size()));
}

napi_value load_schema(NapiEnv js, const Arguments& args) {
  const Limits limits = read_limits(js, js.get_property(args[1], "limits"));
  const std::filesystem::path path = js.get_string(args[0]);
  const Schema schema = Schema::load(path, read_schema_options(js, args[1]), limits);
  std::error_code error;
  const std::uintmax_t file_bytes = std::filesystem::file_size(path, error);
  return js.make_handle(schema, estimate_compiled_bytes(error ? 0 : file_bytes));
}

napi_value validate_json(NapiEnv js, const Arguments& args) {
  return js.make_result(js.get_handle_payload<Schema>(args[0]).validate(js.get_bytes(args[1])));
}

napi_value compile_schema_rules(NapiEnv js, const Arguments& args) {
  return make_rules_handle(
      js, Rules::from_schema(js.get_string(args[0]), js.get_string(args[1]), read_options(js, args[2])));
}

constexpr ExportedFunction rule_table[] = {
    {"loadRules", load_rules},
    {"compileRules", compile_rules},
    {"getGuardNames", get_guard_names},
    {"findGuard", find_guard},
    {"requireLiveGuard", require_live_guard},
    {"loadLiveRules", load_live_rules},
    {"makeLiveRules", make_live_rules},
    {"getCurrentRules", get_current_rules},
    {"reloadRules", reload_rules},
    {"replaceRules", replace_rules},
    {"prepareGiven", prepare_given},
    {"exportSchema", export_json<Guard, export_schema>},
    {"exportTools", export_json<Rules, export_tools>},
    {"getResultFormulas", get_result_formulas},
    {"getClimbFormulas", get_climb_formulas},
    {"compileSchema", compile_schema},
    {"loadSchema", load_schema},
    {"validateJson", validate_json},
    {"compileSchemaRules", compile_schema_rules},
};

}  // namespace

std::span<const ExportedFunction> get_rule_exports() { return rule_table; }

}  // namespace gatelang::node
