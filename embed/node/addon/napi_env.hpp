#pragma once

// A wrapper of Node-API that reads arguments, creates values and throws errors. lib/ validates the argument types.

#include <node_api.h>

#include <any>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "handle_table.hpp"
#include "memory/pool.hpp"
#include "tape.hpp"

namespace gatelang::node {

/// A JavaScript exception is pending, or the thread is terminating. It is not a std::exception, so that it propagates
/// through the library.
struct PendingJsException {};

/// The addon's state for one JavaScript thread.
struct AddonInstance {
  explicit AddonInstance(napi_env env) : handles(env) {}

  Tape tape;
  SharedBlock* shared = nullptr;
  /// Keeps `shared` alive.
  napi_ref shared_bytes = nullptr;
  napi_ref callback_dispatcher = nullptr;
  napi_ref error_factory = nullptr;
  ScratchBuffer<char16_t> utf16_buffer;
  ScratchBuffer<OffsetMapping> offset_mappings;
  /// Declared last, because destroying a native object can use the other members.
  HandleTable handles;
};

/// A UTF-8 copy of JavaScript text, in pooled memory. Each call has its own copy, because a host function
/// may start another check, or change a buffer, before the library has read it.
class Utf8Buffer {
 public:
  explicit Utf8Buffer(std::string_view bytes);
  explicit Utf8Buffer(std::u16string_view text);

  operator std::string_view() const {  // NOLINT(*-explicit-*)
    return {bytes_->items().data(), bytes_->items().size()};
  }

 private:
  Utf8Buffer();

  runtime::Pool<ScratchBuffer<char>>::Lease bytes_;
};

/// The Node-API environment of one thread.
class NapiEnv {
 public:
  NapiEnv(napi_env env, AddonInstance& instance) : env_(env), instance_(&instance) {}

  AddonInstance& instance() const { return *instance_; }

  bool has_type(napi_value value, napi_valuetype type) const;
  bool is_undefined(napi_value value) const { return value == nullptr || has_type(value, napi_undefined); }
  bool get_bool(napi_value value) const;
  std::int64_t get_int64(napi_value value) const;
  /// Returns `std::nullopt` if `value` is not a string. The view is valid until the next string is read.
  std::optional<std::u16string_view> get_utf16(napi_value value) const;
  /// Returns the data pointer and the element count.
  std::pair<void*, std::size_t> get_typed_array(napi_value array) const;
  /// `value` is a string or a Uint8Array.
  Utf8Buffer get_bytes(napi_value value) const;
  std::string get_string(napi_value value) const { return std::string(get_bytes(value)); }
  napi_value get_property(napi_value object, const char* key) const;
  std::vector<napi_value> get_elements(napi_value array) const;
  std::vector<std::string> get_strings(napi_value array) const;
  template <class T>
  T& get_handle_payload(napi_value handle) const {
    return std::any_cast<T&>(unwrap_handle(handle));
  }
  /// Returns null if `value` is not a handle.
  template <class T>
  T* find_handle_payload(napi_value value) const {
    void* payload = nullptr;
    if (value == nullptr || napi_get_value_external(env_, value, &payload) != napi_ok) return nullptr;
    return &std::any_cast<T&>(*static_cast<std::any*>(payload));
  }

  napi_value make_string(std::string_view text) const;
  napi_value make_number(double real) const;
  napi_value make_array(const std::vector<napi_value>& elements) const;
  napi_value make_string_array(const std::vector<std::string_view>& texts) const;
  /// Returns a handle that owns `payload` until it is garbage-collected. `native_bytes` estimates the payload's size.
  napi_value make_handle(std::any payload, std::size_t native_bytes = 2048) const;
  /// Calls `write(Tape&)`, and returns the `TapeMessage` that lib/tape.js reads.
  template <class Write>
  napi_value make_tape(Write write) const {
    instance_->tape.reset();
    write(instance_->tape);
    return send_tape();
  }
  /// Returns the shapes and cached strings that lib/tape.js does not have yet.
  napi_value make_tape_definitions() const;
  /// `json` is the library's own output, so it is valid and its depth is already limited.
  napi_value make_json_tape(std::string_view json) const;
  napi_value make_result(const Result& result) const {
    return make_tape([&](Tape& tape) { tape.put_named_result(result); });
  }

  /// Calls a callback by its id in lib/callbacks.js. Rules store only ids, so they can outlive the environment.
  napi_value invoke_callback(std::int64_t callback, napi_value argument) const;
  /// Stores the JavaScript functions and the memory that the addon needs. lib/connect.js calls it once.
  void connect(napi_value callback_dispatcher, napi_value error_factory, napi_value shared_bytes) const;
  /// Converts the C++ exception that is being handled to a pending JavaScript exception.
  void throw_current_exception() const noexcept;

 private:
  void check_status(napi_status status) const {
    if (status != napi_ok) [[unlikely]]
      throw_status(status);
  }
  [[noreturn]] void throw_status(napi_status status) const;
  std::any& unwrap_handle(napi_value handle) const;
  napi_value send_tape() const;
  napi_value call_function(napi_ref function, std::initializer_list<napi_value> arguments) const;
  napi_value convert_current_exception() const;

  napi_env env_;
  AddonInstance* instance_;
};

/// An argument that was not passed is null.
using Arguments = std::array<napi_value, 7>;

struct ExportedFunction {
  const char* name;
  /// A null return value becomes `undefined`.
  napi_value (*function)(NapiEnv js, const Arguments& arguments);
};

std::span<const ExportedFunction> get_rule_exports();
std::span<const ExportedFunction> get_check_exports();
std::span<const ExportedFunction> get_stream_exports();
std::span<const ExportedFunction> get_formula_exports();
std::span<const ExportedFunction> get_editing_exports();
std::span<const ExportedFunction> get_tool_exports();
std::span<const ExportedFunction> get_tooling_exports();
std::span<const ExportedFunction> get_ladder_exports();

}  // namespace gatelang::node
