#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/compilation_unit.hpp"

namespace gatelang::lang {

/// How a guard's output uses each type within it. Refined copies of a record or a set count as one type.
class TypeUsage {
 public:
  struct Use {
    std::size_t count = 0;
    /// At least one use is `exact`.
    bool is_exact = false;
  };

  explicit TypeUsage(const GuardDeclaration& guard);

  static const void* get_identity(const Type& type);
  const Use& get_use(const Type& type) const { return uses_.at(get_identity(type)); }
  /// Whether some string is checked for junk, or must not be blank.
  bool checks_junk() const { return checks_junk_; }
  bool rejects_blanks() const { return rejects_blanks_; }
  /// Whether some optional property of a JSON Schema does not read null as absent.
  bool has_exact_optional_in_schema() const { return has_exact_optional_in_schema_; }

 private:
  std::unordered_map<const void*, Use> uses_;
  bool checks_junk_ = false;
  bool rejects_blanks_ = false;
  bool has_exact_optional_in_schema_ = false;
};

/// Whether `field` is optional and, without coercion, a null value for it would fail the record.
bool rejects_null_as_absent(const Field& field);
/// Returns the target of a `recursion` type, or `type` itself for any other kind.
const Type& resolve_recursion(const Type& type);

/// The doc comments of the declarations outside the standard library.
class DocCommentIndex {
 public:
  explicit DocCommentIndex(const CompilationUnit& unit);

  /// For a set, the result also has a line for each documented member.
  std::string get_comment(const Type& type) const;
  std::string get_comment(const GuardDeclaration& guard) const;

 private:
  const CompilationUnit& unit_;
  std::unordered_map<std::string_view, const Declaration*> types_;
};

}  // namespace gatelang::lang
