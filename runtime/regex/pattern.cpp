#include "regex/pattern.hpp"

#include "regex/ast.hpp"
#include "regex/backtracker.hpp"
#include "regex/direct_matcher.hpp"
#include "regex/engine.hpp"

namespace gatelang::runtime {

struct Pattern::State {
  State(std::string_view original, std::string_view original_flags)
      : ast(patterns::parse_pattern(original, original_flags, patterns::SyntaxMode::tolerant)),
        direct(patterns::DirectMatcher::try_compile(ast)),
        source(original),
        flags(original_flags) {
    if (!direct || !direct->is_anchored()) engine.emplace(ast);
  }

  std::optional<std::string_view> search(std::string_view text, bool needs_match_text, Budget& budget) const {
    budget.charge_bytes(text.size());
    if (direct) {
      const std::size_t length = direct->match(text);
      if (length != patterns::DirectMatcher::no_match) return std::string_view(text.data(), length);
    }
    return engine ? engine->search(text, needs_match_text, budget) : std::nullopt;
  }

  patterns::RegexAst ast;
  std::unique_ptr<patterns::DirectMatcher> direct;
  std::optional<patterns::Engine> engine;
  std::optional<patterns::Backtracker> extractor;
  std::string source;
  std::string flags;
};

Pattern::Pattern(std::string_view source, std::string_view flags, PatternUse use)
    : state_(std::make_unique<State>(source, flags)) {
  if (use == PatternUse::extract)
    state_->extractor.emplace(patterns::parse_pattern(source, flags, patterns::SyntaxMode::tolerant, true), use);
}

Pattern::~Pattern() = default;

bool Pattern::is_strictly_valid(std::string_view source) {
  try {
    patterns::parse_pattern(source, "u", patterns::SyntaxMode::strict);
    return true;
  } catch (const PatternError&) {
    return false;
  }
}

bool Pattern::test(std::string_view text, Budget& budget) const {
  return state_->search(text, false, budget).has_value();
}

bool Pattern::test_without_fast_paths(std::string_view text, Budget& budget) const {
  budget.charge_bytes(text.size());
  if (state_->engine) return state_->engine->search(text, false, budget).has_value();
  return patterns::Engine(state_->ast).search(text, false, budget).has_value();
}

std::optional<std::string_view> Pattern::find(std::string_view text, Budget& budget) const {
  return state_->search(text, true, budget);
}

std::optional<std::string_view> Pattern::find_from(std::string_view text, std::size_t offset, Budget& budget) const {
  // A pattern with no engine is anchored at the start of the text.
  if (!state_->engine) return offset == 0 ? find(text, budget) : std::nullopt;
  return state_->engine->search_from(text, offset, budget);
}

void Pattern::for_each_match(std::string_view text, Budget& budget, const MatchVisitor& visit) const {
  // Repeated RE2 searches can take quadratic time, and are slow with groups, so RE2 only rules out a text with no
  // match.
  if (test(text, budget)) state_->extractor->for_each_match(text, budget, visit);
}

std::size_t Pattern::get_group_count() const { return state_->extractor->get_group_count(); }

const std::string& Pattern::source() const { return state_->source; }
const std::string& Pattern::flags() const { return state_->flags; }
const patterns::RegexAst& Pattern::ast() const { return state_->ast; }

}  // namespace gatelang::runtime
