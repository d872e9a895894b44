// Errors, text and options.

#include "handles.hpp"

#include <memory>
#include <new>

#include "internal/named_dialects.hpp"
#include "internal/named_limits.hpp"
#include "json/stream_writer.hpp"
#include "source/diagnostics.hpp"

using namespace gatelang;
using namespace gatelang::c;

namespace {

/// Preallocated, because allocating an error may fail too.
gatelang_error out_of_memory({"memory", "out of memory"});

ErrorInfo describe_current_exception() {
  try {
    throw;
  } catch (const RuleError& error) {
    return {"rules", error.what(), {}, error.diagnostics()};
  } catch (const GivenError& error) {
    return {"given", error.what()};
  } catch (const FormulaError& error) {
    return {"formula", error.what(), error.code()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {"usage", error.what()};
  }
}

std::optional<std::string> invoke_callback(gatelang_callback callback, const std::string& argument, void* context) {
  const std::unique_ptr<gatelang_text> returned(callback(argument.c_str(), context));
  return returned != nullptr ? std::optional(std::move(returned->payload)) : std::nullopt;
}

}  // namespace

void gatelang::c::store_current_exception(gatelang_error** error) noexcept {
  if (error == nullptr) return;
  try {
    *error = new gatelang_error(describe_current_exception());
  } catch (...) {
    *error = &out_of_memory;
  }
}

int gatelang_abi_version(void) { return GATELANG_ABI_VERSION; }

void gatelang_free(void* handle) {
  if (handle != &out_of_memory) delete static_cast<HandleBase*>(handle);
}

gatelang_view gatelang_text_view(const gatelang_text* text) { return make_c_view(get_payload_or_default(text)); }
gatelang_view gatelang_error_message(const gatelang_error* error) {
  return make_c_view(get_payload_or_default(error).message);
}
gatelang_view gatelang_error_kind(const gatelang_error* error) {
  return make_c_view(get_payload_or_default(error).kind);
}

gatelang_view gatelang_error_get_code(const gatelang_error* error) {
  return make_c_view(get_payload_or_default(error).code);
}

bool gatelang_error_get_diagnostic(const gatelang_error* error, size_t index, gatelang_diagnostic* diagnostic) {
  const std::vector<Diagnostic>& diagnostics = get_payload_or_default(error).diagnostics;
  if (index >= diagnostics.size() || diagnostic == nullptr) return false;
  const Diagnostic& source = diagnostics[index];
  *diagnostic = {make_c_view(source.file),
                 source.line,
                 source.column,
                 source.begin,
                 source.end,
                 make_c_view(source.message),
                 make_c_view(source.hint),
                 make_c_view(source.excerpt)};
  return true;
}

gatelang_text* gatelang_text_new(const char* data, size_t size) {
  return make_handle<gatelang_text>(nullptr, [&] { return std::string(make_string_view(data, size)); });
}

gatelang_options* gatelang_options_new(gatelang_error** error) {
  return make_handle<gatelang_options>(error, [] { return CombinedOptions(); });
}

bool gatelang_options_limit(gatelang_options* options, const char* name, size_t value, gatelang_error** error) {
  return call_returning_bool(error,
                             [&] { set_limit(get_payload(options).limits, require_non_null(name, "name"), value); });
}

bool gatelang_options_today(gatelang_options* options, const char* date, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_payload(options).today = make_optional_view(date); });
}

bool gatelang_options_set_flag(gatelang_options* options, const char* name, bool value, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    CombinedOptions& target = get_payload(options);
    const std::string_view flag = require_non_null(name, "name");
    if (flag == "exact") {
      target.exact = value;
    } else if (flag == "junk") {
      target.junk = value;
    } else if (flag == "formats") {
      target.schemas.formats = value;
    } else {
      throw Error("`name` must be exact, junk or formats, got " + lang::quote_code(flag));
    }
  });
}

bool gatelang_options_set_dialect(gatelang_options* options, const char* dialect, gatelang_error** error) {
  return call_returning_bool(
      error, [&] { get_payload(options).schemas.dialect = parse_dialect_name(require_non_null(dialect, "dialect")); });
}

bool gatelang_options_reader(gatelang_options* options, gatelang_callback read, void* context, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    get_payload(options).read_import = [read = require_non_null(read, "read"), context](const std::string& path) {
      return invoke_callback(read, path, context);
    };
    get_payload(options).schemas.resolve = get_payload(options).read_import;
  });
}

bool gatelang_options_function(gatelang_options* options, const char* name, const char* const* types,
                               gatelang_callback call, void* context, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    Function function{
        require_non_null(name, "name"), {}, require_non_null(*require_non_null(types, "types"), "types[0]"), {}};
    while (*++types != nullptr) function.parameters.emplace_back(*types);
    function.call = [call = require_non_null(call, "call"), context](std::span<const Value> arguments) {
      std::string json;
      runtime::JsonWriter writer(json);
      writer.begin_array();
      for (const Value argument : arguments) writer.write_raw(argument.json());
      writer.end_array();
      auto returned = invoke_callback(call, json, context);
      if (!returned) throw Error("the callback returned NULL");
      return Datum(Datum::Json{std::move(*returned)});
    };
    get_payload(options).functions.push_back(std::move(function));
  });
}
