#pragma once

// Compares, hashes and copies strings a machine word at a time. The strings must be in an arena, because these
// functions read into its padding.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gatelang::runtime {

static_assert(std::endian::native == std::endian::little, "words are masked as little-endian");

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Returns a mask for the first `bytes` bytes of a word.
constexpr std::uint64_t make_word_mask(std::size_t bytes) {
  return bytes >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (bytes * 8)) - 1;
}

/// Text of up to this many bytes is compared and hashed with no branch on its length.
inline constexpr std::size_t max_short_string_size = 16;

/// The first 16 bytes of a text, with zeros past its end.
struct StringPrefix {
  std::uint64_t low;
  std::uint64_t high;

  [[gnu::always_inline]] explicit StringPrefix(std::string_view text) {
    static constexpr char masks[2 * max_short_string_size] =
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const char* mask =
        masks + max_short_string_size - (text.size() < max_short_string_size ? text.size() : max_short_string_size);
    low = load_word(text.data()) & load_word(mask);
    high = load_word(text.data() + 8) & load_word(mask + 8);
  }
};

[[gnu::always_inline]] inline bool equal_strings(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  const StringPrefix left_prefix(left);
  const StringPrefix right_prefix({right.data(), left.size()});
  if (((left_prefix.low ^ right_prefix.low) | (left_prefix.high ^ right_prefix.high)) != 0) return false;
  return left.size() <= max_short_string_size || std::memcmp(left.data(), right.data(), left.size()) == 0;
}

/// Copies in 64-byte blocks, which avoids the mispredicted branch of a variable-length copy. `destination` must be the
/// latest allocation of an arena, and not empty. Reads and writes up to one block past the end. Returns the end.
inline char* copy_blocks(const void* source, std::size_t bytes, void* destination) {
  constexpr std::size_t block_size = 64;
  std::size_t offset = 0;
  do {
    // Copy through a buffer, because the bytes read past the end may overlap the destination.
    char buffer[block_size];
    std::memcpy(buffer, static_cast<const char*>(source) + offset, block_size);
    std::memcpy(static_cast<char*>(destination) + offset, buffer, block_size);
  } while ((offset += block_size) < bytes);
  return static_cast<char*>(destination) + bytes;
}

#ifdef __wasm__
/// WebAssembly has no address-space randomization, so embed/wasm sets this before static initializers run.
inline constinit std::uint64_t host_hash_seed = 0;
#endif

/// Differs between processes, to prevent hash flooding. No result depends on it.
inline std::uint64_t get_hash_seed() {
#ifdef __wasm__
  return host_hash_seed;
#else
  // Address-space randomization provides the seed with no start-up cost, even before static initializers run.
  static const char anchor = 0;
  return reinterpret_cast<std::uintptr_t>(&anchor) * 0xD6E8FEB86659FD93U;
#endif
}

inline std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t word) {
  const auto product = static_cast<__uint128_t>(hash ^ word) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

[[gnu::always_inline]] inline std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = get_hash_seed() + text.size();
  for (; text.size() > max_short_string_size; text.remove_prefix(max_short_string_size)) {
    hash = mix_hash(mix_hash(hash, load_word(text.data())), load_word(text.data() + 8));
  }
  const StringPrefix head(text);
  return mix_hash(mix_hash(hash, head.low), head.high);
}

}  // namespace gatelang::runtime
