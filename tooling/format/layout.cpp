// Decides which blocks are expanded to multiple lines, and writes the tokens to a `LineBuffer` in one pass.

#include "format/layout.hpp"

#include <algorithm>

#include "format/bracket_analysis.hpp"
#include "format/line_buffer.hpp"

namespace gatelang::tooling::format {
namespace {

class LayoutWriter {
 public:
  explicit LayoutWriter(const std::vector<Token>& tokens) : tokens_(tokens), layouts_(analyze_brackets(tokens)) {}

  std::string write_file(std::string_view line_ending) {
    frames_.push_back({BracketLayout::clauses, true, 0});
    for (std::size_t index = 0; index + 1 < tokens_.size(); ++index) write_token(index);
    write_comments(tokens_.back(), 0, true);
    return buffer_.finish(line_ending);
  }

 private:
  /// The top level of the file, or an open bracket.
  struct Frame {
    BracketLayout layout;
    /// Whether its items and its closing bracket start new lines.
    bool is_expanded;
    /// The indentation level of its contents.
    std::size_t indent_level;
  };

  void write_token(std::size_t index) {
    const Token& token = tokens_[index];
    write_gap(index);
    const bool expands = is_opening_bracket(token) && should_expand(index);
    if (index > 0 && layouts_[index].line_break_count == 0) mark_column(index, expands);
    buffer_.write(token.text);
    if (is_closing_bracket(token)) frames_.pop_back();
    if (is_opening_bracket(token)) frames_.push_back({get_bracket_layout(token), expands, buffer_.indent_level() + 1});
  }

  /// Writes the comma, comments and whitespace that precede the token at `index`.
  void write_gap(std::size_t index) {
    const Token& token = tokens_[index];
    const TokenLayout& layout = layouts_[index];
    const Frame& frame = frames_.back();
    if (has_comma(index)) buffer_.write(",");
    if (!starts_line(index))
      return buffer_.write(std::string_view("  ").substr(0, static_cast<std::size_t>(layout.space_count)));
    const bool continues = frame.is_expanded && !layout.starts_item && !is_closing_bracket(token);
    const std::size_t indent_level = frame.indent_level + (continues ? 1 : 0);
    const bool between_items =
        frame.is_expanded && !continues && (index == 0 || !is_opening_bracket(tokens_[index - 1]));
    write_comments(token, indent_level, between_items);
    const bool preserves_blank_line = ends_in_comment_line(token) || (between_items && layout.starts_item);
    buffer_.start_line(is_closing_bracket(token) ? indent_level - 1 : indent_level,
                       layout.line_break_count > 1 && preserves_blank_line);
    line_item_ = layout.starts_item && frame.is_expanded ? token.started_node : nullptr;
  }

  /// A blank line after a comment is always preserved, because it detaches a `##` comment from the next item.
  static bool ends_in_comment_line(const Token& token) {
    return !token.comments.empty() && token.comments.back().line_break_count > 0;
  }

  void write_comments(const Token& token, std::size_t indent_level, bool preserves_blank_line) {
    for (const Comment& comment : token.comments) {
      if (comment.line_break_count == 0) {
        buffer_.write("  ");
        buffer_.add_mark(Column::comment, lang::NodeKind::file);
      } else {
        buffer_.start_line(indent_level, comment.line_break_count > 1 && preserves_blank_line);
        preserves_blank_line = true;
      }
      buffer_.write(comment.text);
    }
  }

  bool has_comma(std::size_t index) const {
    const Frame& frame = frames_.back();
    const TokenLayout& layout = layouts_[index];
    if (!frame.is_expanded) return layout.has_comma;
    if (is_closing_bracket(tokens_[index])) {
      return (frame.layout == BracketLayout::entries || frame.layout == BracketLayout::members) &&
             !is_opening_bracket(tokens_[index - 1]);
    }
    if (layout.previous_item == nullptr) return layout.has_comma;
    return needs_comma(frame.layout, true, *layout.previous_item, tokens_[index]);
  }

  bool starts_line(std::size_t index) const {
    const Frame& frame = frames_.back();
    const TokenLayout& layout = layouts_[index];
    if (layout.line_break_count > 0) return true;
    if (!frame.is_expanded || !(layout.starts_item || is_closing_bracket(tokens_[index]))) return false;
    if (frame.layout != BracketLayout::members || layout.previous_item == nullptr) return true;
    const auto needs_separate_line = [](const lang::Node& item) {
      return item.is(lang::NodeKind::record) || item.is(lang::NodeKind::list);
    };
    if (needs_separate_line(*layout.previous_item) || needs_separate_line(*tokens_[index].started_node)) return true;
    // The 2 columns are the space before the member and the comma after it.
    return !is_one_line(index, layout.item_end_index) ||
           buffer_.width() + compute_width(index, layout.item_end_index) + 2 > max_line_width;
  }

  bool is_one_line(std::size_t first, std::size_t last) const {
    return layouts_[first].start_line == layouts_[last].end_line;
  }
  std::size_t compute_width(std::size_t first, std::size_t last) const {
    return layouts_[last].end_column - layouts_[first].start_column;
  }

  bool should_expand(std::size_t opening_index) const {
    const Token& token = tokens_[opening_index];
    const std::size_t closing_index = layouts_[opening_index].closing_index;
    if (get_bracket_layout(token) == BracketLayout::preserved) return false;
    if (layouts_[opening_index].has_line_breaks) return true;
    // A list such as `[{ … }]` stays collapsed, and its element is expanded instead.
    const bool is_list = token.is("[");
    if (!is_one_line(opening_index, closing_index)) return !is_list;
    const bool has_single_element = is_list && token.owner->children.size() == 1;
    return closing_index > opening_index + 1 && !has_single_element && !token.in_operation &&
           !fits_on_line(opening_index);
  }

  /// Returns true if the block, and the tokens after it up to the next possible line break, fit on the current line.
  bool fits_on_line(std::size_t opening_index) const {
    const auto could_break_at = [&](std::size_t index) {
      const Token& token = tokens_[index];
      return layouts_[index].line_break_count > 0 || layouts_[index].starts_item || token.text.empty() ||
             token.is("{") || token.is("}") || token.is("[", lang::NodeKind::list) ||
             token.is("]", lang::NodeKind::list);
    };
    std::size_t last = layouts_[opening_index].closing_index;
    while (!could_break_at(last + 1)) ++last;
    const Frame& frame = frames_.back();
    const bool comma_follows =
        frame.is_expanded && (frame.layout == BracketLayout::entries || frame.layout == BracketLayout::members);
    return buffer_.width() + compute_width(opening_index, last) + (comma_follows ? 1 : 0) <= max_line_width;
  }

  /// Adds an alignment mark if the token at `index` starts an aligned column.
  void mark_column(std::size_t index, bool expands) {
    const Token& token = tokens_[index];
    const Token& left = tokens_[index - 1];
    const bool starts_examples =
        left.is("catches", lang::NodeKind::catches) || left.is("spares", lang::NodeKind::spares);
    if (starts_examples && layouts_[index - 1].line_break_count > 0)
      buffer_.add_mark(Column::value, lang::NodeKind::catches);
    if (line_item_ == nullptr || layouts_[index].starts_item) return;
    const bool belongs_to_item = token.owner == line_item_ || token.parent == line_item_;
    const bool starts_value = left.is(":") && left.owner == line_item_ && !line_item_->is(lang::NodeKind::entry) &&
                              !has_parameters(*line_item_);
    const bool starts_model =
        line_item_->is(lang::NodeKind::ladder_step) && belongs_to_item && token.owner->is(lang::NodeKind::string);
    const bool starts_body = token.is("{") && !expands && belongs_to_item && !left.is("=") &&
                             (line_item_->is(lang::NodeKind::set) || line_item_->is(lang::NodeKind::guard) ||
                              line_item_->is(lang::NodeKind::type_declaration));
    if (starts_value || starts_model || starts_body) buffer_.add_mark(Column::value, line_item_->kind);
    const bool starts_else = token.is("else", lang::NodeKind::else_clause) || token.is("else", lang::NodeKind::rule);
    const bool starts_setting = token.started_node != nullptr && token.started_node->is(lang::NodeKind::ladder_setting);
    if (belongs_to_item && (starts_else || starts_setting)) buffer_.add_mark(Column::tail, line_item_->kind);
  }

  const std::vector<Token>& tokens_;
  const std::vector<TokenLayout> layouts_;
  std::vector<Frame> frames_;
  LineBuffer buffer_;
  /// The item that starts the current line, or null.
  const lang::Node* line_item_ = nullptr;
};

}  // namespace

std::string format_tokens(const std::vector<Token>& tokens, std::string_view line_ending) {
  return LayoutWriter(tokens).write_file(line_ending);
}

}  // namespace gatelang::tooling::format
