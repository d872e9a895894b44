#include "options/log_options.hpp"

#include <algorithm>

#include "gatelang/errors.hpp"
#include "options/rule_options.hpp"

namespace gatelang::cli {

std::vector<Argument> LogOptions::append_to(std::vector<Argument> arguments) {
  arguments.push_back({"[LOG]", &paths_, "Files of JSON Lines, or JSON arrays (default: standard input)"});
  arguments.push_back({"--field KEY", &field_,
                       "The key or path of the answer in a line, such as text or output.0.text (default: content)"});
  arguments.push_back({"--tool NAME", &tool_, "In a provider's response, guard the arguments of this tool's call"});
  arguments.push_back({"--given FILE", &given_path_, "The host's data, for lines that have no `given`"});
  return arguments;
}

tooling::LogFormat LogOptions::make_format() const {
  if (given_path_ == "-" && std::ranges::count(paths_, "-") > 0) {
    throw Error("the log and --given cannot both come from standard input");
  }
  return {field_, tool_, load_given(given_path_)};
}

}  // namespace gatelang::cli
