// bench_worker JOB RULES LOG: one implementation. harness/workers.py describes the requests that it answers.

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <ctime>
#include <fstream>
#include <future>
#include <iostream>
#include <stdexcept>

#include "job.hpp"

namespace bench {

std::map<std::string, JobFactory>& get_job_factories() {
  static std::map<std::string, JobFactory> factories;
  return factories;
}

namespace {

std::vector<Line> read_log(const std::string& path) {
  std::ifstream log(path);
  std::vector<Line> lines;
  for (std::string text; std::getline(log, text);) {
    const boost::json::object fields = boost::json::parse(text).as_object();
    Line& line = lines.emplace_back();
    line.content = fields.at("content").as_string();
    if (const auto* given = fields.if_contains("given")) line.given = boost::json::serialize(*given);
    if (const auto* guard = fields.if_contains("guard")) line.guard = guard->as_string();
  }
  if (lines.empty()) throw std::runtime_error("no lines in " + path);
  return lines;
}

double get_wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double get_processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double run_passes_until(const Job& job, double deadline) {
  double passes = 0;
  do {
    [[maybe_unused]] const volatile std::size_t checksum = job.pass();
    ++passes;
  } while (get_wall_seconds() < deadline);
  return passes;
}

/// Seconds for one pass.
struct Timing {
  double wall;
  double processor;
};

Timing time_passes(const Job& job, double seconds, std::size_t threads) {
  const Timing start{get_wall_seconds(), get_processor_seconds()};
  std::vector<std::future<double>> workers(threads - 1);
  for (auto& worker : workers)
    worker = std::async(std::launch::async, run_passes_until, std::cref(job), start.wall + seconds);
  double passes = run_passes_until(job, start.wall + seconds);
  for (auto& worker : workers) passes += worker.get();
  return {(get_wall_seconds() - start.wall) / passes, (get_processor_seconds() - start.processor) / passes};
}

void serve_requests(const Job& job, std::size_t lines) {
  const double scale = 1e9 / static_cast<double>(lines);
  std::size_t threads = 0;
  double seconds = 0;
  for (std::string request; std::cin >> request; std::fflush(stdout)) {
    if (request == "results" && job.result) {
      for (std::size_t line = 0; line < lines; ++line) fmt::print("{}{}", line == 0 ? '[' : ',', job.result(line));
      fmt::print("]\n");
    } else if (request == "time" && std::cin >> seconds) {
      const Timing timing = time_passes(job, seconds, 1);
      fmt::print("{}\n", scale * std::min(timing.wall, timing.processor));
    } else if (request == "threads" && std::cin >> threads >> seconds && threads > 0) {
      const Timing timing = time_passes(job, seconds, threads);
      fmt::print("[{}, {}]\n", scale * timing.wall, timing.processor / timing.wall);
    } else {
      throw std::runtime_error("cannot answer the request " + request);
    }
  }
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) try {
  if (count != 4 || !bench::get_job_factories().contains(arguments[1])) {
    std::string names;
    for (const auto& [name, factory] : bench::get_job_factories()) names += " " + name;
    throw std::runtime_error("usage: bench_worker JOB RULES LOG\njobs:" + names);
  }
  const bench::Input input{arguments[2], bench::read_log(arguments[3])};
  bench::serve_requests(bench::get_job_factories().at(arguments[1])(input), input.lines.size());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
