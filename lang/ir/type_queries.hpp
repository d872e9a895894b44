#pragma once

// Queries on types that several compiler stages share.

#include <optional>
#include <string>
#include <vector>

#include "ir/type.hpp"

namespace gatelang::lang {

/// Resolves a recursive reference to its target, and a `ref` to the type of its id. A target that is still being
/// checked resolves to `any`.
const Type& resolve_type(const Type& type);
/// Like `resolve_type`, and also resolves `T | null` to T, because expressions check for null at run time.
const Type& strip_nullable(const Type& type);
/// Returns the resolved alternatives of a union, including those of nested unions. Any other type has one.
std::vector<const Type*> flatten_union(const Type& type);

/// Returns the JSON kinds that the type accepts without coercion.
runtime::KindMask get_kind_mask(const Type& type);
/// Returns the parameter types that accept an argument of this type.
runtime::ParameterTypeMask get_parameter_mask(const Type& type);

/// Joins the distinct descriptions of a union's alternatives with `or`. Returns an empty string for any other type.
std::string describe_alternatives(const Type& union_type, std::string (*describe_alternative)(const Type&));
/// Describes the type for a compile error, such as `an int` or `a list of Step`.
std::string describe_type(const Type& type);
/// Describes the type for a finding, without declared names, such as `an int` or `an object`.
std::string describe_shape(const Type& type);

/// Like `describe_shape`, but names a string format, such as `a valid uuid`.
std::string describe_expected(const Type& type);
/// Whether the type is a string with no pattern, condition, size or schema.
bool is_unconstrained_string(const Type* type);

/// The field whose value selects one of a union's records.
struct Discriminator {
  Value key;
  /// For each alternative, the values that select it.
  std::vector<std::vector<Value>> values;
};
std::optional<Discriminator> find_discriminator(const std::vector<const Type*>& alternatives);
/// Returns the alternatives of `union_type` that accept one of `kinds`.
std::vector<const Type*> filter_alternatives(const Type& union_type, runtime::KindMask kinds);

}  // namespace gatelang::lang
