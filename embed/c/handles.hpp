#pragma once

// The payloads of the C handles, and the helpers that convert exceptions to errors.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "gatelang.h"
#include "gatelang/gatelang.hpp"
#include "gatelang/tool_stream.hpp"
#include "memory/pool.hpp"

namespace gatelang::c {

/// The first base of every handle, so that `gatelang_free` can delete any of them.
struct HandleBase {
  virtual ~HandleBase() = default;
};

template <class T>
struct Handle : HandleBase {
  explicit Handle(T content) : payload(std::move(content)) {}
  T payload;
};

struct ErrorInfo {
  std::string_view kind;
  std::string message;
  std::string code = {};
  std::vector<Diagnostic> diagnostics = {};
};

/// One options handle serves rules, schemas, formulas and tools.
struct CombinedOptions : Options {
  bool exact = ToolOptions().exact;
  bool junk = ToolOptions().junk;
  std::optional<Rules> tool_rules = {};
};

using AnyStream = std::variant<Stream, ToolStream>;

struct ClimbHandleState {
  Climb climb;
  std::optional<ModelCall> call = {};
};

}  // namespace gatelang::c

#define GATELANG_HANDLE(name, Type)                      \
  struct gatelang_##name : gatelang::c::Handle<Type> {   \
    using Handle::Handle;                                \
    static constexpr const char* parameter_name = #name; \
  };
GATELANG_HANDLE(error, gatelang::c::ErrorInfo)
GATELANG_HANDLE(text, std::string)
GATELANG_HANDLE(options, gatelang::c::CombinedOptions)
GATELANG_HANDLE(rules, gatelang::LiveRules)
GATELANG_HANDLE(guard, gatelang::Guard)
GATELANG_HANDLE(given, gatelang::Given)
GATELANG_HANDLE(formula, gatelang::Formula)
GATELANG_HANDLE(formulas, std::vector<gatelang::Formula>)
GATELANG_HANDLE(schema, gatelang::Schema)
GATELANG_HANDLE(tools, gatelang::Tools)
GATELANG_HANDLE(counters, gatelang::Counters)
GATELANG_HANDLE(account, gatelang::Account)
GATELANG_HANDLE(ladder, gatelang::Ladder)
GATELANG_HANDLE(climb, gatelang::c::ClimbHandleState)
GATELANG_HANDLE(stream, gatelang::c::AnyStream)
#undef GATELANG_HANDLE

/// Every check makes one, so its storage is pooled.
struct gatelang_result final : gatelang::c::Handle<gatelang::Result> {
  using Handle::Handle;
  static constexpr const char* parameter_name = "result";

  struct alignas(Handle) Storage {
    std::byte bytes[sizeof(Handle)];
  };
  static void* operator new(std::size_t) { return gatelang::runtime::Pool<Storage>::acquire_object(); }
  static void operator delete(void* storage) noexcept {
    gatelang::runtime::Pool<Storage>::release_object(static_cast<Storage*>(storage));
  }
};

namespace gatelang::c {

/// Sets `*error` from the exception that is being handled.
void store_current_exception(gatelang_error** error) noexcept;

/// Returns the result of `operation`. If that throws, sets `*error` and returns null, false or 0.
template <class Operation>
auto catch_exceptions(gatelang_error** error, Operation operation) noexcept -> decltype(operation()) {
  if (error != nullptr) *error = nullptr;
  try {
    return operation();
  } catch (...) {
    store_current_exception(error);
    return {};
  }
}

/// Returns a new handle whose payload is the result of `operation`.
template <class HandleType, class Operation>
HandleType* make_handle(gatelang_error** error, Operation operation) noexcept {
  return catch_exceptions(error, [&] { return new HandleType(operation()); });
}

template <class Operation>
bool call_returning_bool(gatelang_error** error, Operation operation) noexcept {
  return catch_exceptions(error, [&] { return operation(), true; });
}

template <class Pointer>
Pointer require_non_null(Pointer argument, const char* parameter_name) {
  if (argument == nullptr) throw Error(std::string("the required argument `") + parameter_name + "` is NULL");
  return argument;
}

template <class HandleType>
auto& get_payload(HandleType* handle) {
  return require_non_null(handle, HandleType::parameter_name)->payload;
}

template <class HandleType>
const auto& get_payload_or_default(const HandleType* handle) {
  static const std::remove_cvref_t<decltype(handle->payload)> default_payload{};
  return handle != nullptr ? handle->payload : default_payload;
}

inline std::string_view make_string_view(const char* data, std::size_t size) {
  if (data == nullptr && size > 0) throw Error("the text argument is NULL, but `size` is " + std::to_string(size));
  return {size > 0 ? data : "", size};
}
inline std::string_view make_optional_view(const char* text) { return text != nullptr ? text : ""; }
inline gatelang_view make_c_view(std::string_view text) { return {text.empty() ? "" : text.data(), text.size()}; }

inline StreamOptions make_stream_options(const char* tool, bool starts_in_reasoning) {
  return {starts_in_reasoning, std::string(make_optional_view(tool))};
}

inline Stream& get_answer_stream(gatelang_stream* stream) {
  Stream* answer = std::get_if<Stream>(&get_payload(stream));
  if (answer == nullptr)
    throw Error("`stream` is that of tools, which takes only events and ends with gatelang_stream_finish_calls");
  return *answer;
}

}  // namespace gatelang::c
