#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "inline_caches.hpp"
#include "streaming/patch.hpp"
#include "text/padded_string.hpp"

namespace gatelang::python {

/// The Python objects of a stream's partial value, which patches update in place.
class PartialValue {
 public:
  bool is_initialized() const { return root_.is_valid(); }
  nb::object get_root() {
    flush_text();
    return root_;
  }
  void initialize(runtime::Value value) { root_ = to_python(value); }

  /// Throws a Python error if the host has removed or replaced a container that a patch refers to.
  void apply_patches(std::span<const runtime::Patch> patches) {
    for (const runtime::Patch& patch : patches) {
      if (patch.operation != PatchOperation::append) {
        edit_container(patch);
        continue;
      }
      if (!open_string_.text.is_valid() || open_string_.address != patch.container ||
          !open_string_.key.is_identical(patch.key)) {
        open_string(patch);
      }
      buffer_text(patch.value.text());
    }
    if (buffered_size_ > 0 && is_open_string_reachable()) {
      flush_text();
    }
  }

  /// For `tp_traverse`.
  int traverse(visitproc visit, void* arg) const;

 private:
  struct CachedContainer {
    const runtime::ShownContainer* address = nullptr;
    nb::object object;
  };

  /// The string that the last patch extended.
  struct OpenString {
    const runtime::ShownContainer* address = nullptr;
    runtime::Value key;
    /// Borrowed from `containers_`, or null for the root.
    nb::handle container;
    /// Null unless `container` is a dict.
    nb::object key_object;
    /// Null if the last patch was not `append`.
    nb::object text;
  };

  void edit_container(const runtime::Patch& patch);
  void buffer_text(std::string_view text) {
    const std::size_t capacity = buffered_size_ + text.size() + runtime::Arena::padding;
    if (capacity > buffer_.size()) [[unlikely]] {
      buffer_.resize(std::max(2 * capacity, min_buffer_size));
    }
    runtime::copy_blocks(text.data(), text.size(), buffer_.data() + buffered_size_);
    buffered_size_ += text.size();
  }
  /// Returns true if the host has a reference to a container of the open string. Otherwise it can only reach that
  /// string through `get_root`, so the appended text can wait in `buffer_`.
  bool is_open_string_reachable() const {
    // Each container has one reference from `containers_`, and one from its parent or `root_`.
    const std::size_t container_count = open_string_.address == nullptr ? 0 : open_string_.address->depth + 1;
    return std::ranges::any_of(std::span(containers_).first(container_count),
                               [](const CachedContainer& container) { return Py_REFCNT(container.object.ptr()) != 2; });
  }
  void flush_text();
  void open_string(const runtime::Patch& patch);
  void store_open_string(nb::handle text);
  nb::handle find_container(const runtime::ShownContainer& container);

  static constexpr std::size_t min_buffer_size = 1024;

  nb::object root_;
  /// The container that was last used at each depth.
  std::vector<CachedContainer> containers_;
  OpenString open_string_;
  /// The text that has not been appended to the open string yet, padded like the text of an arena.
  std::vector<char> buffer_;
  std::size_t buffered_size_ = 0;
};

}  // namespace gatelang::python
