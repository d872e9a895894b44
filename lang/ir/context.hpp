#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <unordered_set>
#include <vector>

#include "ir/expr.hpp"
#include "ir/type.hpp"
#include "memory/arena.hpp"

namespace gatelang::lang {

/// Owns the IR (types, expressions and constants) of one rule file or formula. It must outlive the emitted program.
class IrContext {
 public:
  runtime::Arena arena;

  /// Takes ownership of `value`. The returned reference is valid until `clear` or destruction.
  template <class T>
  T& store(T value) {
    if constexpr (std::is_trivially_destructible_v<T>) {
      return *new (arena.allocate_array<T>(1)) T(value);
    } else {
      auto owner = std::make_shared<T>(std::move(value));
      owned_.push_back(owner);
      return *owner;
    }
  }

  template <class T>
  std::span<const T> store_array(const std::vector<T>& values) {
    return arena.copy_array(std::span(values));
  }

  /// Returns a bitwise identical Value for equal text, so that the VM can compare keys without reading their bytes.
  Value intern(std::string_view text) {
    auto found = interned_.find(text);
    if (found == interned_.end()) found = interned_.insert(arena.copy_text(text)).first;
    return Value::string(*found);
  }

  Variable& make_variable(std::string_view name, const Type& type, Span span) {
    return store(Variable{name, &type, span, variable_count_++});
  }

  const Type& make_list_type(const Type& element) {
    return store(Type{.kind = TypeKind::list, .depth = element.depth + 1, .element = &store(Slot{&element})});
  }

  /// Destroys the IR, and retains the arena's memory for the next formula.
  void clear() {
    arena.reset();
    owned_.clear();
    if (!interned_.empty()) interned_.clear();
    variable_count_ = 0;
  }

 private:
  std::vector<std::shared_ptr<void>> owned_;
  std::unordered_set<std::string_view> interned_;
  std::uint32_t variable_count_ = 0;
};

}  // namespace gatelang::lang
