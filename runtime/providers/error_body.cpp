#include "providers/error_body.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "json/accessors.hpp"
#include "json/reader.hpp"
#include "text/ascii.hpp"
#include "values/number.hpp"

namespace gatelang::runtime {
namespace {

using ErrorNameMapping = std::pair<std::string_view, FailureCode>;

/// Values of `code`, `type`, `status` and `details.error_code`, which override the HTTP status. The first row that
/// matches any of them applies. Case is ignored: Bedrock writes `throttlingException` in a stream.
constexpr ErrorNameMapping specific_error_names[] = {
    {"insufficient_quota", FailureCode::quota_exhausted},
    {"billing_hard_limit_reached", FailureCode::quota_exhausted},
    {"billing_not_active", FailureCode::quota_exhausted},
    {"billing_error", FailureCode::quota_exhausted},
    {"credit_balance_exhausted", FailureCode::quota_exhausted},
    {"organization_spend_limit_exceeded", FailureCode::quota_exhausted},
    {"project_spend_limit_exceeded", FailureCode::quota_exhausted},
    {"api_key_spend_limit_exceeded", FailureCode::quota_exhausted},
    {"contract_spend_limit_reached", FailureCode::quota_exhausted},
    {"enforced_spend_limit_reached", FailureCode::quota_exhausted},
    {"linked_organization_spend_limit_reached", FailureCode::quota_exhausted},
    {"linked_organization_billing_unavailable", FailureCode::quota_exhausted},
    {"budget_exceeded", FailureCode::quota_exhausted},
    {"ServiceQuotaExceededException", FailureCode::quota_exhausted},
    {"context_length_exceeded", FailureCode::token_limit},
    {"exceed_context_size_error", FailureCode::token_limit},
    {"content_filter", FailureCode::filtered},
    {"content_policy_violation", FailureCode::filtered},
    {"image_content_policy_violation", FailureCode::filtered},
    {"misalignment_policy_violation", FailureCode::filtered},
    {"bio_policy", FailureCode::filtered},
    {"cyber_policy", FailureCode::filtered},
    {"moderation_blocked", FailureCode::filtered},
    {"json_validate_failed", FailureCode::garbled},
    {"tool_use_failed", FailureCode::garbled},
    {"output_parse_failed", FailureCode::garbled},
    {"rate_limit_exceeded", FailureCode::rate_limited},
    {"rate_limit_error", FailureCode::rate_limited},
    {"RESOURCE_EXHAUSTED", FailureCode::rate_limited},
    {"ThrottlingException", FailureCode::rate_limited},
    {"ModelNotReadyException", FailureCode::rate_limited},
    {"timeout_error", FailureCode::timeout},
    {"request_timeout", FailureCode::timeout},
    {"vector_store_timeout", FailureCode::timeout},
    {"batch_expired", FailureCode::timeout},
    {"DEADLINE_EXCEEDED", FailureCode::timeout},
    {"ModelTimeoutException", FailureCode::timeout},
    {"server_error", FailureCode::server_error},
    {"api_error", FailureCode::server_error},
    {"overloaded_error", FailureCode::server_error},
    {"conflict_error", FailureCode::server_error},
    {"INTERNAL", FailureCode::server_error},
    {"UNAVAILABLE", FailureCode::server_error},
    {"InternalServerException", FailureCode::server_error},
    {"ServiceUnavailableException", FailureCode::server_error},
    {"ModelErrorException", FailureCode::server_error},
    {"ModelStreamErrorException", FailureCode::server_error},
};

/// Names that apply only if there is no HTTP status, because providers use some of them for many kinds of error.
constexpr std::string_view request_error_names[] = {
    "invalid_request_error",
    "authentication_error",
    "permission_error",
    "not_found_error",
    "request_too_large",
    "invalid_prompt",
    "data_residency_mismatch",
    "invalid_image",
    "invalid_image_format",
    "invalid_image_mode",
    "invalid_image_url",
    "invalid_base64_image",
    "image_too_large",
    "image_too_small",
    "image_parse_error",
    "image_file_too_large",
    "image_file_not_found",
    "empty_image_file",
    "unsupported_image_media_type",
    "failed_to_download_image",
    "INVALID_ARGUMENT",
    "FAILED_PRECONDITION",
    "PERMISSION_DENIED",
    "UNAUTHENTICATED",
    "NOT_FOUND",
    "ValidationException",
    "AccessDeniedException",
    "ResourceNotFoundException",
};

/// Substrings of messages, for errors that have no specific name. They override names and the HTTP status.
constexpr ErrorNameMapping error_message_phrases[] = {
    {"Your credit balance is too low", FailureCode::quota_exhausted},            // Anthropic
    {"reached your specified API usage limits", FailureCode::quota_exhausted},   // Anthropic
    {"Too many tokens per day", FailureCode::quota_exhausted},                   // Bedrock
    {"prompt is too long", FailureCode::token_limit},                            // Anthropic
    {"Input is too long", FailureCode::token_limit},                             // Bedrock
    {"maximum context length", FailureCode::token_limit},                        // vLLM and other compatible servers
    {"exceeds the maximum number of tokens allowed", FailureCode::token_limit},  // Gemini
    {"exceeds the context length", FailureCode::token_limit},                    // Ollama
    {"error parsing tool call", FailureCode::garbled},                           // Ollama
};

/// The HTTP status for each gRPC code, which is the `code` of an error in a Gemini batch.
constexpr std::array<std::int64_t, 17> status_by_grpc_code = {0,   499, 500, 400, 504, 404, 409, 403, 429,
                                                              400, 409, 400, 501, 500, 503, 500, 401};

FailureCode classify_status(std::int64_t status) {
  if (status == 408 || status == 504) return FailureCode::timeout;
  if (status == 429) return FailureCode::rate_limited;
  if (status == 402) return FailureCode::quota_exhausted;
  if (status == 409 || (status >= 500 && status < 600)) return FailureCode::server_error;
  return status >= 400 && status < 500 ? FailureCode::request_error : FailureCode::unknown_error;
}

/// Gemini has one status for a rate limit and for a daily quota; only the details differ.
bool is_daily_quota(Value error) {
  for (const Value detail : fields::get_items(error, "details")) {
    for (const Value violation : fields::get_items(detail, "violations")) {
      if (fields::get_string(violation, "quotaId").contains("PerDay")) return true;
    }
  }
  return false;
}

bool has_error_name(Value error, std::string_view name) {
  // An SDK's message may quote the body in a form that is not JSON, such as a Python dict. Only a name with an
  // underscore cannot be an ordinary word of the message.
  if (error.is(Kind::string)) return name.contains('_') && error.text().contains(name);
  const std::array names = {fields::get_string(error, "code"), fields::get_string(error, "Code"),
                            fields::get_string(error, "type"), fields::get_string(error, "status"),
                            fields::get_string(error.find("details"), "error_code")};
  return std::ranges::any_of(names, [&](std::string_view actual) { return ascii::equals_ignoring_case(actual, name); });
}

/// Returns the HTTP status that `error` states in its `code`, or 0. Azure writes it as a string.
std::int64_t get_embedded_status(Value error) {
  const Value code = error.find("code");
  const Value number = code.is(Kind::string) ? try_parse_number(code.text()) : code;
  if (!number.is(Kind::integer) || number.as_integer() < 0) return 0;
  const auto index = static_cast<std::size_t>(number.as_integer());
  return index < status_by_grpc_code.size() ? status_by_grpc_code[index] : number.as_integer();
}

Value parse_embedded_json(Value text, Arena& arena) {
  const std::size_t offset = text.text().find('{');
  if (offset == std::string_view::npos) return text;
  const ParseResult parsed = JsonReader().read_prefix(arena.copy_text(text.text().substr(offset)), arena);
  // JSON that the message only quotes, such as the model's output, is not the error.
  const auto has_key = [&](std::string_view key) { return parsed && fields::has_member(parsed->value, key); };
  const bool is_error =
      parsed && std::ranges::any_of(std::array{"error", "Error", "message", "Message", "code", "Code"}, has_key);
  return is_error ? parsed->value : text;
}

}  // namespace

Value extract_error(Value body, Arena& arena) {
  if (body.is(Kind::string)) body = parse_embedded_json(body, arena);
  if (fields::get_items(body).size() == 1) body = body.items().front();
  const Value error = fields::find_first_member(body, "error", "Error");
  return error.is_null_or_absent() ? body : error;
}

std::string_view get_error_message(Value error) {
  return fields::get_string(error.is(Kind::string) ? error : fields::find_first_member(error, "message", "Message"));
}

FailureCode classify_error(Value error, std::int64_t status) {
  if (is_daily_quota(error)) return FailureCode::quota_exhausted;
  const std::string_view message = get_error_message(error);
  for (const auto& [phrase, code] : error_message_phrases) {
    if (message.contains(phrase)) return code;
  }
  for (const auto& [name, code] : specific_error_names) {
    if (has_error_name(error, name)) return code;
  }
  const FailureCode by_status = classify_status(status < 400 ? get_embedded_status(error) : status);
  if (by_status != FailureCode::unknown_error) return by_status;
  const auto is_present = [&](std::string_view name) { return has_error_name(error, name); };
  return std::ranges::any_of(request_error_names, is_present) ? FailureCode::request_error : FailureCode::unknown_error;
}

std::string_view get_retry_info_seconds(Value error) {
  for (const Value detail : fields::get_items(error, "details")) {
    const std::string_view delay = fields::get_string(detail, "retryDelay");
    if (delay.ends_with('s')) return delay.substr(0, delay.size() - 1);
  }
  return {};
}

}  // namespace gatelang::runtime
