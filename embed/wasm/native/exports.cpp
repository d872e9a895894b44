// The functions that lib/ calls, and the parts of Node-API that need no JavaScript.

#include <emscripten/heap.h>
#include <node_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>

#include "memory/arena.hpp"
#include "text/padded_string.hpp"
#include "unicode.hpp"

/// A `napi_value` is an index into the value stack of lib/node_api.js, where a call's arguments are consecutive.
struct napi_callback_info__ {
  std::size_t first_argument;
  std::size_t argument_count;
  void* data;
};

namespace {

struct OutOfMemoryError : std::bad_alloc {
  const char* what() const noexcept override { return "out of memory: the WebAssembly module is limited to 2 GiB"; }
};

/// As in lib/heap.js.
constexpr std::size_t text_block_bytes = 16 * 1024;
char text_block[text_block_bytes + gatelang::runtime::Arena::padding];

napi_env get_environment() {
  static char environment;
  return reinterpret_cast<napi_env>(&environment);
}

}  // namespace

extern "C" {

/// Must be called before `_initialize`, which runs static initializers.
[[clang::export_name("configure")]] napi_env configure_module(std::uint64_t hash_seed) {
  gatelang::runtime::host_hash_seed = hash_seed;
  std::set_new_handler([] { throw OutOfMemoryError(); });
  return get_environment();
}

[[clang::export_name("callFunction")]] napi_value call_function(napi_callback function, void* data,
                                                                std::size_t first_argument,
                                                                std::size_t argument_count) {
  napi_callback_info__ info{first_argument, argument_count, data};
  return function(get_environment(), &info);
}

[[clang::export_name("callFinalizer")]] void call_finalizer(napi_finalize finalizer, void* data, void* hint) {
  finalizer(get_environment(), data, hint);
}

[[clang::export_name("getTextBlock")]] char* get_text_block() { return text_block; }

/// Converts the first `byte_count` bytes of the text block, which are valid UTF-8, to the code units at `output`.
[[clang::export_name("decodeTextBlock")]] void decode_text_block(std::size_t byte_count, char16_t* output) {
  // `to_utf16` may write one unit for each byte, which is more than `output` has room for.
  static char16_t units[text_block_bytes];
  std::copy(units, gatelang::node::to_utf16({text_block, byte_count}, units), output);
}

napi_status napi_get_cb_info(napi_env, napi_callback_info info, std::size_t* count, napi_value* arguments, napi_value*,
                             void** data) {
  for (std::size_t index = 0; index < *count; ++index)
    arguments[index] = reinterpret_cast<napi_value>(index < info->argument_count ? info->first_argument + index : 0);
  *count = info->argument_count;
  *data = info->data;
  return napi_ok;
}

napi_status napi_get_last_error_info(node_api_basic_env, const napi_extended_error_info** error) {
  static constexpr napi_extended_error_info info{"an argument has the wrong type", nullptr, 0, napi_invalid_arg};
  *error = &info;
  return napi_ok;
}

// An instance is never torn down, and a call releases all of its values when it returns.
napi_status napi_add_env_cleanup_hook(node_api_basic_env, napi_cleanup_hook, void*) { return napi_ok; }
napi_status napi_open_handle_scope(napi_env, napi_handle_scope*) { return napi_ok; }
napi_status napi_close_handle_scope(napi_env, napi_handle_scope) { return napi_ok; }

int __real_emscripten_resize_heap(std::size_t size);

/// Grows the memory geometrically, because each growth detaches its buffer and may start a garbage collection.
int __wrap_emscripten_resize_heap(std::size_t size) {
  const std::size_t current_size = emscripten_get_heap_size();
  return __real_emscripten_resize_heap(std::max(size, current_size + current_size / 4)) != 0 ||
         __real_emscripten_resize_heap(size) != 0;
}
}
