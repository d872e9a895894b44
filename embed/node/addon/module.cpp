// The entry point of the addon, which exports its functions.

#include <vector>

#include "napi_env.hpp"
#include "tooling.hpp"

namespace gatelang::node {
namespace {

/// The `data` pointer of an exported JavaScript function.
struct CallbackData {
  AddonInstance* instance;
  const ExportedFunction* exported;
};

struct ModuleState {
  AddonInstance instance;
  std::vector<CallbackData> functions = {};
};

napi_value dispatch_call(napi_env env, napi_callback_info info) {
  Arguments arguments;
  std::size_t count = arguments.size();
  void* data;
  if (napi_get_cb_info(env, info, &count, arguments.data(), nullptr, &data) != napi_ok) return nullptr;
  for (; count < arguments.size(); ++count) arguments[count] = nullptr;
  const CallbackData& callback_data = *static_cast<const CallbackData*>(data);
  const NapiEnv js(env, *callback_data.instance);
  try {
    return callback_data.exported->function(js, arguments);
  } catch (...) {
    js.throw_current_exception();
    return nullptr;
  }
}

constexpr ExportedFunction module_exports[] = {
    {"connect",
     [](NapiEnv js, const Arguments& args) -> napi_value {
       js.connect(args[0], args[1], args[2]);
       return nullptr;
     }},
    {"getTapeDefinitions", [](NapiEnv js, const Arguments&) { return js.make_tape_definitions(); }},
};

napi_value initialize_module(napi_env env, napi_value exports) {
  auto* state = new ModuleState{AddonInstance(env)};
  napi_add_env_cleanup_hook(env, [](void* data) { delete static_cast<ModuleState*>(data); }, state);
  for (const auto table : {
           std::span<const ExportedFunction>(module_exports),
           get_formula_exports(),
#ifndef GATELANG_FORMULAS_ONLY
           get_rule_exports(),
           get_check_exports(),
           get_stream_exports(),
           get_tool_exports(),
           get_tooling_exports(),
           get_ladder_exports(),
           get_editing_exports(),
#ifndef GATELANG_NO_REPLAY
           get_replay_exports(),
#endif
#endif
       }) {
    for (const ExportedFunction& exported : table) state->functions.push_back({&state->instance, &exported});
  }
  for (CallbackData& callback_data : state->functions) {
    napi_value function;
    if (napi_create_function(env, callback_data.exported->name, NAPI_AUTO_LENGTH, dispatch_call, &callback_data,
                             &function) != napi_ok ||
        napi_set_named_property(env, exports, callback_data.exported->name, function) != napi_ok)
      return nullptr;
  }
  return exports;
}

}  // namespace
}  // namespace gatelang::node

NAPI_MODULE_INIT() { return gatelang::node::initialize_module(env, exports); }
