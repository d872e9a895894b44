#include "internal/tool_given.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "gatelang/errors.hpp"
#include "internal/given_shape.hpp"
#include "ir/compilation_unit.hpp"
#include "json/stream_writer.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {
namespace {

struct GivenWithCalls : Given::Data {
  std::shared_ptr<const runtime::Arena> call_arena;
};

/// The default of an empty list would otherwise hide the host's history, and turn off the limits across calls.
void reject_misspelt_earlier_calls(std::span<const runtime::Member> members, const lang::CompilationUnit& unit) {
  for (const runtime::Member& member : members) {
    const auto declares_key = [&](const lang::Declaration* declaration) {
      return declaration->given != nullptr && declaration->given->key.text() == member.key.text();
    };
    lang::NameSuggester suggester(member.key.text());
    suggester.add_candidate(earlier_calls_key);
    if (suggester.nearest().empty() || member.key.text() == earlier_calls_key) continue;
    if (std::ranges::any_of(unit.declarations, declares_key)) continue;
    throw GivenError(
        fmt::format("given: unknown key {}; {}", lang::quote_code(member.key.text()), suggester.format_hint()));
  }
}

}  // namespace

bool uses_earlier_calls(const Guard& guard) {
  return find_used_givens(*HandleAccess::get_data(guard)).contains(earlier_calls_key);
}

void CallHistory::append_call(std::string_view name, Value arguments) {
  std::string json;
  runtime::JsonWriter writer(json);
  writer.begin_object().write_member("name", name).write_member("arguments", HandleAccess::unwrap(arguments));
  writer.end_object();
  if (arena_ == nullptr) arena_ = std::make_shared<runtime::Arena>();
  // The checks have already limited the depth of `arguments`.
  calls_.push_back(parse_json_copy(json, *arena_, INT32_MAX).value().value);
  byte_count_ += json.size();
}

Given CallHistory::make_given(const Guard& guard) const {
  using runtime::Kind;
  const auto& source = HandleAccess::get_data(host_given_);
  const bool has_data = source != nullptr && !source->value.is_null_or_absent();
  const runtime::Value host_value = has_data ? source->value : runtime::Value::object(nullptr, 0);
  // The guard reports data that is not an object.
  if (!host_value.is(Kind::object)) return host_given_;

  std::vector<runtime::Value> calls;
  const runtime::Value host_calls = host_value.find(earlier_calls_key);
  if (host_calls.is(Kind::list)) {
    calls.assign(host_calls.items().begin(), host_calls.items().end());
  } else if (host_calls.is_null_or_absent()) {
    reject_misspelt_earlier_calls(host_value.members(), *HandleAccess::get_data(guard)->unit);
  } else {
    throw GivenError("given.earlier_calls: expected a list of {name, arguments}");
  }
  calls.insert(calls.end(), calls_.begin(), calls_.end());

  const auto data = std::make_shared<GivenWithCalls>();
  std::vector<runtime::Member> members(host_value.members().begin(), host_value.members().end());
  std::erase_if(members, [](const runtime::Member& member) { return member.key.text() == earlier_calls_key; });
  members.push_back(
      {runtime::Value::string(data->arena.copy_text(earlier_calls_key)),
       runtime::Value::list(data->arena.copy_array(std::span<const runtime::Value>(calls)).data(), calls.size())});
  data->value =
      runtime::Value::object(data->arena.copy_array(std::span<const runtime::Member>(members)).data(), members.size());
  data->bytes = (source != nullptr ? source->bytes : 0) + byte_count_;
  data->source = source;
  data->call_arena = arena_;
  return HandleAccess::make_given(data);
}

}  // namespace gatelang
