#pragma once

// The deterministic sample inputs on which a formula is validated.

#include <cstddef>
#include <span>

#include "formula/formula.hpp"

namespace gatelang::lang {

/// The value of `today()` during validation: 2024-07-01.
inline constexpr runtime::Days sample_today = 19905;

/// Every formula runs on this many samples. A failure on some of them is a warning.
inline constexpr std::size_t base_sample_count = 7;
/// Counts the base samples and the additional ones, which run only until a sample succeeds.
std::size_t count_all_samples(std::span<const FormulaInput> inputs);

/// Stores the value of each input in `values`. `sample_index` must be below `count_all_samples(inputs)`.
void make_sample(std::size_t sample_index, std::span<const FormulaInput> inputs, runtime::Arena& arena,
                 std::span<Value> values);

}  // namespace gatelang::lang
