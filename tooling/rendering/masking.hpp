#pragma once

// Applies a guard's `without` lists to what a command prints, apart from that guard's own findings.

#include <string>
#include <string_view>

#include "internal/handles.hpp"

namespace gatelang::tooling {

/// Returns `text` with each byte of a match replaced by `*`. `result` is the guard's result for the text, if it has
/// one.
std::string mask_text(const Guard::Data& guard, std::string_view text, const runtime::CheckResult& result = {});
/// Masks a `message` that may quote a part of `input`.
std::string mask_message(const Guard::Data& guard, std::string_view message, std::string_view input);
/// Masks the findings and the value of `result`, which another guard has produced from `input`.
void mask_result(const Guard::Data& guard, runtime::CheckResult& result, runtime::Value input, runtime::Arena& arena);

}  // namespace gatelang::tooling
