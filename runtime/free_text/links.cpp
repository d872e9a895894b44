#include "free_text/links.hpp"

#include <algorithm>
#include <bitset>
#include <optional>
#include <string>
#include <utility>

#include "free_text/byte_search.hpp"
#include "free_text/escapes.hpp"
#include "free_text/html_tags.hpp"

namespace gatelang::runtime {
namespace {

/// An HTML attribute that holds a URL. If its name is also a common word, it counts only after the opening of `tag`.
struct UrlAttribute {
  std::string_view name;
  std::string_view tag = {};
};
constexpr UrlAttribute url_attributes[] = {
    {"href"},
    {"src"},
    {"srcset"},
    {"srcdoc"},
    {"formaction"},
    {"background"},
    {"ping", "a"},
    {"action", "form"},
    {"poster", "video"},
    {"data", "object"},
    {"content", "meta"},
};

/// Space between the parts of a link. After a line break it may include the markers of block quotes.
std::size_t skip_link_space(std::string_view text, std::size_t offset) {
  offset = skip_forward(text, offset, is_space_or_tab);
  if (!is_line_break(ascii::get_byte(text, offset))) return offset;
  return skip_forward(text, offset, [](char byte) { return ascii::is_space(byte) || byte == '>'; });
}

/// Returns the offset of the first of `delimiters` that has no backslash before it, or `text.size()`.
std::size_t find_unescaped(std::string_view text, std::size_t offset, std::string_view delimiters) {
  for (; offset < text.size() && !ascii::is_one_of(text[offset], delimiters); ++offset) {
    if (text[offset] == '\\') ++offset;
  }
  return std::min(offset, text.size());
}

/// The destination and the optional title that follow `](` or `]:`.
struct LinkTail {
  TextRange destination;
  std::size_t destination_end;
  /// The end of the title, or else `destination_end`.
  std::size_t end;
};

LinkTail parse_link_tail(std::string_view text, std::size_t offset) {
  offset = skip_link_space(text, offset);
  LinkTail tail{{offset, offset}, offset, offset};
  const std::size_t angle =
      ascii::get_byte(text, offset) == '<' ? find_unescaped(text, offset + 1, "<>\n") : text.size();
  if (ascii::get_byte(text, angle) == '>') {
    tail = {{offset + 1, angle}, angle + 1, angle + 1};
  } else {
    // The limit keeps the scan linear. A destination that reaches it is still reported.
    constexpr int max_depth = 32;
    for (int depth = 0; offset < text.size() && !ascii::is_space(text[offset]) && depth <= max_depth; ++offset) {
      if (text[offset] == '(') ++depth;
      if (text[offset] == ')' && --depth < 0) break;
      if (text[offset] == '\\' && is_ascii_punctuation(ascii::get_byte(text, offset + 1))) ++offset;
    }
    tail.destination.end = tail.destination_end = tail.end = offset;
  }
  const std::size_t title = skip_link_space(text, tail.end);
  const char opener = ascii::get_byte(text, title);
  if (title > tail.end && ascii::is_one_of(opener, "\"'(")) {
    const std::size_t closer = find_unescaped(text, title + 1, opener == '(' ? "()" : text.substr(title, 1));
    if (ascii::get_byte(text, closer) == (opener == '(' ? ')' : opener)) tail.end = closer + 1;
  }
  return tail;
}

/// Removes the punctuation that ends the sentence around a bare URL, and closing brackets that it does not open.
std::string_view trim_bare_url(std::string_view url) {
  auto surplus = std::ranges::count(url, ')') - std::ranges::count(url, '(');
  while (!url.empty() && (ascii::is_one_of(url.back(), "?!.,:;*'\"]") || (url.back() == ')' && surplus-- > 0)))
    url.remove_suffix(1);
  return url;
}

/// Returns the text that linkify appends to the path of a bare URL. `rest` follows the URL, and starts with
/// `punctuation_size` bytes of punctuation, after which is a space, a `<` or the end of an inline link's text.
std::string_view find_ambiguous_suffix(std::string_view rest, std::size_t punctuation_size) {
  std::size_t size = 0;
  while (size < punctuation_size) {
    const char byte = rest[size];
    std::size_t end = size + 1;
    if (byte == '!') end = skip_forward(rest, end, [](char next) { return next == '!'; });
    if (byte == '"' || byte == '\'') {
      // A pair of quotes may enclose anything but a space.
      constexpr std::size_t max_quoted_size = 512;
      const std::size_t closer = skip_forward(rest.substr(0, end + max_quoted_size), end,
                                              [&](char next) { return next != byte && !ascii::is_space(next); });
      if (closer == end || ascii::get_byte(rest, closer) != byte) break;
      end = closer + 1;
    } else if (byte != ':' && byte != '*') {
      const bool is_repeated = ascii::is_one_of(byte, ".?") && ascii::get_byte(rest, end) == byte;
      if (byte == ')' || byte == ']' || is_repeated || end == rest.size() || ascii::is_space(rest[end])) break;
    }
    size = end;
  }
  return rest.substr(0, size);
}

class LinkScanner {
 public:
  LinkScanner(std::string_view text, Arena& arena) : text_(text), arena_(arena), tags_(text) {}

  LinkSyntax scan_text() && {
    for (std::size_t offset = 0;
         (offset = find_any_byte<'[', ']', '<', '=', '/', '@', '.'>(text_, offset)) < text_.size(); ++offset) {
      switch (text_[offset]) {
        case '.':
          // Most periods end a sentence.
          if (offset >= std::max<std::size_t>(url_end_, 1) && ascii::to_lower(text_[offset - 1]) == 'w')
            scan_bare_url(offset);
          break;
        case '[': scan_opening_bracket(offset); break;
        case ']': scan_closing_bracket(offset); break;
        case '<': scan_angle_bracket(offset); break;
        case '=': scan_attribute(offset); break;
        default:
          if (offset >= url_end_) scan_bare_url(offset);
      }
    }
    return std::move(syntax_);
  }

 private:
  char get_byte(std::size_t offset) const { return ascii::get_byte(text_, offset); }

  void add_link(Link link, EscapeSyntax syntax) {
    if (const auto decoded = DecodedText::decode(link.target, syntax)) link.target = arena_.copy_text(decoded->text());
    syntax_.links.push_back(link);
  }

  void scan_opening_bracket(std::size_t offset) {
    innermost_opener_ = offset;
    if (is_escaped(text_, offset)) return;
    openers_.push_back(offset);
    label_opener_ = offset;
  }

  void scan_closing_bracket(std::size_t offset) {
    const auto innermost = std::exchange(innermost_opener_, std::nullopt);
    if (!is_escaped(text_, offset)) {
      std::optional<std::size_t> opener;
      if (!openers_.empty()) {
        opener = openers_.back();
        openers_.pop_back();
      }
      const auto label_opener = std::exchange(label_opener_, std::nullopt);
      if (get_byte(offset + 1) == '(' && scan_inline_link(opener, offset, opener && opener == innermost)) return;
      if (get_byte(offset + 1) == ':' && label_opener) scan_definition(*label_opener, offset);
    }
    if (innermost) syntax_.brackets.push_back({*innermost, offset + 1});
  }

  /// Returns the end of the inline link whose text ends at `closer`, or `std::nullopt` if prose follows, as in
  /// `[1](see below)`.
  std::optional<std::size_t> find_inline_link_end(const LinkTail& tail) const {
    if (const std::size_t next = skip_link_space(text_, tail.end); get_byte(next) == ')') return next + 1;
    const std::size_t next = skip_link_space(text_, tail.destination_end);
    const bool is_prose = next > tail.destination_end && ascii::is_alphanumeric(get_byte(next));
    return is_prose ? std::nullopt : std::optional(tail.destination_end);
  }

  bool scan_inline_link(std::optional<std::size_t> opener, std::size_t closer, bool is_innermost) {
    const LinkTail tail = parse_link_tail(text_, closer + 2);
    const auto end = find_inline_link_end(tail);
    if (!end) return false;
    TextRange label;
    if (opener) label = {*opener - (*opener > 0 && text_[*opener - 1] == '!' ? 1 : 0), *opener + 1};
    add_link({Link::Kind::inline_link, tail.destination.slice(text_), {closer, *end}, label}, EscapeSyntax::markdown);
    // Unless every renderer reads a link here, the destination is also scanned as a bare URL.
    if (is_innermost && *end > tail.destination_end && has_plain_label({*opener, closer}))
      url_end_ = std::max(url_end_, tail.destination_end);
    return true;
  }

  bool has_plain_label(TextRange range) const {
    const std::string_view label = range.slice(text_);
    return std::ranges::none_of(
               label, [](char byte) { return byte == '<' || byte == '>' || byte == '|' || is_line_break(byte); }) &&
           std::ranges::count(label, '`') % 2 == 0;
  }

  void scan_definition(std::size_t opener, std::size_t closer) {
    const std::size_t line_start =
        skip_backward(text_, opener, [](char byte) { return ascii::is_one_of(byte, " \t>-+*.)0123456789"); });
    const bool follows_footnote = text_.substr(0, line_start).ends_with("]:");
    if (line_start > 0 && !is_line_break(text_[line_start - 1]) && !follows_footnote &&
        text_.substr(0, line_start) != "\uFEFF")
      return;
    const LinkTail tail = parse_link_tail(text_, closer + 2);
    const auto ends_line = [&](std::size_t offset) {
      offset = skip_forward(text_, offset, is_space_or_tab);
      return offset == text_.size() || is_line_break(text_[offset]);
    };
    const char next = get_byte(skip_link_space(text_, tail.destination_end));
    if (tail.destination_end == tail.destination.begin ||
        (!ends_line(tail.destination_end) && ascii::is_alphanumeric(next)))
      return;
    const std::size_t end = ends_line(tail.end) ? tail.end : tail.destination_end;
    add_link({Link::Kind::definition, tail.destination.slice(text_), {opener, end}, {opener + 1, closer}},
             EscapeSyntax::markdown);
  }

  void scan_angle_bracket(std::size_t offset) {
    const std::size_t name_end = skip_forward(text_, offset + 1, ascii::is_alphanumeric);
    const std::size_t end = skip_forward(text_, name_end, [](char byte) {
      return static_cast<unsigned char>(byte) > ' ' && byte != '<' && byte != '>';
    });
    const std::string_view content = TextRange{offset + 1, end}.slice(text_);
    const std::string_view scheme = ascii::take_while(
        content, [](char byte) { return ascii::is_alphanumeric(byte) || ascii::is_one_of(byte, "+.-"); });
    const bool has_scheme = scheme.size() >= 2 && ascii::get_byte(content, scheme.size()) == ':';
    if (get_byte(end) == '>' && (has_scheme || content.contains('@'))) {
      const std::string_view target = has_scheme ? content : arena_.copy_text("mailto:" + std::string(content));
      syntax_.links.push_back({Link::Kind::bare_url, target, {offset, end + 1}});
      if (!is_escaped(text_, offset)) url_end_ = std::max(url_end_, end);
    }
    tags_.scan_angle_bracket(offset);
    if (!ascii::is_letter(get_byte(offset + 1))) return;
    const std::string_view name = TextRange{offset + 1, name_end}.slice(text_);
    for (std::size_t index = 0; index < std::size(url_attributes); ++index) {
      const std::string_view tag = url_attributes[index].tag;
      if (tag.empty() || ascii::equals_ignoring_case(tag, name)) active_attributes_.set(index);
    }
  }

  /// A browser continues an unclosed tag into the following blocks, so an attribute counts anywhere after a tag opens.
  void scan_attribute(std::size_t equals) {
    if (active_attributes_.none() || equals < std::max(url_end_, attribute_end_)) return;
    const auto is_space = [](char byte) { return ascii::is_space(byte) || byte == '\f'; };
    const std::size_t name_end = skip_backward(text_, equals, [&](char byte) { return is_space(byte) || byte == '>'; });
    const std::size_t name_begin = skip_backward(text_, name_end, ascii::is_letter);
    const auto* attribute = std::ranges::find_if(url_attributes, [&](const UrlAttribute& candidate) {
      return ascii::equals_ignoring_case(candidate.name, TextRange{name_begin, name_end}.slice(text_));
    });
    if (attribute == std::end(url_attributes) || !active_attributes_[attribute - url_attributes]) return;
    const std::size_t begin = skip_forward(text_, equals + 1, is_space);
    const char quote = get_byte(begin);
    const std::size_t closer = quote == '"' || quote == '\'' ? text_.find(quote, begin + 1) : std::string_view::npos;
    const bool is_quoted = closer != std::string_view::npos;
    const TextRange value =
        is_quoted
            ? TextRange{begin + 1, closer}
            : TextRange{begin, skip_forward(text_, begin, [&](char byte) { return !is_space(byte) && byte != '>'; })};
    const TextRange range{skip_backward(text_, name_begin, is_space_or_tab), value.end + (is_quoted ? 1 : 0)};
    add_link({Link::Kind::attribute, value.slice(text_), range}, EscapeSyntax::html);
    attribute_end_ = value.end;
    // Unless every renderer reads a tag here, the value is also scanned as a bare URL.
    if (tags_.is_in_unambiguous_tag(equals)) url_end_ = value.end;
  }

  /// `offset` is that of a `/`, a `.` or an `@`.
  void scan_bare_url(std::size_t offset) {
    if (text_[offset] == '@') return scan_email_address(offset);
    const char next = get_byte(offset + 1);
    if (text_[offset] == '.') {
      if (offset >= 3 && ascii::equals_ignoring_case(text_.substr(offset - 3, 3), "www") && next != '\0' &&
          !ascii::is_space(next))
        add_bare_url(offset - 3, offset + 1, "http://");
    } else if (next == '/' && offset > 1 && text_[offset - 1] == ':' && ascii::is_alphanumeric(text_[offset - 2])) {
      add_bare_url(skip_backward(text_, offset - 1, ascii::is_alphanumeric), offset + 2, {});
    } else if (next == '/' && has_domain_at(offset + 2)) {
      add_bare_url(offset, offset + 2, {});
    }
  }

  static bool is_label_byte(char byte) { return ascii::is_word_byte(byte) || byte == '-' || (byte & 0x80) != 0; }

  bool has_domain_at(std::size_t offset) const {
    const std::size_t dot = skip_forward(text_, offset, is_label_byte);
    return dot > offset && get_byte(dot) == '.' && is_label_byte(get_byte(dot + 1));
  }

  /// A bare URL extends to the next space or `<`, as in GitHub's dialect, or to the end of an inline link's text.
  void add_bare_url(std::size_t begin, std::size_t end, std::string_view implied_scheme) {
    const std::size_t host_begin = end;
    for (; end < text_.size() && !ascii::is_space(text_[end]) && text_[end] != '<'; ++end) {
      if (text_[end] == ']' && get_byte(end + 1) == '(' && find_inline_link_end(parse_link_tail(text_, end + 2))) break;
    }
    const std::string_view url = trim_bare_url(TextRange{begin, end}.slice(text_));
    if (begin + url.size() <= host_begin) return;
    const std::string_view target =
        implied_scheme.empty() ? url : arena_.copy_text(std::string(implied_scheme).append(url));
    const TextRange punctuation{begin + url.size(), end};
    std::string_view suffix;
    if (!punctuation.empty() &&
        std::ranges::any_of(TextRange{host_begin, punctuation.begin}.slice(text_),
                            [](char byte) { return byte == '/' || byte == '?' || byte == '#'; }))
      suffix = find_ambiguous_suffix(text_.substr(punctuation.begin), punctuation.end - punctuation.begin);
    // markdown-it leaves the final asterisks to emphasis, except after an `<a>` that is not closed.
    while (suffix.ends_with('*') && !tags_.has_open_anchor()) suffix.remove_suffix(1);
    syntax_.links.push_back({Link::Kind::bare_url, target, {begin, punctuation.begin}, {}, suffix});
    url_end_ = end;
  }

  void scan_email_address(std::size_t at_sign) {
    std::size_t begin = skip_backward(
        text_, at_sign, [](char byte) { return ascii::is_word_byte(byte) || ascii::is_one_of(byte, ".+-"); });
    const bool has_local_part = begin < at_sign || (at_sign > 0 && ascii::is_one_of(text_[at_sign - 1], ";:&=$,\""));
    if (!has_local_part || !has_domain_at(at_sign + 1)) return;
    std::size_t end = skip_forward(text_, at_sign + 1, [](char byte) { return is_label_byte(byte) || byte == '.'; });
    end = skip_backward(text_, end, [](char byte) { return ascii::is_one_of(byte, "._-"); });
    // `react@18.2.0` is a version.
    if (ascii::is_digit(text_[end - 1])) return;
    const std::string address(TextRange{begin, end}.slice(text_));
    if (text_.substr(0, begin).ends_with("mailto:")) begin -= std::string_view("mailto:").size();
    syntax_.links.push_back({Link::Kind::bare_url, arena_.copy_text("mailto:" + address), {begin, end}});
  }

  std::string_view text_;
  Arena& arena_;
  HtmlTagTracker tags_;
  LinkSyntax syntax_;
  /// The offsets of the unescaped `[` that are not closed.
  std::vector<std::size_t> openers_;
  /// The last `[` if no `]` follows it, including and excluding escaped brackets.
  std::optional<std::size_t> innermost_opener_;
  std::optional<std::size_t> label_opener_;
  /// The end of the last URL. A URL within another is not a link of its own.
  std::size_t url_end_ = 0;
  /// The end of the last attribute's value.
  std::size_t attribute_end_ = 0;
  std::bitset<std::size(url_attributes)> active_attributes_;
};

}  // namespace

LinkSyntax find_link_syntax(std::string_view text, Arena& arena) {
  LinkSyntax syntax = LinkScanner(text, arena).scan_text();
  // Some renderers search for bare URLs after they decode escapes.
  const auto decoded = DecodedText::decode(text, EscapeSyntax::markdown);
  if (!decoded) return syntax;
  for (const Link& link : LinkScanner(decoded->text(), arena).scan_text().links) {
    const TextRange range = decoded->map_to_source(link.range);
    if (link.kind == Link::Kind::bare_url && range.end - range.begin != link.range.end - link.range.begin)
      syntax.links.push_back({link.kind, arena.copy_text(link.target), range});
  }
  return syntax;
}

}  // namespace gatelang::runtime
