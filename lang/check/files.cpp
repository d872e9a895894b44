// Files, their imports, and the order of the checker's passes.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "check/checker.hpp"
#include "syntax/parser.hpp"

namespace gatelang::lang {
namespace {

/// The modules that every rule file imports implicitly.
constexpr std::string_view prelude[] = {"std/junk", "std/formats"};

/// Also implicit, but parsed only for a file that may use it, so that other files compile no slower.
constexpr std::string_view privacy_module = "std/privacy";

bool may_use_privacy_module(std::string_view text) {
  return text.contains("without") || text.contains("Secrets") || text.contains("PersonalData");
}

/// Returns the kind of a declaration. For an error node, returns a kind with the same symbol table as its keyword.
NodeKind infer_declaration_kind(const Node& node, std::string_view text) {
  if (!node.is(NodeKind::error)) return node.kind;
  if (text.starts_with("set") || text.starts_with("type")) return NodeKind::type_declaration;
  if (text.starts_with("const") || text.starts_with("given")) return NodeKind::constant;
  if (text.starts_with("fn") || text.starts_with("extern")) return NodeKind::function;
  return text.starts_with("junk") ? NodeKind::junk_list : NodeKind::error;
}

}  // namespace

Checker::Checker(const CompileOptions& options, CompilationUnit& unit, DiagnosticSink& diagnostics)
    : options_(options),
      unit_(unit),
      ir_(unit.ir),
      diagnostics_(diagnostics),
      expressions_(unit.ir, diagnostics, options.functions, options.limits.rule_file_depth),
      constants_(unit.ir, options.limits) {
  expressions_.globals = this;
}

void Checker::check_file(std::string_view name, std::string_view text) {
  imported_.insert(std::filesystem::path(name).lexically_normal().string());
  add_file(name, text, false);
  add_prelude();
  declare_symbols();
  for (Symbol* symbol : symbols_) {
    if (!symbol->span.source->is_standard()) resolve_symbol(*symbol);
  }
  for (const ParsedFile& file : unit_.files) {
    for (const Node* node : file.syntax->children) {
      if (node->is(NodeKind::guard)) check_guard(file, *node);
    }
  }
  const TopLevelScope top_level(*this, unit_.files.front().source);
  for (const Node* node : unit_.files.front().syntax->children) {
    if (node->is(NodeKind::test)) check_test(*node);
  }
  for (const Type* union_type : unions_) check_union_is_decidable(*union_type);
  constants_.may_run_checks = diagnostics_.empty();
  for (const auto& run_check : deferred_checks_) run_check();
  register_schema_files();
}

void Checker::add_prelude() {
  for (const std::string_view module : prelude) {
    imported_.emplace(module);
    add_file(module, options_.standard_module(module).value_or(""), true);
  }
}

void Checker::add_file(std::string_view name, std::string_view text, bool is_standard) {
  const Limits& limits = options_.limits;
  const bool too_long = !is_standard && text.size() > std::min<std::size_t>(limits.rule_file_bytes, UINT32_MAX);
  const std::string_view stored_text = is_standard ? text : ir_.arena.copy_text(too_long ? "" : text);
  const Source& source = ir_.store(Source(ir_.arena.copy_text(name), stored_text, is_standard));
  if (too_long)
    diagnostics_.add({&source},
                     fmt::format("the file ({} bytes) is longer than the limit of {} bytes (limits.rule_file_bytes)",
                                 text.size(), limits.rule_file_bytes));
  const std::size_t depth = is_standard ? Limits().rule_file_depth : limits.rule_file_depth;
  unit_.files.push_back({&source, &parse_rules(source, depth, ir_.arena, diagnostics_)});
}

void Checker::import_file(const ParsedFile& importer, const Node& path) {
  const Span span{importer.source, path.begin, path.end};
  if (path.text.starts_with("std/")) {
    const auto text = options_.standard_module(path.text);
    if (!text) return diagnostics_.add(span, fmt::format("there is no standard module {}", quote_code(path.text)));
    if (imported_.emplace(path.text).second) add_file(path.text, *text, true);
    return;
  }
  const std::string name = resolve_path(*importer.source, path.text);
  if (!imported_.insert(name).second) return;
  // A symbolic link to a directory can give one file infinitely many paths.
  constexpr std::size_t max_files = 1000;
  if (unit_.files.size() > max_files)
    return diagnostics_.add(
        span, fmt::format("cannot import {}: more than {} files are imported", quote_code(name), max_files));
  if (const auto text = read_file(name, span)) add_file(name, *text, false);
}

std::optional<std::string> Checker::read_file(const std::string& path, Span span) {
  auto text = options_.read_file ? options_.read_file(path) : std::nullopt;
  if (!text) diagnostics_.add(span, fmt::format("cannot read {}", quote_code(path)));
  return text;
}

std::string Checker::resolve_path(const Source& importer, std::string_view path) {
  return (std::filesystem::path(importer.name()).parent_path() / path).lexically_normal().string();
}

void Checker::declare_symbols() {
  // An import appends to `unit_.files`, which invalidates iterators and references.
  for (std::size_t index = 0; index < unit_.files.size(); ++index) {
    const ParsedFile file = unit_.files[index];
    for (const Node* node : file.syntax->children) declare_symbol(file, *node);
    if (!file.source->is_standard() && may_use_privacy_module(file.source->text()) &&
        imported_.emplace(privacy_module).second)
      add_file(privacy_module, options_.standard_module(privacy_module).value_or(""), true);
  }
}

void Checker::declare_symbol(const ParsedFile& file, const Node& node) {
  if (node.is(NodeKind::import)) return import_file(file, node[0]);
  if (node.children.empty()) return;
  SymbolTable* table = nullptr;
  switch (infer_declaration_kind(node, file.source->text().substr(node.begin))) {
    case NodeKind::set:
    case NodeKind::type_declaration: table = &types_; break;
    case NodeKind::constant:
    case NodeKind::given: table = &values_; break;
    case NodeKind::function:
    case NodeKind::extern_function: table = &functions_; break;
    case NodeKind::junk_list: table = &junk_lists_; break;
    default: return;
  }
  Symbol& symbol = ir_.store(Symbol{{node[0].text, {file.source, node[0].begin, node[0].end}, &node}});
  const auto [earlier, is_new] =
      (file.source->is_standard() ? table->standard : table->user).emplace(symbol.name, &symbol);
  if (!is_new) {
    const Span& first = earlier->second->span;
    return diagnostics_.add(symbol.span, fmt::format("{} is declared twice", quote_code(symbol.name)),
                            fmt::format("the first declaration is at {}:{}", first.source->name(), first.line()));
  }
  symbols_.push_back(&symbol);
  unit_.declarations.push_back(&symbol);
}

Checker::TopLevelScope::TopLevelScope(Checker& checker, const Source* source)
    : checker_(checker),
      source_(std::exchange(checker.expressions_.source, source)),
      scope_(std::exchange(checker.expressions_.scope, {})),
      context_(std::exchange(checker.context_, {})) {}

Checker::TopLevelScope::~TopLevelScope() {
  checker_.expressions_.source = source_;
  checker_.expressions_.scope = std::move(scope_);
  checker_.context_ = context_;
}

}  // namespace gatelang::lang
