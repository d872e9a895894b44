#include "regex/re2_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gatelang::runtime::patterns {
namespace {

/// RE2 rejects nested counts whose product is greater.
constexpr std::uint64_t max_re2_copies = 1000;
/// RE2 compiles this many instructions in about 10 ms.
constexpr std::uint64_t max_re2_instructions = 40'000;

/// Returns more than `max_re2_instructions` for a count that RE2 does not support.
std::uint64_t estimate_re2_instructions(const RegexAst& ast, const Node& node, std::uint64_t copies) {
  constexpr std::uint64_t unsupported = max_re2_instructions + 1;
  std::uint64_t total = copies;
  if (node.kind == Node::Kind::repeat) {
    copies *= std::max<std::uint64_t>(1, node.max_count == Node::unbounded ? node.min_count : node.max_count);
    if (copies > max_re2_copies) return unsupported;
  } else if (node.kind == Node::Kind::char_class) {
    // The ranges of a large class share most of their UTF-8 prefixes and suffixes.
    const std::vector<CharRange>& ranges = ast.classes[node.value].set.ranges();
    std::uint64_t unshared_count = 0;
    for (const CharRange range : ranges) unshared_count += range.last < 128 ? 1 : 6;
    total += copies * std::min<std::uint64_t>(unshared_count, 2 * ranges.size() + 128);
  }
  for (const Node& child : node.children) {
    total += child.kind == Node::Kind::character ? copies : estimate_re2_instructions(ast, child, copies);
  }
  return total;
}

std::string format_code_point(std::uint32_t value) {
  const bool is_letter = (value | 32) >= 'a' && (value | 32) <= 'z';
  return is_letter ? std::string(1, static_cast<char>(value)) : fmt::format("\\x{{{:X}}}", value);
}

class Re2Writer {
 public:
  explicit Re2Writer(const RegexAst& ast) : ast_(ast) {}

  std::string write_source() && {
    write_alternatives(ast_.root);
    return std::move(out_);
  }

 private:
  using Kind = Node::Kind;

  void write_node(const Node& node) {
    switch (node.kind) {
      case Kind::sequence:
        for (const Node& child : node.children) write_node(child);
        break;
      case Kind::choice: write_group(node); break;
      case Kind::character: write_character(node); break;
      case Kind::char_class: write_class(ast_.classes[node.value].set); break;
      case Kind::repeat: write_repeat(node); break;
      case Kind::capture: write_group(node.children[0]); break;
      case Kind::back_reference:
      case Kind::look_ahead:
      case Kind::look_behind: std::unreachable();
      case Kind::text_start: out_ += "\\A"; break;
      case Kind::text_end: out_ += "\\z"; break;
      case Kind::line_start: out_ += "(?m:^)"; break;
      case Kind::line_end: out_ += "(?m:$)"; break;
      case Kind::word_boundary: out_ += node.negated ? "\\B" : "\\b"; break;
    }
  }

  void write_group(const Node& body) {
    out_ += "(?:";
    write_alternatives(body);
    out_ += ')';
  }

  void write_alternatives(const Node& node) {
    const auto branches = node.branches();
    for (const Node& branch : branches) {
      if (&branch != branches.data()) out_ += '|';
      write_node(branch);
    }
  }

  void write_repeat(const Node& node) {
    const Node& body = node.children[0];
    if (body.is_single_character()) {
      write_node(body);
    } else {
      write_group(body);
    }
    // No text is long enough to distinguish a greater bound from no bound.
    const bool is_bounded = node.max_count < (1U << 30);
    out_ +=
        is_bounded ? fmt::format("{{{},{}}}", node.min_count, node.max_count) : fmt::format("{{{},}}", node.min_count);
    if (node.lazy) out_ += '?';
  }

  void write_character(const Node& node) {
    write_class({{node.value, node.value}, {node.case_variant, node.case_variant}});
  }

  void write_class(const CharSet& members) {
    std::string text = format_engine_class(members);
    // RE2 would treat [Kk] as case folding and match the Kelvin sign. Adding a surrogate, which no text contains,
    // prevents that.
    if (text == "[Kk]" || text == "[Ss]") text.insert(1, "\\x{D800}");
    out_ += text;
  }

  const RegexAst& ast_;
  std::string out_;
};

}  // namespace

std::string format_engine_class(const CharSet& members) {
  constexpr CharRange surrogates{0xD800, 0xDFFF};
  if (members.overlaps(surrogates)) return format_engine_class(members.subtract({surrogates}));
  const std::vector<CharRange>& ranges = members.ranges();
  if (ranges.empty()) return R"([^\x00-\x{10FFFF}])";
  if (ranges.front().first == ranges.back().last) return format_code_point(ranges.front().first);
  std::string text = "[";
  for (const CharRange range : ranges) {
    text += format_code_point(range.first);
    if (range.last != range.first) text += '-' + format_code_point(range.last);
  }
  return text + ']';
}

bool is_re2_compatible(const RegexAst& ast) {
  return !ast.has_lookaround && !ast.has_back_reference &&
         estimate_re2_instructions(ast, ast.root, 1) <= max_re2_instructions;
}

std::string to_re2(const RegexAst& ast) {
  std::string text = Re2Writer(ast).write_source();
  // RE2 searches byte by byte, so without this prefix it would match \B inside a code point.
  return ast.has_non_boundary ? "\\A(?s:.)*?(" + text + ")" : text;
}

}  // namespace gatelang::runtime::patterns
