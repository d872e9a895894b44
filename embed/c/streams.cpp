// Streams of an answer and of tool calls.

#include <string>
#include <variant>

#include "handles.hpp"
#include "json/stream_writer.hpp"

using namespace gatelang;
using namespace gatelang::c;

namespace {

/// Calls `operation` with the Stream or the ToolStream of `stream`.
template <class HandleType, class Operation>
auto visit_stream(HandleType* stream, Operation operation) {
  return std::visit(operation, get_payload(stream));
}

}  // namespace

gatelang_stream* gatelang_stream_start(const gatelang_guard* guard, const gatelang_given* given, const char* tool,
                                       bool starts_in_reasoning, gatelang_error** error) {
  return make_handle<gatelang_stream>(error, [&] {
    return AnyStream(
        get_payload(guard).stream(get_payload_or_default(given), make_stream_options(tool, starts_in_reasoning)));
  });
}

gatelang_stream* gatelang_tools_start_stream(const gatelang_tools* tools, const gatelang_given* given,
                                             gatelang_error** error) {
  return make_handle<gatelang_stream>(
      error, [&] { return AnyStream(get_payload(tools).stream(get_payload_or_default(given))); });
}

bool gatelang_stream_feed(gatelang_stream* stream, const char* text, size_t size, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_answer_stream(stream).feed(make_string_view(text, size)); });
}

bool gatelang_stream_feed_event(gatelang_stream* stream, const char* json, size_t size, gatelang_error** error) {
  return call_returning_bool(
      error, [&] { visit_stream(stream, [&](auto& target) { target.feed_event(make_string_view(json, size)); }); });
}

bool gatelang_stream_feed_body(gatelang_stream* stream, const char* bytes, size_t size, gatelang_error** error) {
  return call_returning_bool(
      error, [&] { visit_stream(stream, [&](auto& target) { target.feed_body(make_string_view(bytes, size)); }); });
}

bool gatelang_stream_fail(gatelang_stream* stream, int status, const char* detail, gatelang_error** error) {
  return call_returning_bool(
      error, [&] { visit_stream(stream, [&](auto& target) { target.fail(status, make_optional_view(detail)); }); });
}

gatelang_result* gatelang_stream_finish(gatelang_stream* stream, gatelang_error** error) {
  return make_handle<gatelang_result>(error, [&] { return get_answer_stream(stream).finish(); });
}

gatelang_text* gatelang_stream_finish_calls(gatelang_stream* stream, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    ToolStream* calls = std::get_if<ToolStream>(&get_payload(stream));
    if (calls == nullptr) throw Error("`stream` is that of a guard, not of tools: call gatelang_stream_finish");
    return calls->finish().json();
  });
}

size_t gatelang_stream_get_patch_count(const gatelang_stream* stream) {
  return stream != nullptr ? visit_stream(stream, [](const auto& source) { return source.patches().size(); }) : 0;
}

gatelang_text* gatelang_stream_get_patches(const gatelang_stream* stream, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] {
    std::string json;
    runtime::JsonWriter writer(json);
    writer.begin_array();
    for (const Patch& patch : visit_stream(stream, [](const auto& source) { return source.patches(); }))
      writer.write_raw(patch.json());
    writer.end_array();
    return json;
  });
}

gatelang_text* gatelang_stream_get_value(const gatelang_stream* stream, gatelang_error** error) {
  return make_handle<gatelang_text>(
      error, [&] { return visit_stream(stream, [](const auto& source) { return source.value().json(); }); });
}

bool gatelang_stream_should_abort(const gatelang_stream* stream) {
  return stream != nullptr && visit_stream(stream, [](const auto& source) { return source.should_abort(); });
}

gatelang_view gatelang_stream_get_abort_gate(const gatelang_stream* stream) {
  const auto get_gate_name = [](const auto& source) { return name(source.abort_gate()); };
  return make_c_view(stream != nullptr ? visit_stream(stream, get_gate_name) : "");
}

gatelang_view gatelang_stream_get_abort_code(const gatelang_stream* stream) {
  const auto get_code = [](const auto& source) { return source.abort_code(); };
  return make_c_view(stream != nullptr ? visit_stream(stream, get_code) : "");
}
