#pragma once

#include <gatelang.h>

#include <cstring>
#include <memory>
#include <string>

template <class Handle>
std::unique_ptr<Handle, void (*)(void*)> make_owner(Handle* handle) {
  return {handle, gatelang_free};
}

inline std::string to_string(gatelang_view view) { return {view.data, view.size}; }
inline std::string take_text(gatelang_text* text) { return to_string(gatelang_text_view(make_owner(text).get())); }
inline std::string take_error_kind(gatelang_error* error) {
  return to_string(gatelang_error_kind(make_owner(error).get()));
}

#define SIZED(text) text, std::strlen(text)

inline auto compile_guard(const char* rules, const gatelang_options* options = nullptr) {
  return make_owner(gatelang_guard_named(make_owner(gatelang_compile(SIZED(rules), nullptr, options, nullptr)).get(),
                                         nullptr, nullptr));
}
