#include "streaming/text_watch.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <utility>

#include "junk/normalization.hpp"

namespace gatelang::runtime {
namespace {

/// A state takes 258 bytes of transitions.
constexpr std::size_t max_junk_state_count = 1 << 13;
constexpr std::size_t max_free_text_state_count = 1 << 14;

/// Each matches at least what free_text/links.cpp reads for one form, so that a text is never cut inside it.
struct MarkdownForm {
  std::string_view source;
  bool affects_citations;
  bool matches_escapes;
};
constexpr std::array markdown_forms{
    // Brackets within a paragraph, with what the removal of a citation or an image takes before them.
    MarkdownForm{R"( ?\\?!?\[(\r?\n?[^\[\]\r\n])*\r?\n?\])", true, false},
    // The destination and the title of an inline link or a definition. A word after them can make them prose.
    MarkdownForm{
        R"(\][(:][\s>]*(<[^<>\n]*>?|[^ \t\r\n]*)([\s>]+("(\\[^]|[^"])*"|'(\\[^]|[^'])*'|\([^()]*\)))?[\s>]*[)a-z0-9]?)",
        true, false},
    // A bare URL or an email address.
    MarkdownForm{R"([!-~]*(//|www\.|@)[^ \t\r\n]*)", false, true},
    // An autolink, or a tag within a paragraph.
    MarkdownForm{R"(<[^ \t\r\n<>](\r?\n?("[^"\n]*"|'[^'\n]*'|[^<>\r\n]))*\r?\n?>)", false, false},
    // An HTML attribute that holds a URL.
    MarkdownForm{R"([ \t]*(href|src|srcset|srcdoc|formaction|background|ping|action|poster|data|content))"
                 R"([\s>]*=\s*("[^"]*"?|'[^']*'?|[^ \t\r\n\f>]*))",
                 false, false},
};

const patterns::RegexAst& get_markdown_ast(std::size_t index) {
  // They are never destroyed, because a guard may have static storage duration too.
  static const auto* const asts = [] {
    auto* parsed = new std::vector<patterns::RegexAst>();
    for (const MarkdownForm& form : markdown_forms)
      parsed->push_back(parse_pattern(form.source, "i", patterns::SyntaxMode::tolerant));
    return parsed;
  }();
  return (*asts)[index];
}

std::vector<WatchedPattern> collect_junk_patterns(const std::vector<JunkRule>& rules) {
  std::vector<WatchedPattern> watched;
  for (const JunkRule& rule : rules) {
    if (rule.pattern != nullptr) watched.push_back({&rule.pattern->ast()});
  }
  return watched;
}

std::vector<WatchedPattern> collect_free_text_patterns(const std::vector<JunkRule>& rules, bool checks_links,
                                                       bool checks_citations) {
  std::vector<WatchedPattern> watched = collect_junk_patterns(rules);
  // An exemption must overlap the match, so a text is not cut inside one.
  for (const JunkRule& rule : rules) {
    if (rule.unless != nullptr) watched.push_back({&rule.unless->ast(), false});
  }
  for (std::size_t index = 0; index < markdown_forms.size(); ++index) {
    if (checks_links || (checks_citations && markdown_forms[index].affects_citations))
      watched.push_back({&get_markdown_ast(index), true, markdown_forms[index].matches_escapes});
  }
  return watched;
}

}  // namespace

JunkWatch::JunkWatch(const JunkScanner& list_scanner, std::vector<JunkRule> all_rules)
    : scanner(list_scanner),
      rules(std::move(all_rules)),
      dfa(collect_junk_patterns(rules), TextVariant::normalized, max_junk_state_count) {
  for (const JunkRule& rule : rules) {
    if (rule.pattern == nullptr && (min_repeats == 0 || rule.repeats < min_repeats)) min_repeats = rule.repeats;
  }
}

bool JunkWatch::has_final_match(std::string_view text, Budget& budget) const {
  std::call_once(final_scanner_flag_, [&] {
    std::vector<JunkRule> final_rules;
    std::ranges::copy_if(rules, std::back_inserter(final_rules), [](const JunkRule& rule) {
      return rule.unless == nullptr && rule.checksum == Checksum::none &&
             (rule.pattern == nullptr || !rule.pattern->ast().has_lookaround);
    });
    final_scanner_.emplace(std::move(final_rules));
  });
  const std::optional<JunkMatch> match = final_scanner_->find(text, budget);
  if (!match || match->rule->pattern == nullptr) return match.has_value();
  // A match at the end of the text may depend on `$` or `\b`.
  std::string buffer;
  const std::string_view matched_text = text.contains(match->text) ? text : patterns::normalize_text(text, buffer);
  return matched_text.substr(0, matched_text.size() - 1).contains(match->text) &&
         (!matched_text.ends_with(match->text) || !match->rule->pattern->source().contains('$'));
}

FreeTextWatch::FreeTextWatch(std::vector<JunkRule> forbidden_rules, bool checks_links, bool checks_citations)
    : rules(std::move(forbidden_rules)),
      dfa(collect_free_text_patterns(rules, checks_links, checks_citations), TextVariant::decoded,
          max_free_text_state_count),
      checks_markdown(checks_links || checks_citations),
      needs_context(std::ranges::any_of(rules, [](const JunkRule& rule) {
        const patterns::RegexAst& ast = rule.pattern->ast();
        return ast.has_lookaround || ast.has_non_boundary;
      })) {}

}  // namespace gatelang::runtime
