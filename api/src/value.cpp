#include <fmt/format.h>

#include <algorithm>

#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "json/value_formatting.hpp"
#include "json/writer.hpp"
#include "values/number.hpp"

namespace gatelang {
namespace {

using runtime::Kind;

[[noreturn]] void throw_wrong_type(runtime::Value value, std::string_view expected) {
  throw Error(fmt::format("expected {}, but the value is {}", expected, runtime::format_preview(value)));
}

runtime::Value unwrap_as(Value value, runtime::KindMask kinds, std::string_view expected) {
  const runtime::Value inner = HandleAccess::unwrap(value);
  if (!inner.is_any(kinds)) throw_wrong_type(inner, expected);
  return inner;
}

}  // namespace

Value::Type Value::type() const {
  switch (HandleAccess::unwrap(*this).kind()) {
    case Kind::absent: return Type::absent;
    case Kind::null: return Type::null;
    case Kind::boolean: return Type::boolean;
    case Kind::string: return Type::string;
    case Kind::list: return Type::list;
    case Kind::object: return Type::object;
    default: return Type::number;
  }
}

bool Value::as_bool() const { return unwrap_as(*this, make_kind_mask(Kind::boolean), "a bool").as_bool(); }
double Value::as_double() const { return to_double(unwrap_as(*this, runtime::number_kinds, "a number")); }
std::string_view Value::as_string() const { return unwrap_as(*this, make_kind_mask(Kind::string), "a string").text(); }

std::int64_t Value::as_int() const {
  const runtime::Value number = unwrap_as(*this, runtime::number_kinds, "a number");
  const std::optional<std::int64_t> integer = to_integer(number);
  if (!integer) throw_wrong_type(number, "an integer that fits in 64 bits");
  return *integer;
}

std::size_t Value::size() const {
  const runtime::Value inner = HandleAccess::unwrap(*this);
  if (!inner.is(Kind::object)) return inner.is(Kind::list) ? inner.size() : 0;
  const auto is_present = [](const runtime::Member& member) { return !member.value.is(Kind::absent); };
  return static_cast<std::size_t>(std::ranges::count_if(inner.members(), is_present));
}

Value Value::operator[](std::string_view key) const {
  return HandleAccess::wrap(HandleAccess::unwrap(*this).find(key));
}

Value Value::operator[](std::size_t position) const {
  Value child;
  read_child(position, child);
  return child;
}

Value::Children<Value> Value::items() const { return Children<Value>(*this); }
Value::Children<Value::Member> Value::members() const { return Children<Member>(*this); }

bool Value::read_child(std::size_t& position, Value& child) const {
  const runtime::Value inner = HandleAccess::unwrap(*this);
  if (!inner.is(Kind::list) || position >= inner.size()) return false;
  child = HandleAccess::wrap(inner.items()[position]);
  return true;
}

bool Value::read_child(std::size_t& position, Member& child) const {
  const runtime::Value inner = HandleAccess::unwrap(*this);
  for (; inner.is(Kind::object) && position < inner.size(); ++position) {
    const runtime::Member& member = inner.members()[position];
    if (member.value.is(Kind::absent)) continue;
    child = {member.key.text(), HandleAccess::wrap(member.value)};
    return true;
  }
  return false;
}

std::string Value::json(int indent) const {
  std::string out;
  write_json(out, HandleAccess::unwrap(*this), indent);
  return out;
}

}  // namespace gatelang
