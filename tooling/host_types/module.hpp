#pragma once

// The types that a host sees, independent of its language. Unlike the IR, they record where a value may be null.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/rules.hpp"
#include "source/name_generator.hpp"
#include "values/value.hpp"

namespace gatelang::tooling::host_types {

struct HostType {
  /// `absent` occurs only during inference. A Module has an optional field or `null` in its place.
  enum class Kind : std::uint8_t { any, absent, null, boolean, integer, number, string, list, map, union_type, named };

  Kind kind = Kind::any;
  /// A list's element, a map's key and value, or a union's alternatives. A union with none has no values.
  std::vector<HostType> operands = {};
  /// For `named`: the index in `Module::definitions`.
  std::size_t definition_index = 0;
  /// For numbers: the magnitude is below 2^53.
  bool is_bounded = false;

  bool is(Kind expected) const { return kind == expected; }
  bool operator==(const HostType&) const;
};

/// Returns the alternatives of a union. Any other type has one.
std::vector<HostType> get_alternatives(const HostType& type);
/// Flattens nested unions, removes duplicates, and moves `null` to the end.
HostType make_union(const std::vector<HostType>& types);
HostType remove_alternative(const HostType& type, HostType::Kind kind);

struct HostField {
  std::string_view key;
  HostType type;
  bool is_optional = false;
  std::string doc = {};
};

struct Definition {
  enum class Kind : std::uint8_t { record, set, alias };

  Kind kind = Kind::record;
  /// A unique identifier in PascalCase.
  std::string name = {};
  std::string doc = {};
  /// The rule file names the type. Otherwise `name` is derived from the field that first uses it.
  bool is_declared = false;
  std::vector<HostField> fields = {};
  /// The record may also have undeclared keys.
  bool is_open = false;
  /// For a set: strings, numbers, bools or null.
  std::vector<runtime::Value> members = {};
  /// For an alias.
  HostType target = {};
};

struct HostGuard {
  std::string_view name;
  std::string doc;
  /// A unique PascalCase prefix, reserved with the suffixes `Output`, `Given`, `Result` and `Guard`.
  std::string prefix;
  HostType output;
  /// The index of the record of the given data, if the guard uses any.
  std::optional<std::size_t> given_index = {};
  bool requires_given = false;
  bool has_fallback = false;
  /// `on failure escalate` has no value.
  bool has_null_fallback = false;
  /// The type of a stream's partial value once it is not null, and its name.
  HostType partial_output = {};
  std::string partial_name = {};
};

/// It has views into the Rules that it was built from.
struct Module {
  std::string file_name;
  std::deque<Definition> definitions = {};
  std::vector<HostGuard> guards = {};
};

Module build_module(const Rules& rules, std::string_view file_name);
/// Adds a copy of each record that an output can contain, with every field optional. `names` has the names in use.
void add_partial_types(Module& module, lang::UniqueNameGenerator& names);

std::string write_python(const Module& module);
std::string write_typescript(const Module& module);
std::string write_cpp(const Module& module);

}  // namespace gatelang::tooling::host_types
