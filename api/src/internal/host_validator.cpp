#include "internal/host_validator.hpp"

#include <charconv>
#include <memory>
#include <utility>

#include "free_text/masker.hpp"
#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "json/value_formatting.hpp"
#include "results/failure_code.hpp"
#include "text/utf8.hpp"

namespace gatelang {
namespace {

std::string format_failure_path(runtime::Value value, const std::vector<std::string>& location) {
  std::string path = "$";
  for (const std::string& segment : location) {
    if (value.is(runtime::Kind::list)) {
      std::size_t index = value.size();
      std::from_chars(segment.data(), segment.data() + segment.size(), index);
      if (index >= value.size()) continue;
      path += "[" + std::to_string(index) + "]";
      value = value.items()[index];
    } else if (const runtime::Value member = value.find(segment); !member.is(runtime::Kind::absent)) {
      runtime::append_key_to_path(path, segment);
      value = member;
    }
  }
  return path;
}

}  // namespace

void apply_host_validator(const HostValidator& validator, Result& result) {
  constexpr std::size_t max_message_bytes = 500;
  Result::Data& data = *HandleAccess::get_data(result);
  runtime::CheckResult& check_result = data.check_result;
  if (!check_result.is_valid()) return;
  runtime::Finding finding{.gate = Gate::schema, .code = runtime::FailureCode::model_validation};
  std::optional<HostValidationFailure> failure;
  try {
    failure = validator(result.value().json());
  } catch (const Error& error) {
    finding = {.gate = Gate::limit, .code = runtime::FailureCode::host_function};
    failure = {{}, std::string("the model's validation raised ") + error.what()};
  }
  if (!failure) return;
  data.arena.set_limit(runtime::Arena::unlimited);
  finding.path = data.arena.copy_text(format_failure_path(check_result.value, failure->location));
  finding.message = data.arena.copy_text(runtime::escape_for_display(failure->message, max_message_bytes));
  check_result.findings.push_back(finding);
  if (const runtime::Masker* masker = data.guard->entry->masker)
    masker->mask_findings(check_result, check_result.value, data.arena);
  check_result.outcome = Outcome::rejected;
  check_result.posture = Posture::none;
  check_result.gate = finding.gate;
  check_result.code = finding.code;
  check_result.value = runtime::Value::null();
}

Guard add_host_validator(const Guard& guard, HostValidator validator) {
  struct ValidatedGuard {
    /// Keeps the rules alive.
    Guard original;
    HostValidator validator;
    Guard::Data data;
  };
  const auto owner = std::make_shared<ValidatedGuard>(guard, std::move(validator), *HandleAccess::get_data(guard));
  owner->data.validator = &owner->validator;
  return HandleAccess::make_handle<Guard>(std::shared_ptr<const Guard::Data>(owner, &owner->data));
}

}  // namespace gatelang
