#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/reader.hpp"
#include "json/stream_writer.hpp"
#include "lsp/framing.hpp"
#include "lsp/protocol.hpp"
#include "lsp/workspace.hpp"

namespace gatelang::tooling::lsp {

/// The language server. It performs no I/O: the host passes in the client's bytes and sends the returned bytes.
class Server {
 public:
  explicit Server(ReadImport read_file) : workspace_(std::move(read_file)) {}

  /// Consumes the next chunk of the client's stream, and returns the bytes to send to the client.
  std::string receive(std::string_view bytes);
  /// Returns the diagnostics notifications of the changed documents. Call it when no input is pending, to avoid
  /// checking text that is already outdated.
  std::string publish_diagnostics();

  bool has_exited() const { return has_exited_; }
  bool was_shut_down() const { return state_ == State::shut_down; }

 private:
  enum class State { starting, running, shut_down };

  void handle_frame(const Frame& frame);
  /// These write the result of the request, or throw `ResponseError`.
  void handle_request(runtime::JsonWriter& writer, std::string_view method, runtime::Value params);
  void handle_document_request(runtime::JsonWriter& writer, std::string_view method, runtime::Value params);
  void handle_notification(std::string_view method, runtime::Value params);
  void apply_changes(runtime::Value params);
  void send_error(std::string_view id_json, const ResponseError& error);

  FrameReader frame_reader_;
  runtime::JsonReader json_reader_;
  Workspace workspace_;
  State state_ = State::starting;
  bool has_exited_ = false;
  std::string output_;
};

}  // namespace gatelang::tooling::lsp
