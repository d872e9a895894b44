// JSON-RPC, the server's life cycle, and the text of open documents.

#include "lsp/server.hpp"

#include <fmt/format.h>

#include <utility>

#include "format/format.hpp"
#include "json/value_formatting.hpp"
#include "json/writer.hpp"
#include "lsp/features.hpp"

namespace gatelang::tooling::lsp {
namespace {

constexpr std::string_view initialize_result =
    R"({"serverInfo":{"name":"gatelang"},"capabilities":{"positionEncoding":"utf-16",)"
    R"("textDocumentSync":{"openClose":true,"change":2,"save":true},)"
    R"("completionProvider":{"triggerCharacters":[".","\""]},"hoverProvider":true,"definitionProvider":true,)"
    R"("referencesProvider":true,"documentFormattingProvider":true,"documentSymbolProvider":true}})";

/// The protocol's MessageType.Error.
constexpr int log_error_type = 1;

/// Returns a framed JSON-RPC message, whose members after `jsonrpc` come from `write_members(writer)`.
template <class WriteMembers>
std::string make_message(WriteMembers write_members) {
  std::string body;
  runtime::JsonWriter writer(body);
  write_members(writer.begin_object().write_member("jsonrpc", "2.0"));
  writer.end_object();
  return make_frame(body);
}

/// Returns a framed notification. `write_params(writer)` writes the members of `params`.
template <class WriteParams>
std::string make_notification(std::string_view method, WriteParams write_params) {
  return make_message([&](runtime::JsonWriter& writer) {
    write_params(writer.write_member("method", method).write_key("params").begin_object());
    writer.end_object();
  });
}

/// Returns a number or a string as JSON, and an empty string for any other `value`.
std::string to_scalar_json(runtime::Value value) {
  std::string json;
  if (value.is_number() || value.is(runtime::Kind::string)) runtime::write_json(json, value);
  return json;
}

std::string_view require_uri(runtime::Value params) { return require_string(params.find("textDocument"), "uri"); }

void write_formatting_edits(runtime::JsonWriter& writer, const Document& document, const Analysis& analysis) {
  const FormattedText formatted = format_rule_file(analysis.name(), document.text);
  if (!formatted) {
    if (analysis.compilation().diagnostics.empty()) {
      throw ResponseError{ErrorCode::request_failed, formatted.error().front().text()};
    }
    // Compile errors are already published as diagnostics, and must not interrupt format-on-save.
    writer.write_null();
    return;
  }
  writer.begin_array();
  if (*formatted != document.text) {
    LineIndex(document.text).write_range(writer.begin_object().write_key("range"), 0, document.text.size());
    writer.write_member("newText", *formatted).end_object();
  }
  writer.end_array();
}

}  // namespace

std::string Server::receive(std::string_view bytes) {
  frame_reader_.feed(bytes);
  while (!has_exited_) {
    const std::optional<Frame> frame = frame_reader_.read_frame();
    if (!frame) break;
    handle_frame(*frame);
  }
  return std::exchange(output_, {});
}

std::string Server::publish_diagnostics() {
  for (auto& [name, document] : workspace_.documents()) {
    if (state_ != State::running || std::exchange(document.is_published, true)) continue;
    output_ += make_notification("textDocument/publishDiagnostics", [&](runtime::JsonWriter& writer) {
      writer.write_member("uri", document.uri);
      if (!document.version_json.empty()) writer.write_key("version").write_raw(document.version_json);
      write_diagnostics(writer.write_key("diagnostics"), workspace_, workspace_.get_analysis(document));
    });
  }
  return std::exchange(output_, {});
}

void Server::handle_frame(const Frame& frame) {
  if (!frame) return send_error("null", {ErrorCode::parse_error, frame.error()});
  runtime::Arena arena;
  const runtime::ParseResult parsed = json_reader_.read(arena.copy_text(*frame), arena);
  if (!parsed) {
    return send_error("null",
                      {ErrorCode::parse_error, fmt::format("the message is not JSON: {}", parsed.error().reason)});
  }
  const runtime::Value method = parsed->value.find("method");
  const runtime::Value params = parsed->value.find("params");
  const runtime::Value id = parsed->value.find("id");
  const std::string id_json = to_scalar_json(id);
  if (id_json.empty() && !id.is_null_or_absent()) {
    return send_error("null", {ErrorCode::invalid_request,
                               "`id` must be a number or a string, but is " + runtime::format_preview(id)});
  }
  if (!method.is(runtime::Kind::string)) {
    return send_error(
        id_json.empty() ? "null" : id_json,
        {ErrorCode::invalid_request, "`method` must be a string, but is " + runtime::format_preview(method)});
  }
  try {
    if (id_json.empty()) return handle_notification(method.text(), params);
    output_ += make_message([&](runtime::JsonWriter& writer) {
      handle_request(writer.write_key("id").write_raw(id_json).write_key("result"), method.text(), params);
    });
  } catch (const ResponseError& error) {
    send_error(id_json, error);
  } catch (const std::exception& error) {
    send_error(id_json, {ErrorCode::internal_error, error.what()});
  }
}

void Server::handle_request(runtime::JsonWriter& writer, std::string_view method, runtime::Value params) {
  if (state_ == State::shut_down) throw ResponseError{ErrorCode::invalid_request, "the server has been shut down"};
  if (method == "initialize") {
    if (state_ == State::running) throw ResponseError{ErrorCode::invalid_request, "the server is already initialized"};
    state_ = State::running;
    writer.write_raw(initialize_result);
  } else if (state_ == State::starting) {
    throw ResponseError{ErrorCode::not_initialized,
                        "the first request must be `initialize`, but is " + lang::quote_code(method)};
  } else if (method == "shutdown") {
    state_ = State::shut_down;
    writer.write_null();
  } else {
    handle_document_request(writer, method, params);
  }
}

void Server::handle_document_request(runtime::JsonWriter& writer, std::string_view method, runtime::Value params) {
  const auto get_document = [&]() -> Document& { return workspace_.get_document(require_uri(params)); };
  const auto get_analysis = [&]() -> const Analysis& { return workspace_.get_analysis(get_document()); };
  const auto get_offset = [&] { return get_analysis().get_offset(params.find("position")); };
  if (method == "textDocument/hover") return write_hover(writer, get_analysis(), get_offset());
  if (method == "textDocument/definition") return write_definition(writer, workspace_, get_analysis(), get_offset());
  if (method == "textDocument/references") {
    const runtime::Value flag = params.find("context").find("includeDeclaration");
    return write_references(writer, workspace_, get_analysis(), get_offset(),
                            flag.is(runtime::Kind::boolean) && flag.as_bool());
  }
  if (method == "textDocument/completion") return write_completions(writer, workspace_, get_analysis(), get_offset());
  if (method == "textDocument/documentSymbol") return write_symbols(writer, get_analysis());
  if (method == "textDocument/formatting") return write_formatting_edits(writer, get_document(), get_analysis());
  throw ResponseError{ErrorCode::method_not_found, "unknown method " + lang::quote_code(method)};
}

void Server::handle_notification(std::string_view method, runtime::Value params) {
  if (method == "exit") has_exited_ = true;
  if (state_ != State::running) return;
  if (method == "textDocument/didOpen") {
    const std::string_view text = require_string(params.find("textDocument"), "text");
    Document& document = workspace_.open_document(require_uri(params));
    document.text = text;
    document.version_json = to_scalar_json(params.find("textDocument").find("version"));
  } else if (method == "textDocument/didChange") {
    apply_changes(params);
  } else if (method == "textDocument/didSave") {
    // Reread the imports, for clients that do not watch files.
    workspace_.invalidate(require_uri(params));
  } else if (method == "textDocument/didClose") {
    workspace_.close_document(require_uri(params));
    output_ += make_notification("textDocument/publishDiagnostics", [&](runtime::JsonWriter& writer) {
      writer.write_member("uri", require_uri(params)).write_key("diagnostics").begin_array().end_array();
    });
  } else if (method == "workspace/didChangeWatchedFiles") {
    for (const runtime::Value change : require_array(params, "changes"))
      workspace_.invalidate(require_string(change, "uri"));
  }
}

void Server::apply_changes(runtime::Value params) {
  Document& document = workspace_.get_document(require_uri(params));
  workspace_.invalidate(document.uri);
  document.version_json = to_scalar_json(params.find("textDocument").find("version"));
  for (const runtime::Value change : require_array(params, "contentChanges")) {
    const runtime::Value range = change.find("range");
    const LineIndex line_index(range.is_null_or_absent() ? std::string_view() : document.text);
    const std::size_t begin = range.is_null_or_absent() ? 0 : line_index.get_offset(range.find("start"));
    const std::size_t end = range.is_null_or_absent() ? document.text.size() : line_index.get_offset(range.find("end"));
    if (end < begin) {
      throw ResponseError{ErrorCode::invalid_params,
                          fmt::format("`range.end` (byte {}) is before `range.start` (byte {})", end, begin)};
    }
    document.text.replace(begin, end - begin, require_string(change, "text"));
  }
}

/// `id_json` is empty for a notification, which has no response. Its error is sent to the client's log.
void Server::send_error(std::string_view id_json, const ResponseError& error) {
  if (id_json.empty()) {
    output_ += make_notification("window/logMessage", [&](runtime::JsonWriter& writer) {
      writer.write_member("type", log_error_type).write_member("message", error.message);
    });
    return;
  }
  output_ += make_message([&](runtime::JsonWriter& writer) {
    writer.write_key("id").write_raw(id_json).write_key("error").begin_object();
    writer.write_member("code", std::to_underlying(error.code)).write_member("message", error.message).end_object();
  });
}

}  // namespace gatelang::tooling::lsp
