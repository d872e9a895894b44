#include <fmt/format.h>

#include "rendering/text_formatting.hpp"
#include "testing/test_run.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {
namespace {

/// XML cannot represent most control characters, invalid UTF-8, U+FFFE or U+FFFF, so they become backslash escapes.
std::string escape_xml(std::string_view text) {
  const std::string visible = runtime::escape_for_display(text);
  std::string out;
  for (std::string_view rest = visible; !rest.empty();) {
    const char32_t code_point = runtime::take_code_point(rest);
    switch (code_point) {
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '&': out += "&amp;"; break;
      case '"': out += "&quot;"; break;
      case 0xFFFE: out += "\\ufffe"; break;
      case 0xFFFF: out += "\\uffff"; break;
      default: runtime::append_utf8(out, code_point);
    }
  }
  return out;
}

/// `tag` is `failure` or `error`.
std::string format_junit_failure(std::string_view tag, std::string_view message, std::string_view details) {
  std::string body;
  for (const std::string_view line : split_lines(details)) body += escape_xml(line) + '\n';
  return fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", tag, escape_xml(message), body);
}

std::string format_junit_suite(const TestedFile& file) {
  const std::string path = escape_xml(file.path);
  const std::size_t error_count = file.errors.empty() ? 0 : 1;
  std::string out = fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n", path,
                                file.tests.size() + error_count, file.count_failed_tests(), error_count);
  const auto format_opening_tag = [&](std::string_view name, std::uint32_t line) {
    return fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{1}" line="{2}")", escape_xml(name), path,
                       line);
  };
  if (error_count > 0) {
    std::string details;
    for (const Diagnostic& error : file.errors) details += error.text();
    out += format_opening_tag("the file loads", file.errors[0].line) +
           format_junit_failure("error", file.errors[0].message, details);
  }
  for (const TestCase& test : file.tests) {
    out += format_opening_tag(test.name, test.location.line);
    out += test.has_passed()
               ? "/>\n"
               : format_junit_failure("failure", test.failures[0].message, format_test_failure(test, Styler()));
  }
  return out + "  </testsuite>\n";
}

}  // namespace

std::string format_tests_as_junit(const TestRun& run) {
  std::string out = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"gatelang\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
      run.count_tests() + run.count_broken_files(), run.count_failed_tests(), run.count_broken_files());
  for (const TestedFile& file : run.files()) {
    if (!file.tests.empty() || !file.errors.empty()) out += format_junit_suite(file);
  }
  return out + "</testsuites>\n";
}

}  // namespace gatelang::tooling
