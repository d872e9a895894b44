#include "lsp/workspace.hpp"

#include "lsp/protocol.hpp"

namespace gatelang::tooling::lsp {
namespace {

/// Returns the path of a `file:` URI. Any other URI is its own name.
std::string get_document_name(std::string_view uri) { return uri_to_path(uri).value_or(std::string(uri)); }

}  // namespace

Document& Workspace::open_document(std::string_view uri) {
  invalidate(uri);
  return documents_[get_document_name(uri)] = {std::string(uri), {}};
}

void Workspace::close_document(std::string_view uri) {
  documents_.erase(get_document_name(uri));
  invalidate(uri);
}

Document& Workspace::get_document(std::string_view uri) {
  const auto found = documents_.find(get_document_name(uri));
  if (found == documents_.end())
    throw ResponseError{ErrorCode::invalid_params, "the document " + lang::quote_code(uri) + " is not open"};
  return found->second;
}

void Workspace::invalidate(std::string_view uri) {
  const std::string changed = get_document_name(uri);
  for (auto& [name, document] : documents_) {
    if (name != changed && (document.analysis == nullptr || !document.analysis->depends_on(changed))) continue;
    document.analysis.reset();
    document.is_published = false;
  }
}

const Analysis& Workspace::get_analysis(Document& document) const {
  if (document.analysis == nullptr) document.analysis = analyze(get_document_name(document.uri), document.text);
  return *document.analysis;
}

std::unique_ptr<Analysis> Workspace::analyze(std::string name, std::string text) const {
  return std::make_unique<Analysis>(std::move(name), std::move(text), [this](const std::string& path) {
    const auto open = documents_.find(path);
    return open != documents_.end() ? open->second.text : read_file_(path);
  });
}

void Workspace::write_location(runtime::JsonWriter& writer, const Analysis& analysis, const lang::Span& span) const {
  const std::string name(span.source->name());
  const auto open = documents_.find(name);
  writer.begin_object().write_member("uri", open != documents_.end() ? open->second.uri : path_to_uri(name));
  if (span.source == &analysis.source()) {
    analysis.write_range(writer.write_key("range"), span.begin, span.end);
  } else {
    LineIndex(span.source->text()).write_range(writer.write_key("range"), span.begin, span.end);
  }
  writer.end_object();
}

}  // namespace gatelang::tooling::lsp
