#include "replay/progress.hpp"

#include <fmt/format.h>

#include <chrono>

#include "rendering/terminal.hpp"
#include "rendering/text_formatting.hpp"

namespace gatelang::tooling {
namespace {

constexpr std::int64_t redraw_milliseconds = 100;
constexpr std::uint64_t bar_width = 30;
constexpr std::string_view erase_line = "\r\x1b[K";

std::int64_t get_monotonic_milliseconds() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace

ProgressBar::ProgressBar(bool is_requested, std::uint64_t total_bytes)
    : is_enabled_(is_requested && is_stderr_terminal()),
      total_bytes_(total_bytes),
      last_draw_milliseconds_(get_monotonic_milliseconds()) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) print_error(erase_line);
}

void ProgressBar::update(const Batch& batch) {
  if (!is_enabled_ || get_monotonic_milliseconds() - last_draw_milliseconds_ < redraw_milliseconds) return;
  last_draw_milliseconds_ = get_monotonic_milliseconds();
  is_drawn_ = true;
  std::string line(erase_line);
  if (batch.bytes_read <= total_bytes_) {
    const std::string filled(batch.bytes_read * bar_width / total_bytes_, '#');
    line += fmt::format("[{:-<{}}] {:3}%  ", filled, bar_width, batch.bytes_read * 100 / total_bytes_);
  }
  print_error(line + format_count(batch.first_ordinal + batch.records.size(), "line"));
}

}  // namespace gatelang::tooling
