#include "providers/events/draft_value.hpp"

#include <utility>

#include "json/accessors.hpp"
#include "json/stream_writer.hpp"

namespace gatelang::runtime::providers {

void DraftValue::change_kind(DraftKind kind) {
  kind_ = kind;
  text_.clear();
  ordered_members_.clear();
  members_.clear();
  items_.clear();
  total_size_ -= std::exchange(own_size_, 0);
}

void DraftValue::add_size(std::size_t size) {
  own_size_ += size;
  total_size_ += size;
}

DraftValue& DraftValue::operator[](std::string_view key) {
  if (kind_ != DraftKind::object) change_kind(DraftKind::object);
  auto member = members_.find(key);
  if (member == members_.end()) {
    member = members_.emplace(key, std::make_unique<DraftValue>(total_size_)).first;
    ordered_members_.emplace_back(member);
    add_size(key.size() + std::string_view(R"("":,)").size());
  }
  return *member->second;
}

DraftValue& DraftValue::get_item(std::int64_t index) {
  if (kind_ != DraftKind::list) change_kind(DraftKind::list);
  if (const auto item = items_.find(index); item != items_.end()) return *item->second;
  DraftValue& item = *items_.emplace(index, std::make_unique<DraftValue>(total_size_)).first->second;
  add_size(1);  // The comma or bracket after it.
  return item;
}

void DraftValue::remove_item(std::int64_t index) {
  if (items_.erase(index) == 0) return;
  --own_size_;
  --total_size_;
}

void DraftValue::append_text(std::string_view text) {
  if (kind_ != DraftKind::string) change_kind(DraftKind::string);
  text_ += text;
  add_size(text.size());
}

void DraftValue::set_text(std::string_view text) {
  change_kind(DraftKind::string);
  append_text(text);
}

void DraftValue::set_json(std::string_view json) {
  set_text(json);
  kind_ = DraftKind::json;
}

void DraftValue::set_value(Value value) {
  if (value.is(Kind::string)) return set_text(value.text());
  change_kind(DraftKind::json);
  runtime::write_json(text_, value);
  add_size(text_.size());
}

void DraftValue::set_member(std::string_view key, Value value) {
  if (!value.is_null_or_absent()) (*this)[key].set_value(value);
}

void DraftValue::merge_members(Value object) {
  for (const Member& member : fields::get_members(object)) set_member(member.key.text(), member.value);
}

std::string_view DraftValue::get_text(std::string_view key) const {
  const auto member = members_.find(key);
  return member == members_.end() ? std::string_view() : member->second->get_text();
}

void DraftValue::write_json(std::string& out) const {
  JsonWriter writer(out);
  switch (kind_) {
    case DraftKind::null: writer.write_null(); break;
    case DraftKind::string: writer.write_value(std::string_view(text_)); break;
    case DraftKind::json: writer.write_raw(text_); break;
    case DraftKind::list:
      writer.begin_array();
      for (const auto& item : items_) item.second->write_json(writer.begin_raw_value());
      writer.end_array();
      break;
    case DraftKind::object:
      writer.begin_object();
      for (const auto member : ordered_members_)
        member->second->write_json(writer.write_key(member->first).begin_raw_value());
      writer.end_object();
      break;
  }
}

}  // namespace gatelang::runtime::providers
