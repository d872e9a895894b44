#include "options/rule_options.hpp"

#include <fmt/format.h>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/named_dialects.hpp"
#include "internal/named_limits.hpp"
#include "io/files.hpp"
#include "options/counts.hpp"
#include "schemas/resolver.hpp"
#include "source/diagnostics.hpp"
#include "text/utf8.hpp"

namespace gatelang::cli {
namespace {

void set_named_limit(Limits& limits, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) throw Error("--limit must be NAME=N, got " + lang::quote_code(setting));
  const std::string_view name = setting.substr(0, equals);
  set_limit(limits, name,
            parse_count(setting.substr(equals + 1), fmt::format("--limit {}", runtime::escape_for_display(name))));
}

tooling::UriMapping parse_uri_mapping(const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) throw Error("--resolve must be PREFIX=DIR, got " + lang::quote_code(setting));
  return {setting.substr(0, equals), setting.substr(equals + 1)};
}

}  // namespace

std::vector<Argument> RuleOptions::append_to(std::vector<Argument> arguments) {
  arguments.push_back(make_today_argument());
  return append_schema_options_to(std::move(arguments));
}

std::vector<Argument> RuleOptions::append_schema_options_to(std::vector<Argument> arguments) {
  arguments.push_back({"--dialect 2020-12|2019-09|draft7|draft6|draft4", &dialect_,
                       "The dialect of a JSON Schema without $schema (default: 2020-12)"});
  arguments.push_back({"--formats", &formats_, "Enforce `format` in JSON Schemas (the default, except in validate)"});
  arguments.push_back({"--no-formats", &no_formats_, "Treat `format` in JSON Schemas as an annotation"});
  arguments.push_back(
      {"--resolve PREFIX=DIR", &resolve_mappings_, "Read the schemas whose URIs start with PREFIX from DIR"});
  arguments.push_back(make_limit_argument());
  return arguments;
}

Argument RuleOptions::make_today_argument() {
  return {"--today DATE", &today_, "The date that today() returns, as YYYY-MM-DD (default: the current UTC date)"};
}

Argument RuleOptions::make_limit_argument() {
  return {"--limit NAME=N", &limit_settings_, "Override a limit, such as answer_bytes=65536"};
}

Argument RuleOptions::make_guard_argument() {
  return {"--guard NAME", &guard_name_, "The guard (default: the file's first)"};
}

Options RuleOptions::make_options() const {
  Options options;
  options.today = today_;
  options.allow_unregistered_functions = true;
  for (const std::string& setting : limit_settings_) set_named_limit(options.limits, setting);
  options.schemas.dialect = parse_dialect_name(dialect_);
  if (formats_ && no_formats_) throw Error("--formats and --no-formats cannot be used together");
  if (formats_ || no_formats_) options.schemas.formats = formats_;
  std::vector<tooling::UriMapping> mappings;
  for (const std::string& setting : resolve_mappings_) mappings.push_back(parse_uri_mapping(setting));
  options.schemas.resolve = tooling::make_schema_resolver(std::move(mappings), options.limits.rule_file_bytes);
  return options;
}

Rules RuleOptions::load_rules(const std::string& path) const {
  Rules rules = Rules::load(path, make_options());
  for (const lang::ParsedFile& file : HandleAccess::get_data(rules)->compilation.unit.files) {
    if (!file.source->is_standard()) loaded_paths_.emplace_back(file.source->name());
  }
  return rules;
}

Guard RuleOptions::load_guard(const std::string& path) const { return load_rules(path).guard(guard_name_); }

Given load_given(const std::string& path) {
  if (path.empty()) return {};
  try {
    return Given::parse(tooling::read_file(path));
  } catch (const GivenError& error) {
    throw GivenError(fmt::format("{}: {}", tooling::get_display_name(path), error.what()));
  }
}

void throw_given_file_error(const GivenError& error, const std::string& path) {
  if (path.empty()) throw Error(fmt::format("{}\nPass the host's data with --given FILE.", error.what()));
  throw Error(fmt::format("{}: {}", tooling::get_display_name(path), error.what()));
}

Given prepare_given(const Guard& guard, const Given& given, const std::string& path) {
  try {
    return guard.prepare(given);
  } catch (const GivenError& error) {
    throw_given_file_error(error, path);
  }
}

}  // namespace gatelang::cli
