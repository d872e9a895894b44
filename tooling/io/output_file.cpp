#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <random>
#include <system_error>

#include "io/files.hpp"

namespace gatelang::tooling {
namespace {

/// The temporary files that the signal handler removes. No command has more than two at a time.
std::array<std::atomic<const char*>, 4> temporary_paths;

void remove_temporary_files(int signal_number) {
  for (const auto& slot : temporary_paths) {
    if (const char* path = slot.load()) ::unlink(path);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_registered_path(const char* old_path, const char* new_path) {
  const auto slot = std::ranges::find(temporary_paths, old_path, [](const auto& entry) { return entry.load(); });
  if (slot != temporary_paths.end()) slot->store(new_path);
}

void register_temporary_path(const char* path) {
  replace_registered_path(nullptr, path);
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignores, as `nohup` does, stays ignored.
    struct sigaction current = {};
    ::sigaction(signal_number, nullptr, &current);
    if (current.sa_handler != SIG_IGN) std::signal(signal_number, remove_temporary_files);
  }
}

/// Returns N for `/dev/fd/N` and its aliases, otherwise -1.
int parse_descriptor_path(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(path.parent_path(), "/dev/fd", ignored)) return -1;
  const std::string name = path.filename().string();
  int descriptor = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data(), end, descriptor).ptr == end ? descriptor : -1;
}

/// Follows symbolic links, dangling ones too, but not the link from a descriptor to its file.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int max_link_count = 40;
  for (int link_count = 0; link_count < max_link_count && parse_descriptor_path(path) < 0; ++link_count) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / target;
  }
  return path;
}

}  // namespace

WriteError::WriteError(std::string_view name, int error_code)
    : Error(fmt::format("cannot write {}: {}", name, std::strerror(error_code))), error_number(error_code) {}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "to standard output" : get_display_name(path)) {
  if (path == "-") return;
  const int descriptor = open_descriptor(path);
  file_ = descriptor < 0 ? nullptr : ::fdopen(descriptor, "wb");
  if (file_ != nullptr) return;
  const WriteError error(name_, errno);
  if (descriptor >= 0) ::close(descriptor);
  discard_temporary_file();
  throw error;
}

OutputFile::~OutputFile() {
  if (file_ != stdout) std::fclose(file_);
  discard_temporary_file();
}

int OutputFile::open_descriptor(const std::string& path) {
  const std::filesystem::path resolved = follow_links(path);
  if (const int descriptor = parse_descriptor_path(resolved); descriptor >= 0) return ::dup(descriptor);
  struct stat status = {};
  const bool exists = ::stat(resolved.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return ::open(resolved.c_str(), O_WRONLY);
  if (exists ? ::access(resolved.c_str(), W_OK) != 0 : errno != ENOENT) return -1;
  target_path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(resolved));
  return create_temporary_file();
}

int OutputFile::create_temporary_file() {
  std::random_device random;
  temporary_path_ = target_path_.parent_path() / fmt::format(".gatelang-{:08x}{:08x}", random(), random());
  register_temporary_path(temporary_path_.c_str());
  // A replacement is private until `commit` gives it the permissions of the old file.
  const mode_t mode = ::access(target_path_.c_str(), F_OK) == 0 ? 0600 : 0666;
  return ::open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode);
}

void OutputFile::discard_temporary_file() {
  if (temporary_path_.empty()) return;
  ::unlink(temporary_path_.c_str());
  replace_registered_path(temporary_path_.c_str(), nullptr);
}

void OutputFile::require_success(bool succeeded) const {
  if (!succeeded) throw WriteError(name_, errno);
}

void OutputFile::write(std::string_view text) {
  require_success(text.empty() || std::fwrite(text.data(), 1, text.size(), file_) == text.size());
}

void OutputFile::flush() { require_success(std::fflush(file_) == 0); }

void OutputFile::commit() {
  flush();
  if (target_path_.empty()) return;
  const int descriptor = ::fileno(file_);
  if (struct stat old_status = {}; ::stat(target_path_.c_str(), &old_status) == 0) {
    // Only the superuser can change the owner.
    require_success(::fchown(descriptor, old_status.st_uid, old_status.st_gid) == 0 || errno == EPERM);
    require_success(::fchmod(descriptor, old_status.st_mode & 07777) == 0);
  }
  require_success(::fsync(descriptor) == 0 && ::rename(temporary_path_.c_str(), target_path_.c_str()) == 0);
}

void write_file(const std::string& path, std::string_view text) {
  OutputFile output(path);
  output.write(text);
  output.commit();
}

OutputFile& get_standard_output() {
  static OutputFile output("-");
  return output;
}

}  // namespace gatelang::tooling
