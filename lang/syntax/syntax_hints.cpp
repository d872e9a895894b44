#include "syntax/syntax_hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>

#include "memory/arena.hpp"
#include "regex/pattern.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

struct HintRule {
  /// Tokens or names, each with a space on both sides. In `line_hints`, a regular expression.
  std::string_view trigger;
  std::string_view hint;
};

constexpr HintRule common_token_hints[] = {
    {" “ ” „ ‘ ’ « » ", "this is a typographic quote, as word processors paste them; write a plain `\"`"},
    {" − – — ", "write a plain `-`"},
    {" × · ", "write `*` to multiply"},
    {" ÷ ", "write `/` to divide"},
    {" ≤ ≥ ≠ ", "write `<=`, `>=` or `!=`"},
    {" & ", "write `&&` for \"and\""},
};

constexpr HintRule rule_file_token_hints[] = {
    {" // /* ", "a comment starts with `#`"},
    {" ' ", "write a string between double quotes"},
    {" ; ", "remove the `;`: there are no statement terminators"},
    {" ^ ", "write `**` for a power"},
    {" and or not ", "write `&&`, `||` and `!`"},
    {" = ", "write `==` to compare"},
};

constexpr HintRule formula_token_hints[] = {
    {" ; return function let const var { /* ",
     "a formula is one expression after any `const name = value;`, with no other statements or comments"},
    {" // ", "a formula has no comments; for integer division, write `floor(a / b)`"},
    {" = ", "write `==` to compare; a formula cannot assign"},
    {" | ", "write `||` for \"or\""},
    {" Date ", date_object_hint},
    {" if else then ", "write `condition ? a : b` or `if(condition, a, b)`"},
};

/// `‸` marks the position of the syntax error. The first matching rule applies.
constexpr HintRule line_hints[] = {
    {R"(^\s*‸enum\b)", "write `set Name { a, b }`"},
    {R"(^\s*‸(interface|class|struct|model|record|schema)\b)", "write `type Name { field: T }`"},
    {R"(^\s*‸(let|var)\b|^\s*(var|const) ‸\w+ *=)",
     "write `let name = VALUE` in a record, or `const` at the top level"},
    {R"(^\s*‸(def|func|function)\b)", "write `fn name(x: number): number = VALUE`"},
    {R"(^\s*set \w+ *‸=)", "a set has no `=`: write `set Name { a, b }`"},
    {R"(^\s*(set .*\W)?\w+‸[-./]\w)", "write a name that contains `-`, `.` or `/` between double quotes"},
    {R"(\brule\b *‸|\brule *:.*‸|\brule [\w.]+ *‸[<>=!(+*.-])", "a rule has a name, as in `rule in_stock: count > 0`"},
    {R"(\brule .*\belse .* message\b.*‸)", "`message` comes before `else`"},
    {R"(\brule .*\belse +‸drop\b)", "name the field to drop; for the whole record, write `else drop` after its type"},
    {R"(\brule .*\belse +‸(reject|fail|error)\b)", "a rule with no `else` fails its record"},
    {R"(\bis +‸not +(None|null)\b)", "write `x != null`"},
    {R"(\bis +‸not\b)", "write `!(x is T)`"},
    {R"(\brule .*(‸=>|-‸>))", "write `a implies b` for \"if a then b\""},
    {R"(‸for +\w+ +in\b|\blambda +‸)", "write `map(items, item => …)`, and likewise `filter`, `all` or `sum`"},
    {R"(\bif\b.*‸.*\b(else|then)\b|‸if\b.*\belse\b)", "write `condition ? a : b`"},
    {R"([\w)]\[[^\]]*‸:)", "write `slice(x, start, end)`"},
    {R"([!=]=‸=)", "write `==` or `!=`, which never convert a value"},
    {R"(‸\.\.\.)", "`...Base` is only for record types; in a value, write each field, or use `+` on lists"},
    {R"(\b(Optional|Union)‸[\[<]|\w‸\? *[,}]?\s*$|\w‸\? *[,}]|\b(optional|nullable)\b *‸)",
     "write `name?: T` if it may be left out, or `T | null` if it may be null"},
    {R"(\b(Literal|[Ee]num)‸[\[<(])", "write `\"a\" | \"b\"`, or declare a `set`"},
    {R"(\b(Record|[Dd]ict|[Mm]ap|Mapping)‸[\[<])", "a map is written `{ [string]: T }`"},
    {R"(\w‸\[\]|\b([Aa]rray|[Ll]ist|Sequence|[Ss]et)‸[\[<])", "a list is written `[T]`"},
    {R"(\b(int|number) +(‸[<>]|(min|max|between|from) +‸)|\b(int|number)‸\()",
     "write a range, as in `int in 1..9` or `number in 0..`"},
    {R"(\b(min|max)?_?(len|[Ll]ength|[Ii]tems) *‸|\bstring +(min|max) +‸|\bstring‸\()",
     "write a size, as in `string size 1..80` or `[T] size ..5`"},
    {R"(^(?!.*\b(rule|where|expect)\b).*: .*(‸= |\bdefault +‸))", "write `else VALUE` for a default"},
    {R"(^\s*type .*(‸&|‸extends\b))", "write `...Base` among the fields"},
};

constexpr HintRule value_name_hints[] = {
    {" None none nil undefined ", "write `null`"},
    {" self this ", "a rule names the fields of its record directly, and `where` names its value `it`"},
    {" warn ", "only a rule can warn, as in `rule name: CONDITION else warn`"},
    {" reject fail error ", "a check with no `else` fails"},
    {" skip remove omit ignore ", "write `else drop`"},
    {" truncate ", "truncation changes the content, so it is not a repair; compute a shorter field with `slice`"},
};

constexpr HintRule type_name_hints[] = {
    {" str text string ", "string"},
    {" integer long bigint ", "int"},
    {" float double decimal numeric ", "number"},
    {" boolean ", "bool"},
    {" none nil undefined ", "null"},
    {" timestamp ", "datetime"},
    {" unknown json ", "any"},
    {" list array ", "[T]"},
    {" object ", "{ name: T }"},
    {" dict map record ", "{ [string]: T }"},
};

constexpr HintRule function_name_hints[] = {
    {" includes has ", "contains"},
    {" startswith ", "starts_with"},
    {" endswith ", "ends_with"},
    {" indexof ", "index_of"},
    {" every ", "all"},
    {" some exists ", "any"},
    {" tolowercase lowercase ", "lower"},
    {" touppercase uppercase ", "upper"},
    {" strip ", "trim"},
    {" length size ", "len"},
    {" str string tostring ", "text"},
    {" int float parseint parsefloat ", "number"},
    {" tofixed ", "to_fixed"},
    {" padstart ", "pad_start"},
    {" substring substr ", "slice"},
    {" flat flatmap flat_map ", "flatten"},
    {" sorted ", "sort"},
    {" set unique ", "distinct"},
    {" mean average ", "avg"},
    {" now getdate ", "today"},
};

std::string_view find_hint_by_name(std::span<const HintRule> rules, std::string_view name) {
  const std::string spaced = fmt::format(" {} ", name);
  const auto rule =
      std::ranges::find_if(rules, [&](const HintRule& candidate) { return candidate.trigger.contains(spaced); });
  return rule == rules.end() ? std::string_view() : rule->hint;
}

}  // namespace

std::string_view find_token_hint(std::string_view token, bool is_formula) {
  const std::string_view common = find_hint_by_name(common_token_hints, token);
  if (!common.empty()) return common;
  return is_formula ? find_hint_by_name(formula_token_hints, token) : find_hint_by_name(rule_file_token_hints, token);
}

std::string_view find_line_hint(std::string_view before, std::string_view after) {
  constexpr std::size_t max_line_bytes = 400;
  if (before.size() + after.size() > max_line_bytes) return {};
  static const std::deque<runtime::Pattern> patterns = [] {
    std::deque<runtime::Pattern> compiled;
    for (const HintRule& rule : line_hints) compiled.emplace_back(rule.trigger, "");
    return compiled;
  }();
  runtime::Arena arena;
  runtime::Budget unlimited_budget;
  const std::string_view line = arena.copy_text(fmt::format("{}‸{}", before, after.substr(0, after.find(" #"))));
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    if (patterns[index].test(line, unlimited_budget)) return line_hints[index].hint;
  }
  return {};
}

std::string_view find_value_name_hint(std::string_view name) { return find_hint_by_name(value_name_hints, name); }
std::string_view suggest_type_name(std::string_view name) {
  return find_hint_by_name(type_name_hints, runtime::to_lower(name));
}
std::string_view suggest_function_name(std::string_view name) {
  return find_hint_by_name(function_name_hints, runtime::to_lower(name));
}

}  // namespace gatelang::lang
