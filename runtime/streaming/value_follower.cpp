#include "streaming/value_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "json/value_formatting.hpp"
#include "text/utf8.hpp"
#include "values/value_index.hpp"

namespace gatelang::runtime {
namespace {

using ContainerKind = ContainerShape::Kind;

/// Returns a view of `children`, in which an object has a key before each value.
Value view_container(std::span<const Value> children, bool is_object) {
  static_assert(sizeof(Member) == 2 * sizeof(Value));
  return is_object ? Value::object(reinterpret_cast<const Member*>(children.data()), children.size() / 2)
                   : Value::list(children.data(), children.size());
}

Value copy_container(std::span<const Value> children, bool is_object, Arena& arena) {
  return view_container(arena.copy_array(children), is_object);
}

}  // namespace

void ValueFollower::reset() {
  constexpr std::size_t initial_frame_count = 8;
  if (frames_.empty()) frames_.resize(initial_frame_count);
  monitor_.reset();
  top_ = frames_.data();
  top_->shown.clear();
  top_->is_child_shown = false;
  top_->is_visible = true;
}

void ValueFollower::begin_value(bool is_tentative) {
  // What an unfinished value has shown is in the frames, which are about to be reused.
  if (get_depth() > 0 && frames_[1].is_attached) {
    const Value shown = copy_deeply(get_shown_value(), context_.arena);
    frames_.front().shown.back() = shown;
  }
  top_ = frames_.data();
  top_->written.clear();
  top_->child_shape = context_.settings.plan->output;
  is_tentative_ = is_tentative;
  is_in_string_ = false;
  failure_.reset();
}

void ValueFollower::begin_child(Frame& frame) {
  if (frame.is_object || &frame == frames_.data()) return;
  frame.is_child_shown = false;
  frame.child_shape = frame.container == nullptr ? nullptr : frame.container->element;
  if (frame.container == nullptr) return;
  frame.is_child_held = frame.is_blocked || frame.written.size() >= frame.container->max_size;
  if (frame.awaited_count > 0) satisfy_wait(frame);
}

void ValueFollower::open_container(bool is_object) {
  begin_child(*top_);
  if (const std::size_t depth = get_depth(); depth + 1 == frames_.size()) {
    frames_.resize(2 * frames_.size());
    top_ = &frames_[depth];
  }
  const Frame& parent = *top_;
  Frame& frame = *++top_;
  frame.shape = parent.child_shape;
  frame.container = frame.shape == nullptr ? nullptr : is_object ? frame.shape->object : frame.shape->list;
  frame.written.clear();
  frame.shown.clear();
  frame.is_object = is_object;
  frame.is_attached = frame.is_visible = frame.is_blocked = frame.is_child_shown = frame.is_child_ref = false;
  frame.is_incomplete = frame.container == nullptr;
  frame.is_handled = parent.is_handled || (frame.shape != nullptr && frame.shape->has_handler);
  frame.awaited_count = frame.required_count = frame.next_field = 0;
  if (frame.container == nullptr) return;
  if (!frame.map_keys.empty()) frame.map_keys = std::unordered_set<std::string_view>();
  const bool awaits_first_child = is_tentative_ && get_depth() == 1;
  frame.awaited_count = frame.container->kind == ContainerKind::tagged_union
                            ? 1
                            : frame.container->ref_count + (awaits_first_child ? 1 : 0);
  if (frame.awaited_count == 0) attach(frame);
}

void ValueFollower::satisfy_wait(Frame& frame) {
  if (--frame.awaited_count == 0) attach(frame);
}

void ValueFollower::attach(Frame& frame) {
  Frame& parent = (&frame)[-1];
  if (parent.is_child_held) return;
  show_child(parent, copy_container(frame.shown, frame.is_object, context_.arena));
  frame.is_attached = true;
  frame.is_visible = parent.is_visible;
  if (frame.is_visible) frame.location = context_.patches.make_container(get_child_target(parent));
}

void ValueFollower::add_key(std::string_view key) {
  Frame& frame = *top_;
  frame.written.push_back(Value::string(key));
  frame.child_shape = nullptr;
  frame.is_child_shown = false;
  if (frame.container == nullptr || frame.container->kind == ContainerKind::tagged_union) return;
  if (frame.container->kind == ContainerKind::map) return select_map_entry(frame, Value::string(key));
  select_field(frame, Value::string(key));
  if (frame.child_shape != nullptr || frame.container == nullptr || !frame.container->rejects_unknown_keys) return;
  Budget unlimited_budget;
  if (frame.container->keys->find_in_any_spelling(key, unlimited_budget) != ValueIndex::npos) return;
  frame.written.push_back(Value::null());
  check_open_container(frame);
  frame.written.pop_back();
}

void ValueFollower::select_field(Frame& frame, Value key) {
  const ContainerShape& record = *frame.container;
  std::uint32_t index = frame.next_field;
  frame.child_shape = nullptr;
  frame.is_child_shown = false;
  if (index >= record.fields.size() || !equal_strings(record.fields[index].key.text(), key.text())) [[unlikely]] {
    Budget unlimited_budget;
    index = record.keys->find(key, unlimited_budget);
    if (index == ValueIndex::npos) return;
    if (index < frame.next_field) {
      // The result has the keys in the order of the fields.
      frame.is_incomplete = true;
      if (reject_repeated_key(frame, key)) return;
    }
  }
  const FieldShape& field = record.fields[index];
  if (frame.next_field == 0 && frame.awaited_count > record.ref_count) satisfy_wait(frame);
  frame.next_field = std::max(frame.next_field, index + 1);
  frame.required_count += field.is_required ? 1 : 0;
  frame.child_shape = field.shape;
  frame.child_key = field.key;
  frame.is_child_held = field.is_downgradable;
  frame.is_child_ref = field.is_ref;
}

void ValueFollower::select_map_entry(Frame& frame, Value key) {
  const ContainerShape& map = *frame.container;
  if (map.key->procedure == Instruction::no_index) return;
  const ProcedureResult result = context_.run_procedure(map.key->procedure, key, context_.arena);
  if (result.has_failed() && !map.key->has_handler) fail_child(frame);
  if (!result.has_passed()) return;
  if (!frame.map_keys.insert(result.value.text()).second) {
    reject_repeated_key(frame, key);
    frame.container = nullptr;
    return;
  }
  if (frame.awaited_count > 0) satisfy_wait(frame);
  frame.child_shape = map.element;
  frame.child_key = result.value;
  frame.is_child_held = frame.written.size() / 2 >= map.max_size;
}

void ValueFollower::select_alternative(Frame& frame, Value tag) {
  Budget unlimited_budget;
  const auto& alternatives = frame.container->alternatives;
  const auto alternative =
      std::ranges::find_if(alternatives, [&](const auto& entry) { return equal(entry.first, tag, unlimited_budget); });
  frame.container = alternative == alternatives.end() ? nullptr : alternative->second;
  if (frame.container == nullptr) return;
  // The members so far are checked now. The record is not shown until the last of them has been.
  frame.is_incomplete = frame.is_blocked = false;
  frame.awaited_count = frame.container->ref_count + 2;
  const std::vector<Value> members = std::exchange(frame.written, {});
  for (std::size_t index = 0; index < members.size(); index += 2) {
    frame.written.push_back(members[index]);
    if (frame.container != nullptr) select_field(frame, members[index]);
    if (frame.container != nullptr) check_child(frame, members[index + 1]);
    frame.written.push_back(members[index + 1]);
  }
  if (frame.container != nullptr) satisfy_wait(frame);
  frame.is_incomplete = frame.is_incomplete || frame.container == nullptr;
}

void ValueFollower::extend_string(std::string_view text) {
  Frame& frame = *top_;
  if (!is_in_string_) {
    is_in_string_ = true;
    begin_child(frame);
    monitors_string_ = frame.child_shape != nullptr && frame.child_shape->text != nullptr;
    if (monitors_string_) monitor_.begin_text(*frame.child_shape->text);
  }
  if (!monitors_string_) return;
  const std::string_view visible = monitor_.advance(text);
  if (monitor_.has_failed()) [[unlikely]] {
    monitors_string_ = false;
    if (!frame.child_shape->has_handler) fail_child(frame);
    return;
  }
  if (frame.is_child_held) return;
  if (!frame.is_child_shown || monitor_.was_rewritten()) {
    if (!visible.empty() || frame.is_child_shown) show_child(frame, visible.empty() ? Value() : Value::string(visible));
    return;
  }
  const std::size_t shown_size = frame.shown.back().size();
  if (visible.size() <= shown_size) return;
  frame.shown.back() = Value::string(visible);
  if (frame.is_visible)
    context_.patches.write(PatchOperation::append, get_child_target(frame), Value::string(visible.substr(shown_size)));
}

void ValueFollower::add_scalar(Value value) {
  Frame& frame = *top_;
  const bool was_open = std::exchange(is_in_string_, false);
  if (!was_open) begin_child(frame);
  const bool is_clean =
      was_open && monitors_string_ && frame.child_shape->text->is_plain && monitor_.is_clean(value.text());
  is_clean ? accept_child(frame, value) : check_child(frame, value);
  end_child(frame, value);
}

void ValueFollower::check_child(Frame& frame, Value written) {
  const ValueShape* shape = frame.child_shape;
  if (shape == nullptr || shape->procedure == Instruction::no_index) return skip_child(frame);
  if (const TextShape* text = shape->text; text != nullptr && text->is_plain && written.is(Kind::string) &&
                                           !is_blank(written.text()) &&
                                           (text->junk == nullptr || !text->junk->scanner.may_match(written.text())))
    return accept_child(frame, written);
  const ProcedureResult result = context_.run_procedure(shape->procedure, written, context_.arena);
  if (result.has_passed()) return accept_child(frame, result.value);
  result.has_failed() ? fail_child(frame) : skip_child(frame);
}

void ValueFollower::accept_child(Frame& frame, Value checked) {
  if (frame.is_child_held) {
    frame.is_incomplete = true;
  } else {
    show_child(frame, checked);
  }
  if (frame.is_child_ref && frame.awaited_count > 0) satisfy_wait(frame);
}

void ValueFollower::skip_child(Frame& frame) {
  frame.is_incomplete = true;
  frame.is_blocked = frame.is_blocked || !frame.is_child_shown;
}

void ValueFollower::fail_child(Frame& frame) {
  if (frame.is_handled) {
    show_child(frame, {});
  } else {
    record_failure(frame);
  }
  frame.container = nullptr;
  frame.child_shape = nullptr;
  frame.is_incomplete = true;
}

// Runs the procedure of a container that is certain to fail, which describes the failure.
void ValueFollower::check_open_container(Frame& frame) {
  frame.container = nullptr;
  frame.is_incomplete = true;
  if (frame.is_handled || frame.shape->procedure == Instruction::no_index) return;
  const Value written = copy_container(frame.written, frame.is_object, context_.arena);
  if (context_.run_procedure(frame.shape->procedure, written, context_.arena).has_failed())
    record_failure((&frame)[-1]);
}

void ValueFollower::end_child(Frame& frame, Value written) {
  frame.written.push_back(written);
  const ContainerShape* container = frame.container;
  if (container == nullptr) return;
  if (container->kind == ContainerKind::tagged_union) {
    if (frame.written.end()[-2].text() == container->tag_key.text()) select_alternative(frame, written);
  } else if (frame.written.size() / (frame.is_object ? 2 : 1) > container->max_size) {
    check_open_container(frame);
  }
}

void ValueFollower::close_container() {
  Frame& frame = *top_;
  if (frame.is_object && frame.is_incomplete && !failure_) reject_duplicate_keys(frame);
  Frame& parent = *--top_;
  const Value written = copy_container(frame.written, frame.is_object, context_.arena);
  const auto is_identical = [](Value left, Value right) { return left.is_identical(right); };
  const Value shown = std::ranges::equal(frame.shown, frame.written, is_identical)
                          ? written
                          : copy_container(frame.shown, frame.is_object, context_.arena);
  if (frame.is_attached) parent.shown.back() = shown;
  const ContainerShape* container = frame.container;
  const bool is_checked = container != nullptr && container->kind != ContainerKind::tagged_union &&
                          !frame.is_incomplete && !container->needs_procedure && !frame.shape->needs_procedure &&
                          frame.required_count == container->required_count;
  is_checked ? accept_child(parent, shown) : check_child(parent, written);
  end_child(parent, written);
}

bool ValueFollower::reject_repeated_key(const Frame& frame, Value key) {
  const auto is_key = [&](const Member& member) { return member.key.text() == key.text(); };
  if (std::ranges::none_of(view_container(frame.written, true).members(), is_key)) return false;
  fail_on_duplicate_key(key);
  return true;
}

void ValueFollower::reject_duplicate_keys(const Frame& frame) {
  context_.scratch_arena.reset();
  const Value object = view_container(frame.written, true);
  ValueIndex keys(object.size(), context_.scratch_arena);
  Budget unlimited_budget;
  for (const Member& member : object.members()) {
    if (keys.add(member.key, unlimited_budget) != ValueIndex::npos) return fail_on_duplicate_key(member.key);
  }
}

void ValueFollower::fail_on_duplicate_key(Value key) {
  const std::string message = "duplicate key " + format_preview(key);
  stop_at_failure({.gate = Gate::parse, .code = FailureCode::duplicate_key, .message = message});
}

PatchTarget ValueFollower::get_child_target(const Frame& frame) const {
  if (frame.is_object) return {frame.location, frame.child_key};
  if (&frame == frames_.data()) return {};
  return {frame.location,
          Value::integer(static_cast<std::int64_t>(frame.shown.size() - (frame.is_child_shown ? 1 : 0)))};
}

void ValueFollower::show_child(Frame& frame, Value value) {
  if (frame.is_visible)
    context_.patches.write_change(get_child_target(frame), frame.is_child_shown ? frame.shown.back() : Value(), value);
  const bool was_shown = std::exchange(frame.is_child_shown, !value.is(Kind::absent));
  if (was_shown && frame.is_child_shown) {
    frame.shown.back() = value;
  } else if (was_shown) {
    frame.shown.resize(frame.shown.size() - (frame.is_object ? 2 : 1));
  } else if (frame.is_child_shown) {
    if (frame.is_object) frame.shown.push_back(frame.child_key);
    frame.shown.push_back(value);
  }
}

void ValueFollower::record_failure(const Frame& frame) {
  std::string path = "$";
  std::string field = "$";
  for (const Frame* ancestor = frames_.data() + 1; ancestor <= &frame; ++ancestor) {
    if (ancestor->is_object) {
      append_key_to_path(path, ancestor->written.back().text());
    } else {
      path += fmt::format("[{}]", ancestor->written.size());
    }
    const bool is_record = ancestor->container->kind == ContainerKind::record;
    is_record ? append_key_to_path(field, ancestor->written.back().text()) : void(field += "[]");
  }
  Finding failure = context_.last_failure;
  failure.path = path.append(failure.path.substr(1));
  failure.field = field.append(failure.field.substr(1));
  stop_at_failure(failure);
}

void ValueFollower::stop_at_failure(const Finding& failure) {
  failure_ = copy_finding(failure, context_.arena);
  monitors_string_ = false;
  for (Frame& open_frame : std::span(frames_.data(), top_ + 1)) {
    open_frame.container = nullptr;
    open_frame.child_shape = nullptr;
    open_frame.is_incomplete = true;
  }
}

Value ValueFollower::copy_written_value(Value open_string, Arena& arena) const {
  if (get_depth() == 0) return top_->written.empty() ? open_string : top_->written.back();
  Value child = open_string;
  for (const Frame* frame = top_; frame != frames_.data(); --frame) {
    std::vector<Value> children = frame->written;
    // An object whose last key has no value yet is viewed without that key.
    if (!child.is(Kind::absent)) children.push_back(child);
    child = copy_container(children, frame->is_object, arena);
  }
  return child;
}

Value ValueFollower::get_shown_value() {
  for (Frame* frame = top_; frame != frames_.data(); --frame) {
    if (frame->is_attached) frame[-1].shown.back() = view_container(frame->shown, frame->is_object);
  }
  return frames_.front().is_child_shown ? frames_.front().shown.back() : Value();
}

}  // namespace gatelang::runtime
