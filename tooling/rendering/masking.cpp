#include "rendering/masking.hpp"

#include "free_text/masker.hpp"

namespace gatelang::tooling {

std::string mask_text(const Guard::Data& guard, std::string_view text, const runtime::CheckResult& result) {
  return guard.entry->masker != nullptr ? guard.entry->masker->mask_source(text, result) : std::string(text);
}

std::string mask_message(const Guard::Data& guard, std::string_view message, std::string_view input) {
  runtime::Arena arena;
  runtime::CheckResult carrier;
  carrier.findings.push_back({.message = arena.copy_text(message)});
  mask_result(guard, carrier, runtime::Value::string(arena.copy_text(input)), arena);
  return std::string(carrier.findings.front().message);
}

void mask_result(const Guard::Data& guard, runtime::CheckResult& result, runtime::Value input, runtime::Arena& arena) {
  if (guard.entry->masker == nullptr) return;
  // The masker works on findings, so a temporary one carries the value.
  result.findings.push_back({.was = result.value});
  guard.entry->masker->mask_findings(result, input, arena);
  result.value = result.findings.back().was;
  result.findings.pop_back();
}

}  // namespace gatelang::tooling
