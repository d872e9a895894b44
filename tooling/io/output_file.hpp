#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "gatelang/errors.hpp"

namespace gatelang::tooling {

class WriteError : public Error {
 public:
  WriteError(std::string_view name, int error_code);

  /// The value of `errno`.
  int error_number;
};

/// An output of a command: standard output for `-`, otherwise a path. Failures throw WriteError.
///
/// A regular file is written under a temporary name in its directory and renamed by `commit`, so an error or a signal
/// leaves the old file. Symbolic links, the owner and the permissions are preserved. A device, a FIFO or a
/// descriptor such as `/dev/stdout` is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  /// Discards a file that was not committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void flush();
  void write_and_flush(std::string_view text) {
    write(text);
    flush();
  }
  /// Flushes, and replaces the target file. Call it once, after the last write.
  void commit();

  /// The canonical path of the regular file that `commit` creates or replaces; empty if the output is written directly.
  const std::filesystem::path& get_target_path() const { return target_path_; }

 private:
  int open_descriptor(const std::string& path);
  int create_temporary_file();
  void discard_temporary_file();
  void require_success(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_path_;
  std::string temporary_path_;
  std::FILE* file_ = stdout;
};

void write_file(const std::string& path, std::string_view text);

/// The caller must flush it before the process exits, to detect a write error.
OutputFile& get_standard_output();
inline void print(std::string_view text) { get_standard_output().write(text); }

}  // namespace gatelang::tooling
