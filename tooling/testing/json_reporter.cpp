#include "json/stream_writer.hpp"
#include "rendering/diagnostics.hpp"
#include "testing/test_run.hpp"

namespace gatelang::tooling {
namespace {

void write_test_failure(runtime::JsonWriter& writer, const Diagnostic& failure) {
  write_diagnostic_location(writer, failure);
  writer.write_member("message", failure.message);
}

void write_test_case(runtime::JsonWriter& writer, const TestCase& test) {
  writer.write_member("name", test.name).write_member("line", test.location.line);
  writer.write_member("passed", test.has_passed()).write_objects("failures", test.failures, write_test_failure);
  writer.write_key("result").write_raw(test.result ? test.result->json() : "null");
}

void write_tested_file(runtime::JsonWriter& writer, const TestedFile& file) {
  writer.write_member("file", file.path).write_objects("errors", file.errors, write_diagnostic_members);
  writer.write_objects("tests", file.tests, write_test_case);
}

void write_unreached_point(runtime::JsonWriter& writer, const CoveragePoint* point) {
  write_diagnostic_location(writer, point->diagnostic);
  writer.write_member("kind", point->kind).write_member("name", point->diagnostic.message);
  writer.write_member("discarded", point->hit_state == CoveragePoint::HitState::discarded);
}

void write_coverage(runtime::JsonWriter& writer, const TestRun& run) {
  const std::vector<const CoveragePoint*> unreached = run.find_unreached_points();
  writer.begin_object().write_member("total", run.count_coverage_points());
  writer.write_member("reached", run.count_coverage_points() - unreached.size());
  writer.write_objects("unreached", unreached, write_unreached_point).end_object();
}

}  // namespace

std::string format_tests_as_json(const TestRun& run) {
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_member("passed", run.count_tests() - run.count_failed_tests());
  writer.write_member("failed", run.count_failed_tests()).write_member("broken_files", run.count_broken_files());
  writer.write_objects("files", run.files(), write_tested_file).write_key("coverage");
  if (run.has_coverage()) {
    write_coverage(writer, run);
  } else {
    writer.write_null();
  }
  writer.end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
