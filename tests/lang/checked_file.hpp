#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compile/compile.hpp"
#include "gatelang/gatelang.hpp"
#include "internal/compiled_rules.hpp"

namespace gatelang::lang::testing {

/// The result of parsing and checking `text` as `main.guard`. `files` holds the text of its imports, by path.
struct CheckedFile {
  explicit CheckedFile(std::string_view text, std::map<std::string, std::string> files = {}) {
    options.read_file = [contents = std::move(files)](const std::string& path) {
      return contents.contains(path) ? std::optional(contents.at(path)) : std::nullopt;
    };
    check_rules("main.guard", text, options, compilation);
  }

  /// Requires that the file has no errors.
  const Declaration& get_declaration(std::string_view name) const {
    REQUIRE(format_errors() == "");
    const auto found = std::ranges::find(compilation.unit.declarations, name, &Declaration::name);
    REQUIRE((found != compilation.unit.declarations.end()));
    return **found;
  }

  const Type& get_type(std::string_view name) const { return *get_declaration(name).type; }

  /// Returns one line for each error: the source text of its span, and its message.
  std::string format_errors() const {
    std::string lines;
    for (const CompileError& error : compilation.diagnostics.errors())
      lines += (lines.empty() ? "" : "\n") + std::string(error.span.text()) + ": " + error.message;
    return lines;
  }

  CompileOptions options = make_compile_options({});
  Compilation compilation;
};

}  // namespace gatelang::lang::testing
