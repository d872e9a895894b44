// The system calls for reading files that Emscripten's standalone library lacks. lib/system.js implements the imports,
// each of which returns a negated `errno` on failure.

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

struct FileStatus {
  double mode;
  double size;
  double device;
  double inode;
};

extern "C" {

int gatelang_open_file(const char* path);
int gatelang_get_file_status(const char* path, FileStatus* status);

int __syscall_openat(int, const char* path, int flags, ...) {
  return (flags & O_ACCMODE) == O_RDONLY ? gatelang_open_file(path) : -EROFS;
}

int __syscall_stat64(const char* path, struct stat* status) {
  FileStatus file{};
  const int error = gatelang_get_file_status(path, &file);
  *status = {};
  status->st_mode = static_cast<mode_t>(file.mode);
  status->st_size = static_cast<off_t>(file.size);
  status->st_dev = static_cast<dev_t>(file.device);
  status->st_ino = static_cast<ino_t>(file.inode);
  return error;
}

int __syscall_dup(int descriptor) { return descriptor == 0 ? gatelang_open_file("/dev/stdin") : -EBADF; }
}
