#pragma once

// Inline caches for converting values to Python. They learn the shapes of the values, so they serve records, JSON
// Schemas and `any` alike. A prediction is always compared with the actual text. The GIL protects the caches.

#include <array>
#include <cstdint>

#include "strings.hpp"

namespace gatelang::python {

struct KeyNode;

/// What the previous values at one position were like. A list shares its site with its elements.
class ValueSite {
 public:
  /// Reuses the `str` of a recurring text, such as a set member. A site whose texts do not recur bypasses the cache.
  [[gnu::always_inline]] nb::object get_string(std::string_view text) {
    if (bypass_count_ > 0) {
      --bypass_count_;
      return make_string(text);
    }
    if (text.size() > CachedString::max_size) {
      record_miss();
      return make_string(text);
    }
    CachedString& cached = strings[StringPrefix(text.data(), text.size()).hash() >> (64 - index_bits)];
    if (cached.has_text(text)) {
      miss_count_ = 0;
    } else {
      record_miss();
      cached.set_text(text);
    }
    return cached.get_string();
  }

  /// The first key of the previous object.
  KeyNode* first_key = nullptr;

 private:
  static constexpr int index_bits = 10;
  static constexpr std::uint32_t max_consecutive_misses = 8;
  static constexpr std::uint32_t bypass_length = 256;

  void record_miss() {
    if (++miss_count_ < max_consecutive_misses) return;
    miss_count_ = 0;
    bypass_count_ = bypass_length;
  }

  static inline constinit std::array<CachedString, std::size_t{1} << index_bits> strings = {};
  std::uint32_t miss_count_ = 0;
  std::uint32_t bypass_count_ = 0;
};

/// One key of an object, in the context of the keys before it.
struct alignas(64) KeyNode {
  CachedString key;
  /// The key that followed this one in the previous object.
  KeyNode* next_key = nullptr;
  ValueSite value_site;
};

/// Converts the keys of one object, in order.
class KeyCursor {
 public:
  explicit KeyCursor(ValueSite& site) : link_(&site.first_key), value_site_(&site) {}

  [[gnu::always_inline]] nb::object get_next_key(std::string_view text) {
    if (text.size() > CachedString::max_size) [[unlikely]] {
      return make_string(text);
    }
    KeyNode* node = *link_;
    if (node == nullptr || !node->key.has_text(text)) [[unlikely]] {
      node = *link_ = find_node(link_, text);
    }
    link_ = &node->next_key;
    value_site_ = &node->value_site;
    return node->key.get_string();
  }

  /// The site of the value of the last key that was cached.
  ValueSite& get_value_site() const { return *value_site_; }

 private:
  static constexpr int index_bits = 11;

  /// Searches two adjacent nodes, so that two keys with the same index do not evict each other.
  [[gnu::noinline]] static KeyNode* find_node(KeyNode** link, std::string_view text) {
    const std::uint64_t hash =
        runtime::mix_hash(StringPrefix(text.data(), text.size()).hash(), reinterpret_cast<std::uintptr_t>(link));
    const std::size_t index = hash >> (64 - index_bits);
    for (KeyNode* node : {&nodes[index], &nodes[index ^ 1]}) {
      if (node->key.has_text(text)) return node;
    }
    KeyNode& evicted = nodes[index ^ (++eviction_count & 1)];
    evicted.key.set_text(text);
    return &evicted;
  }

  static inline constinit std::array<KeyNode, std::size_t{1} << index_bits> nodes = {};
  static inline constinit std::size_t eviction_count = 0;
  KeyNode** link_;
  ValueSite* value_site_;
};

/// Like `to_python`, with the predictions of `site`.
nb::object to_python(runtime::Value value, ValueSite& site);

}  // namespace gatelang::python
