#include "internal/shown_calls.hpp"

#include <array>
#include <cstdint>
#include <string>

#include "internal/handles.hpp"
#include "json/accessors.hpp"
#include "json/object_builder.hpp"
#include "json/writer.hpp"

namespace gatelang {
namespace {

runtime::Value make_index_value(std::size_t index) { return runtime::Value::integer(static_cast<std::int64_t>(index)); }

}  // namespace

void ShownCalls::add_patch(const runtime::Patch& patch) {
  patches_.push_back(patch);
  value_ = {};
}

runtime::Value ShownCalls::build_call(const ShownCall& call, runtime::Value arguments, runtime::Arena& arena) const {
  const std::array<runtime::Member, 3> members{
      {{id_key_, call.id}, {name_key_, call.name}, {arguments_key_, arguments}}};
  return runtime::Value::object(arena.copy_array<runtime::Member>(members).data(), members.size());
}

runtime::Value ShownCalls::build_value(const ArgumentsGetter& get_arguments) {
  if (list_ == nullptr) return runtime::Value::null();
  if (!value_.is(runtime::Kind::absent)) return value_;
  value_arena_.reset();
  auto* items = value_arena_.allocate_array<runtime::Value>(calls_.size());
  for (std::size_t index = 0; index < calls_.size(); ++index)
    items[index] = build_call(calls_[index], get_arguments(index), value_arena_);
  return value_ = runtime::Value::list(items, calls_.size());
}

void ShownCalls::show_list() {
  if (list_ != nullptr) return;
  list_ = arena_.create<runtime::ShownContainer>();
  add_patch({PatchOperation::add, nullptr, {}, runtime::Value::list(nullptr, 0)});
}

void ShownCalls::add_call(std::string_view id, std::string_view name) {
  show_list();
  const runtime::Value index = make_index_value(calls_.size());
  calls_.push_back({runtime::make_string_value(id, arena_),
                    name.empty() ? runtime::Value::null() : runtime::make_string_value(name, arena_),
                    arena_.create<runtime::ShownContainer>(list_, index, 1U)});
  add_patch({PatchOperation::add, list_, index, build_call(calls_.back(), runtime::Value::null(), arena_)});
}

bool ShownCalls::has_call(std::size_t call_index, std::string_view id, std::string_view name) const {
  return call_index < calls_.size() && calls_[call_index].id.text() == id &&
         runtime::fields::get_string(calls_[call_index].name) == name;
}

void ShownCalls::remove_last_call() {
  calls_.pop_back();
  add_patch({PatchOperation::remove, list_, make_index_value(calls_.size()), {}});
}

void ShownCalls::retract_calls() {
  if (list_ == nullptr) return;
  list_ = nullptr;
  calls_.clear();
  add_patch({PatchOperation::replace, nullptr, {}, runtime::Value::null()});
}

const runtime::ShownContainer* ShownCalls::translate_container(ShownCall& call,
                                                               const runtime::ShownContainer& container) {
  runtime::ShownContainer*& translated = call.argument_containers[&container];
  if (translated == nullptr) translated = arena_.create<runtime::ShownContainer>();
  // The index of a container changes if an element before it is removed, so it is copied each time.
  if (container.parent == nullptr) {
    *translated = {call.container, arguments_key_, 2};
  } else {
    *translated = {translate_container(call, *container.parent), container.key, container.depth + 2};
  }
  return translated;
}

void ShownCalls::add_argument_patches(std::size_t call_index, std::span<const runtime::Patch> patches) {
  ShownCall& call = calls_[call_index];
  for (const runtime::Patch& patch : patches) {
    if (patch.container == nullptr) {
      add_patch({patch.operation, call.container, arguments_key_, patch.value});
    } else {
      add_patch({patch.operation, translate_container(call, *patch.container), patch.key, patch.value});
    }
  }
}

runtime::Value ShownCalls::set_arguments(std::size_t call_index, runtime::Value arguments) {
  if (arguments.is_null_or_absent()) return runtime::Value::null();
  std::string json;
  runtime::write_json(json, arguments);
  const runtime::Value copy = parse_json_copy(json, arena_, json.size()).value().value;
  add_patch({PatchOperation::add, calls_[call_index].container, arguments_key_, copy});
  return copy;
}

}  // namespace gatelang
