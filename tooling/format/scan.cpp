// Tokenizes the source while traversing its syntax tree. The tree resolves lexical ambiguities, such as whether `/` is
// a division or starts a pattern.

#include "format/scan.hpp"

#include "syntax/tokens.hpp"

namespace gatelang::tooling::format {
namespace {

struct simple_token
    : lang::grammar::sor<lang::grammar::identifier, lang::grammar::bare_number, lang::grammar::bare_pattern,
                         lang::grammar::literal<"..">, lang::grammar::literal<"=>">, lang::grammar::pegtl::any> {};

class Scanner {
 public:
  explicit Scanner(const lang::Source& source)
      : text_(source.text()),
        input_(text_.data(), text_.size(), ""),
        builder_(source, false, 0, arena_, diagnostics_) {}

  std::vector<Token> scan_tokens(const lang::Node& file) {
    next_token_.line_break_count = 1;
    read_gap();
    scan_node(file, false);
    next_token_.owner = &file;
    tokens_.push_back(std::move(next_token_));
    return std::move(tokens_);
  }

 private:
  std::size_t offset() const { return static_cast<std::size_t>(input_.current() - text_.data()); }

  void scan_node(const lang::Node& node, bool in_operation) {
    in_operation = in_operation || is_operation(node);
    // A template string is one token, including its interpolations.
    for (const lang::Node* child :
         node.is(lang::NodeKind::template_string) ? decltype(node.children)() : node.children) {
      read_until(child->begin, node, in_operation);
      if (next_token_.started_node == nullptr && offset() == child->begin) {
        next_token_.started_node = child;
        next_token_.parent = &node;
      }
      scan_node(*child, in_operation);
    }
    read_until(node.end, node, in_operation);
  }

  static bool is_operation(const lang::Node& node) {
    return node.is(lang::NodeKind::unary) || node.is(lang::NodeKind::chain) || node.is(lang::NodeKind::conditional) ||
           node.is(lang::NodeKind::member) || node.is(lang::NodeKind::index) || node.is(lang::NodeKind::call);
  }

  void read_until(std::size_t end, const lang::Node& owner, bool in_operation) {
    while (offset() < end) {
      const std::size_t start = offset();
      next_token_.text = text_.substr(start, find_token_end(owner) - start);
      next_token_.owner = &owner;
      next_token_.in_operation = in_operation;
      input_.iterator() = next_token_.text.data() + next_token_.text.size();
      tokens_.push_back(std::exchange(next_token_, {}));
      read_gap();
    }
  }

  std::size_t find_token_end(const lang::Node& owner) {
    const char first = input_.peek_char();
    // An operator such as `not in` is one node, but a token for each word.
    const bool is_symbol = owner.is(lang::NodeKind::operator_) && (first < 'a' || first > 'z');
    if (is_symbol || owner.is(lang::NodeKind::question) || first == '-') return owner.end;
    if (owner.is(lang::NodeKind::spread)) return offset() + std::string_view("...").size();
    if (owner.is(lang::NodeKind::template_string) && first == '"') return owner.last().end + 1;
    const lang::SyntaxTreeBuilder::Checkpoint mark = builder_.make_checkpoint(input_.current());
    if (lang::grammar::match_rule<lang::grammar::string_literal>(input_, builder_)) {
      const std::size_t end = builder_.top().end;
      builder_.rewind(mark);
      return end;
    }
    lang::grammar::match_rule<simple_token>(input_, builder_);
    return offset();
  }

  void read_gap() {
    read_whitespace();
    if (!lang::grammar::match_rule<lang::grammar::one<','>>(input_, builder_)) return;
    next_token_.follows_comma = true;
    // The output attaches the comma to the previous token, and a comment on the comma's line moves with it.
    const int breaks_before_comma = std::exchange(next_token_.line_break_count, 0);
    const std::size_t comment_count = next_token_.comments.size();
    read_whitespace();
    if (next_token_.comments.size() == comment_count)
      next_token_.line_break_count = std::max(next_token_.line_break_count, breaks_before_comma);
    if (comment_count > 0 && next_token_.comments.size() > comment_count)
      next_token_.comments[comment_count].line_break_count = 1;
  }

  void read_whitespace() {
    const std::size_t start = offset();
    lang::grammar::match_rule<lang::grammar::white_space>(input_, builder_);
    for (std::string_view remaining = text_.substr(start, offset() - start); !remaining.empty();) {
      const std::string_view segment = remaining.substr(0, remaining.starts_with('#') ? remaining.find('\n') : 1);
      remaining.remove_prefix(segment.size());
      if (segment == "\n") next_token_.line_break_count = std::min(next_token_.line_break_count + 1, 2);
      if (!segment.starts_with('#')) continue;
      next_token_.comments.push_back(
          {segment.substr(0, segment.find_last_not_of(" \t\r") + 1), std::exchange(next_token_.line_break_count, 0)});
    }
  }

  std::string_view text_;
  lang::grammar::Input input_;
  runtime::Arena arena_;
  lang::DiagnosticSink diagnostics_;
  lang::SyntaxTreeBuilder builder_;
  std::vector<Token> tokens_;
  Token next_token_;
};

}  // namespace

std::vector<Token> scan_tokens(const lang::Source& source, const lang::Node& file) {
  return Scanner(source).scan_tokens(file);
}

}  // namespace gatelang::tooling::format
