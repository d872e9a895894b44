#include "streaming/repetition_tracker.hpp"

#include <algorithm>
#include <bit>

#include "streaming/utf8_prefix.hpp"
#include "text/simd.hpp"

namespace gatelang::runtime {

void RepetitionTracker::probe_text(std::string_view text, StreamContext& context) {
  std::size_t period = 0;
  for (; next_probe_ <= text.size(); next_probe_ += get_probe_interval()) {
    if (period = find_period(text, next_probe_); period == 0) continue;
    const std::size_t max_run_size = repeat_count_ * std::max(period, patterns::min_counted_period);
    run_start_ = std::min(run_start_, find_code_point_start(text, next_probe_ - std::min(next_probe_, max_run_size)));
  }
  if (run_start_ == no_run || !context.try_rescan((text.size() - run_start_) / 4)) return;
  has_match_ = has_match_ || patterns::find_repetition(text.substr(run_start_), repeat_count_);
  if (period == 0) run_start_ = no_run;
}

std::size_t RepetitionTracker::find_period(std::string_view text, std::size_t offset) const {
  // The last `sample_size` bytes of a repetition also occur one period earlier.
  constexpr std::size_t sample_size = 8;
  const char* sample = text.data() + offset - sample_size;
  const std::size_t max_period = std::min({patterns::max_period, offset - sample_size, 2 * offset / repeat_count_});
  for (const char* block = sample - max_period; block < sample; block += lane_count) {
    const auto compare_at = [&](std::size_t index) { return compare_lanes(load_bytes(block + index), sample[index]); };
    for (std::uint32_t lanes = get_lane_mask(compare_at(0) & compare_at(3) & compare_at(7)); lanes != 0;
         lanes &= lanes - 1) {
      const char* earlier = block + std::countr_zero(lanes);
      if (earlier >= sample) break;
      const auto period = static_cast<std::size_t>(sample - earlier);
      const std::size_t run_size =
          std::max(repeat_count_ * std::max(period, patterns::min_counted_period) / 2, period + sample_size);
      if (run_size > offset) continue;
      const std::string_view run = text.substr(offset - run_size, run_size);
      if (run.starts_with(run.substr(period))) return period;
    }
  }
  return 0;
}

}  // namespace gatelang::runtime
