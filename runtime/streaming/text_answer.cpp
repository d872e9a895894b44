#include "streaming/text_answer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "salvage/free_text.hpp"
#include "salvage/markup.hpp"
#include "streaming/markup_extent.hpp"
#include "streaming/utf8_prefix.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {

void TextAnswer::reset() {
  content_.reset();
  monitor_.reset();
  shown_ = {};
  valid_size_ = scanned_size_ = copied_size_ = examined_size_ = trimmed_size_ = markup_end_ = 0;
  needs_salvage_ = is_in_reasoning_ = has_checked_opening_ = was_rewritten_ = false;
  const ValueShape* output = context_.settings.plan->output;
  is_stalled_ = output == nullptr || output->text == nullptr;
  if (!is_stalled_) monitor_.begin_text(*output->text);
}

void TextAnswer::advance(std::string_view text) {
  const Utf8Prefix valid = find_utf8_prefix(text.substr(valid_size_));
  if (valid.is_followed_by_error) return context_.fail_answer(FailureCode::malformed, "the answer is not valid UTF-8");
  valid_size_ += valid.size;
  text = text.substr(0, valid_size_);
  if (is_stalled_) return;
  if (!has_checked_opening_) {
    if (!context_.try_rescan(text.size() / 8) || may_become_reasoning_phrase(text)) return;
    if (!is_markup_start(text, 0)) {
      const Markup::Type type = read_markup(text, 0).type;
      if (type == Markup::Type::unclosed_reasoning) return;
      needs_salvage_ = type == Markup::Type::reasoning;
    }
    needs_salvage_ = needs_salvage_ || context_.settings.starts_in_reasoning;
    has_checked_opening_ = true;
  }
  scan_markup(text);
  if (is_stalled_) return;
  if (needs_salvage_) salvage_prefix(text.substr(0, scanned_size_));
  show_content();
}

void TextAnswer::scan_markup(std::string_view text) {
  for (; scanned_size_ < text.size(); ++scanned_size_) {
    if (!is_markup_start(text, scanned_size_)) continue;
    const std::optional<std::size_t> end = find_markup_extent(text, scanned_size_);
    if (!end) break;
    is_in_reasoning_ = false;
    const std::string_view markup = text.substr(scanned_size_, *end - scanned_size_);
    context_.scratch_arena.reset();
    if (const auto alone = salvage_free_text(markup, context_.scratch_arena); alone && alone->removed.empty()) continue;
    // Only the absence of a closing tag, to the end of the answer, shows that `List<Analysis>` opens no reasoning.
    is_stalled_ = is_stalled_ || is_type_argument(text.substr(0, *end), scanned_size_);
    needs_salvage_ = true;
    markup_end_ = std::max(scanned_size_ + 1, find_tag_end(text, scanned_size_));
  }
  if (needs_salvage_) return;
  content_.append(text.substr(copied_size_, scanned_size_ - copied_size_));
  copied_size_ = scanned_size_;
}

void TextAnswer::salvage_prefix(std::string_view prefix) {
  // The words after a tag can show that the sentence is about the tag.
  constexpr std::size_t mention_size = 12;
  if (is_in_reasoning_ || prefix.size() < markup_end_ + mention_size || !context_.try_rescan(prefix.size())) return;
  context_.scratch_arena.reset();
  const auto salvaged = salvage_free_text(prefix, context_.scratch_arena);
  // Markup after a backtick or a fence is content if that code is closed later.
  const auto may_be_code = [&](std::string_view before) { return before.contains('`') || before.contains("~~~"); };
  if (!salvaged) {
    const SalvageError& error = salvaged.error();
    is_in_reasoning_ = error.code == FailureCode::truncated && !may_be_code(prefix.substr(0, error.offset));
    if (error.code == FailureCode::ambiguous && error.offset > 0 && !may_be_code(prefix))
      context_.fail_answer(error.code, error.message);
    return;
  }
  const std::string_view content = salvaged->text;
  if (is_blank(content) || (context_.settings.starts_in_reasoning && salvaged->removed.empty())) return;
  if (!salvaged->removed.empty()) {
    const std::string_view last_removed = salvaged->removed.back();
    const auto removed_end = static_cast<std::size_t>(last_removed.data() - prefix.data()) + last_removed.size();
    const std::string_view after = prefix.substr(removed_end);
    // While only white space follows, it is not known whether that is retained. Nor may text follow a special token.
    if (is_blank(after) || !content.ends_with(ascii::trim_start(after))) return;
    if (removed_end > copied_size_ && may_be_code(content.substr(0, content.size() - ascii::trim_start(after).size())))
      return;
  }
  if (!content.starts_with(content_.get_text())) {
    content_.start_next_text();
    monitor_.begin_text(*context_.settings.plan->output->text);
    trimmed_size_ = 0;
    was_rewritten_ = true;
  }
  content_.append(content.substr(content_.size()));
  copied_size_ = prefix.size();
  needs_salvage_ = false;
}

void TextAnswer::show_content() {
  const std::string_view content = content_.get_text();
  if (context_.answer_failure || (content.size() == examined_size_ && !was_rewritten_)) return;
  if (was_rewritten_) examined_size_ = 0;
  if (const std::size_t size = ascii::trim_end(content.substr(examined_size_)).size(); size > 0)
    trimmed_size_ = examined_size_ + size;
  examined_size_ = content.size();
  const std::string_view visible = monitor_.advance(content.substr(0, trimmed_size_));
  if (monitor_.has_failed() && !context_.settings.plan->output->has_handler)
    return context_.fail_answer(context_.last_failure);
  if (std::exchange(was_rewritten_, false) || monitor_.was_rewritten() || shown_.empty()) {
    context_.patches.write_change({}, get_shown_value(), visible.empty() ? Value() : Value::string(visible));
  } else if (visible.size() > shown_.size()) {
    context_.patches.write(PatchOperation::append, {}, Value::string(visible.substr(shown_.size())));
  }
  shown_ = visible;
}

}  // namespace gatelang::runtime
