#include "replay/log_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "json/accessors.hpp"
#include "providers/response.hpp"
#include "providers/usage.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

runtime::Value find_child(runtime::Value parent, std::string_view segment) {
  if (!parent.is(runtime::Kind::list)) return parent.find(segment);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(segment.data(), segment.data() + segment.size(), index);
  const bool is_index = error == std::errc() && end == segment.data() + segment.size();
  return is_index && index < parent.size() ? parent.items()[index] : runtime::Value();
}

std::string describe_missing_answer(runtime::Value line, std::string_view field) {
  if (!line.is(runtime::Kind::object)) return "the line is not a JSON object";
  if (line.find(field).is(runtime::Kind::null))
    return fmt::format("\"{}\" is null", runtime::escape_for_display(field));
  constexpr std::size_t max_listed_keys = 6;
  constexpr std::size_t max_key_bytes = 30;
  std::string keys;
  for (const runtime::Member& member : line.members().first(std::min<std::size_t>(line.size(), max_listed_keys))) {
    keys += keys.empty() ? "; its keys are " : ", ";
    keys += runtime::escape_for_display(member.key.text(), max_key_bytes);
  }
  if (line.size() > max_listed_keys) keys += ", …";
  return fmt::format("the line has no \"{}\" and no provider's response{}", runtime::escape_for_display(field), keys);
}

/// Fast path for a line with only `content`, `model` and `given`: reads it in one pass. Returns false for any other.
bool try_read_simple_line(LogLine& line, runtime::Value record) {
  if (!record.is(runtime::Kind::object)) return false;
  for (const auto& [key, value] : record.members()) {
    if (key.text() == "content" && value.is(runtime::Kind::string)) {
      line.content = value;
    } else if (key.text() == "model" && value.is(runtime::Kind::string)) {
      line.model = value.text();
    } else if (key.text() == "given") {
      line.given = value;
    } else {
      return false;
    }
  }
  return line.content.is(runtime::Kind::string);
}

/// Returns true if `line` has only keys that cannot identify a provider response, so that detection can be skipped.
bool has_only_log_keys(runtime::Value line) {
  return line.is(runtime::Kind::object) && std::ranges::all_of(line.members(), [](const runtime::Member& member) {
           const std::string_view key = member.key.text();
           return key == "content" || key == "model" || key == "usage" || key == "given" || key == "cost" ||
                  key == "id";
         });
}

}  // namespace

runtime::Value find_nested_field(runtime::Value value, std::string_view path) {
  for (;;) {
    const runtime::Value child = find_child(value, path);
    const std::size_t dot = path.find('.');
    if (!child.is(runtime::Kind::absent) || dot == std::string_view::npos) return child;
    value = find_child(value, path.substr(0, dot));
    path.remove_prefix(dot + 1);
  }
}

std::expected<LogLine, std::string> read_log_line(runtime::Value line, std::string_view field) {
  if (LogLine simple_line; field == "content" && try_read_simple_line(simple_line, line)) return simple_line;
  LogLine parsed{.given = line.find("given"),
                 .model = runtime::fields::get_string(line, "model"),
                 .tier = runtime::fields::get_string(line, "tier"),
                 .usage = runtime::read_usage(line)};
  if (line.find("cost").is_number()) parsed.cost = line.find("cost");
  // A response takes precedence over the text beside it, because only its stop reason shows a truncated answer.
  const runtime::Value inner = line.find("response");
  if (has_only_log_keys(line) && runtime::fields::has_member(line, field)) {
    parsed.content = line.find(field);
  } else if (runtime::has_provider_shape(line)) {
    parsed.response = line;
  } else if (runtime::fields::has_member(line, field) &&
             !(field == "response" ? runtime::has_provider_shape(inner) : runtime::is_response(inner))) {
    parsed.content = line.find(field);
  } else if (runtime::is_response(line)) {
    parsed.response = line;
  } else if (inner.is(runtime::Kind::object) || runtime::is_response(inner)) {
    parsed.response = inner;
  } else {
    parsed.content = line.is(runtime::Kind::object) ? find_nested_field(line, field) : runtime::Value();
    if (parsed.content.is_null_or_absent()) return std::unexpected(describe_missing_answer(line, field));
  }
  return parsed;
}

}  // namespace gatelang::tooling
