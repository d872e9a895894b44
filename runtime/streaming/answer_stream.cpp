#include "streaming/answer_stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "free_text/masker.hpp"
#include "salvage/markup.hpp"
#include "streaming/markup_extent.hpp"

namespace gatelang::runtime {

void AnswerStream::start(const StreamSettings& settings) {
  context_.settings = settings;
  context_.arena.reset();
  context_.patches.clear();
  max_size_ = std::min<std::size_t>(settings.limits->answer_bytes, UINT32_MAX - 1);
  reset_answer();
}

void AnswerStream::restart() {
  if (!get_shown_value().is(Kind::null)) context_.patches.write(PatchOperation::replace, {}, Value::null());
  reset_answer();
}

void AnswerStream::reset_answer() {
  context_.reset_answer();
  text_.reset();
  context_.settings.guard->takes_text ? text_answer_.reset() : json_answer_.reset();
  is_stopped_ = false;
  is_in_reasoning_ = context_.settings.starts_in_reasoning;
  reasoning_size_ = 0;
  final_value_.reset();
}

void AnswerStream::append_text(std::string_view chunk) {
  context_.answer_bytes += chunk.size();
  if (context_.answer_bytes > max_size_) [[unlikely]]
    return append_past_limit(chunk);
  text_.append(chunk);
  if (is_stopped_ || chunk.empty() || (is_in_reasoning_ && !find_end_of_reasoning())) return;
  try {
    context_.settings.guard->takes_text ? text_answer_.advance(text_.get_text())
                                        : json_answer_.advance(text_.get_text(), reasoning_size_);
  } catch (...) {
    // The parser cannot resume, but the stream can still be finished.
    is_stopped_ = true;
    context_.arena.set_limit(Arena::unlimited);
    throw;
  }
  if (context_.answer_failure) [[unlikely]] {
    is_stopped_ = true;
    mask_failure();
  }
}

void AnswerStream::append_past_limit(std::string_view chunk) {
  text_.append(chunk.substr(0, max_size_ + 1 - text_.size()));
  is_stopped_ = true;
  if (!context_.answer_failure) {
    context_.fail_answer(FailureCode::size, fmt::format("size limit exceeded: the answer has more than {0} bytes "
                                                        "(limits.answer_bytes = {0})",
                                                        max_size_));
  }
}

bool AnswerStream::find_end_of_reasoning() {
  const std::string_view text = text_.get_text();
  for (; reasoning_size_ < text.size(); ++reasoning_size_) {
    if (!is_markup_start(text, reasoning_size_)) continue;
    // A backtick after the tag would make it a quotation.
    if (is_reasoning_end(text, reasoning_size_) && read_markup(text, reasoning_size_).end < text.size()) {
      is_in_reasoning_ = false;
      return true;
    }
    if (!find_markup_extent(text, reasoning_size_)) break;
  }
  return false;
}

void AnswerStream::mask_failure() {
  const Masker* masker = context_.settings.guard->masker;
  if (masker == nullptr) return;
  CheckResult carrier;
  carrier.findings.push_back(*context_.answer_failure);
  masker->mask_findings(carrier, Value::string(text_.get_text()), context_.arena);
  context_.answer_failure = carrier.findings.front();
}

Value AnswerStream::get_shown_value() {
  if (final_value_) return *final_value_;
  const Value shown =
      context_.settings.guard->takes_text ? text_answer_.get_shown_value() : json_answer_.get_shown_value();
  return shown.is(Kind::absent) ? Value::null() : shown;
}

void AnswerStream::show_final_value(Value value) {
  const Value shown = get_shown_value();
  is_stopped_ = true;
  final_value_ = shown;
  if (context_.patches.is_unchanged(shown, value)) return;
  final_value_ = copy_deeply(value, context_.arena);
  context_.patches.write_change({}, shown.is(Kind::null) ? Value() : shown, *final_value_);
}

}  // namespace gatelang::runtime
