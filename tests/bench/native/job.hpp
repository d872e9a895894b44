#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// One line of a log.
struct Line {
  std::string content;
  /// JSON, or empty.
  std::string given;
  /// Empty for the rule file's first guard.
  std::string guard;
};

struct Input {
  std::string rules_path;
  std::vector<Line> lines;
};

/// The work that is timed.
struct Job {
  /// Processes every line once, and returns a value that depends on the work, so that none is optimised away.
  std::function<std::size_t()> pass;
  /// Returns the result of one line as JSON. Jobs that reach no verdict have none.
  std::function<std::string(std::size_t line)> result = {};
};

/// The input outlives the job.
using JobFactory = std::function<Job(const Input&)>;

/// By the name that the command line gives.
std::map<std::string, JobFactory>& get_job_factories();

/// Adds to `get_job_factories()` when the program starts.
struct JobRegistration {
  JobRegistration(std::initializer_list<std::pair<const std::string, JobFactory>> factories) {
    get_job_factories().insert(factories);
  }
};

/// A pass that adds up `work` for each sample.
template <class Sample, class Work>
std::function<std::size_t()> make_pass(std::vector<Sample> samples, Work work) {
  return [samples = std::move(samples), work]() mutable {
    std::size_t sum = 0;
    for (const Sample& sample : samples) sum += work(sample);
    return sum;
  };
}

}  // namespace bench
