#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "gatelang/errors.hpp"
#include "gatelang/stream.hpp"
#include "gatelang/tool_stream.hpp"
#include "napi_env.hpp"
#include "streaming/patch.hpp"

namespace gatelang::node {

/// The payload of a stream's handle. It writes the changes that lib/stream.js applies.
class OpenStream {
 public:
  using Variant = std::variant<Stream, ToolStream>;

  /// Returns the handle. `given` is the data that `stream` keeps alive.
  static napi_value make_handle(NapiEnv js, Variant stream, const Given& given);
  static OpenStream& from_handle(NapiEnv js, napi_value handle) {
    return *js.get_handle_payload<std::shared_ptr<OpenStream>>(handle);
  }

  explicit OpenStream(Variant stream) : stream_(std::move(stream)) {}

  /// Returns `use(Variant&)`. Throws Error after `close`, or if a host function of the same stream is the caller.
  template <class Use>
  auto access(Use use) {
    if (!stream_ || is_busy_) [[unlikely]]
      throw Error(is_busy_ ? "a host function cannot use the stream that called it" : "the stream is finished");
    struct BusyScope {
      bool& is_busy;
      ~BusyScope() { is_busy = false; }
    };
    const BusyScope scope{is_busy_ = true};
    return use(*stream_);
  }

  /// Returns the changes of the last call of the stream, in the shortest form.
  napi_value send_changes(NapiEnv js);
  /// Writes whether the abort has changed since the last call, and if so whether it is set, with its gate and code.
  void put_abort(Tape& tape);
  /// Returns a tape of the last changes and what `write(Tape&)` adds, and frees the finished stream.
  template <class Write>
  napi_value close(NapiEnv js, Write write) {
    napi_value message = js.make_tape([&](Tape& tape) {
      put_changes(tape);
      write(tape);
    });
    stream_.reset();
    return message;
  }

 private:
  std::span<const runtime::Patch> get_patches() const;
  bool has_abort_changed() const;
  bool continues_last_patch(const runtime::Patch& patch) const;
  /// Writes the abort and the patches of the last call.
  void put_changes(Tape& tape);
  std::size_t open_container(const runtime::ShownContainer* container);
  void put_key(Tape& tape, runtime::Value key);
  void put_patch(Tape& tape, const runtime::Patch& patch);

  std::optional<Variant> stream_;
  bool is_busy_ = false;
  /// Empty if there is no abort. A provider that withdraws text clears the abort that the text caused.
  std::string sent_abort_code_;
  /// The containers from the root to that of the last patch. lib/partial_value.js has their objects and pointers.
  std::vector<const runtime::ShownContainer*> open_containers_;
  /// The target of the last patch, if that was not a `remove`. The key is only compared.
  std::optional<std::pair<const runtime::ShownContainer*, runtime::Value>> last_target_;
};

/// `options` is the object that `convertStreamOptions` in lib/stream.js returns.
StreamOptions read_stream_options(NapiEnv js, napi_value options);

}  // namespace gatelang::node
