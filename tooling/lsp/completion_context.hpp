#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "lsp/workspace.hpp"

namespace gatelang::tooling::lsp {

/// The syntax and types around the placeholder in the result of `PartialDeclaration::complete_document`. `height`
/// counts ancestors: 0 is the placeholder and 1 is its parent. A type that cannot be inferred is `unknown`.
class CompletionContext {
 public:
  CompletionContext(const Workspace& workspace, const std::string& name, std::string text, std::size_t offset);

  const Analysis& analysis() const { return *analysis_; }
  /// Returns the root if `height` exceeds the depth of the placeholder.
  const lang::Node& get_ancestor(std::size_t height) const {
    return *path_[path_.size() - 1 - std::min(height, path_.size() - 1)];
  }

  /// Returns the type of `expression`. `enclosing` is that node, or its ancestor that contains the placeholder.
  const lang::Type& infer_type(const lang::Node& expression, const lang::Node& enclosing);
  /// Returns the type that the expression at `height` is assigned to or compared with.
  const lang::Type& get_expected_type(std::size_t height);
  /// Returns the type of the value that the node at `height` declares. For a list type, that is the element type.
  const lang::Type& get_declared_type(std::size_t height) const;
  /// Returns the innermost record that contains the placeholder, or null.
  const lang::Record* find_enclosing_record() const;
  /// Returns the variables in scope, innermost first.
  std::vector<lang::Variable> collect_variables() const;

 private:
  const lang::Type& get_compared_type(std::size_t height);

  const Workspace& workspace_;
  std::unique_ptr<Analysis> analysis_;
  NodePath path_;
  /// These own the types that `analysis_` does not.
  std::vector<std::unique_ptr<Analysis>> speculative_analyses_;
  lang::IrContext synthesized_types_;
};

const lang::Type& get_element_type(const lang::Type& collection);
/// Returns the fields of every record alternative of `type`.
std::vector<const lang::Field*> collect_fields(const lang::Type& type);

}  // namespace gatelang::tooling::lsp
