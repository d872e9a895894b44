#pragma once

// The JSON form of a type, with only what the compiler of formulas reads: no ranges, patterns or fallbacks.

#include <string_view>

#include "ir/context.hpp"
#include "json/stream_writer.hpp"

namespace gatelang {

inline constexpr runtime::KindMask type_json_kinds = make_kind_mask(runtime::Kind::string, runtime::Kind::object);

/// Writes a recursive reference as `any`. Throws Error if the output exceeds 16 MiB.
void write_type_json(runtime::JsonWriter& writer, const lang::Type& type);
/// The type refers to `json`, and is owned by `ir`. Throws FormulaError if `json` is malformed.
const lang::Type& read_type_json(runtime::Value json, lang::IrContext& ir);

/// Returns the member `key` of a part of a serialized formula. Throws FormulaError unless its kind is in `kinds`.
runtime::Value require_serialized_member(runtime::Value object, std::string_view key, runtime::KindMask kinds);
[[noreturn]] void throw_malformed_member(std::string_view key);

}  // namespace gatelang
