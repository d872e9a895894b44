#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "streaming/text_monitor.hpp"

namespace gatelang::runtime {

/// Receives the events of one JSON value, checks each part as it closes, and writes the patches that show it.
class ValueFollower {
 public:
  explicit ValueFollower(StreamContext& context) : context_(context), monitor_(context) {}

  /// Forgets the shown value.
  void reset();
  /// Starts a value, which replaces the shown one when it first shows something. If `is_tentative`, the value may be
  /// part of the prose, so it is not shown until it has a declared key or an element.
  void begin_value(bool is_tentative);

  // The parser's events. Texts must be valid UTF-8 in the context's arena.
  void open_container(bool is_object);
  void close_container();
  void add_key(std::string_view key);
  void add_scalar(Value value);
  /// `text` is the part of the open string that has arrived.
  void extend_string(std::string_view text);

  std::size_t get_depth() const { return static_cast<std::size_t>(top_ - frames_.data()); }
  /// The first failure in this value that no `else` can handle. After it, nothing more is checked or shown.
  const std::optional<Finding>& get_failure() const { return failure_; }
  void stop_at_failure(const Finding& failure);
  /// Returns the value as the model wrote it, with its open containers closed. `open_string` may be absent.
  Value copy_written_value(Value open_string, Arena& arena) const;
  /// Absent if nothing is shown. It is valid until the next event.
  Value get_shown_value();

 private:
  /// An open list or object. The first frame is a holder whose one child is the whole value.
  struct Frame {
    const ValueShape* shape = nullptr;
    /// Null if the children are not followed.
    const ContainerShape* container = nullptr;
    const ShownContainer* location = nullptr;
    /// The children as the model wrote them, and their checked parts. An object has a key before each value.
    std::vector<Value> written;
    std::vector<Value> shown;
    bool is_object = false;
    /// The last element of the parent's `shown` is this container.
    bool is_attached = false;
    /// It and all its ancestors are attached, so its changes are patches.
    bool is_visible = false;
    /// It or an ancestor has an `else`.
    bool is_handled = false;
    /// `shown` may differ from the result of its procedure.
    bool is_incomplete = false;
    /// An element is held back, so the later ones must be too.
    bool is_blocked = false;
    /// The number of refs, tags and first keys that it needs before it is shown.
    std::uint32_t awaited_count = 0;
    std::uint32_t required_count = 0;
    /// One more than the greatest index of a field that has occurred.
    std::uint32_t next_field = 0;
    /// The keys of a map, after coercion.
    std::unordered_set<std::string_view> map_keys;

    // The current child.
    /// Null if it is not checked alone.
    const ValueShape* child_shape = nullptr;
    Value child_key;
    bool is_child_held = false;
    bool is_child_ref = false;
    /// It is the last element of `shown`.
    bool is_child_shown = false;
  };

  void begin_child(Frame& frame);
  void select_field(Frame& frame, Value key);
  void select_map_entry(Frame& frame, Value key);
  void select_alternative(Frame& frame, Value tag);
  void check_child(Frame& frame, Value written);
  void accept_child(Frame& frame, Value checked);
  void skip_child(Frame& frame);
  void fail_child(Frame& frame);
  void check_open_container(Frame& frame);
  void end_child(Frame& frame, Value written);
  void show_child(Frame& frame, Value value);
  void satisfy_wait(Frame& frame);
  void attach(Frame& frame);
  PatchTarget get_child_target(const Frame& frame) const;
  /// Records the context's `last_failure`, which occurred in the current child of `frame`.
  void record_failure(const Frame& frame);
  void fail_on_duplicate_key(Value key);
  /// Fails if `key`, the current key of `frame`, has occurred before.
  bool reject_repeated_key(const Frame& frame, Value key);
  void reject_duplicate_keys(const Frame& frame);

  StreamContext& context_;
  TextMonitor monitor_;
  std::vector<Frame> frames_;
  Frame* top_ = nullptr;
  bool is_tentative_ = false;
  bool is_in_string_ = false;
  /// Whether `monitor_` follows the open string.
  bool monitors_string_ = false;
  std::optional<Finding> failure_;
};

}  // namespace gatelang::runtime
