#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "gatelang/errors.hpp"
#include "json/syntax_errors.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

[[noreturn]] void throw_file_error(std::string_view verb, std::string_view name) {
  throw Error(fmt::format("cannot {} {}: {}", verb, name, std::strerror(errno)));
}

std::optional<struct stat> stat_regular_file(const std::string& path) {
  struct stat status = {};
  const int result = path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status;
}

}  // namespace

std::string get_display_name(const std::string& path) {
  return path == "-" ? "<stdin>" : runtime::escape_for_display(path);
}

InputFile::InputFile(const std::string& path)
    : name_(get_display_name(path)), descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY)) {
  if (descriptor_ < 0) throw_file_error("read", name_);
}

InputFile::~InputFile() { ::close(descriptor_); }

std::size_t InputFile::read(char* buffer, std::size_t max_bytes) {
  for (;;) {
    const ssize_t count = ::read(descriptor_, buffer, max_bytes);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) throw_file_error("read", name_);
  }
}

std::string read_file_prefix(const std::string& path, std::size_t max_bytes) {
  InputFile input(path);
  std::string text;
  const auto get_bom_size = [&] {
    return text.starts_with(runtime::byte_order_mark) ? runtime::byte_order_mark.size() : 0;
  };
  char block[16384];
  while (text.size() - get_bom_size() <= max_bytes) {
    const std::size_t count = input.read(block, sizeof block);
    if (count == 0) break;
    text.append(block, count);
  }
  text.erase(0, get_bom_size());
  return text;
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string text = read_file_prefix(path, max_bytes);
  if (text.size() > max_bytes)
    throw Error(fmt::format("{} is over the limit of {} bytes", get_display_name(path), max_bytes));
  return text;
}

void require_readable(const std::string& path) {
  if (path != "-" && ::access(path.c_str(), R_OK) != 0) throw_file_error("read", get_display_name(path));
}

std::uint64_t get_file_size(const std::string& path) {
  const auto status = stat_regular_file(path);
  return status ? static_cast<std::uint64_t>(status->st_size) : 0;
}

bool is_same_file(const std::string& input, const std::string& output) {
  if (output == "-") return false;
  const auto first = stat_regular_file(input);
  const auto second = stat_regular_file(output);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // `open` returns the lowest free descriptor, which is this one.
    if (::fcntl(descriptor, F_GETFD) < 0 && ::open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
      throw_file_error("open", "/dev/null");
  }
}

void print_error(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace gatelang::tooling
