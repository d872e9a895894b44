#pragma once

#include <cstddef>
#include <cstdint>

namespace gatelang::runtime {

/// Keeps the total cost of scanning a growing text again and again linear. A short text is scanned whenever a scan is
/// requested. A long one is scanned each time that it has grown by a fixed fraction.
class RescanBudget {
 public:
  /// Returns true, and charges `scan_size` bytes, if a text that now has `text_size` bytes can afford that scan.
  bool try_charge(std::size_t scan_size, std::size_t text_size) {
    if (scanned_bytes_ + scan_size > base_bytes + bytes_per_text_byte * text_size) return false;
    scanned_bytes_ += scan_size;
    return true;
  }

 private:
  static constexpr std::uint64_t base_bytes = 1 << 17;
  static constexpr std::uint64_t bytes_per_text_byte = 32;

  std::uint64_t scanned_bytes_ = 0;
};

}  // namespace gatelang::runtime
