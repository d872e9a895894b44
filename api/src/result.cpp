#include "internal/handles.hpp"
#include "results/feedback.hpp"

namespace gatelang {

void Result::PoolDeleter::operator()(Data* data) const noexcept {
  data->given.reset();
  try {
    data->arena.reset();
  } catch (const std::bad_alloc&) {
    delete data;
    return;
  }
  runtime::Pool<Data>::release_object(data);
}

Outcome Result::outcome() const { return data_->check_result.outcome; }
Value Result::value() const { return HandleAccess::wrap(data_->check_result.value); }
Gate Result::gate() const { return data_->check_result.gate; }
std::string_view Result::code() const { return data_->check_result.code; }
bool Result::retry() const { return data_->check_result.retry; }
Posture Result::posture() const { return data_->check_result.posture; }
std::optional<std::string> Result::feedback() const { return runtime::format_feedback(data_->check_result); }
std::uint64_t Result::findings_omitted() const { return data_->check_result.findings_omitted; }
std::string_view Result::guard() const { return data_->check_result.guard; }
std::uint32_t Result::version() const { return data_->check_result.version; }
std::string_view Result::model() const { return data_->check_result.model; }
std::optional<Usage> Result::usage() const { return data_->check_result.usage; }

std::vector<Finding> Result::findings() const {
  std::vector<Finding> views;
  views.reserve(data_->check_result.findings.size());
  for (const runtime::Finding& finding : data_->check_result.findings) {
    views.push_back({finding.gate, finding.action, finding.code, finding.path, finding.message,
                     HandleAccess::wrap(finding.was), HandleAccess::wrap(finding.now), finding.file, finding.line});
  }
  return views;
}

std::string Result::json() const {
  std::string out;
  write_json(out, data_->check_result);
  return out;
}

}  // namespace gatelang
