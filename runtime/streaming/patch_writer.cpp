#include "streaming/patch_writer.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "values/equality.hpp"

namespace gatelang::runtime {
namespace {

Value make_list_index(std::size_t index) { return Value::integer(static_cast<std::int64_t>(index)); }

bool is_present_member(const Member& member) { return !member.value.is(Kind::absent); }

}  // namespace

bool PatchWriter::is_unchanged(Value before, Value after) {
  const std::size_t patch_count = patches_.size();
  const bool is_equal = write_extension({}, before, after) && patches_.size() == patch_count;
  patches_.resize(patch_count);
  return is_equal;
}

void PatchWriter::write_difference(PatchTarget target, Value before, Value after) {
  if (after.is(Kind::absent)) {
    // JSON Patch cannot remove the root.
    return target.container == nullptr ? write(PatchOperation::replace, target, Value::null())
                                       : write(PatchOperation::remove, target, {});
  }
  if (try_write_extension(target, before, after)) return;
  if (before.is(Kind::list) && after.is(Kind::list))
    return write_list_difference(target, before.items(), after.items());
  write(PatchOperation::replace, target, after);
}

void PatchWriter::write_list_difference(PatchTarget target, std::span<const Value> before,
                                        std::span<const Value> after) {
  const ShownContainer* list = make_container(target);
  for (std::size_t index = 0; !before.empty() || !after.empty();) {
    const PatchTarget element{list, make_list_index(index)};
    const bool is_retained =
        !before.empty() && !after.empty() && try_write_extension(element, before.front(), after.front());
    const bool consumes_before = is_retained || before.size() >= after.size();
    const bool consumes_after = is_retained || before.size() <= after.size();
    if (!is_retained && !consumes_after) write(PatchOperation::remove, element, {});
    if (!is_retained && consumes_after)
      write(consumes_before ? PatchOperation::replace : PatchOperation::add, element, after.front());
    before = before.subspan(consumes_before ? 1 : 0);
    after = after.subspan(consumes_after ? 1 : 0);
    index += consumes_after ? 1 : 0;
  }
}

bool PatchWriter::try_write_extension(PatchTarget target, Value before, Value after) {
  const std::size_t patch_count = patches_.size();
  if (write_extension(target, before, after)) return true;
  patches_.resize(patch_count);
  return false;
}

bool PatchWriter::write_extension(PatchTarget target, Value before, Value after) {
  if (before.is_identical(after)) return true;
  if (before.is(Kind::string) && after.is(Kind::string)) {
    const bool is_same_buffer = before.text().data() == after.text().data() && before.size() <= after.size();
    if (!is_same_buffer && !after.text().starts_with(before.text())) return false;
    if (after.size() > before.size())
      write(PatchOperation::append, target, Value::string(after.text().substr(before.size())));
    return true;
  }
  if (before.is(Kind::object) && after.is(Kind::object))
    return write_object_extension(target, before.members(), after.members());
  if (!before.is(Kind::list) || !after.is(Kind::list)) {
    Budget unlimited_budget;
    return equal(before, after, unlimited_budget);
  }
  if (before.size() > after.size()) return false;
  const ShownContainer* list = make_container(target);
  for (std::size_t index = 0; index < after.size(); ++index) {
    const PatchTarget element{list, make_list_index(index)};
    if (index >= before.size()) {
      write(PatchOperation::add, element, after.items()[index]);
    } else if (!write_extension(element, before.items()[index], after.items()[index])) {
      return false;
    }
  }
  return true;
}

bool PatchWriter::write_object_extension(PatchTarget target, std::span<const Member> before,
                                         std::span<const Member> after) {
  const ShownContainer* object = make_container(target);
  // The keys are usually in the same order, so a hash table is needed only from the first difference.
  for (; !after.empty(); after = after.subspan(1)) {
    while (!before.empty() && !is_present_member(before.front())) before = before.subspan(1);
    const auto& [key, value] = after.front();
    if (value.is(Kind::absent)) continue;
    if (before.empty() || !equal_strings(before.front().key.text(), key.text())) break;
    if (!write_extension({object, key}, before.front().value, value)) return false;
    before = before.subspan(1);
  }
  if (before.empty() && after.empty()) return true;
  std::unordered_map<std::string_view, Value> remaining;
  for (const Member& member : before) {
    if (is_present_member(member)) remaining.emplace(member.key.text(), member.value);
  }
  for (const auto& [key, value] : after) {
    if (value.is(Kind::absent)) continue;
    if (const auto entry = remaining.extract(key.text()); entry.empty()) {
      write(PatchOperation::add, {object, key}, value);
    } else if (!write_extension({object, key}, entry.mapped(), value)) {
      return false;
    }
  }
  return remaining.empty();
}

Value copy_deeply(Value value, Arena& arena) {
  if (value.is(Kind::string)) return Value::string(arena.copy_text(value.text()));
  if (value.is(Kind::big)) return Value::big(arena.copy_text(value.text()));
  if (value.is(Kind::list)) {
    const std::span<Value> items = arena.copy_array(value.items());
    for (Value& item : items) item = copy_deeply(item, arena);
    return Value::list(items.data(), items.size());
  }
  if (!value.is(Kind::object)) return value;
  const std::span<Member> members = arena.copy_array(value.members());
  for (Member& member : members) member = {copy_deeply(member.key, arena), copy_deeply(member.value, arena)};
  return Value::object(members.data(), members.size());
}

}  // namespace gatelang::runtime
