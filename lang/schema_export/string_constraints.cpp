#include "schema_export/string_constraints.hpp"

#include <fmt/format.h>

#include "ir/expr.hpp"
#include "ir/free_text.hpp"

namespace gatelang::lang {
namespace {

void add_free_text_requirements(const FreeTextRules& rules, std::vector<StringRequirement>& requirements) {
  if (!rules.patterns.empty()) requirements.push_back({"", "without a match of its pattern lists"});
  for (const FreeTextRules::LinkList& list : rules.link_lists)
    requirements.push_back({"Link only to URLs that were provided, and copy them exactly.", list.span.summarize()});
  for (const FreeTextRules::CitationList& list : rules.citation_lists) {
    const std::string key = list.key.is(Kind::string) ? fmt::format("`{}`", list.key.text()) : "id";
    requirements.push_back(
        {fmt::format("Cite only sources that were provided, each by its {} in square brackets.", key),
         list.span.summarize()});
  }
}

}  // namespace

std::vector<StringRequirement> describe_string_constraints(const Type& type) {
  std::vector<StringRequirement> requirements;
  for (const StringConstraint& constraint : type.constraints) {
    switch (constraint.kind) {
      case StringConstraint::Kind::quote:
        requirements.push_back(
            {"An exact copy of one continuous passage of the source text, in whole words. Do not "
             "paraphrase it, correct it or shorten it with an ellipsis.",
             "quote from " + constraint.arguments.front()->span.summarize()});
        break;
      case StringConstraint::Kind::sql:
        requirements.push_back(
            {"One read-only SQLite query (SELECT) over the tables that were provided. Write strings "
             "in single quotes.",
             "sql over " + constraint.arguments.front()->span.summarize()});
        break;
      case StringConstraint::Kind::free_text: add_free_text_requirements(*constraint.free_text, requirements); break;
    }
  }
  return requirements;
}

}  // namespace gatelang::lang
