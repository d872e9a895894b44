#include "inference/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>
#include "inference/strings.hpp"
#include "inference/value_groups.hpp"
#include "json/value_formatting.hpp"
#include "rendering/text_formatting.hpp"
#include "source/name_generator.hpp"
#include "syntax/source_writer.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::tooling {
namespace {

using Values = std::vector<runtime::Value>;

/// The position of the sampled values in the answer.
struct FieldContext {
  /// The key of the nearest enclosing field; empty at the root.
  std::string_view key;
  bool is_element = false;
  bool is_optional = false;
  std::size_t depth = 0;
  /// Receives the notes for that field's trailing comment.
  std::vector<std::string>* notes;

  FieldContext make_element_context() const { return {key, true, false, depth + 1, notes}; }
};

std::string format_share(std::size_t part, std::size_t total) {
  return format_thousands(part) + " of " + format_thousands(total);
}

/// Whether the keys are data rather than field names: they are numerous, long, seldom repeated, numeric, or in a format
/// such as `date`.
bool is_likely_map(const std::vector<FieldSamples>& fields, std::size_t object_count) {
  constexpr std::size_t max_fields = 200;
  constexpr std::size_t max_key_length = 200;
  Values keys;
  std::size_t max_count = 0;
  for (const FieldSamples& field : fields) {
    if (field.key.size() > max_key_length) return true;
    keys.push_back(runtime::Value::string(field.key));
    max_count = std::max(max_count, field.values.size());
  }
  const auto is_number = [](const FieldSamples& field) { return runtime::try_parse_number(field.key).is_number(); };
  return fields.size() > max_fields || (fields.size() >= 8 && max_count * 3 <= object_count) ||
         !find_common_format(keys).empty() || std::ranges::all_of(fields, is_number);
}

class TypeInferrer {
 public:
  TypeInferrer(std::size_t rare_percent, runtime::Arena& arena) : rare_percent_(rare_percent), arena_(arena) {}

  InferredTypes infer_root(const Values& values) {
    std::vector<std::string> notes;
    result_.output = infer_type(values, {.key = {}, .notes = &notes});
    if (!notes.empty()) result_.output += fmt::format("  # {}", fmt::join(notes, "; "));
    return std::move(result_);
  }

 private:
  /// A draft above these limits is unreadable, and may be too large to compile.
  static constexpr std::size_t max_depth = 16;
  static constexpr std::size_t max_total_fields = 2000;

  /// Returns the minimum number of occurrences, out of `total`, that is not ignored as rare.
  std::size_t get_min_count(std::size_t total) const {
    return std::max<std::size_t>(1, (total * rare_percent_ + 99) / 100);
  }

  /// Adds a note if `count` is at most 5% of `total`, because such cases are usually model errors.
  void note_if_rare(const FieldContext& context, std::size_t count, std::size_t total, std::string_view label) {
    if (count == 0 || count * 20 > total) return;
    ++result_.rare_kind_count;
    context.notes->push_back(fmt::format("{} in only {}", label, format_share(count, total)));
  }

  std::string infer_type(const Values& values, const FieldContext& context) {
    if (values.empty() || context.depth > max_depth || field_count_ > max_total_fields) {
      context.notes->push_back(values.empty() ? "always empty" : "too much to draft");
      return "any";
    }
    const ValueGroups groups(values, context.key, get_min_count(values.size()), reader_, arena_);
    if (groups.ignored_count() > 0)
      context.notes->push_back(fmt::format("{} had another form", format_share(groups.ignored_count(), values.size())));
    std::vector<std::string> alternatives;
    for (const ValueCategory category : all_categories) {
      if (groups[category].empty()) continue;
      note_if_rare(context, groups[category].size(), values.size(),
                   category == ValueCategory::blank ? "blank" : runtime::get_kind_name(groups[category].front()));
      const bool has_string = std::ranges::contains(alternatives, "string");
      if (category == ValueCategory::blank && has_string && context.is_optional) continue;
      if (category == ValueCategory::blank && alternatives.empty()) alternatives.emplace_back("string");
      alternatives.push_back(infer_category_type(category, groups, context));
    }
    if (alternatives != std::vector<std::string>{"null"}) return fmt::format("{}", fmt::join(alternatives, " | "));
    context.notes->emplace_back("always null");
    return "any";
  }

  std::string infer_category_type(ValueCategory category, const ValueGroups& groups, const FieldContext& context) {
    const Values& values = groups[category];
    switch (category) {
      case ValueCategory::object: return infer_object_type(values, context);
      case ValueCategory::list: {
        Values elements;
        for (const runtime::Value list : values)
          elements.insert(elements.end(), list.items().begin(), list.items().end());
        return '[' + infer_type(elements, context.make_element_context()) + ']';
      }
      case ValueCategory::number: return infer_number_type(values, context);
      case ValueCategory::text: return infer_string_type(groups, context);
      case ValueCategory::boolean: return "bool";
      case ValueCategory::blank: return "blank";
      default: return "null";
    }
  }

  /// The range is only a note, because samples do not show the true bounds.
  std::string infer_number_type(const Values& numbers, const FieldContext& context) {
    const auto is_less = [](runtime::Value lhs, runtime::Value rhs) { return runtime::compare_numbers(lhs, rhs) < 0; };
    const auto [low, high] = std::ranges::minmax(numbers, is_less);
    if (is_less(low, high))
      context.notes->push_back(
          fmt::format("seen from {} to {}", runtime::format_preview(low), runtime::format_preview(high)));
    const auto fraction_count = static_cast<std::size_t>(std::ranges::count_if(numbers, [](runtime::Value number) {
      return number.is(runtime::Kind::decimal) || !runtime::to_integer(number);
    }));
    if (fraction_count < get_min_count(numbers.size())) return "int";
    note_if_rare(context, fraction_count, numbers.size(), "a decimal point");
    return "number";
  }

  /// Among numbers or bools, a few strings such as "N/A" become literals. `string` would prevent the coercion of quoted
  /// numbers.
  std::string infer_string_type(const ValueGroups& groups, const FieldContext& context) {
    constexpr std::size_t max_literals = 3;
    const Values& strings = groups[ValueCategory::text];
    if (const std::string_view format = find_common_format(strings); !format.empty()) return std::string(format);
    const std::vector<StringFrequency> frequencies = count_strings(strings);
    const bool is_mostly_non_string =
        groups[ValueCategory::number].size() + groups[ValueCategory::boolean].size() > strings.size();
    if (is_mostly_non_string && frequencies.size() <= max_literals &&
        std::ranges::all_of(frequencies, is_short_label)) {
      std::vector<std::string> literals;
      for (const StringFrequency& frequency : frequencies)
        literals.push_back(lang::format_string_literal(frequency.text));
      return fmt::format("{}", fmt::join(literals, " | "));
    }
    return is_likely_set(frequencies, context.key) ? declare_set(frequencies, strings.size(), context) : "string";
  }

  std::string declare_set(const std::vector<StringFrequency>& frequencies, std::size_t total,
                          const FieldContext& context) {
    std::vector<std::string> members;
    for (const StringFrequency& frequency : frequencies) {
      const std::string member = lang::format_name_or_string(frequency.text);
      if (frequency.count < get_min_count(total) && !members.empty()) {
        context.notes->push_back(fmt::format("left out: {}, in {}", member, format_share(frequency.count, total)));
        continue;
      }
      // In a large set, every member has a small share.
      if (frequency.count * 4 * frequencies.size() < total) note_if_rare(context, frequency.count, total, member);
      members.push_back(member);
    }
    const auto [set, is_new] = sets_.try_emplace({members.begin(), members.end()});
    if (is_new) {
      set->second = reserve_type_name(context);
      result_.declarations += fmt::format("set {} {{ {} }}\n\n", set->second, fmt::join(members, ", "));
    }
    return set->second;
  }

  std::string infer_object_type(const Values& objects, const FieldContext& context) {
    const std::vector<FieldSamples> fields = group_by_key(objects);
    if (is_likely_map(fields, objects.size())) {
      Values entries;
      for (const FieldSamples& field : fields) entries.insert(entries.end(), field.values.begin(), field.values.end());
      const bool has_blank_key = std::ranges::any_of(fields, runtime::is_blank, &FieldSamples::key);
      return fmt::format("{{ [string{}]: {} }}", has_blank_key ? " | blank" : "",
                         infer_type(entries, context.make_element_context()));
    }
    std::string record = "{\n";
    for (const FieldSamples& field : fields) record += format_field(field, objects.size(), context.depth + 1);
    record += '}';
    if (context.depth == 0) return record;
    const std::string name = reserve_type_name(context);
    result_.declarations += fmt::format("type {} {}\n\n", name, record);
    return name;
  }

  std::string format_field(const FieldSamples& field, std::size_t object_count, std::size_t depth) {
    const std::string key = lang::format_name_or_string(field.key);
    const std::size_t missing_count = object_count - field.values.size();
    if (field.values.size() < get_min_count(object_count)) {
      return fmt::format("# Left out: {}, which {} had.\n", key, format_share(field.values.size(), object_count));
    }
    ++field_count_;
    std::vector<std::string> notes;
    const FieldContext context{field.key, false, missing_count >= get_min_count(object_count), depth, &notes};
    if (context.is_optional) note_if_rare(context, missing_count, object_count, "missing");
    note_if_rare(context, field.values.size(), object_count, "present");
    const std::string type = infer_type(field.values, context);
    return fmt::format("{}{}: {}{}{}\n", key, context.is_optional ? "?" : "", type, notes.empty() ? "" : "  # ",
                       fmt::join(notes, "; "));
  }

  std::string reserve_type_name(const FieldContext& context) {
    const std::string name = lang::make_type_name(context.key);
    return names_.reserve_name(name.empty() ? "Item" : context.is_element ? lang::to_singular(name) : name);
  }

  std::size_t rare_percent_;
  runtime::Arena& arena_;
  runtime::JsonReader reader_;
  InferredTypes result_;
  std::size_t field_count_ = 0;
  lang::UniqueNameGenerator names_;
  std::map<std::set<std::string>, std::string> sets_;
};

}  // namespace

InferredTypes infer_types(const Values& values, std::size_t rare_percent, runtime::Arena& arena) {
  return TypeInferrer(rare_percent, arena).infer_root(values);
}

}  // namespace gatelang::tooling
