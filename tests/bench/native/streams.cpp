// One answer in chunks: the product's stream, and Boost.JSON's incremental parse as its lower bound.

#include <memory>
#include <stdexcept>
#include <string_view>

#include "gatelang/gatelang.hpp"
#include "ignored_events.hpp"
#include "job.hpp"

namespace bench {
namespace {

template <std::size_t chunk_size>
Job make_stream_job(const Input& input) {
  const gatelang::Guard guard = gatelang::Rules::load(input.rules_path).guard(input.lines.front().guard);
  const auto stream_line = [guard](const Line& line) {
    gatelang::Stream stream = guard.stream(line.given.empty() ? gatelang::Given() : gatelang::Given::parse(line.given));
    const std::string_view text = line.content;
    for (std::size_t offset = 0; offset < text.size() && !stream.should_abort(); offset += chunk_size)
      stream.feed(text.substr(offset, chunk_size));
    return stream.finish();
  };
  return {make_pass(input.lines, [stream_line](const Line& line) { return stream_line(line).value().size(); }),
          [&input, stream_line](std::size_t line) { return stream_line(input.lines[line]).json(); }};
}

template <std::size_t chunk_size>
Job make_incremental_parser_job(const Input& input) {
  const auto parser = std::make_shared<boost::json::basic_parser<IgnoredEvents>>(boost::json::parse_options());
  return {make_pass(input.lines, [parser](const Line& line) {
    boost::system::error_code error;
    parser->reset();
    const std::string_view text = line.content;
    for (std::size_t offset = 0; offset < text.size(); offset += chunk_size)
      parser->write_some(true, text.data() + offset, std::min(chunk_size, text.size() - offset), error);
    if (error || !parser->done()) throw std::runtime_error("the incremental parser is timed on clean answers only");
    return text.size();
  })};
}

const JobRegistration stream_jobs{{"stream-4", make_stream_job<4>},
                                  {"stream-64", make_stream_job<64>},
                                  {"basic_parser-4", make_incremental_parser_job<4>},
                                  {"basic_parser-64", make_incremental_parser_job<64>}};

}  // namespace
}  // namespace bench
