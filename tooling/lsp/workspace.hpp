#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "lsp/analysis.hpp"

namespace gatelang::tooling::lsp {

struct Document {
  std::string uri;
  std::string text;
  /// The client's version of `text` as JSON, or empty if the client sent none.
  std::string version_json = {};
  /// Computed on demand, and reset when the text or an import changes.
  std::unique_ptr<Analysis> analysis = {};
  bool is_published = false;
};

/// The open documents, by path. An open document overrides its file on disk.
class Workspace {
 public:
  explicit Workspace(ReadImport read_file) : read_file_(std::move(read_file)) {}

  Document& open_document(std::string_view uri);
  void close_document(std::string_view uri);
  /// Throws `ResponseError` if the document is not open.
  Document& get_document(std::string_view uri);
  std::map<std::string, Document>& documents() { return documents_; }

  /// Discards the analysis of the document at `uri` and of each document that imports it.
  void invalidate(std::string_view uri);
  const Analysis& get_analysis(Document& document) const;
  std::unique_ptr<Analysis> analyze(std::string name, std::string text) const;

  /// Writes the protocol's Location for `span`, which can be in any file of `analysis` except a standard module.
  void write_location(runtime::JsonWriter& writer, const Analysis& analysis, const lang::Span& span) const;

 private:
  ReadImport read_file_;
  std::map<std::string, Document> documents_;
};

}  // namespace gatelang::tooling::lsp
