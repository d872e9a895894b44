// Answers and tool calls that are checked as they arrive.

#include "streams.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "checks.hpp"
#include "internal/handles.hpp"
#include "internal/stream_events.hpp"
#include "internal/stream_session.hpp"
#include "internal/tool_stream.hpp"
#include "options.hpp"

namespace gatelang::node {
namespace {

napi_value start_stream(NapiEnv js, const Arguments& args) {
  const Given given = read_given(js, args[1]);
  return OpenStream::make_handle(
      js, js.get_handle_payload<Guard>(args[0]).stream(given, read_stream_options(js, args[2])), given);
}

/// Calls `feed` with the stream of `handle`, and returns the changes.
template <class Feed>
napi_value feed_stream(NapiEnv js, napi_value handle, Feed feed) {
  OpenStream& open_stream = OpenStream::from_handle(js, handle);
  open_stream.access(feed);
  return open_stream.send_changes(js);
}

napi_value feed_bytes(NapiEnv js, napi_value handle, std::string_view text) {
  return feed_stream(js, handle, [&](OpenStream::Variant& stream) { std::get<Stream>(stream).feed(text); });
}

/// Without a text argument, the text is in the shared block.
napi_value feed_text(NapiEnv js, const Arguments& args) {
  if (args[1] != nullptr) return feed_bytes(js, args[0], js.get_bytes(args[1]));
  const SharedBlock& shared = *js.instance().shared;
  // A host function may feed another stream.
  const std::array chunk = shared.chunk;
  return feed_bytes(js, args[0], {chunk.data(), shared.chunk_size});
}

napi_value feed_stream_event(NapiEnv js, const Arguments& args) {
  const Utf8Buffer json = js.get_bytes(args[1]);
  return feed_stream(js, args[0], [&](OpenStream::Variant& variant) {
    std::visit([&](auto& stream) { stream.feed_event(json); }, variant);
  });
}

napi_value feed_stream_body(NapiEnv js, const Arguments& args) {
  const Utf8Buffer bytes = js.get_bytes(args[1]);
  return feed_stream(js, args[0], [&](OpenStream::Variant& variant) {
    std::visit([&](auto& stream) { stream.feed_body(bytes); }, variant);
  });
}

/// Calls `report` with the stream of `handle`. Returns a tape of its return value and the abort.
template <class Report>
napi_value report_stream_failure(NapiEnv js, napi_value handle, Report report) {
  OpenStream& open_stream = OpenStream::from_handle(js, handle);
  const bool is_reported =
      open_stream.access([&](OpenStream::Variant& variant) { return std::visit(report, variant); });
  return js.make_tape([&](Tape& tape) {
    tape.put_flag(is_reported);
    open_stream.put_abort(tape);
  });
}

napi_value fail_stream(NapiEnv js, const Arguments& args) {
  return report_stream_failure(js, args[0], [&](auto& stream) {
    stream.fail(static_cast<int>(js.get_int64(args[1])), js.get_string(args[2]));
    return true;
  });
}

napi_value report_exception_to_stream(NapiEnv js, const Arguments& args) {
  return report_stream_failure(js, args[0],
                               [&](auto& stream) { return report_stream_exception(stream, js.get_string(args[1])); });
}

/// The second argument is the option `record`. Returns what a check does, with the changes before the result.
napi_value finish_stream(NapiEnv js, const Arguments& args) {
  OpenStream& open_stream = OpenStream::from_handle(js, args[0]);
  Result result = open_stream.access([](OpenStream::Variant& stream) { return std::get<Stream>(stream).finish(); });
  if (!js.is_undefined(args[1])) record_result(js, args[1], result);
  napi_value message = open_stream.close(js, [&](Tape& tape) { tape.put(result); });
  return attach_result_handle(js, message, std::move(result));
}

constexpr ExportedFunction stream_table[] = {
    {"startStream", start_stream},   {"feedText", feed_text},     {"feedEvent", feed_stream_event},
    {"feedBody", feed_stream_body},  {"failStream", fail_stream}, {"reportStreamException", report_exception_to_stream},
    {"finishStream", finish_stream},
};

}  // namespace

napi_value OpenStream::make_handle(NapiEnv js, Variant stream, const Given& given) {
  constexpr std::size_t typical_stream_bytes = std::size_t{16} << 10;
  return js.make_handle(std::make_shared<OpenStream>(std::move(stream)),
                        typical_stream_bytes + 2 * estimate_given_bytes(given));
}

std::span<const runtime::Patch> OpenStream::get_patches() const {
  const Stream* answer = std::get_if<Stream>(&*stream_);
  return answer ? get_stream_data(*answer).get_patches() : get_runtime_patches(std::get<ToolStream>(*stream_));
}

bool OpenStream::has_abort_changed() const {
  return std::visit([&](const auto& stream) { return stream.abort_code() != sent_abort_code_; }, *stream_);
}

bool OpenStream::continues_last_patch(const runtime::Patch& patch) const {
  return patch.operation == PatchOperation::append && last_target_ && last_target_->first == patch.container &&
         last_target_->second.is_identical(patch.key);
}

napi_value OpenStream::send_changes(NapiEnv js) {
  const std::span<const runtime::Patch> patches = get_patches();
  ChangeForm& form = js.instance().shared->change_form;
  if (!has_abort_changed()) [[likely]] {
    if (patches.empty()) {
      form = ChangeForm::none;
      return nullptr;
    }
    if (patches.size() == 1 && continues_last_patch(patches.front())) {
      form = ChangeForm::appended_text;
      return js.make_string(patches.front().value.text());
    }
  }
  form = ChangeForm::tape;
  return js.make_tape([&](Tape& tape) { put_changes(tape); });
}

void OpenStream::put_abort(Tape& tape) {
  const bool has_changed = has_abort_changed();
  tape.put_flag(has_changed);
  if (!has_changed) return;
  std::visit(
      [&](const auto& stream) {
        sent_abort_code_ = stream.abort_code();
        tape.put_flag(stream.should_abort());
        if (!stream.should_abort()) return;
        tape.put_text(name(stream.abort_gate()));
        tape.put_text(stream.abort_code());
      },
      *stream_);
}

void OpenStream::put_changes(Tape& tape) {
  put_abort(tape);
  const std::span<const runtime::Patch> patches = get_patches();
  tape.put_count(patches.size());
  for (const runtime::Patch& patch : patches) put_patch(tape, patch);
}

/// Makes `container` the last of `open_containers_`, and returns how many of them were already open.
std::size_t OpenStream::open_container(const runtime::ShownContainer* container) {
  open_containers_.resize(container == nullptr ? 0 : container->depth + 1);
  for (; container != nullptr; container = container->parent) {
    if (std::exchange(open_containers_[container->depth], container) == container) return container->depth + 1;
  }
  return 0;
}

/// Writes `key`, and then its segment of a JSON Pointer if that differs from the key.
void OpenStream::put_key(Tape& tape, runtime::Value key) {
  tape.put(key);
  const auto needs_escape = [](char byte) { return byte == '~' || byte == '/'; };
  if (!key.is(runtime::Kind::string) || std::ranges::none_of(key.text(), needs_escape)) return tape.put_text({});
  const runtime::ShownContainer root;
  tape.put_text(runtime::format_pointer({PatchOperation::add, &root, key, {}}).substr(1));
}

/// Writes the operation, the target and the value. The target is 0 if it is that of the last patch. Otherwise it is
/// its depth plus 1, the number of containers that stay open, and the keys from the last of those, or from the root.
void OpenStream::put_patch(Tape& tape, const runtime::Patch& patch) {
  tape.put_count(std::to_underlying(patch.operation));
  if (continues_last_patch(patch)) {
    tape.put_count(0);
  } else {
    const std::size_t retained_count = open_container(patch.container);
    tape.put_count(open_containers_.size() + 1);
    tape.put_count(retained_count);
    for (std::size_t depth = std::max<std::size_t>(retained_count, 1); depth < open_containers_.size(); ++depth)
      put_key(tape, open_containers_[depth]->key);
    if (patch.container != nullptr) put_key(tape, patch.key);
  }
  last_target_.emplace(patch.container, patch.key);
  if (patch.operation == PatchOperation::remove) last_target_.reset();
  tape.put(patch.value);
}

StreamOptions read_stream_options(NapiEnv js, napi_value options) {
  if (js.is_undefined(options)) return {};
  return {.starts_in_reasoning = js.get_bool(js.get_property(options, "startsInReasoning")),
          .tool = js.get_string(js.get_property(options, "tool"))};
}

std::span<const ExportedFunction> get_stream_exports() { return stream_table; }

}  // namespace gatelang::node
