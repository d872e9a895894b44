#include "vm/finding_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

namespace gatelang::runtime {
namespace {

/// Copies the text of `failure` into `arena`, and only then fills the Finding that `create_finding` returns, so a
/// memory limit leaves no partial finding. It is filled in place, because a copy would defeat store forwarding.
[[gnu::always_inline]] inline Finding& store_finding(const auto& failure, Arena& arena, auto create_finding) {
  const std::string_view path = arena.copy_text(failure.location.path);
  const std::string_view field = arena.copy_text(failure.location.field);
  const std::string_view message = arena.copy_text(failure.message);
  const std::string_view feedback = failure.feedback.empty() ? std::string_view() : arena.copy_text(failure.feedback);
  Finding& finding = create_finding();
  finding.gate = failure.kind.gate;
  finding.code = failure.kind.code;
  finding.path = path;
  finding.field = field;
  finding.message = message;
  finding.feedback = feedback;
  finding.was = failure.was;
  if (failure.diagnostic != nullptr) {
    finding.file = failure.diagnostic->file;
    finding.line = failure.diagnostic->line;
  }
  return finding;
}

}  // namespace

void FindingRecorder::Failure::append_text(std::string_view text, std::string_view feedback_text) {
  if (!feedback.empty() || text != feedback_text) feedback = get_feedback() + std::string(feedback_text);
  message += text;
}

void FindingRecorder::locate_failure(Failure& failure, const Instruction& instr, FailureKind kind, Value was,
                                     ChildSegment child) {
  const SourceMapEntry& source = environment_.program->get_source(instr);
  environment_.budget.charge(stack_.frames.size());
  const std::string_view keyword = source.diagnostic->keyword;
  failure.diagnostic = source.diagnostic;
  failure.offset = source.offset;
  // The caller has just written `kind` as words, so copying it as vectors would defeat store forwarding.
  failure.kind.gate = kind.gate;
  failure.kind.builtin_code = kind.builtin_code;
  failure.kind.code = std::string_view(kind.code.name().data(), kind.code.name().size());
  if (!keyword.empty()) failure.kind = FailureKind(kind.gate, was.is(Kind::absent) ? "required" : keyword);
  failure.was = was.copy_as_scalars();
  failure.feedback.clear();
  build_path(failure.location, *environment_.program, stack_, instr, child);
}

bool FindingRecorder::admit_finding(Action action) {
  CheckResult& result = *environment_.result;
  if (result.findings.size() < environment_.limits->findings) return true;
  if (result.leading_warnings_omitted >= result.findings_omitted)
    result.leading_warnings_omitted = result.findings_omitted + (action == Action::warned ? 1 : 0);
  ++result.findings_omitted;
  return false;
}

Finding FindingRecorder::to_finding(const Failure& failure) const {
  Finding finding;
  store_finding(failure, *environment_.arena, [&]() -> Finding& { return finding; });
  return finding;
}

void FindingRecorder::append_pending_finding(Action action, Value now, bool is_admitted,
                                             std::optional<std::uint64_t> log_index) {
  std::optional<Finding> omitted;
  Finding& finding = store_finding(pending_, *environment_.arena, [&]() -> Finding& {
    return is_admitted ? environment_.result->findings.emplace_back() : omitted.emplace();
  });
  finding.action = action;
  finding.now = now.copy_as_scalars();
  if (log_index) escalation_log_.push_back({*log_index, is_admitted, finding});
}

bool FindingRecorder::report_unhandled_failure() {
  if (!is_failure_reported_ && unhandled_count_ < max_unhandled_failures) {
    CheckResult& result = *environment_.result;
    store_finding(failure_, *environment_.arena, [&]() -> Finding& { return result.findings.emplace_back(); });
    if (unhandled_count_++ == 0) {
      result.gate = failure_.kind.gate;
      result.code = failure_.kind.code;
    }
  }
  is_failure_reported_ = true;
  return unhandled_count_ < max_unhandled_failures;
}

void FindingRecorder::pop_failure(bool explains) {
  Failure original = std::move(saved_failures_.back());
  saved_failures_.pop_back();
  // A missing value has nothing to convert.
  if (explains && original.kind.builtin_code != FailureCode::missing) {
    constexpr std::string_view prefix = "; the conversion failed: ";
    original.append_text(fmt::format("{}{}", prefix, failure_.message),
                         fmt::format("{}{}", prefix, failure_.get_feedback()));
  }
  failure_ = std::move(original);
  is_failure_reported_ = false;
}

std::optional<Finding> FindingRecorder::resolve_escalations() {
  CheckResult& result = *environment_.result;
  std::set<std::string_view> removed_paths;
  const auto is_removed = [&](std::string_view path) {
    for (std::size_t end = 0; end != path.npos; end = path.find_first_of(".[", end + 1)) {
      if (removed_paths.contains(path.substr(0, end))) return true;
    }
    return removed_paths.contains(path);
  };
  const LoggedFinding* first = nullptr;
  for (const LoggedFinding& entry : escalation_log_ | std::views::reverse) {
    if (entry.finding.action != Action::escalated) {
      removed_paths.insert(entry.finding.path);
    } else if (!is_removed(entry.finding.path)) {
      first = &entry;
    } else if (entry.is_stored) {
      result.findings.erase(result.findings.begin() + static_cast<std::ptrdiff_t>(entry.index));
    } else {
      --result.findings_omitted;
    }
  }
  if (first == nullptr) return {};
  if (!first->is_stored) {
    result.findings.push_back(first->finding);
    --result.findings_omitted;
  }
  return first->finding;
}

void FindingRecorder::report_last_failure(const Instruction& instr, Action action, Value was, Value now) {
  record_finding(instr, failure_.kind, action, was, now, [&](std::string& message) {
    // The finding has the file and line of the failed check, but the path of the repaired value. If the failure is
    // nested within that value, the message starts with its relative path.
    pending_.diagnostic = failure_.diagnostic;
    const std::string_view failure_path = failure_.location.path;
    if (failure_path.size() > pending_.location.path.size()) {
      const std::string_view relative_path = failure_path.substr(pending_.location.path.size());
      message.append(relative_path.substr(relative_path.starts_with('.') ? 1 : 0)).append(": ");
    }
    if (!failure_.feedback.empty()) pending_.feedback.append(message).append(failure_.feedback);
    message += failure_.message;
  });
}

void FindingRecorder::discard_findings_after(std::size_t finding_count) {
  CheckResult& result = *environment_.result;
  const std::size_t retained_count = std::min(finding_count, result.findings.size());
  // If dropped elements made a list too short, move the reason for the first drop into the failure's message.
  if (failure_.kind.builtin_code == FailureCode::wrong_size || failure_.kind.builtin_code == FailureCode::missing_row) {
    const std::string_view list_path = failure_.location.path;
    const auto discarded = std::span(result.findings).subspan(retained_count);
    const auto first_drop = std::ranges::find_if(discarded, [&](const Finding& finding) {
      return finding.action == Action::dropped && finding.path.starts_with(list_path) &&
             finding.path.rfind('[') == list_path.size() && finding.path.ends_with(']');
    });
    if (first_drop != discarded.end()) {
      const std::string prefix = fmt::format(", after dropping {}: ", first_drop->path.substr(list_path.size()));
      failure_.append_text(
          prefix + std::string(first_drop->message),
          prefix + std::string(first_drop->feedback.empty() ? first_drop->message : first_drop->feedback));
    }
  }
  while (has_escalations() && escalation_log_.back().index >= finding_count) escalation_log_.pop_back();
  result.findings.resize(retained_count);
  result.findings_omitted = finding_count - retained_count;
}

}  // namespace gatelang::runtime
