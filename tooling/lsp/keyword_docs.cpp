#include "lsp/keyword_docs.hpp"

namespace gatelang::tooling::lsp {

std::span<const KeywordInfo> get_keywords() {
  static constexpr KeywordInfo keywords[] = {
      {"import", "import \"file.guard\"", "Imports the declarations of another rule file."},
      {"set", "set Name { a, b }", "A closed set of names, strings or numbers."},
      {"type", "type Name { … }", "Names a record, or with = any other type."},
      {"const", "const NAME = VALUE", "A value that is known when the file compiles."},
      {"fn", "fn name(parameter: TYPE): TYPE = VALUE", "A pure function, which cannot call itself."},
      {"extern fn", "extern fn name(parameter: TYPE): TYPE", "The signature of a function that the host provides."},
      {"given", "given name: TYPE", "Data that the host passes with each call."},
      {"junk", "junk default + Mine", "Declares a junk list, or chooses the lists that free strings must pass."},
      {"guard", "guard name v1 { … }", "Declares the type of an answer and how failures are handled."},
      {"test", "test guard \"title\" { … }", "An answer, and the result that the guard must return for it."},

      {"output", "output TYPE", "The type of the whole answer."},
      {"on failure", "on failure degrade VALUE", "The value to return if no `else` handles a failure."},
      {"degrade", "on failure degrade VALUE", "The fallback is a degraded result that can be shown to users."},
      {"escalate", "on failure escalate VALUE",
       "The fallback needs a person's attention. After a rule's `else`, a violation gives the outcome `escalated`."},
      {"rule", "rule name: CONDITION", "A condition on the fields above it."},
      {"let", "let name = VALUE", "A computed value that later fields and rules can read. It is not in the result."},
      {"message", "message \"…\"", "The message of the finding when the rule or the condition fails."},
      {"else", "else VALUE", "Handles a failure here, and reports the repair. `it` is the value that the model wrote."},
      {"drop", "else drop", "Removes the list element or the optional field."},
      {"clamp", "else clamp", "Limits a number to its range."},
      {"warn", "else warn", "Reports the violated rule and keeps the value."},

      {"in", "int in 1..9", "Inclusive bounds on a number; in an expression, membership."},
      {"not in", "VALUE not in COLLECTION", "Whether the value is not a member."},
      {"implies", "CONDITION implies CONDITION", "True unless the first condition holds and the second does not."},
      {"is", "VALUE is TYPE", "Whether the value is this alternative of its union. It narrows the value's type."},
      {"size", "size 1..12", "Inclusive bounds on the number of code points or elements."},
      {"matches", "matches /pattern/", "The string must match a regular expression, written as in JavaScript."},
      {"where", "where CONDITION", "A condition on the value, which is named `it`."},
      {"unique", "unique by KEY", "No two elements are equal, or have the same key."},
      {"one per", "one per LIST by KEY", "Exactly one element for each of the host's records, in the host's order."},
      {"fill", "fill { … }", "The element for a record that the answer omits."},
      {"strict", "strict TYPE", "Rejects unknown keys instead of dropping them."},
      {"exact", "exact TYPE", "Turns coercion off."},
      {"ref", "ref LIST by KEY as NAME", "An id that must be in the host's data."},
      {"by", "by KEY", "The field that identifies a record."},
      {"as", "as NAME", "Names the host's record, or a quote's offsets, for the fields and rules below."},
      {"quote from", "quote from SOURCE as NAME",
       "Text that occurs in the host's SOURCE. The result has the source's text."},
      {"without", "without Secrets + PersonalData", "The text must have no match of these pattern lists."},
      {"links in", "links in URLS", "The text, read as Markdown, may link only to these URLs."},
      {"cites", "cites LIST by KEY", "Markers such as [2] may cite only these ids."},
      {"sql over", "sql over TABLES", "One read-only SQLite query, which is prepared and run on sample rows."},
      {"schema", "schema \"file.json\"", "The type that a JSON Schema describes."},
      {"with", "schema \"file.json\" with { … }", "Adds fallbacks, rules and narrower types to the schema's fields."},

      {"formula over", "formula over INPUTS", "An expression that the model wrote, validated before it is returned."},
      {"typed", "typed KEY", "The field that gives each input's type."},
      {"defines", "defines FIELD", "The field that names this formula, so that later formulas of the list can use it."},
      {"calls", "calls SET", "The functions that the formula may call."},
      {"returns", "returns TYPE", "The type of the formula's result."},
      {"samples", "samples [{ … }]", "Inputs on which the formula must succeed."},
      {"examples", "examples FIELD", "The model's own examples, which the formula must agree with."},

      {"repeats", "repeats 8 times", "Text that repeats itself is junk."},
      {"unless", "unless /pattern/", "Text that also matches this is not junk."},
      {"checksum", "checksum luhn", "A match counts only if it passes this checksum."},
      {"luhn", "checksum luhn", "The checksum of a payment card number."},
      {"iban", "checksum iban", "The checksum of an international bank account number."},
      {"catches", "catches \"…\"", "Examples that the pattern must match."},
      {"spares", "spares \"…\"", "Examples that the pattern must not match."},

      {"ladder", "ladder { … }", "The models to try, in order."},
      {"step", "step tier \"model\"", "One model of the ladder."},
      {"price", "price 1 in, 5 out",
       "The price per million tokens. Add `cache_read` and `cache_write` to price cached input."},
      {"charge", "charge AMOUNT", "The amount charged for an answer from this step."},
      {"correct", "correct COUNT", "The maximum number of times that the model is asked to correct its answer."},
      {"retry", "retry COUNT", "The maximum number of retries after a transient failure."},
      {"budget", "budget 0.05 per call", "The spending limit."},

      {"answer", "answer `…`", "The model's text, or a value that is serialized as JSON."},
      {"response", "response { … }", "A provider's whole response."},
      {"stub", "stub name(parameter) = VALUE", "Implements an `extern fn` for this test."},
      {"expect", "expect CONDITION", "A condition on the result."},
  };
  return keywords;
}

const KeywordInfo& get_redact_keyword() {
  static constexpr KeywordInfo keyword{"redact", "else redact",
                                       "Removes the text that `without`, `links in` or `cites` rejects."};
  return keyword;
}

std::span<const KeywordInfo> get_primitive_types() {
  static constexpr KeywordInfo keywords[] = {
      {"string", "string", "Text that is not blank, unless its field is optional."},
      {"int", "int", "An integer."},
      {"number", "number", "A number, exactly as it was written."},
      {"bool", "bool", "True or false."},
      {"date", "date", "A day, as YYYY-MM-DD."},
      {"any", "any", "Any JSON value."},
      {"null", "T | null", "Null, which is not the same as a missing field."},
      {"blank", "string | blank", "Empty text, or only whitespace."},
  };
  return keywords;
}

std::span<const KeywordInfo> get_special_forms() {
  static constexpr KeywordInfo keywords[] = {
      {"all", "all(list, item => condition)", "Whether the condition holds for every element."},
      {"any", "any(list, item => condition)", "Whether the condition holds for some element."},
      {"count", "count(list, item => condition)", "How many elements the condition holds for."},
      {"find", "find(list, item => condition)", "The first element that the condition holds for, or null."},
      {"filter", "filter(list, item => condition)", "The elements that the condition holds for."},
      {"map", "map(list, item => value)", "The value for each element."},
      {"present", "present(field)", "Whether an optional field is present."},
  };
  return keywords;
}

}  // namespace gatelang::tooling::lsp
