#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace gatelang::runtime::patterns {

/// A shorter phrase must repeat often enough to fill the same length, so "na na na na" is not flagged.
constexpr std::size_t min_counted_period = 10;
constexpr std::size_t max_period = 512;
/// Multiplies the required length for a phrase with no letter, because numeric data often repeats.
constexpr std::size_t letterless_factor = 4;
/// The same multiplier for a table cell, a table row or a border. A runaway table still exceeds it.
constexpr std::size_t table_factor = 32;

/// The index of an answer tests a sample of `indexed_sample_size` bytes every `sample_stride` bytes. That detects
/// every repetition of at least `min_sampled_count` phrases with a period of up to `max_sampled_period`.
constexpr std::size_t sample_stride = 64;
constexpr std::size_t indexed_sample_size = 7;
constexpr std::size_t max_sampled_period = 32;
constexpr std::size_t min_sampled_count = 8;
static_assert((min_sampled_count - 1) * min_counted_period - indexed_sample_size + 1 >= sample_stride);

/// Finds a substring in which a phrase occurs `repeat_count` times in a row, in linear time. `text` must be in an
/// arena. `first_period` is 1, or `max_sampled_period + 1` to skip the shorter periods.
std::optional<std::string_view> find_repetition(std::string_view text, std::size_t repeat_count,
                                                std::size_t first_period = 1);

}  // namespace gatelang::runtime::patterns
