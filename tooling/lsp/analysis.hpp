#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compile/compile.hpp"
#include "lsp/line_index.hpp"

namespace gatelang::tooling::lsp {

using ReadImport = std::function<std::optional<std::string>(const std::string& path)>;

/// A chain of syntax nodes that starts at the root. Each is a child of the previous one.
using NodePath = std::vector<const lang::Node*>;
/// Returns the path to the innermost node that contains the byte at `offset`.
NodePath find_node_path(const lang::Node& root, std::size_t offset);
bool is_record_block(const lang::Node* node);
/// Returns true for `import` and `schema` nodes, whose first child is a file path.
bool is_file_reference(const lang::Node& node);
/// Returns true if the grammar expects a type at the position of `child`.
bool is_type_position(const lang::Node& parent, const lang::Node& child);

/// The result of parsing and type-checking one version of a document, which may have errors. Like spans, offsets
/// exclude the byte-order mark.
class Analysis {
 public:
  Analysis(std::string name, std::string text, const ReadImport& read_import);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const std::string& name() const { return name_; }
  const lang::CompileOptions& options() const { return options_; }
  const lang::Compilation& compilation() const { return compilation_; }
  const lang::CompilationUnit& unit() const { return compilation_.unit; }
  const lang::Source& source() const { return *unit().files.front().source; }
  const lang::Node& tree() const { return *unit().files.front().syntax; }
  const lang::Node& get_tree(const lang::Source& source) const;
  /// Returns true if the document imports `path`, even if reading it failed.
  bool depends_on(const std::string& path) const { return imports_.contains(path); }

  std::size_t get_offset(runtime::Value position) const;
  void write_range(runtime::JsonWriter& writer, std::size_t begin, std::size_t end) const;

  /// Returns the use or declaration of a name at `offset` in the main file.
  std::optional<lang::Reference> find_reference(std::size_t offset) const;
  /// Returns the IR record of the block `node` in the main file, or null if it was not type-checked.
  const lang::Record* find_record(const lang::Node& node) const;
  const lang::GuardDeclaration* find_guard(const lang::Node& node) const;
  /// Returns the file that the `import` or `schema` `node` of the main file loads, or null.
  const lang::Source* find_imported_source(const lang::Node& node) const;
  const lang::Source* find_source(std::string_view name) const;

 private:
  std::string name_;
  std::string text_;
  std::size_t bom_size_;
  LineIndex line_index_;
  std::set<std::string> imports_;
  lang::CompileOptions options_;
  lang::Compilation compilation_;
};

}  // namespace gatelang::tooling::lsp
