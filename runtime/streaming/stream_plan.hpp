#pragma once

// The table of shapes: for each value of an answer, how to check it alone, and what can still change it.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "streaming/text_watch.hpp"
#include "vm/program.hpp"

namespace gatelang::runtime {

struct ValueShape;

/// A string that is followed while it arrives.
struct TextShape {
  /// False if a pattern or a condition must see the whole string before any of it is shown.
  bool flows = false;
  /// Every text that is neither blank nor junk passes unchanged.
  bool is_plain = false;
  bool redacts = false;
  /// In code points.
  std::size_t max_size = SIZE_MAX;
  const JunkWatch* junk = nullptr;
  const FreeTextWatch* free_text = nullptr;
  /// Applies `without`, `links in` and `cites` to a part of the string.
  std::uint32_t free_text_procedure = Instruction::no_index;
  /// Applies the junk lists and `max_size` to a prefix, to describe a failure.
  std::uint32_t prefix_procedure = Instruction::no_index;
};

struct FieldShape {
  Value key;
  /// Null for a computed field.
  const ValueShape* shape = nullptr;
  bool is_required = false;
  /// A rule of the record can change it.
  bool is_downgradable = false;
  bool is_ref = false;
};

/// A list or an object whose children are checked as they close.
struct ContainerShape {
  enum class Kind : std::uint8_t { list, map, record, tagged_union };
  Kind kind = Kind::list;
  /// It has rules, computed fields or constraints on its children as a whole.
  bool needs_procedure = false;

  // Lists and maps.
  const ValueShape* element = nullptr;
  const ValueShape* key = nullptr;
  /// More children than this are a failure.
  std::size_t max_size = SIZE_MAX;

  // Records.
  std::vector<FieldShape> fields = {};
  /// Its indexes are those of `fields`.
  const KeyTable* keys = nullptr;
  std::uint32_t required_count = 0;
  std::uint32_t ref_count = 0;
  bool rejects_unknown_keys = false;

  // Tagged unions.
  Value tag_key = {};
  std::vector<std::pair<Value, const ContainerShape*>> alternatives = {};
};

/// A field, an element, a map's key or value, or the output.
struct ValueShape {
  /// Checks and repairs one complete value, and returns absent if it is dropped. It is `no_index` if the checks read
  /// other values of the answer, in which case they run with those of an enclosing value.
  std::uint32_t procedure = Instruction::no_index;
  /// It has an `else` that can handle a failure within it.
  bool has_handler = false;
  /// It has a condition or a JSON Schema that applies to a whole list or object.
  bool needs_procedure = false;
  /// Each is null if a value of that kind is held back until it is complete.
  const TextShape* text = nullptr;
  const ContainerShape* list = nullptr;
  const ContainerShape* object = nullptr;
};

/// How to stream the answers of one guard. Once built, it is immutable and shared among threads.
struct StreamPlan {
  /// Its givens and tables have the same indexes as in the guard's own program.
  Program program;
  /// Null if nothing can be shown before the answer is complete.
  const ValueShape* output = nullptr;

  std::deque<ValueShape> values;
  std::deque<ContainerShape> containers;
  std::deque<TextShape> texts;
  std::deque<KeyTable> key_tables;
  std::deque<JunkWatch> junk_watches;
  std::deque<FreeTextWatch> free_text_watches;
};

}  // namespace gatelang::runtime
