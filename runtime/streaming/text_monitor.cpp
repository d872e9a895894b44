#include "streaming/text_monitor.hpp"

#include <algorithm>
#include <string>

#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// Returns `offset`, or the start of an escape that may contain it.
std::size_t find_escape_start(std::string_view text, std::size_t offset) {
  constexpr std::size_t max_escape_size = 32;
  std::size_t start = offset;
  for (std::size_t cursor = offset; cursor > 0 && offset - cursor < max_escape_size; --cursor) {
    const char byte = text[cursor - 1];
    if (ascii::is_one_of(byte, "\\%&")) start = cursor - 1;
    if (byte != '\\' && byte != '#' && !ascii::is_alphanumeric(byte)) break;
  }
  return start;
}

struct CodeSpans {
  /// A span has a `|`, on the line of `segment_start` or later.
  bool has_pipe = false;
  /// The text ends inside a span.
  bool is_open = false;
};

/// Pairs runs of backticks. A span counts as code only if its content is on one line, and every parser pairs it so.
CodeSpans scan_code_spans(std::string_view text, std::size_t segment_start) {
  const std::size_t line_start = text.rfind('\n', segment_start) + 1;
  bool has_pipe = false;
  std::size_t opener_size = 0;
  for (std::size_t offset = 0; (offset = text.find_first_of("`|\n", offset)) != text.npos;) {
    const char byte = text[offset];
    const std::size_t end = std::min(text.find_first_not_of(byte, offset), text.size());
    if (byte == '|') {
      has_pipe = has_pipe || (opener_size > 0 && offset >= line_start);
    } else if (byte == '\n') {
      // The closing run may start the next line.
      const std::size_t next = text.find_first_not_of(" \t>", offset + 1);
      if (next != text.npos && text[next] != '`') opener_size = 0;
    } else if (opener_size == 0 || opener_size == end - offset) {
      opener_size = opener_size == 0 ? end - offset : 0;
    }
    offset = end;
  }
  return {has_pipe, opener_size > 0};
}

/// Returns the offset from which `text`, which ends in an open code span, must be searched for the end of that span.
std::size_t find_unsettled_size(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t>");
  return text[last] == '\n' ? last : text.size();
}

}  // namespace

void TextMonitor::begin_text(const TextShape& shape) {
  shape_ = &shape;
  has_failed_ = was_rewritten_ = is_stalled_ = false;
  shown_ = {};
  reset_junk_state();
  if (shape.free_text == nullptr) return;
  free_text_tracker_.reset(shape.free_text->dfa);
  redacted_.start_next_text();
  checked_size_ = unsettled_size_ = tag_free_size_ = 0;
  needs_prefix_check_ = false;
}

void TextMonitor::reset_junk_state() {
  blank_size_ = counted_size_ = code_point_count_ = 0;
  if (shape_->junk == nullptr) return;
  junk_tracker_.reset(shape_->junk->dfa);
  has_dismissed_junk_ = false;
  repetition_tracker_.reset(shape_->junk->min_repeats);
}

std::string_view TextMonitor::advance(std::string_view text) {
  was_rewritten_ = false;
  if (is_stalled_) return shown_;
  if (shape_->free_text != nullptr) {
    advance_free_text(text);
    if (has_failed_) return shown_;
    text = redacted_.get_text();
  }
  std::size_t size = shape_->junk == nullptr ? text.size() : advance_junk(text);
  if (text.size() > shape_->max_size) [[unlikely]]
    size = limit_size(text, size);
  if (was_rewritten_) shown_ = {};
  if (!shape_->flows || size <= shown_.size()) return shown_;
  if (shown_.empty() && is_blank(text.substr(blank_size_, size - blank_size_))) {
    blank_size_ = size;
    return shown_;
  }
  return shown_ = text.substr(0, size);
}

bool TextMonitor::is_clean(std::string_view text) {
  if (shown_.empty() && is_blank(text)) return false;
  if (shape_->junk == nullptr) return true;
  junk_tracker_.advance(text);
  repetition_tracker_.advance(text, context_);
  return !has_dismissed_junk_ && !junk_tracker_.has_match() && !junk_tracker_.matches_at_end() &&
         repetition_tracker_.excludes_repetition();
}

void TextMonitor::advance_free_text(std::string_view text) {
  free_text_tracker_.advance(text);
  const std::string_view prefix = text.substr(0, free_text_tracker_.get_decided_size());
  // A check would take the end of the prefix for the end of a word.
  const bool splits_word = ascii::is_word_byte(ascii::get_byte(text, prefix.size())) &&
                           ascii::is_word_byte(ascii::get_byte(text, prefix.size() - 1));
  // A longer run of backticks would not close the same code span.
  const bool splits_backticks = prefix.ends_with('`') && (prefix.size() == text.size() || text[prefix.size()] == '`');
  if (free_text_tracker_.has_match() && free_text_tracker_.are_matches_decided() && !splits_word && !splits_backticks) {
    if (!needs_prefix_check_ && is_clean_segment(prefix)) {
      free_text_tracker_.dismiss_matches();
    } else {
      check_free_text_prefix(prefix);
    }
  }
  if (const std::size_t clean_size = free_text_tracker_.get_clean_size(); clean_size > checked_size_) {
    redacted_.append(text.substr(checked_size_, clean_size - checked_size_));
    checked_size_ = clean_size;
  }
}

// Apart from an attribute after a tag, the text before a segment can only excuse a violation in it.
bool TextMonitor::is_clean_segment(std::string_view prefix) {
  const std::string_view segment = prefix.substr(find_escape_start(prefix, checked_size_));
  if (shape_->free_text->needs_context) return false;
  // Out of its context, a segment could be taken for code.
  if (shape_->free_text->checks_markdown && (segment.find_first_of("`~\t") != segment.npos || segment.contains("    ")))
    return false;
  if (shape_->free_text->checks_markdown && segment.contains('=')) {
    tag_free_size_ = std::min(prefix.find('<', tag_free_size_), prefix.size());
    if (tag_free_size_ < checked_size_) return false;
  }
  context_.scratch_arena.reset();
  const ProcedureResult result =
      context_.run_procedure(shape_->free_text_procedure, Value::string(segment), context_.scratch_arena);
  return result.has_passed() && result.value.text() == segment;
}

void TextMonitor::check_free_text_prefix(std::string_view prefix) {
  // Only a backtick, or a line break and what follows it, can settle whether the violation is in a code span.
  if (unsettled_size_ > 0 && prefix.find_first_of("`\n", unsettled_size_) == prefix.npos) {
    unsettled_size_ = prefix.size();
    return;
  }
  needs_prefix_check_ = true;
  unsettled_size_ = 0;
  if (!context_.try_rescan(prefix.size())) return;
  context_.scratch_arena.reset();
  const ProcedureResult result =
      context_.run_procedure(shape_->free_text_procedure, Value::string(prefix), context_.scratch_arena);
  const CodeSpans spans = shape_->free_text->checks_markdown ? scan_code_spans(prefix, checked_size_) : CodeSpans();
  if (!result.has_passed()) {
    // A redaction fails if it leaves no text, which later text can change.
    has_failed_ = result.has_failed() && !shape_->redacts && context_.last_failure.gate != Gate::limit &&
                  (!spans.is_open || context_.last_failure.gate == Gate::junk);
    is_stalled_ = has_failed_;
    if (spans.is_open) unsettled_size_ = find_unsettled_size(prefix);
    return;
  }
  const std::string_view checked = result.value.text();
  const std::string_view segment = prefix.substr(checked_size_);
  const bool is_extension = checked.starts_with(redacted_.get_text());
  const bool is_unchanged = is_extension && checked.substr(redacted_.size()) == segment;
  // A code span with a `|` stops being code if a table follows anywhere.
  if (spans.has_pipe) {
    is_stalled_ = true;
    return;
  }
  if (spans.is_open && !is_unchanged) {
    unsettled_size_ = find_unsettled_size(prefix);
    return;
  }
  if (!is_extension) {
    was_rewritten_ = true;
    redacted_.start_next_text();
    reset_junk_state();
  }
  redacted_.append(checked.substr(redacted_.size()));
  checked_size_ = prefix.size();
  needs_prefix_check_ = false;
  free_text_tracker_.dismiss_matches();
}

std::size_t TextMonitor::advance_junk(std::string_view text) {
  junk_tracker_.advance(text);
  repetition_tracker_.advance(text, context_);
  if (junk_tracker_.has_match() || repetition_tracker_.has_match()) [[unlikely]]
    resolve_junk_match(text);
  return repetition_tracker_.is_repeating() ? 0 : junk_tracker_.get_clean_size();
}

void TextMonitor::resolve_junk_match(std::string_view text) {
  if (!context_.try_rescan(2 * text.size())) return;
  const JunkWatch& junk = *shape_->junk;
  Budget budget = context_.make_budget();
  try {
    if (junk.has_final_match(text, budget)) return fail_on_prefix(text);
    if (!junk_tracker_.are_matches_decided() || junk.scanner.find(text, budget)) return;
    // Normalization removes an emphasis marker only once another one follows it.
    if (text.contains('*') || text.contains('_')) {
      context_.scratch_arena.reset();
      if (junk.scanner.find(context_.scratch_arena.copy_text(std::string(text) + " *_"), budget)) return;
    }
  } catch (const LimitExceeded&) {
    is_stalled_ = true;
    return;
  }
  has_dismissed_junk_ = true;
  junk_tracker_.dismiss_matches();
  repetition_tracker_.dismiss_match();
}

std::size_t TextMonitor::limit_size(std::string_view text, std::size_t size) {
  code_point_count_ += count_code_points(text.substr(counted_size_));
  counted_size_ = text.size();
  if (code_point_count_ <= shape_->max_size) return size;
  if (!has_failed_) fail_on_prefix(text);
  return 0;
}

void TextMonitor::fail_on_prefix(std::string_view text) {
  is_stalled_ = true;
  context_.scratch_arena.reset();
  has_failed_ =
      context_.run_procedure(shape_->prefix_procedure, Value::string(text), context_.scratch_arena).has_failed() &&
      context_.last_failure.gate != Gate::limit;
}

}  // namespace gatelang::runtime
