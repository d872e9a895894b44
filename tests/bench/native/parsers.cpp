// Parsing alone, as the lower bound of a whole check.

#include <memory>
#include <stdexcept>

#include "ignored_events.hpp"
#include "job.hpp"
#include "json/reader.hpp"

namespace bench {
namespace {

Job make_bare_parser_job(const Input& input) {
  const auto parser = std::make_shared<boost::json::basic_parser<IgnoredEvents>>(boost::json::parse_options());
  return {make_pass(input.lines, [parser](const Line& line) {
    boost::system::error_code error;
    parser->reset();
    const std::size_t read = parser->write_some(false, line.content.data(), line.content.size(), error);
    if (error) throw std::runtime_error("the bare parser is timed on clean answers only");
    return read;
  })};
}

/// The product's reader: it copies the text, keeps every value and refuses a repeated key.
Job make_reader_job(const Input& input) {
  const auto reader = std::make_shared<gatelang::runtime::JsonReader>();
  const auto arena = std::make_shared<gatelang::runtime::Arena>();
  return {make_pass(input.lines, [reader, arena](const Line& line) {
    arena->reset();
    const gatelang::runtime::ParseResult read = reader->read(arena->copy_text(line.content), *arena);
    if (!read) throw std::runtime_error("the reader is timed on clean answers only");
    return read->end;
  })};
}

const JobRegistration parser_jobs{{"basic_parser", make_bare_parser_job}, {"reader", make_reader_job}};

}  // namespace
}  // namespace bench
