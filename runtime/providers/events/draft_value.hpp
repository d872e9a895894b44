#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "values/value.hpp"

namespace gatelang::runtime::providers {

/// A mutable JSON value that owns its content. It starts as null. An operation for another kind first empties the value
/// and changes its kind. A reference to a child stays valid until that child is removed.
class DraftValue {
 public:
  /// `total_size` is shared by the whole tree, and is kept at or below the size of the tree's JSON.
  explicit DraftValue(std::size_t& total_size) : total_size_(total_size) {}
  ~DraftValue() { total_size_ -= own_size_; }
  DraftValue(const DraftValue&) = delete;
  DraftValue& operator=(const DraftValue&) = delete;

  /// Returns the member `key`, and adds it as null if it is missing.
  DraftValue& operator[](std::string_view key);
  /// Returns the element `index`, and adds it as null if it is missing. Indexes only order the elements.
  DraftValue& get_item(std::int64_t index);
  DraftValue& append_item() { return get_item(get_last_index() + 1); }
  void remove_item(std::int64_t index);

  void append_text(std::string_view text);
  void set_text(std::string_view text);
  /// `json` must be one valid JSON value.
  void set_json(std::string_view json);
  /// Copies `value`. The children of a list or an object are not addressable afterwards.
  void set_value(Value value);
  /// Does nothing if `value` is null or absent.
  void set_member(std::string_view key, Value value);
  /// Calls `set_member` for each member of `object`.
  void merge_members(Value object);
  void clear() { change_kind(DraftKind::null); }

  bool is_null() const { return kind_ == DraftKind::null; }
  bool is_string() const { return kind_ == DraftKind::string; }
  /// Empty unless this is a string.
  std::string_view get_text() const { return kind_ == DraftKind::string ? text_ : std::string_view(); }
  /// Empty unless the member `key` is a string.
  std::string_view get_text(std::string_view key) const;
  /// Returns -1 if there is no element.
  std::int64_t get_last_index() const { return items_.empty() ? -1 : items_.rbegin()->first; }
  void write_json(std::string& out) const;

 private:
  enum class DraftKind : std::uint8_t { null, string, json, list, object };
  using Members = std::map<std::string, std::unique_ptr<DraftValue>, std::less<>>;

  void change_kind(DraftKind kind);
  void add_size(std::size_t size);

  std::size_t& total_size_;
  std::size_t own_size_ = 0;
  DraftKind kind_ = DraftKind::null;
  std::string text_;
  Members members_;
  /// In the order of insertion.
  std::vector<Members::const_iterator> ordered_members_;
  std::map<std::int64_t, std::unique_ptr<DraftValue>> items_;
};

}  // namespace gatelang::runtime::providers
