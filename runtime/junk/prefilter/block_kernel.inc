// The loops of BlockFilter. block_filter.cpp includes this file once for each instruction set, because a template
// cannot take a target attribute as a parameter. It first defines the attribute GATELANG_TARGET, the type Vector, and
// the functions get_mask and either look_up or, with GATELANG_HAS_FILTER_NIBBLES, filter_nibbles.

[[GATELANG_TARGET gnu::always_inline]] inline Vector load_vector(const void* bytes) {
  Vector lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

#ifndef GATELANG_HAS_FILTER_NIBBLES
/// Narrows the buckets that accept each offset of a block by the window positions from `position` on.
template <std::size_t position, std::size_t vector_count>
[[GATELANG_TARGET gnu::always_inline]] inline void test_positions(const Tables& tables, const char* block,
                                                                  Vector (&pairs)[vector_count], Vector (&words)[vector_count]) {
  using WordVector = std::uint16_t __attribute__((vector_size(sizeof(Vector))));
#pragma GCC unroll 4
  for (std::size_t index = 0; index < vector_count; ++index) {
    const Vector bytes = load_vector(block + index * sizeof(Vector) + position);
    if constexpr (position < BlockFilter::pair_width) {
      const Vector high = reinterpret_cast<Vector>(reinterpret_cast<WordVector>(bytes) >> 4) & 0x0F;
      pairs[index] &= look_up(load_vector(&tables.pair_low[position]), bytes & 0x0F) &
                      look_up(load_vector(&tables.pair_high[position]), high);
      words[index] &= look_up(load_vector(&tables.word_high[position]), high);
    }
    // The lookup returns 0 for a non-ASCII byte, which correctly rejects it inside the key. The tables after the key
    // are inverted, so there it passes.
    const Vector buckets = look_up(load_vector(&tables.word_low[position]), bytes);
    words[index] &= position < BlockFilter::word_key_size ? buckets : ~buckets;
#if defined(__x86_64__)
    // GCC would otherwise do every lookup first, and run out of registers.
    asm("" : "+x"(pairs[index]), "+x"(words[index]));
#endif
  }
  if constexpr (position + 1 < BlockFilter::word_width) test_positions<position + 1>(tables, block, pairs, words);
}

/// Returns a bit for each of the `size` offsets from `block` at which a window passes either nibble filter.
template <std::size_t size>
[[GATELANG_TARGET gnu::always_inline]] inline std::uint64_t filter_nibbles(const Tables& tables, const char* block) {
  constexpr std::size_t vector_count = size / sizeof(Vector);
  Vector pairs[vector_count];
  Vector words[vector_count];
#pragma GCC unroll 4
  for (std::size_t index = 0; index < vector_count; ++index) pairs[index] = words[index] = ~Vector{};
  test_positions<0>(tables, block, pairs, words);
  std::uint64_t rejected = size < 64 ? ~std::uint64_t{0} << size % 64 : 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < vector_count; ++index)
    rejected |= std::uint64_t{get_mask((pairs[index] | words[index]) == 0)} << index * sizeof(Vector);
  return ~rejected;
}
#endif

template <std::size_t size>
[[GATELANG_TARGET gnu::always_inline]] inline std::uint64_t filter_block(const Tables& tables, const char* block) {
  std::uint64_t mask = filter_nibbles<size>(tables, block);
  if (!tables.hashes.is_empty()) [[unlikely]]
    mask |= tables.hashes.filter_block<size>(block);
  return mask;
}

/// Makes no call, so that the tables stay in registers.
[[GATELANG_TARGET gnu::noinline]] BlockFilter::Block find_block(const Tables& tables, std::string_view text,
                                                                std::size_t offset) {
  constexpr std::size_t size = BlockFilter::Block::size;
  for (; offset < text.size(); offset += size) {
    const std::size_t remaining = text.size() - offset;
    const std::uint64_t inside = (std::uint64_t{1} << (remaining < size ? remaining : size)) - 1;
    if (const std::uint64_t mask = filter_block<size>(tables, text.data() + offset) & inside) [[unlikely]]
      return {offset, static_cast<std::uint32_t>(mask)};
  }
  return {offset, 0};
}

/// Returns 0 if the `indexed_sample_size` bytes at `sample` certainly recur at no period up to `max_sampled_period`.
[[GATELANG_TARGET gnu::always_inline]] inline std::uint32_t test_sample(const char* sample) {
  Vector recurs = {};
#pragma GCC unroll 2
  for (std::size_t period = 1; period <= max_sampled_period; period += sizeof(Vector)) {
    Vector is_equal = ~Vector{};
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < indexed_sample_size; offset += 2)
      is_equal &= load_vector(sample + period + offset) == static_cast<signed char>(sample[offset]);
    recurs |= is_equal;
  }
  return get_mask(recurs);
}

/// Returns a nonzero lane for each byte from `bytes` on that valid UTF-8 cannot have after the three bytes before it.
[[GATELANG_TARGET gnu::always_inline]] inline Vector find_invalid_utf8_lanes(const char* bytes) {
  // Flipping the high bit makes a signed comparison order the bytes as unsigned.
  const Vector current = load_vector(bytes) ^ flipped<0>;
  const Vector previous = load_vector(bytes - 1) ^ flipped<0>;
  const Vector is_continuation = (current > flipped<0x7F>) & (current < flipped<0xC0>);
  const Vector needs_continuation = (previous > flipped<0xBF>) |
                                    ((load_vector(bytes - 2) ^ flipped<0>) > flipped<0xDF>) |
                                    ((load_vector(bytes - 3) ^ flipped<0>) > flipped<0xEF>);
  const Vector is_unused = ((current | 1) == flipped<0xC1>) | (current > flipped<0xF4>);
  const Vector is_above_8f = current > flipped<0x8F>;
  const Vector is_above_9f = current > flipped<0x9F>;
  const Vector is_overlong =
      ((previous == flipped<0xE0>) & ~is_above_9f) | ((previous == flipped<0xF0>) & ~is_above_8f);
  const Vector is_surrogate = (previous == flipped<0xED>) & is_above_9f;
  const Vector is_too_large = (previous == flipped<0xF4>) & is_above_8f;
  return (is_continuation ^ needs_continuation) | is_unused | is_overlong | is_surrogate | is_too_large;
}

[[GATELANG_TARGET gnu::noinline]] bool copy_and_index(const Tables& tables, std::string_view json, char* destination,
                                                      CandidateBlock* blocks, std::uint32_t* non_ascii_offsets) {
  constexpr std::size_t size = CandidateBlock::size;
  static_assert(sample_stride == size);
  // `json` has no padding, so its last blocks are copied first, and read from the copy.
  constexpr std::size_t read_size = size + BlockFilter::word_width;
  constexpr std::size_t tail_size = 96;
  if (json.size() >= tail_size) {
    std::memcpy(destination + json.size() - tail_size, json.data() + json.size() - tail_size, tail_size);
  } else if (!json.empty()) {
    std::memcpy(destination, json.data(), json.size());
  }
  std::memset(destination - JunkScanner::copy_margin, 0, JunkScanner::copy_margin);
#pragma GCC unroll 6
  for (std::size_t start = 0; start < JunkScanner::copy_padding; start += sizeof(Vector))
    std::memset(destination + json.size() + start, 0, sizeof(Vector));

  // No branch in this loop depends on the text.
  std::uint32_t* non_ascii_end = non_ascii_offsets;
  std::size_t candidate_end = 0;
  for (std::size_t offset = 0; offset <= json.size(); offset += size) {
    const bool is_tail = json.size() - offset < read_size;
    const char* block = (__builtin_expect_with_probability(is_tail, true, 0.5) ? destination : json.data()) + offset;
    __builtin_prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(block) + 8 * size));
    const std::uint64_t mask = filter_block<size>(tables, block) | (std::uint64_t{test_sample(block)} + UINT32_MAX) >> 32;
    *blocks++ = {mask, static_cast<std::uint32_t>(candidate_end)};
    const std::size_t block_end = offset + size - std::countl_zero(mask | 1);
    candidate_end = __builtin_expect_with_probability(mask != 0, true, 0.5) ? block_end : candidate_end;

    Vector lanes[size / sizeof(Vector)];
    Vector high_bits = load_vector(block + size + 1 - sizeof(Vector));
#pragma GCC unroll 4
    for (std::size_t index = 0; index < std::size(lanes); ++index)
      high_bits |= lanes[index] = load_vector(block + index * sizeof(Vector));
#pragma GCC unroll 4
    for (std::size_t index = 0; index < std::size(lanes); ++index)
      std::memcpy(destination + offset + index * sizeof(Vector), &lanes[index], sizeof(Vector));
    *non_ascii_end = static_cast<std::uint32_t>(offset);
    non_ascii_end += get_mask(high_bits) != 0;
  }

  // The lanes of a block start at its second byte, so that they include the byte after a truncated sequence.
  Vector errors = {};
  for (const std::uint32_t* offset = non_ascii_offsets; offset != non_ascii_end; ++offset) {
#pragma GCC unroll 4
    for (std::size_t start = 1; start <= size; start += sizeof(Vector))
      errors |= find_invalid_utf8_lanes(destination + *offset + start);
  }
  return get_mask(errors) == 0 && static_cast<unsigned char>(*destination) < 0x80;
}
