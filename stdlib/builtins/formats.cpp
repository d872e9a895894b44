// Predicates for the common text formats.

#include "formats/formats.hpp"

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {
namespace format_builtins {
namespace {

bool is_date(std::string_view text) { return runtime::parse_date(text).has_value(); }

template <bool (*check)(std::string_view)>
Value has_format(CallContext& call) {
  return Value::boolean(check(get_text_argument(call, 0)));
}

// clang-format off
constexpr Builtin table[] = {
    {"is_date", {accepts::text | accepts::date}, 1, 1, ReturnType::boolean, has_format<is_date>,
     "is_date(text)", "Whether it is YYYY-MM-DD, for a day that exists."},
    {"is_time", {accepts::text}, 1, 1, ReturnType::boolean, has_format<runtime::is_time>,
     "is_time(text)", "Whether it is an RFC 3339 time, with seconds and an offset."},
    {"is_datetime", {accepts::text}, 1, 1, ReturnType::boolean, has_format<runtime::is_datetime>,
     "is_datetime(text)", "Whether it is an RFC 3339 date and time, joined by T."},
    {"is_uuid", {accepts::text}, 1, 1, ReturnType::boolean, has_format<runtime::is_uuid>,
     "is_uuid(text)", "Whether it is a UUID in the 8-4-4-4-12 form."},
    {"is_email", {accepts::text}, 1, 1, ReturnType::boolean, has_format<runtime::is_email>,
     "is_email(text)", "Whether it is an ASCII email address. A named domain must have a dot."},
    {"is_url", {accepts::text}, 1, 1, ReturnType::boolean, has_format<runtime::is_url>,
     "is_url(text)", "Whether it is an absolute http or https URL, with an ASCII host and no user name."},
};
// clang-format on

}  // namespace
}  // namespace format_builtins

std::span<const Builtin> get_format_builtins() { return format_builtins::table; }

}  // namespace gatelang::stdlib
