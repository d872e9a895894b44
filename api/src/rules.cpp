#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ranges>
#include <system_error>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/extern_functions.hpp"
#include "internal/host_functions.hpp"
#include "internal/rule_masker.hpp"
#include "modules/modules.hpp"

namespace gatelang {
namespace {

std::string format_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) out += (out.empty() ? "" : "\n") + diagnostic.text();
  if (out.ends_with('\n')) out.pop_back();
  return out;
}

std::optional<std::string_view> find_standard_module(std::string_view name) {
  const auto modules = stdlib::get_modules();
  const auto found = std::ranges::find(modules, name, &stdlib::Module::name);
  return found == modules.end() ? std::nullopt : std::optional(found->text);
}

}  // namespace

RuleError::RuleError(std::vector<Diagnostic> diagnostics)
    : Error(format_diagnostics(diagnostics)), diagnostics_(std::move(diagnostics)) {}

lang::CompileOptions make_compile_options(const Options& options) {
  return {options.limits,
          make_function_registry(options.functions, get_compiler_builtins()),
          find_standard_module,
          options.read_import,
          options.schemas,
          options.fast_paths,
          make_extern_linker(options)};
}

std::optional<std::string> read_rule_file(const std::string& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return {};
  std::string text;
  char block[4096];
  while (text.size() <= limit) {
    const std::size_t count = std::fread(block, 1, sizeof block, file.get());
    if (count == 0) break;
    text.append(block, count);
  }
  return std::ferror(file.get()) != 0 ? std::nullopt : std::optional(std::move(text));
}

std::optional<runtime::Days> parse_today(const std::string& today) {
  if (today.empty()) return {};
  const auto day = runtime::parse_date(today);
  if (!day) throw Error(fmt::format("today must be a date as YYYY-MM-DD, not {}", lang::quote_code(today)));
  return day;
}

Rules load_rules_with(Compiler compiler, const std::filesystem::path& path, const Options& options) {
  const auto read_file = [limit = options.limits.rule_file_bytes](const std::string& name) {
    return read_rule_file(name, limit);
  };
  const std::optional<std::string> text = read_file(path.string());
  if (!text) {
    Diagnostic diagnostic;
    diagnostic.message = "cannot read the file: " + std::generic_category().message(errno);
    diagnostic.file = path.string();
    throw RuleError({diagnostic});
  }
  Options file_options = options;
  if (!file_options.read_import) file_options.read_import = read_file;
  return compile_rules_with(compiler, *text, path.string(), file_options);
}

Rules compile_rules_with(const CompilerFunction& compiler, std::string_view text, std::string_view name,
                         const Options& options) {
  const std::optional<runtime::Days> today = parse_today(options.today);
  auto data = std::make_shared<Rules::Data>();
  data->compile_options = make_compile_options(options);
  lang::Compilation& compilation = data->compilation;
  compiler(name, text, data->compile_options, compilation);
  if (!compilation.diagnostics.empty())
    throw RuleError(make_masked_diagnostics(compilation.diagnostics, compilation.unit));
  // Release the host's callbacks, whose captures must not have to live as long as the rules.
  data->compile_options.read_file = nullptr;
  data->compile_options.schemas.resolve = nullptr;
  const lang::CompilationUnit& unit = compilation.unit;
  for (std::size_t index = 0; index < compilation.guards.size(); ++index) {
    data->guards.push_back({&compilation.program, &compilation.guards[index], &data->compile_options.limits, today,
                            &unit, index < unit.guards.size() ? unit.guards[index] : nullptr});
  }
  return HandleAccess::make_handle<Rules>(std::move(data));
}

Rules Rules::load(const std::filesystem::path& path, const Options& options) {
  return load_rules_with(lang::compile_rules, path, options);
}

Rules Rules::compile(std::string_view text, std::string_view name, const Options& options) {
  return compile_rules_with(lang::compile_rules, text, name, options);
}

Rules Rules::from_schema(std::string_view json, std::string_view name, const Options& options) {
  return compile_rules_with(lang::compile_schema_guard, json, name, options);
}

Guard Rules::guard(std::string_view name) const {
  lang::NameSuggester suggester(name);
  std::string known_names;
  for (const Guard::Data& guard : data_->guards) {
    if (name.empty() || guard.entry->name == name)
      return HandleAccess::make_handle<Guard>(std::shared_ptr<const Guard::Data>(data_, &guard));
    suggester.add_candidate(guard.entry->name);
    known_names += fmt::format("{}{}", known_names.empty() ? "it has " : ", ", guard.entry->name);
  }
  const std::string file = lang::quote_code(data_->compilation.unit.files.front().source->name());
  if (known_names.empty()) throw Error(fmt::format("{} has no guard", file));
  throw Error(fmt::format("{} has no guard {}; {}", file, lang::quote_code(name), suggester.format_hint(known_names)));
}

std::vector<std::string_view> Rules::guard_names() const {
  const auto get_name = [](const Guard::Data& guard) -> std::string_view { return guard.entry->name; };
  return data_->guards | std::views::transform(get_name) | std::ranges::to<std::vector>();
}

}  // namespace gatelang
