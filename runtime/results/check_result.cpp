// A result is serialised for every answer, so this file appends preformatted keys. With JsonWriter it takes 1.4 to 1.6
// times as long.

#include "results/check_result.hpp"

#include "json/writer.hpp"
#include "results/feedback.hpp"

namespace gatelang::runtime {
namespace {

void write_nullable_string(std::string& out, std::string_view prefix, std::string_view text) {
  out += prefix;
  if (text.empty()) {
    out += "null";
  } else {
    write_json_string(out, text);
  }
}

void write_if_present(std::string& out, std::string_view prefix, Value value) {
  if (value.is(Kind::absent)) return;
  out += prefix;
  write_json(out, value);
}

void write_count(std::string& out, std::string_view prefix, std::uint64_t count) {
  out += prefix;
  out += std::to_string(count);
}

void write_finding(std::string& out, const Finding& finding) {
  write_nullable_string(out, R"({"gate":)", name(finding.gate));
  write_nullable_string(out, R"(,"code":)", finding.code);
  write_nullable_string(out, R"(,"path":)", finding.path);
  write_nullable_string(out, R"(,"action":)", name(finding.action));
  write_nullable_string(out, R"(,"message":)", finding.message);
  write_if_present(out, R"(,"was":)", finding.was);
  write_if_present(out, R"(,"now":)", finding.now);
  out += '}';
}

}  // namespace

void write_json(std::string& out, const CheckResult& result) {
  write_nullable_string(out, R"({"guard":)", result.guard);
  write_count(out, R"(,"version":)", result.version);
  write_nullable_string(out, R"(,"outcome":)", name(result.outcome));
  out += result.ok() ? R"(,"ok":true,"value":)" : R"(,"ok":false,"value":)";
  write_json(out, result.value);
  if (result.posture != Posture::none) write_nullable_string(out, R"(,"posture":)", name(result.posture));
  write_nullable_string(out, R"(,"gate":)", name(result.gate));
  write_nullable_string(out, R"(,"code":)", result.code);
  out += result.retry ? R"(,"retry":true)" : R"(,"retry":false)";
  if (!result.model.empty()) write_nullable_string(out, R"(,"model":)", result.model);
  if (result.usage) {
    write_count(out, R"(,"usage":{"input_tokens":)", result.usage->input_tokens);
    write_count(out, R"(,"output_tokens":)", result.usage->output_tokens);
    out += '}';
  }
  out += R"(,"findings":[)";
  for (const Finding& finding : result.findings) {
    if (&finding != result.findings.data()) out += ',';
    write_finding(out, finding);
  }
  out += ']';
  if (result.findings_omitted > 0) write_count(out, R"(,"findings_omitted":)", result.findings_omitted);
  if (const std::optional<std::string> feedback = format_feedback(result)) {
    write_nullable_string(out, R"(,"feedback":)", *feedback);
    out += '}';
  } else {
    out += R"(,"feedback":null})";
  }
}

}  // namespace gatelang::runtime
