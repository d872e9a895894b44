#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "memory/arena.hpp"
#include "streaming/patch.hpp"

namespace gatelang {

/// The partial value of a ToolStream, which is null or a list of `{"id", "name", "arguments"}`, and its patches.
class ShownCalls {
 public:
  /// Returns the arguments that are shown for a call.
  using ArgumentsGetter = std::function<runtime::Value(std::size_t call_index)>;

  std::span<const runtime::Patch> get_patches() const { return patches_; }
  void clear_patches() {
    patches_.clear();
    value_ = {};
  }
  std::size_t get_call_count() const { return calls_.size(); }
  /// The result is valid until the next change or `clear_patches`.
  runtime::Value build_value(const ArgumentsGetter& get_arguments);

  /// Changes the value from null to an empty list.
  void show_list();
  /// Appends a call with null arguments. An empty `name` is shown as null.
  void add_call(std::string_view id, std::string_view name);
  bool has_call(std::size_t call_index, std::string_view id, std::string_view name) const;
  void remove_last_call();
  /// Changes the value to null.
  void retract_calls();

  /// Adds `patches`, whose root is the arguments of a call. Their values must outlive the next `clear_patches`.
  void add_argument_patches(std::size_t call_index, std::span<const runtime::Patch> patches);
  /// Changes a call's arguments from null to a copy of `arguments`, and returns that copy.
  runtime::Value set_arguments(std::size_t call_index, runtime::Value arguments);

 private:
  struct ShownCall {
    runtime::Value id;
    runtime::Value name;
    const runtime::ShownContainer* container;
    /// From each container of the arguments' own stream to the same container in the list of calls.
    std::map<const runtime::ShownContainer*, runtime::ShownContainer*> argument_containers = {};
  };

  runtime::Value build_call(const ShownCall& call, runtime::Value arguments, runtime::Arena& arena) const;
  const runtime::ShownContainer* translate_container(ShownCall& call, const runtime::ShownContainer& container);
  void add_patch(const runtime::Patch& patch);

  /// Owns the containers and the copied values.
  runtime::Arena arena_;
  const runtime::Value id_key_ = runtime::Value::string(arena_.copy_text("id"));
  const runtime::Value name_key_ = runtime::Value::string(arena_.copy_text("name"));
  const runtime::Value arguments_key_ = runtime::Value::string(arena_.copy_text("arguments"));
  /// Null while the value is.
  const runtime::ShownContainer* list_ = nullptr;
  std::vector<ShownCall> calls_;
  std::vector<runtime::Patch> patches_;
  runtime::Arena value_arena_;
  /// The last result of `build_value`, or absent if that is out of date.
  runtime::Value value_ = runtime::Value::null();
};

}  // namespace gatelang
