// Parses and applies `# allow(name, name) reason` comments, at the end of a line or directly above it.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "format/scan.hpp"
#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

lang::Span trim_span(lang::Span span) {
  const auto is_whitespace = [](char character) { return character == ' ' || character == '\t' || character == '\r'; };
  while (span.begin < span.end && is_whitespace(span.text().front())) ++span.begin;
  while (span.begin < span.end && is_whitespace(span.text().back())) --span.end;
  return span;
}

class SuppressionSet {
 public:
  explicit SuppressionSet(LintContext& context) : context_(context) {
    for (const lang::ParsedFile& file : context.unit.files) {
      if (context.linted_sources.contains(file.source)) read_file(file);
    }
  }

  void apply() {
    std::erase_if(context_.warnings, [&](const lang::CompileError& warning) {
      const auto suppression = suppressions_.find({warning.span.source, warning.span.line(), warning.code});
      if (suppression != suppressions_.end()) suppression->second.is_used = true;
      return suppression != suppressions_.end();
    });
    for (const auto& [key, suppression] : suppressions_) {
      if (!suppression.is_used && can_detect_unused(suppression.name)) report_unused(suppression.name);
    }
  }

 private:
  struct Suppression {
    lang::Span name;
    bool is_used = false;
  };

  void read_file(const lang::ParsedFile& file) {
    const auto make_span = [&](std::string_view text) {
      const auto begin = static_cast<std::uint32_t>(text.data() - file.source->text().data());
      return lang::Span{file.source, begin, begin + static_cast<std::uint32_t>(text.size())};
    };
    const std::vector<format::Token> tokens = format::scan_tokens(*file.source, *file.syntax);
    for (const format::Token& token : tokens) {
      for (const format::Comment& comment : token.comments) {
        const bool follows_code = comment.line_break_count == 0 && &token != tokens.data();
        read_comment(make_span(comment.text),
                     make_span(follows_code || token.text.empty() ? comment.text : token.text).line());
      }
    }
  }

  void read_comment(lang::Span comment, std::uint32_t code_line) {
    constexpr std::string_view opening = "allow(";
    const lang::Span content = trim_span({comment.source, comment.begin + 1, comment.end});
    if (!content.text().starts_with(opening)) return;
    const std::size_t closing_offset = content.text().find(')');
    if (closing_offset == std::string_view::npos)
      return report_malformed(content, "this `allow` has no `)`", "write `# allow(name)`");
    for (std::size_t name_begin = opening.size(); name_begin <= closing_offset;) {
      const std::size_t name_end = content.text().find_first_of(",)", name_begin);
      read_name(trim_span({content.source, content.begin + static_cast<std::uint32_t>(name_begin),
                           content.begin + static_cast<std::uint32_t>(name_end)}),
                code_line);
      name_begin = name_end + 1;
    }
  }

  void read_name(lang::Span name, std::uint32_t code_line) {
    lang::NameSuggester suggester(name.text());
    std::string known_names;
    for (const std::string_view check : lints::suppressible) {
      if (check == name.text()) {
        if (!suppressions_.emplace(std::tuple(name.source, code_line, check), Suppression{name}).second)
          report_unused(name);
        return;
      }
      suggester.add_candidate(check);
      known_names += fmt::format("{}{}", known_names.empty() ? "the names are " : ", ", check);
    }
    report_malformed(name, fmt::format("unknown check {} in `allow`", lang::quote_code(name.text())),
                     suggester.format_hint(known_names));
  }

  /// In a library, the other checks depend on the importing guards, so their suppressions may be used there.
  bool can_detect_unused(lang::Span name) const {
    return !context_.is_library || name.text() == lints::no_spares || name.text() == lints::idle_rule;
  }

  void report_malformed(lang::Span span, std::string message, std::string hint) {
    if (lang::is_in_main_file(context_.unit, span))
      context_.report(lints::bad_allow, span, std::move(message), std::move(hint));
  }

  void report_unused(lang::Span name) {
    if (!lang::is_in_main_file(context_.unit, name)) return;
    context_.report(lints::needless_allow, name,
                    fmt::format("this `allow` is unused: the line has no {} warning", lang::quote_code(name.text())),
                    "remove it, or move it to the end of the reported line or directly above it");
  }

  LintContext& context_;
  std::map<std::tuple<const lang::Source*, std::uint32_t, std::string_view>, Suppression> suppressions_;
};

}  // namespace

void apply_suppressions(LintContext& context) { SuppressionSet(context).apply(); }

}  // namespace gatelang::tooling
