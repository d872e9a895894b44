#include "api/random_guards.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace random_guards {
namespace {

struct ScalarType {
  std::string source;
  /// The first is valid as it is. The others are valid, coercible or just outside the type.
  std::vector<std::string> values;
  bool is_number = false;
};

const std::vector<ScalarType> scalar_types = {
    {"int", {"3", "-5", "0", "3.0", "\"4\"", "9007199254740993", "1e30"}, true},
    {"int in 1..9", {"1", "9", "5.0", "10", "0"}, true},
    {"number", {"2.5", "-1e3", "7", "\"0.5\"", "1e999"}, true},
    {"number in 0..1", {"0.5", "1", "0.000001", "1.0000001", "-0.0", "0.99999999999999999999"}, true},
    {"number in 0.5..2.5", {"1", "0.5", "2.5", "2.51", "0.49"}, true},
    {"int where it % 2 == 0", {"2", "4", "0", "3"}, true},
    {"int where it > 0 message \"${it} is not positive\"", {"2", "1", "0", "\"$3\""}, true},
    {"schema \"positive.json\"", {"1", "0.5", "0", "-5"}},
    {"schema \"short.json\"", {"\"ab\"", "\"\"", "\"abcd\""}},
    {"schema \"even.json\"", {"2", "4", "3"}},
    {"schema \"flag.json\"", {"true", "true", "false"}},
    {"bool", {"true", "false", "\"True\""}},
    {"any", {"1", "[1, \"a\"]", "{\"k\": \"<|im_end|>\"}", "null"}},
    {"string",
     {"\"tea\"", "\"caf\\u00e9 au lait, with a long tail of words\"", "\" \"", "\"As an AI language model, I\""}},
    {"string | blank", {"\"tea\"", "\"\"", "\"\\u200b\"", "\"I'm sorry, but I can't help with that.\""}},
    {"string size 2..4", {"\"ab\"", "\"\\u00e9\\u00e9\\u00e9\\u00e9\"", "\"a\"", "\"abcde\""}},
    {"string matches /^[A-Z]{2}-\\d+$/", {"\"AB-12\"", "\"ZZ-0\"", "\"ab-12\"", "\"AB-12\\n\""}},
    {"string junk off", {"\"tea\"", "\"As an AI language model, I\""}},
    {"date", {"\"2024-02-29\"", "\"2026-12-31\"", "\"2026-02-29\""}},
    {"datetime", {"\"2026-01-01T09:00:00Z\"", "\"2026-01-01T09:00:00.5-08:00\"", "\"2026-01-01\""}},
    {"email", {"\"a@example.com\"", "\"a@\""}},
    {"Level", {"\"low\"", "\"very high\"", "\"a_member_with_a_long_name\"", "\"LOW\"", "\"Very_High\"", "\"lo\""}},
    {"number in -1..1", {"0.123456789012", "-1.000000000000000001", "1.000000000000000000", "1e-19", "1e1"}, true},
    {"string size 2..5 matches /^[a-z]/", {"\"tea\"", "\"t\"", "\"Tea\"", "\"teapot\""}},
    {"schema \"address.json\"", {"\"10.0.0.1\"", "\"10.0.0\"", "\"100.100.100.100\""}},
    {"schema \"percent.json\"", {"50", "0", "100.0", "101", "-1"}},
    {"[schema \"point.json\"]",
     {R"([{"x": 1, "y": 2.5}, {"x": 3}])", R"([{"x": 1}, {"x": 1, "z": 0}])", R"([{"y": 1, "x": 1}])",
      R"([{"y": 1}])"}},
    {"string | null", {"\"tea\"", "null", "\"\""}},
    {"Level | null", {"\"low\"", "null", "\"null\""}},
    {"1 | 2 | 3", {"2", "2.0", "\"3\"", "4"}},
    {"int | null", {"1", "null", "\"null\""}},
    {"int | string", {"1", "\"1\"", "\"one\""}},
    {"Column", {"\"code\"", "\"id\"", "\"note\"", "\"other\""}},
    {"ref rows by id", {"1", "7", "\"2\"", "3"}},
    {"ref rows by code", {"\"a\"", "\"c\"", "\"z\""}},
};

const std::vector<std::string> invalid_values = {"null",     "true", "-5", "2.5", "\"\"",
                                                 "\"text\"", "[]",   "{}", "[1]", "\"[1]\""};

const std::vector<std::string> field_names = {"id", "name", "dry_run", "unit_price", "a_key_of_more_than_24_bytes",
                                              "n"};

/// Conditions on the field `{0}`, which compile to superinstructions.
const std::vector<std::string> number_conditions = {"{0} + 1 > 2",
                                                    "4 >= {0} * {0}",
                                                    "6 != {0} + {0}",
                                                    "{0} == round({0}, 1)",
                                                    "{0} <= 2.5",
                                                    "any(rows, row => row.id == 1 && {0} > 1)",
                                                    "sum(rows, row => row.id) > {0} * 4"};
const std::vector<std::string> string_conditions = {
    "!blank({0})",    "blank({0})",
    "len({0}) > 3",   "blank({0}) == false",
    "{0} != \"tea\"", "!blank({0}) && (find(rows, row => row.code == {0})?.note ?? {0}) != \"\""};
const std::vector<std::string> list_conditions = {
    "len({0}) > 1", "!blank({0})", "len(filter({0}, item => item != null)) < 3", "all({0}, item => item != null)"};
const std::vector<std::string> level_conditions = {"\"low\" in [{0}]", "!(\"low\" in [{0}])"};
const std::vector<std::string> column_conditions = {"all(rows, row => !blank(row[{0}]))"};

const std::vector<std::string>* find_conditions(std::string_view type_source, bool is_number) {
  if (is_number) return &number_conditions;
  if (type_source == "Column") return &column_conditions;
  if (type_source == "Level") return &level_conditions;
  if (type_source == "string" || type_source == "string | blank") return &string_conditions;
  return type_source.starts_with('[') ? &list_conditions : nullptr;
}

}  // namespace

Generator::Generator(std::uint32_t seed) : random_(seed), output_(generate_record(3)) {
  source_ = fmt::format(
      "set Level {{ low, \"very high\", a_member_with_a_long_name }}\n"
      "set Column {{ id, code, note }}\n"
      "given rows: [{{ id: int, code: string, note?: string | blank, weight?: number }}]\n"
      "guard g v1 {{ {} output {} }}\n",
      sample_bool(0.15) ? "exact" : "", output_.source);
}

std::string Generator::read_schema(const std::string& name) {
  static const std::map<std::string, std::string> schemas = {
      {"positive.json", R"({"type": "number", "exclusiveMinimum": 0})"},
      {"short.json", R"({"type": "string", "not": {"minLength": 4}})"},
      {"even.json", R"({"type": "integer", "multipleOf": 2})"},
      {"address.json", R"({"type": "string", "format": "ipv4", "minLength": 7, "maxLength": 12})"},
      {"percent.json", R"({"type": "integer", "minimum": 0, "maximum": 100})"},
      {"point.json",
       R"({"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "number"}}, "required": ["x"]})"},
      {"flag.json", R"({"type": "boolean", "not": {"const": false}})"},
  };
  return schemas.at(name);
}

std::string Generator::generate_answer(double error_rate) {
  error_rate_ = error_rate;
  return output_.generate_value();
}

std::string Generator::generate_given(double error_rate) {
  error_rate_ = error_rate;
  std::vector<std::string> rows;
  for (const auto& [id, code] : {std::pair{"1", "\"a\""}, {"2", "\"b\""}, {"7", "\"c\""}}) {
    std::vector<std::string> members;
    const auto add_member = [&](std::string_view key, const std::string& value) {
      members.push_back(fmt::format("\"{}\": {}", key, sample_bool(error_rate) ? pick_item(invalid_values) : value));
    };
    add_member("id", sample_bool(error_rate) ? "1.0" : id);
    add_member("code", code);
    if (sample_bool(0.5)) add_member(sample_bool(error_rate) ? "notes" : "note", "\"\"");
    if (sample_bool(0.5)) add_member("weight", sample_bool(error_rate) ? "1e999" : "0.25");
    if (sample_bool(error_rate)) add_member("undeclared", "0");
    if (sample_bool(error_rate)) std::ranges::reverse(members);
    rows.push_back(fmt::format("{{{}}}", fmt::join(members, ", ")));
  }
  return fmt::format(R"({{"rows": [{}]}})", fmt::join(rows, ", "));
}

std::string Generator::generate_value(const Type& type) {
  return sample_bool(error_rate_) ? pick_item(invalid_values) : type.generate_value();
}

Generator::Type Generator::generate_type(int depth) {
  switch (depth == 0 ? SIZE_MAX : pick_index(12)) {
    case 0: return generate_record(depth - 1);
    case 1:
    case 2: return generate_list(depth - 1);
    case 3: {
      const Type element = generate_type(depth - 1);
      return {fmt::format("{{ [string]: {} }}", element.source), [=, this] {
                const std::string first = generate_value(element);
                return fmt::format(R"({{"x": {}, "y": {}}})", first, generate_value(element));
              }};
    }
    case 4: {
      const std::vector alternatives = {generate_record(depth - 1, "left"), generate_record(depth - 1, "right")};
      return {fmt::format("{} | {}", alternatives[0].source, alternatives[1].source),
              [=, this] { return pick_item(alternatives).generate_value(); }};
    }
    default: return generate_scalar();
  }
}

Generator::Type Generator::generate_scalar() {
  const ScalarType& scalar = pick_item(scalar_types);
  return {scalar.source,
          [&scalar, this] { return sample_bool(error_rate_ * 4) ? pick_item(scalar.values) : scalar.values.front(); },
          scalar.values.front(), scalar.is_number};
}

Generator::Type Generator::generate_list(int depth) {
  const Type element = sample_bool(0.3) ? generate_record(std::max(depth - 1, 0)) : generate_type(depth);
  const std::vector<std::string> modifiers = {"", "", "size 1..", "size ..3", "unique"};
  const std::string_view fallback = sample_bool(0.4) ? " else drop" : "";
  const std::string& modifier = pick_item(modifiers);
  const std::size_t size = modifier == "unique" ? 1 : 1 + pick_index(3);
  return {fmt::format("[{}{}] {}", element.source, fallback, modifier),
          [=, this] {
            std::vector<std::string> values(sample_bool(error_rate_ * 4) ? pick_index(5) : size);
            std::ranges::generate(values, [&] { return generate_value(element); });
            return fmt::format("[{}]", fmt::join(values, ", "));
          },
          modifier == "size 1.." ? "" : "[]"};
}

Generator::Type Generator::generate_record(int depth, const std::string& tag) {
  std::vector<std::pair<std::string, Type>> fields;
  std::vector<std::string> lines;
  if (!tag.empty()) {
    const std::string literal = fmt::format("\"{}\"", tag);
    fields.emplace_back("kind", Type{literal, [=] { return literal; }});
    lines.push_back("kind: " + literal);
  }
  for (const std::string& name : field_names) {
    if (sample_bool(0.45) && !(fields.empty() && name == field_names.back())) continue;
    const Type& type = fields.emplace_back(name, generate_type(depth)).second;
    const bool is_optional = sample_bool(0.2);
    std::string& line = lines.emplace_back(fmt::format("{}{}: {}", name, is_optional ? "?" : "", type.source));
    if (type.source.starts_with("number in") && sample_bool(0.4)) line += " else clamp";
    if (type.is_number && sample_bool(0.2)) line += " else parse_number(it)";
    if (!type.fallback.empty() && sample_bool(type.fallback == "[]" ? 0.5 : 0.2)) {
      line += " else " + type.fallback;
    } else if (is_optional && sample_bool(0.3)) {
      line += " else drop";
    }
    const std::vector<std::string>* conditions = find_conditions(type.source, type.is_number);
    for (std::size_t index = 0; conditions != nullptr && !is_optional && index < conditions->size(); ++index) {
      if (!sample_bool(type.is_number ? 0.1 : 0.4)) continue;
      const std::string condition = fmt::format(fmt::runtime((*conditions)[index]), name);
      lines.push_back(
          fmt::format("rule {}_typical_{}: {} else {}", name, index, condition, index == 3 ? "escalate" : "warn"));
    }
    if (!type.is_number || is_optional || !sample_bool(0.4)) continue;
    const std::vector<std::string> statements = {
        fmt::format("{0}_doubled = {0} * 2", name),
        fmt::format("rule {0}_small: {0} < 5", name),
        fmt::format("rule {0}_small: {0} < 3 else warn", name),
        fmt::format("rule {0}_small: {0} < 3 else escalate", name),
        fmt::format("let {0}_next = {0} + 1\nrule {0}_small: {0}_next < 6", name),
        fmt::format("{0}_items?: [{{ count: int where it <= {0} }}]", name),
        fmt::format("rule {0}_small: {0} < 4 else {0} = {1}", name, type.fallback),
    };
    const bool has_items = lines.emplace_back(pick_item(statements)).contains("_items");
    if (has_items) fields.emplace_back(name + "_items", Type{"", [] { return R"([{"count": 0}, {"count": 1}])"; }});
  }
  const std::string_view prefix = tag.empty() && sample_bool(0.1) ? "strict " : "";
  return {fmt::format("{}{{\n{}\n}}", prefix, fmt::join(lines, "\n")), [=, this] {
            std::vector<std::string> members;
            for (auto [key, type] : fields) {
              if (sample_bool(error_rate_)) continue;
              if (sample_bool(error_rate_)) key.front() = static_cast<char>(key.front() - 'a' + 'A');
              members.push_back(fmt::format("\"{}\": {}", key, generate_value(type)));
            }
            if (sample_bool(error_rate_)) members.emplace_back(R"("mood": "helpful")");
            if (sample_bool(error_rate_)) std::ranges::reverse(members);
            return fmt::format("{{{}}}", fmt::join(members, ", "));
          }};
}

}  // namespace random_guards
