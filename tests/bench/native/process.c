// Runs a command, then prints its wall and processor nanoseconds and its peak KiB on a line of their own.
// A child's peak memory starts at its parent's, so the parent has to be this small.

#define _DEFAULT_SOURCE

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char** environ;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static double nanoseconds(struct timeval time) { return 1e9 * (double)time.tv_sec + 1e3 * (double)time.tv_usec; }

int main(int count, char** arguments) {
  if (count < 2) {
    fputs("usage: bench_process COMMAND...\n", stderr);
    return 2;
  }
  const double start = now();
  pid_t child;
  const int error = posix_spawnp(&child, arguments[1], NULL, NULL, arguments + 1, environ);
  if (error != 0) {
    fprintf(stderr, "%s: %s\n", arguments[1], strerror(error));
    return 2;
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0) return 2;
  printf("\n%.0f %.0f %ld\n", now() - start, nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime),
         usage.ru_maxrss);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
