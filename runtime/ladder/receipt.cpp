#include "gatelang/receipt.hpp"

#include <array>

#include "json/stream_writer.hpp"

namespace gatelang {
namespace {

using runtime::JsonWriter;

JsonWriter& write_call(JsonWriter& writer, const ModelCall& call) {
  writer.write_member("tier", call.tier).write_member("model", call.model).write_member("attempt", call.attempt);
  return writer.write_member("reason", name(call.reason)).write_nullable_string("correction", call.correction);
}

void write_attempt(JsonWriter& writer, const Attempt& attempt) {
  write_call(writer, attempt.call).write_member("outcome", name(attempt.outcome));
  writer.write_nullable_string("gate", name(attempt.gate)).write_nullable_string("code", attempt.code);
  writer.write_member("cost", attempt.bill.cost);
  if (const std::optional<Usage>& usage = attempt.bill.usage) {
    writer.write_key("usage").begin_object();
    writer.write_member("input_tokens", usage->input_tokens).write_member("output_tokens", usage->output_tokens);
    if (usage->cache_read_tokens > 0) writer.write_member("cache_read_tokens", usage->cache_read_tokens);
    if (usage->cache_write_tokens > 0) writer.write_member("cache_write_tokens", usage->cache_write_tokens);
    writer.end_object();
  }
  if (attempt.is_estimated) writer.write_member("estimated", true);
}

}  // namespace

std::string_view name(Stop stop) {
  return std::array{"", "answered", "exhausted", "budget", "abandoned", "escalated"}[static_cast<std::size_t>(stop)];
}

std::string_view name(Reason reason) {
  return std::array{"first", "retry", "correction"}[static_cast<std::size_t>(reason)];
}

std::string ModelCall::json() const {
  std::string out;
  write_call(JsonWriter(out).begin_object(), *this).end_object();
  return out;
}

std::string Receipt::json() const {
  std::string out;
  JsonWriter writer(out);
  writer.begin_object().write_nullable_string("stop", name(stop));
  writer.write_member("spent", spent).write_member("charged", charged);
  writer.write_objects("attempts", attempts, write_attempt).end_object();
  return out;
}

}  // namespace gatelang
