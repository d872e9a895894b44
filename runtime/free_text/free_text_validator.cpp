#include "free_text/free_text_validator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "free_text/links.hpp"
#include "free_text/markdown_code.hpp"
#include "free_text/pattern_set.hpp"
#include "free_text/url_list.hpp"
#include "json/value_formatting.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

struct TextViolation {
  FailureKind kind;
  TextEdit edit;
  /// The pattern that matched. The matched text is never stored.
  const JunkRule* rule = nullptr;
  /// Otherwise, the URL or the id, and the source text of the list that lacks it.
  std::string_view subject = {};
  std::string_view list_source = {};

  std::string format_message() const {
    if (rule != nullptr) return fmt::format("the text must not contain a match of {}.{}", rule->list, rule->name);
    return fmt::format("the {} {} is not in {}", kind.builtin_code == FailureCode::unknown_link ? "link" : "citation",
                       format_preview(Value::string(subject)), list_source);
  }
};

struct TextViolations {
  std::vector<TextViolation> items;
  /// The removals of the brackets around the text of links.
  std::vector<TextEdit> bracket_edits;
  /// The spaces to insert after redaction markers that would otherwise start a link.
  std::vector<TextEdit> separator_edits;

  bool is_empty() const { return items.empty() && separator_edits.empty(); }
};

/// Finds the violations in successive versions of one string.
class ViolationFinder {
 public:
  ViolationFinder(const FreeTextSpec& spec, const StringValidation& validation)
      : spec_(spec), arena_(*validation.environment.arena), budget_(validation.environment.budget) {
    const Value* argument = validation.arguments.data();
    while (url_lists_.size() < spec.link_sources.size()) url_lists_.emplace_back(*argument++);
    for (const CitationSpec& citation : spec.citations) citation_indexes_.emplace_back(citation, *argument++, budget_);
  }

  /// The result is sorted by offset. A violation within another is omitted, unless it is a match or a citation.
  TextViolations find_violations(std::string_view text) {
    TextViolations violations;
    if (!url_lists_.empty() || !citation_indexes_.empty()) {
      violations = find_markdown_violations(text);
      // Code can only excuse a violation, so a text with none is never parsed.
      if (!violations.is_empty()) {
        if (const auto prose = overwrite_markdown_code(text, budget_, spec_.uses_fast_paths))
          violations = find_markdown_violations(arena_.copy_text(*prose));
      }
    }
    if (spec_.patterns) {
      std::vector<TextViolation> matches;
      for (const PatternMatch& match : spec_.patterns->find_matches(text, budget_))
        matches.push_back({{Gate::junk, match.rule->name}, {match.range, redaction_marker}, match.rule});
      violations.items.insert(violations.items.begin(), matches.begin(), matches.end());
    }
    std::ranges::stable_sort(violations.items, {}, [](const TextViolation& item) { return item.edit.range.begin; });
    std::vector<TextViolation> distinct;
    std::size_t covered_size = 0;
    for (const TextViolation& item : violations.items) {
      if (item.edit.range.end > covered_size || item.kind.builtin_code != FailureCode::unknown_link)
        distinct.push_back(item);
      covered_size = std::max(covered_size, item.edit.range.end);
    }
    violations.items = std::move(distinct);
    return violations;
  }

  /// From now on, the text may have redaction markers that the model did not write.
  void begin_redaction() { has_markers_ = true; }

 private:
  /// A marker before `:` or `(` reads as a link. Removing that link would lose the words after the marker.
  std::optional<TextEdit> find_marker_separator(std::string_view text, const Link& link) const {
    if (!has_markers_ || (link.kind != Link::Kind::definition && link.kind != Link::Kind::inline_link)) return {};
    const std::size_t end = (link.kind == Link::Kind::definition ? link.label.end : link.range.begin) + 1;
    if (!text.substr(0, end).ends_with(redaction_marker)) return {};
    return TextEdit{{end - 1, end}, "] "};
  }

  TextViolations find_markdown_violations(std::string_view text) {
    budget_.charge_bytes(text.size());
    const LinkSyntax syntax = find_link_syntax(text, arena_);
    budget_.charge(syntax.links.size() + syntax.brackets.size());
    TextViolations violations;
    std::unordered_set<std::string> removed_labels;
    for (const Link& link : syntax.links) {
      const std::size_t violation_count = violations.items.size();
      for (std::size_t index = 0; index < url_lists_.size(); ++index) {
        if (url_lists_[index].contains(link.target, budget_)) continue;
        if (const auto separator = find_marker_separator(text, link)) {
          violations.separator_edits.push_back(*separator);
          break;
        }
        const TextEdit edit{link.range, link.kind == Link::Kind::bare_url ? redaction_marker : ""};
        violations.items.push_back({FailureCode::unknown_link, edit, nullptr, link.target, spec_.link_sources[index]});
        if (link.kind == Link::Kind::inline_link && !link.label.empty())
          violations.bracket_edits.push_back({link.label});
        if (link.kind == Link::Kind::definition) removed_labels.insert(to_lower(link.label.slice(text)));
        break;
      }
      if (!link.ambiguous_suffix.empty() && violations.items.size() == violation_count)
        check_ambiguous_suffix(link, violations);
    }
    for (const TextRange brackets : syntax.brackets) {
      for (std::size_t index = 0; index < citation_indexes_.size(); ++index) {
        for (const auto& [id, removal] : citation_indexes_[index].find_unknown_ids(text, brackets, budget_)) {
          violations.items.push_back(
              {FailureCode::unknown_citation, {removal}, nullptr, id.slice(text), spec_.citations[index].source});
        }
      }
    }
    if (!removed_labels.empty()) unlink_references(text, syntax.brackets, removed_labels, violations.bracket_edits);
    return violations;
  }

  /// `link` is an allowed bare URL. Its redaction is an autolink, which ends before the suffix in every renderer.
  void check_ambiguous_suffix(const Link& link, TextViolations& violations) {
    const std::string_view target = arena_.copy_text(std::string(link.target).append(link.ambiguous_suffix));
    for (std::size_t index = 0; index < url_lists_.size(); ++index) {
      if (url_lists_[index].contains(target, budget_)) continue;
      const std::string_view replacement =
          link.target.starts_with("//") ? redaction_marker : arena_.copy_text(fmt::format("<{}>", link.target));
      violations.items.push_back(
          {FailureCode::unknown_link, {link.range, replacement}, nullptr, target, spec_.link_sources[index]});
      return;
    }
  }

  /// Reduces `[text][label]` and `[label][]` to their text if the label's definition is removed. `[1][2]` is a pair of
  /// citations, and stays.
  static void unlink_references(std::string_view text, const std::vector<TextRange>& brackets,
                                const std::unordered_set<std::string>& labels, std::vector<TextEdit>& edits) {
    const auto get_content = [&](TextRange range) { return TextRange{range.begin + 1, range.end - 1}.slice(text); };
    for (std::size_t index = 1; index < brackets.size(); ++index) {
      const TextRange first = brackets[index - 1];
      const TextRange second = brackets[index];
      if (first.end != second.begin || std::ranges::all_of(get_content(first), ascii::is_digit)) continue;
      if (!labels.contains(to_lower(get_content(get_content(second).empty() ? first : second)))) continue;
      const bool is_image = text.substr(0, first.begin).ends_with('!');
      edits.push_back({{first.begin - (is_image ? 1 : 0), first.begin + 1}});
      edits.push_back({{first.end - 1, second.end}});
    }
  }

  const FreeTextSpec& spec_;
  Arena& arena_;
  Budget& budget_;
  std::vector<UrlList> url_lists_;
  std::vector<CitationIndex> citation_indexes_;
  bool has_markers_ = false;
};

class FreeTextValidator final : public StringValidator {
 public:
  explicit FreeTextValidator(FreeTextSpec spec) : spec_(std::move(spec)) {}

  bool validate_string(const StringValidation& validation) const override {
    ViolationFinder finder(spec_, validation);
    TextViolations violations = finder.find_violations(validation.text.text());
    if (violations.items.empty()) return true;
    const TextViolation first = violations.items.front();
    if (!validation.has_flag(ValidationFlags::redact)) return validation.fail(first.kind, first.format_message());

    // A removal can join two halves into a new violation. The limit keeps nested halves from taking quadratic time.
    constexpr int max_pass_count = 8;
    Arena& arena = *validation.environment.arena;
    std::string_view text = validation.text.text();
    std::vector<TextViolation> redacted;
    finder.begin_redaction();
    for (int pass = 0; pass < max_pass_count && !violations.is_empty(); ++pass) {
      std::vector<TextEdit> edits = std::move(violations.bracket_edits);
      edits.append_range(violations.separator_edits);
      for (const TextViolation& violation : violations.items) edits.push_back(violation.edit);
      redacted.insert(redacted.end(), violations.items.begin(), violations.items.end());
      text = arena.copy_text(apply_edits(text, std::move(edits)));
      violations = finder.find_violations(text);
    }
    if (!violations.is_empty() || is_blank(text)) {
      const std::string reason =
          is_blank(text) ? "leaves no text" : fmt::format("leaves a violation after {} passes", max_pass_count);
      return validation.fail(first.kind, fmt::format("{}, and redaction {}", first.format_message(), reason));
    }
    for (const TextViolation& violation : redacted) {
      const auto make_value = [&](std::string_view part) {
        return part.empty() ? Value() : Value::string(arena.copy_text(part));
      };
      validation.record_finding(violation.kind, Action::redacted, make_value(violation.subject),
                                make_value(violation.edit.replacement), violation.format_message());
    }
    validation.text = Value::string(text);
    return true;
  }

 private:
  FreeTextSpec spec_;
};

}  // namespace

std::shared_ptr<const StringValidator> make_free_text_validator(FreeTextSpec spec) {
  return std::make_shared<const FreeTextValidator>(std::move(spec));
}

}  // namespace gatelang::runtime
