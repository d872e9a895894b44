#include "results/checked_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "json/value_formatting.hpp"
#include "memory/arena.hpp"
#include "results/check_result.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

class ReleasedFormulaCollector {
 public:
  explicit ReleasedFormulaCollector(const CheckedFormulas& formulas) : formulas_(formulas) {}

  void visit_value(Value value) {
    const std::size_t path_size = path_.size();
    if (const CheckedFormula* formula = find_checked_formula(formulas_, value)) {
      if (visited_.insert(formula).second) released.push_back({formula, path_});
    } else if (value.is(Kind::list) && value.size() > 0 && visited_.insert(value.items().data()).second) {
      for (std::size_t index = 0; index < value.size(); ++index) {
        path_ += fmt::format("[{}]", index);
        visit_value(value.items()[index]);
        path_.resize(path_size);
      }
    } else if (value.is(Kind::object) && value.size() > 0 && visited_.insert(value.members().data()).second) {
      for (const Member& member : value.members()) {
        append_key_to_path(path_, member.key.text());
        visit_value(member.value);
        path_.resize(path_size);
      }
    }
  }

  std::vector<ReleasedFormula> released;

 private:
  const CheckedFormulas& formulas_;
  std::string path_ = "$";
  /// A computed field can repeat a value, which is visited only once.
  std::unordered_set<const void*> visited_;
};

/// The released formulas over one list of inputs.
struct FormUsage {
  std::size_t formula_count = 0;
  std::vector<std::string_view> unused_inputs;
  const Finding* warning = nullptr;

  void add_formula(const CheckedFormula& formula) {
    if (formula.unused_input_warning != nullptr) warning = formula.unused_input_warning;
    if (formula_count++ == 0) return unused_inputs.assign(formula.unused_inputs.begin(), formula.unused_inputs.end());
    const std::unordered_set<std::string_view> names(formula.unused_inputs.begin(), formula.unused_inputs.end());
    std::erase_if(unused_inputs, [&](std::string_view input_name) { return !names.contains(input_name); });
  }

  std::string format_warning() const {
    constexpr std::size_t max_name_length = 60;
    std::string names;
    for (const std::string_view input_name : unused_inputs)
      names += fmt::format("{}`{}`", names.empty() ? "" : ", ", escape_for_display(input_name, max_name_length));
    return (formula_count == 1 ? "the formula never uses " : "no formula of the form uses ") + names;
  }
};

}  // namespace

const CheckedFormula* find_checked_formula(const CheckedFormulas& formulas, Value value) {
  if (!value.is(Kind::string)) return nullptr;
  const auto entry = formulas.find(value.text().data());
  if (entry == formulas.end() || entry->second->has_failed) return nullptr;
  return entry->second->text.size() == value.size() ? entry->second : nullptr;
}

std::vector<ReleasedFormula> collect_released_formulas(const CheckResult& result) {
  if (result.formulas.empty()) return {};
  ReleasedFormulaCollector collector(result.formulas);
  collector.visit_value(result.value);
  return std::move(collector.released);
}

void warn_of_unused_inputs(CheckResult& result, Arena& arena, std::size_t max_findings) {
  const auto has_warning = [](const auto& entry) { return entry.second->unused_input_warning != nullptr; };
  if (std::ranges::none_of(result.formulas, has_warning)) return;
  std::vector<FormUsage> forms;
  std::map<const Value*, std::size_t> form_indexes;
  for (const ReleasedFormula& released : collect_released_formulas(result)) {
    if (!released.formula->inputs.is(Kind::list)) continue;
    const auto [entry, is_new] = form_indexes.try_emplace(released.formula->inputs.items().data(), forms.size());
    if (is_new) forms.emplace_back();
    forms[entry->second].add_formula(*released.formula);
  }
  for (const FormUsage& form : forms) {
    if (form.unused_inputs.empty() || form.warning == nullptr) continue;
    if (result.findings.size() < max_findings) {
      result.findings.emplace_back(*form.warning).message = arena.copy_text(form.format_warning());
    } else {
      if (result.leading_warnings_omitted >= result.findings_omitted)
        result.leading_warnings_omitted = result.findings_omitted + 1;
      ++result.findings_omitted;
    }
  }
}

}  // namespace gatelang::runtime
