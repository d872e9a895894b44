#include "napi_env.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "gatelang/errors.hpp"
#include "gatelang/formula.hpp"
#include "internal/handles.hpp"
#include "unicode.hpp"

namespace gatelang::node {

Utf8Buffer::Utf8Buffer() : bytes_(runtime::Pool<ScratchBuffer<char>>::acquire_lease()) { bytes_->clear(); }

Utf8Buffer::Utf8Buffer(std::string_view bytes) : Utf8Buffer() {
  bytes_->commit(std::ranges::copy(bytes, bytes_->reserve(bytes.size())).out);
}

Utf8Buffer::Utf8Buffer(std::u16string_view text) : Utf8Buffer() {
  bytes_->commit(to_utf8(text, bytes_->reserve(3 * text.size())));
}

void NapiEnv::throw_status(napi_status status) const {
  if (status == napi_pending_exception) throw PendingJsException();
  const napi_extended_error_info* error = nullptr;
  napi_get_last_error_info(env_, &error);
  throw Error(std::string("Node-API: ") + (error != nullptr && error->error_message ? error->error_message : "failed"));
}

bool NapiEnv::has_type(napi_value value, napi_valuetype type) const {
  napi_valuetype actual_type;
  check_status(napi_typeof(env_, value, &actual_type));
  return actual_type == type;
}

bool NapiEnv::get_bool(napi_value value) const {
  bool result;
  check_status(napi_get_value_bool(env_, value, &result));
  return result;
}

std::int64_t NapiEnv::get_int64(napi_value value) const {
  std::int64_t result;
  check_status(napi_get_value_int64(env_, value, &result));
  return result;
}

std::optional<std::u16string_view> NapiEnv::get_utf16(napi_value value) const {
  // Most strings fit, which saves a call to query the length.
  constexpr std::size_t initial_capacity = 8192;
  instance_->utf16_buffer.clear();
  char16_t* buffer = instance_->utf16_buffer.reserve(initial_capacity + 1);
  std::size_t size;
  if (napi_get_value_string_utf16(env_, value, buffer, initial_capacity + 1, &size) != napi_ok) return {};
  if (size == initial_capacity) {
    check_status(napi_get_value_string_utf16(env_, value, nullptr, 0, &size));
    buffer = instance_->utf16_buffer.reserve(size + 1);
    check_status(napi_get_value_string_utf16(env_, value, buffer, size + 1, &size));
  }
  return std::u16string_view(buffer, size);
}

std::pair<void*, std::size_t> NapiEnv::get_typed_array(napi_value array) const {
  void* data;
  std::size_t count;
  check_status(napi_get_typedarray_info(env_, array, nullptr, &count, &data, nullptr, nullptr));
  return {data, count};
}

Utf8Buffer NapiEnv::get_bytes(napi_value value) const {
  if (const auto text = get_utf16(value)) return Utf8Buffer(*text);
  const auto [data, size] = get_typed_array(value);
  return Utf8Buffer(std::string_view(static_cast<const char*>(data), size));
}

napi_value NapiEnv::get_property(napi_value object, const char* key) const {
  napi_value value;
  check_status(napi_get_named_property(env_, object, key, &value));
  return value;
}

std::vector<napi_value> NapiEnv::get_elements(napi_value array) const {
  std::uint32_t count;
  check_status(napi_get_array_length(env_, array, &count));
  std::vector<napi_value> elements(count);
  for (std::uint32_t index = 0; index < count; ++index)
    check_status(napi_get_element(env_, array, index, &elements[index]));
  return elements;
}

std::vector<std::string> NapiEnv::get_strings(napi_value array) const {
  std::vector<std::string> texts;
  for (napi_value element : get_elements(array)) texts.push_back(get_string(element));
  return texts;
}

std::any& NapiEnv::unwrap_handle(napi_value handle) const {
  void* payload;
  check_status(napi_get_value_external(env_, handle, &payload));
  return *static_cast<std::any*>(payload);
}

napi_value NapiEnv::make_string(std::string_view text) const {
  napi_value value;
  // V8 takes longer to decode a short string than this takes to test it.
  constexpr std::size_t max_tested_bytes = 16;
  const bool is_short_ascii =
      text.size() <= max_tested_bytes && std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
  const auto create_string = is_short_ascii ? napi_create_string_latin1 : napi_create_string_utf8;
  check_status(create_string(env_, text.empty() ? "" : text.data(), text.size(), &value));
  return value;
}

napi_value NapiEnv::make_number(double real) const {
  napi_value value;
  check_status(napi_create_double(env_, real, &value));
  return value;
}

napi_value NapiEnv::make_array(const std::vector<napi_value>& elements) const {
  napi_value array;
  check_status(napi_create_array(env_, &array));
  for (std::uint32_t index = 0; index < elements.size(); ++index)
    check_status(napi_set_element(env_, array, index, elements[index]));
  return array;
}

napi_value NapiEnv::make_string_array(const std::vector<std::string_view>& texts) const {
  std::vector<napi_value> elements;
  elements.reserve(texts.size());
  for (const std::string_view text : texts) elements.push_back(make_string(text));
  return make_array(elements);
}

napi_value NapiEnv::make_handle(std::any payload, std::size_t native_bytes) const {
  napi_value handle;
  check_status(instance_->handles.create_handle(std::move(payload), native_bytes, &handle));
  return handle;
}

napi_value NapiEnv::send_tape() const {
  const Tape& tape = instance_->tape;
  const auto text = tape.text();
  napi_value string = nullptr;
  if (!text.empty()) check_status(napi_create_string_utf16(env_, text.data(), text.size(), &string));
  const auto cells = tape.get_overflow_cells();
  if (cells.empty()) [[likely]]
    return string;
  void* data;
  napi_value buffer;
  check_status(napi_create_arraybuffer(env_, cells.size_bytes(), &data, &buffer));
  std::memcpy(data, cells.data(), cells.size_bytes());
  return make_array({string != nullptr ? string : make_string({}), buffer});
}

napi_value NapiEnv::make_tape_definitions() const {
  const Tape& tape = instance_->tape;
  std::vector<napi_value> shapes;
  for (const std::uint32_t shape : tape.get_new_shapes())
    shapes.push_back(make_array({make_number(shape), make_string_array(tape.shapes().get_keys(shape))}));
  std::vector<napi_value> strings;
  for (const std::uint32_t slot : tape.get_new_string_slots())
    strings.push_back(make_array({make_number(slot), make_string(tape.get_cached_string(slot))}));
  return make_array({make_array(shapes), make_array(strings)});
}

napi_value NapiEnv::make_json_tape(std::string_view json) const {
  runtime::Arena arena;
  const runtime::ParseResult parsed = parse_json_copy(json, arena, json.size());
  if (!parsed) throw Error("internal error: the library's JSON output cannot be parsed");
  return make_tape([&](Tape& tape) { tape.put(parsed->value); });
}

napi_value NapiEnv::call_function(napi_ref function, std::initializer_list<napi_value> arguments) const {
  napi_value callee;
  napi_value returned;
  check_status(napi_get_reference_value(env_, function, &callee));
  check_status(napi_call_function(env_, callee, callee, arguments.size(), arguments.begin(), &returned));
  return returned;
}

napi_value NapiEnv::invoke_callback(std::int64_t callback, napi_value argument) const {
  return call_function(instance_->callback_dispatcher,
                       {make_number(static_cast<double>(callback)), argument ? argument : make_string({})});
}

void NapiEnv::connect(napi_value callback_dispatcher, napi_value error_factory, napi_value shared_bytes) const {
  const auto [data, size] = get_typed_array(shared_bytes);
  if (size < sizeof(SharedBlock)) throw Error("internal error: the shared block is too small");
  check_status(napi_create_reference(env_, shared_bytes, 1, &instance_->shared_bytes));
  check_status(napi_create_reference(env_, callback_dispatcher, 1, &instance_->callback_dispatcher));
  check_status(napi_create_reference(env_, error_factory, 1, &instance_->error_factory));
  instance_->shared = static_cast<SharedBlock*>(data);
  instance_->tape.connect(*instance_->shared);
}

napi_value NapiEnv::convert_current_exception() const {
  const auto create_error = [&](const char* kind, const std::exception& error, napi_value detail) {
    return call_function(instance_->error_factory, {make_string(kind), make_string(error.what()), detail});
  };
  try {
    throw;
  } catch (const RuleError& error) {
    std::vector<napi_value> rows;
    for (const Diagnostic& diagnostic : error.diagnostics()) {
      rows.push_back(
          make_array({make_string(diagnostic.file), make_number(diagnostic.line), make_number(diagnostic.column),
                      make_string(diagnostic.message), make_string(diagnostic.hint), make_string(diagnostic.excerpt),
                      make_number(diagnostic.begin), make_number(diagnostic.end)}));
    }
    return create_error("rule", error, make_array(rows));
  } catch (const FormulaError& error) {
    return create_error("formula", error, make_string(error.code()));
  } catch (const GivenError& error) {
    return create_error("given", error, make_string({}));
  } catch (const std::exception& error) {
    return create_error("other", error, make_string({}));
  }
}

void NapiEnv::throw_current_exception() const noexcept {
  try {
    napi_throw(env_, convert_current_exception());
  } catch (...) {
    // This does nothing if an exception is already pending, as after PendingJsException.
    napi_throw_error(env_, nullptr, "gatelang: the call was interrupted");
  }
}

}  // namespace gatelang::node
