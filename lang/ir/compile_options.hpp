#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gatelang/limits.hpp"
#include "gatelang/schema_options.hpp"
#include "vm/builtin.hpp"

namespace gatelang::lang {

struct FunctionDeclaration;

/// The standard functions and the host functions. Each table is sorted by name.
struct FunctionRegistry {
  std::span<const runtime::Builtin> standard;
  std::span<const runtime::Builtin> host = {};
  /// Owns the memory that `host` refers to.
  std::shared_ptr<const void> host_owner = {};

  /// Returns null if there is no such function. A host function shadows a standard one.
  const runtime::Builtin* find(std::string_view name) const;
};

/// The `Builtin::context` of an `extern fn`.
struct ExternFunction {
  const FunctionDeclaration* declaration = nullptr;
  /// Null if the host has registered no function of that name.
  const runtime::Builtin* host = nullptr;
};

/// The compiler's configuration. It must outlive every Compilation that is made with it.
struct CompileOptions {
  Limits limits;
  FunctionRegistry functions;
  /// Returns the text of a standard module such as `std/junk`. The text must have static storage duration.
  std::function<std::optional<std::string_view>(std::string_view name)> standard_module;
  /// Returns the text of an imported file or schema, or `std::nullopt` if it cannot be read.
  std::function<std::optional<std::string>(const std::string& path)> read_file;
  SchemaOptions schemas = {};
  /// If false, no fast path is emitted or taken. Results are identical; differential tests compare the two.
  bool fast_paths = true;
  /// Returns the built-in that a call of an `extern fn` runs, or the reason why `host` cannot implement `declaration`.
  /// `host` is null if no function of that name is registered. The built-in's `context` must be an ExternFunction.
  std::function<std::expected<decltype(runtime::Builtin::function), std::string>(const FunctionDeclaration& declaration,
                                                                                 const runtime::Builtin* host)>
      link_extern = {};
};

}  // namespace gatelang::lang
