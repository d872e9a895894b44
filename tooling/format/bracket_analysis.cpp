#include "format/bracket_analysis.hpp"

#include <algorithm>

#include "text/utf8.hpp"

namespace gatelang::tooling::format {
namespace {

class BracketAnalyzer {
 public:
  explicit BracketAnalyzer(const std::vector<Token>& tokens) : tokens_(tokens), layouts_(tokens.size()) {}

  std::vector<TokenLayout> analyze() {
    open_brackets_.push_back({BracketLayout::clauses, tokens_.back().owner, 0});
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      if (index > 0) compute_separator(index);
      update_nesting(index);
      compute_extent(index);
    }
    return std::move(layouts_);
  }

 private:
  struct Bracket {
    BracketLayout layout;
    const lang::Node* owner;
    std::size_t opening_index;
    /// The first token of the most recent item.
    const Token* last_item_start = nullptr;
  };

  void compute_separator(std::size_t index) {
    const Token& left = tokens_[index - 1];
    const Token& token = tokens_[index];
    TokenLayout& layout = layouts_[index];
    layout.has_comma = token.follows_comma && !is_closing_bracket(token);
    layout.space_count = omits_space(left, token) ? 0 : 1;
    layout.line_break_count = !token.comments.empty() || preserves_line_break(left, token) ? token.line_break_count : 0;
  }

  void update_nesting(std::size_t index) {
    const Token& token = tokens_[index];
    Bracket& bracket = open_brackets_.back();
    if (is_closing_bracket(token)) {
      end_item(bracket, index);
      layouts_[bracket.opening_index].closing_index = index;
      open_brackets_.pop_back();
    } else if (bracket.layout != BracketLayout::preserved && token.parent == bracket.owner) {
      start_item(bracket, index);
    }
    if (is_opening_bracket(token)) open_brackets_.push_back({get_bracket_layout(token), token.owner, index});
  }

  void start_item(Bracket& bracket, std::size_t index) {
    const Token& token = tokens_[index];
    TokenLayout& layout = layouts_[index];
    layout.starts_item = true;
    layout.line_break_count = token.line_break_count;
    if (bracket.last_item_start != nullptr) {
      layout.previous_item = bracket.last_item_start->started_node;
      layout.has_comma = needs_comma(bracket.layout, false, *layout.previous_item, token);
      layout.space_count = layout.has_comma ? 1 : 2;
    }
    end_item(bracket, index);
    bracket.last_item_start = &token;
  }

  void end_item(const Bracket& bracket, std::size_t next_index) {
    if (layouts_[next_index].line_break_count > 0) layouts_[bracket.opening_index].has_line_breaks = true;
    if (bracket.last_item_start != nullptr)
      layouts_[static_cast<std::size_t>(bracket.last_item_start - tokens_.data())].item_end_index = next_index - 1;
  }

  void compute_extent(std::size_t index) {
    const TokenLayout previous = index > 0 ? layouts_[index - 1] : TokenLayout();
    TokenLayout& layout = layouts_[index];
    layout.start_column =
        previous.end_column + static_cast<std::size_t>(layout.space_count) + (layout.has_comma ? 1 : 0);
    layout.end_column = layout.start_column + runtime::count_code_points(tokens_[index].text);
    layout.start_line = previous.end_line + (layout.line_break_count > 0 ? 1 : 0);
    layout.end_line = layout.start_line + static_cast<std::size_t>(std::ranges::count(tokens_[index].text, '\n'));
  }

  const std::vector<Token>& tokens_;
  std::vector<TokenLayout> layouts_;
  std::vector<Bracket> open_brackets_;
};

}  // namespace

std::vector<TokenLayout> analyze_brackets(const std::vector<Token>& tokens) {
  return BracketAnalyzer(tokens).analyze();
}

}  // namespace gatelang::tooling::format
