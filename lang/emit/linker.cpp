#include "emit/linker.hpp"

#include <algorithm>
#include <ranges>

#include "ir/standard_cache.hpp"

namespace gatelang::lang {
namespace {

std::shared_ptr<const runtime::JunkScanner> get_or_make_scanner(const JunkPatterns& patterns,
                                                                const CoverageProbes* coverage) {
  const auto make = [&] {
    std::vector<runtime::JunkRule> rules;
    rules.reserve(patterns.size());
    for (const JunkPattern* pattern : patterns) {
      rules.push_back(pattern->rule);
      if (const std::string_view code = get_probe_code(coverage, pattern); !code.empty()) rules.back().name = code;
    }
    return std::make_shared<const runtime::JunkScanner>(std::move(rules));
  };
  std::vector<const char*> source_addresses;
  for (const JunkPattern* pattern : patterns) {
    if (!pattern->span.source->is_standard()) return make();
    source_addresses.push_back(pattern->span.text().data());
  }
  constexpr std::size_t max_cached_scanners = 16;
  static StandardCache<std::vector<const char*>, runtime::JunkScanner> standard(max_cached_scanners);
  return standard.get(std::move(source_addresses), make);
}

runtime::KeyRole get_key_role(const Field& field) {
  if (field.computed != nullptr) return runtime::KeyRole::unused;
  if (field.optional) return runtime::KeyRole::optional;
  return field.has_fallback(Fallback::Kind::value) ? runtime::KeyRole::defaulted : runtime::KeyRole::required;
}

}  // namespace

template <class Make>
std::uint32_t Linker::intern_index(const void* identity, Make make) {
  const auto [entry, is_new] = indexes_.try_emplace(identity);
  if (is_new) entry->second = make();
  return entry->second;
}

std::uint32_t Linker::link_key_table(std::span<const Value> keys) {
  const auto make = [&] { return append(program.key_tables, runtime::KeyTable(keys, program.arena)); };
  // An empty span has no unique address to intern it by.
  return keys.empty() ? make() : intern_index(keys.data(), make);
}

std::uint32_t Linker::link_record_keys(const Record& record) {
  return intern_index(&record, [&] {
    auto* keys = program.arena.allocate_array<Value>(record.fields.size());
    auto fields = record.fields | std::views::filter([](const Field& field) { return !field.is_hidden; });
    const std::uint32_t index = link_key_table({keys, std::ranges::transform(fields, keys, &Field::key).out});
    std::uint32_t slot = 0;
    for (const Field& field : fields) program.key_tables[index].set_role(slot++, get_key_role(field));
    return index;
  });
}

std::uint32_t Linker::link_given(const GivenDeclaration& declaration) {
  return intern_index(&declaration, [&] {
    givens.push_back(&declaration);
    return append(program.givens, declaration.key.text());
  });
}

std::uint32_t Linker::link_function(const FunctionDeclaration& function) {
  return intern_index(&function, [&] {
    pending_functions.push_back(&function);
    return add_procedure(function.name);
  });
}

std::uint32_t Linker::link_table(const Table& table) {
  return intern_index(&table, [&] {
    tables.push_back(&table);
    return append(program.tables, table.spec);
  });
}

std::uint32_t Linker::link_scanner(const JunkPatterns& patterns) {
  if (patterns.empty()) return runtime::Instruction::no_index;
  const auto [entry, is_new] = scanners_.try_emplace(patterns);
  if (is_new) {
    entry->second = append(program.scanners, get_or_make_scanner(patterns, coverage_));
    scanner_patterns_.push_back(&entry->first);
  }
  return entry->second;
}

const JunkPatterns& Linker::get_scanner_patterns(std::uint32_t scanner) const {
  static const JunkPatterns no_patterns;
  return scanner == runtime::Instruction::no_index ? no_patterns : *scanner_patterns_[scanner];
}

void Linker::clear() {
  program.clear();
  givens.clear();
  tables.clear();
  pending_functions.clear();
  indexes_.clear();
  scanners_.clear();
  scanner_patterns_.clear();
}

}  // namespace gatelang::lang
