#pragma once

// File input. A failure throws an Error that names the file and the cause.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/output_file.hpp"

namespace gatelang::tooling {

/// The size limit for files that `Limits` does not cover, such as given data.
inline constexpr std::size_t default_max_file_bytes = std::size_t{256} << 20;

/// Returns `path` for use in a message: `<stdin>` for `-`, and with control characters escaped.
std::string get_display_name(const std::string& path);

/// A file, or standard input for `-`.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// Blocks until at least one byte is available, and returns the number read. Returns 0 at the end of the file.
  std::size_t read(char* buffer, std::size_t max_bytes);
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  int descriptor_;
};

/// Reads a file, or standard input for `-`, and removes a byte-order mark. Throws if it exceeds `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes = default_max_file_bytes);
/// Like `read_file`, but stops as soon as it has read more than `max_bytes`, and returns that prefix.
std::string read_file_prefix(const std::string& path, std::size_t max_bytes);
/// Throws if `path` is not readable. Does not open it, which would block on a named pipe.
void require_readable(const std::string& path);
/// Returns the size of a regular file, and 0 for any other path.
std::uint64_t get_file_size(const std::string& path);
/// Returns true if both paths refer to the same regular file. `input` may be `-`.
bool is_same_file(const std::string& input, const std::string& output);

/// Reopens each closed standard descriptor so that I/O on it fails. Otherwise the next opened file would receive it.
void reserve_standard_descriptors();

/// Writes to standard error, and never throws.
void print_error(std::string_view text);

}  // namespace gatelang::tooling
