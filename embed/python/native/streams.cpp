#include "streams.hpp"

#include <variant>

#include "internal/stream_events.hpp"
#include "internal/tool_stream.hpp"
#include "partial_value.hpp"
#include "patches.hpp"
#include "tools.hpp"

namespace gatelang::python {
namespace {

struct PythonStream {
  /// Py_True or Py_False. The interpreter reads it as a slot, with no call.
  PyObject* should_abort;
  /// The Python `Guard`, or the source of a policy. It owns the host functions, so it is destroyed after `stream`.
  nb::object owner;
  nb::object into;
  /// Set for tool calls only.
  nb::object validators;
  std::variant<Stream, ToolStream> stream;
  nb::object result = {};
  /// It is initialized when the host first reads it. Until then, patches are not applied.
  PartialValue value = {};
  PendingPatches patches = {};
  std::size_t input_bytes = 0;
  /// True during a call, which a host function or another thread could otherwise re-enter.
  bool is_in_use = false;
  /// True if `into` has rejected the value that the native stream still has.
  bool is_retracted = false;
};
using StreamObject = NativeObject<PythonStream>;

constinit const runtime::Patch retraction{PatchOperation::replace, nullptr, {}, runtime::Value::null()};

/// Marks a stream as in use for the scope's lifetime.
class StreamUse {
 public:
  explicit StreamUse(PythonStream& self) : self_(self) {
    if (self.is_in_use) [[unlikely]] {
      throw Error("the Stream is already in use, by another thread or by the caller of a host function");
    }
    self.is_in_use = true;
  }
  StreamUse(const StreamUse&) = delete;
  ~StreamUse() { self_.is_in_use = false; }

 private:
  PythonStream& self_;
};

std::span<const runtime::Patch> get_runtime_patches(const Stream& stream) {
  return get_stream_data(stream).get_patches();
}

Stream& get_guard_stream(PythonStream& self) {
  Stream* stream = std::get_if<Stream>(&self.stream);
  if (stream == nullptr) nb::raise_type_error("a stream of tool calls takes a provider's events; use feed_event");
  return *stream;
}

/// Calls `operation`, which feeds or finishes `stream`, and applies the patches that it made.
template <class NativeStream, class Operation>
[[gnu::always_inline]] inline void advance_stream(PythonStream& self, NativeStream& stream, Operation operation) {
  const StreamUse use(self);
  self.patches.clear();
  operation();
  self.should_abort = stream.should_abort() ? Py_True : Py_False;
  const std::span<const runtime::Patch> patches =
      self.is_retracted ? std::span(&retraction, 1) : get_runtime_patches(stream);
  if (patches.empty()) return;
  self.patches.assign(patches);
  if (self.value.is_initialized()) self.value.apply_patches(patches);
}

/// A method that calls `operation(self, argument)`, and returns the patches.
template <auto operation>
PyObject* call_and_get_patches(PyObject* object, PyObject* argument) {
  return translate_to_c_api([&] {
    PythonStream& self = StreamObject::get_content(object);
    operation(self, argument);
    return self.patches.get_view(object);
  });
}

[[gnu::always_inline]] inline void feed_text(PythonStream& self, nb::handle chunk) {
  const TextArgument text(chunk, "text");
  Stream& stream = get_guard_stream(self);
  self.input_bytes += text.size();
  advance_stream(self, stream, [&] { run_without_gil_if_large(text.size(), [&] { stream.feed(text.view()); }); });
}

template <class Operation>
void advance_either_stream(PythonStream& self, std::size_t input_bytes, Operation operation) {
  self.input_bytes += input_bytes;
  const auto advance = [&](auto& stream) {
    advance_stream(self, stream, [&] { run_without_gil_if_large(input_bytes, [&] { operation(stream); }); });
  };
  std::visit(advance, self.stream);
}

void feed_body(PythonStream& self, nb::handle chunk) {
  const TextArgument body(chunk, "body");
  advance_either_stream(self, body.size(), [&](auto& stream) { stream.feed_body(body.view()); });
}

/// Returns `std::nullopt` if `event` has a value that only `serialize_message` converts, such as bytes.
std::optional<ConversionResult> copy_event(nb::handle event, runtime::Arena& arena) {
  try {
    return from_python(event, "event", arena);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void feed_event(PythonStream& self, nb::handle argument) {
  nb::object event = nb::borrow(argument);
  if (!PyDict_CheckExact(event.ptr()) && !TextArgument::accepts(event))
    event = import_attribute("gatelang._serialization", "dump_event")(event);
  if (PyDict_CheckExact(event.ptr())) {
    const auto arena = runtime::Pool<runtime::Arena>::acquire_lease();
    arena->reset();
    if (const std::optional<ConversionResult> copied = copy_event(event, *arena)) {
      advance_either_stream(self, copied->bytes, [&](auto& stream) { feed_parsed_event(stream, copied->value); });
      return;
    }
  }
  const TextArgument json = to_response_json(event);
  advance_either_stream(self, json.size(), [&](auto& stream) { stream.feed_event(json.view()); });
}

nb::object finish_native_stream(PythonStream& self, Stream& stream) {
  Result result = run_without_gil_if_large(self.input_bytes, [&] { return stream.finish(); });
  const bool was_rejected = result.outcome() == Outcome::rejected;
  nb::object wrapped = nb::cast<const PythonGuard&>(self.owner).wrap_result(std::move(result), self.into);
  self.is_retracted = !was_rejected && get_native_result(wrapped).outcome() == Outcome::rejected;
  return wrapped;
}

nb::object finish_native_stream(PythonStream& self, ToolStream& stream) {
  const auto finish = [&](const ToolResultHook& hook) {
    return run_without_gil_if_large(self.input_bytes, [&] { return finish_tool_stream(stream, hook); });
  };
  return collect_tool_calls(self.owner, nb::borrow<nb::dict>(self.validators), nb::borrow<nb::dict>(self.into), finish);
}

nb::object finish_stream(PythonStream& self) {
  const auto finish = [&](auto& stream) {
    advance_stream(self, stream, [&] { self.result = finish_native_stream(self, stream); });
  };
  if (!self.result.is_valid()) std::visit(finish, self.stream);
  return self.result;
}

/// Returns `function(native stream)`.
template <class Function>
auto use_native_stream(PythonStream& self, Function function) {
  const StreamUse use(self);
  return std::visit(function, self.stream);
}

nb::object get_partial_value(PythonStream& self) {
  if (!self.value.is_initialized()) {
    use_native_stream(self, [&](const auto& stream) {
      self.value.initialize(self.is_retracted ? runtime::Value::null() : HandleAccess::unwrap(stream.value()));
    });
  }
  return self.value.get_root();
}

nb::object get_abort_gate(PythonStream& self) {
  return use_native_stream(self, [](const auto& stream) { return optional_text_to_python(name(stream.abort_gate())); });
}

nb::object get_abort_code(PythonStream& self) {
  return use_native_stream(self, [](const auto& stream) { return optional_text_to_python(stream.abort_code()); });
}

nb::object get_stream_result(PythonStream& self) {
  if (!self.result.is_valid()) throw Error("Stream.result is available only after finish()");
  return self.result;
}

PyObject* get_patches(PyObject* object, void*) {
  return translate_to_c_api([&] { return StreamObject::get_content(object).patches.get_view(object); });
}

PythonStream& get_python_stream(nb::handle stream) {
  if (!Py_IS_TYPE(stream.ptr(), StreamObject::type))
    nb::raise_type_error("stream must be a Stream, not %s", Py_TYPE(stream.ptr())->tp_name);
  return StreamObject::get_content(stream.ptr());
}

/// Returns `report(native stream)`, which may abort the stream but makes no patches.
template <class Report>
bool report_to_stream(nb::handle object, Report report) {
  PythonStream& self = get_python_stream(object);
  return use_native_stream(self, [&](auto& stream) {
    self.patches.clear();
    const bool is_reported = report(stream);
    self.should_abort = stream.should_abort() ? Py_True : Py_False;
    return is_reported;
  });
}

void fail_stream(nb::handle object, int status, nb::handle detail) {
  report_to_stream(object, [&](auto& stream) {
    stream.fail(status, TextArgument(detail, "the detail").view());
    return true;
  });
}

bool report_exception_to_stream(nb::handle object, std::string_view description) {
  return report_to_stream(object, [&](auto& stream) { return report_stream_exception(stream, description); });
}

int traverse_stream(PyObject* object, visitproc visit, void* arg) {
  const PythonStream& self = StreamObject::get_content(object);
  Py_VISIT(Py_TYPE(object));
  for (const nb::object* member : {&self.owner, &self.into, &self.validators}) Py_VISIT(member->ptr());
  return self.value.traverse(visit, arg);
}

void deallocate_stream(PyObject* object) {
  PyObject_GC_UnTrack(object);
  StreamObject::get_content(object).~PythonStream();
  PyObject_GC_Del(object);
  Py_DECREF(StreamObject::type);
}

template <class NativeStream>
nb::object create_stream(NativeStream&& stream, nb::handle owner, nb::handle into, nb::handle validators) {
  nb::object object = steal_or_throw(PyObject_GC_New(PyObject, StreamObject::type));
  new (&StreamObject::get_content(object.ptr())) PythonStream{
      Py_False, nb::borrow(owner), nb::borrow(into), nb::borrow(validators), std::forward<NativeStream>(stream)};
  PyObject_GC_Track(object.ptr());
  return object;
}

}  // namespace

nb::object stream_to_python(Stream stream, nb::handle guard, nb::handle into) {
  return create_stream(std::move(stream), guard, into, {});
}

nb::object tool_stream_to_python(ToolStream stream, nb::handle source, const nb::dict& validators,
                                 const nb::dict& into) {
  return create_stream(std::move(stream), source, into, validators);
}

void finish_python_stream(nb::handle object, const std::function<void(Stream&)>& finish) {
  PythonStream& self = get_python_stream(object);
  Stream& stream = get_guard_stream(self);
  advance_stream(self, stream, [&] { run_without_gil_if_large(self.input_bytes, [&] { finish(stream); }); });
}

void bind_streams(nb::module_& module) {
  static PyMemberDef members[] = {{"should_abort", Py_T_OBJECT_EX, sizeof(PyObject), Py_READONLY, nullptr}, {}};
  static PyGetSetDef getters[] = {StreamObject::define_getter<get_partial_value>("value"),
                                  StreamObject::define_getter<get_abort_gate>("abort_gate"),
                                  StreamObject::define_getter<get_abort_code>("abort_code"),
                                  StreamObject::define_getter<get_stream_result>("result"),
                                  {"patches", get_patches, nullptr, nullptr, nullptr},
                                  {}};
  static PyMethodDef methods[] = {{"feed", call_and_get_patches<feed_text>, METH_O, nullptr},
                                  {"feed_event", call_and_get_patches<feed_event>, METH_O, nullptr},
                                  {"feed_body", call_and_get_patches<feed_body>, METH_O, nullptr},
                                  StreamObject::define_method<finish_stream>("finish"),
                                  {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, nullptr},
                                  {}};
  static char description[] = "One answer, or the tool calls of one response, checked as they arrive.";
  PyType_Slot slots[] = {{Py_tp_doc, description},
                         {Py_tp_dealloc, reinterpret_cast<void*>(deallocate_stream)},
                         {Py_tp_traverse, reinterpret_cast<void*>(traverse_stream)},
                         {Py_tp_members, members},
                         {Py_tp_getset, getters},
                         {Py_tp_methods, methods},
                         {0, nullptr}};
  create_native_type<PythonStream>(module, "gatelang._native.Stream", slots, Py_TPFLAGS_HAVE_GC);
  module.def("fail_stream", fail_stream);
  module.def("report_stream_exception", report_exception_to_stream);
}

}  // namespace gatelang::python
