#include "regex/scan_bound.hpp"

#include <algorithm>
#include <cstdint>

#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {
namespace {

struct ScanAlphabets {
  CharSet matchable;
  CharSet repeatable;
};

/// Adds the characters of `node` to `alphabets`, and returns the most code points that it matches outside unbounded
/// repeats.
std::uint64_t collect_scan_alphabets(const RegexAst& ast, const Node& node, bool is_repeated,
                                     ScanAlphabets& alphabets) {
  if (node.is_single_character()) {
    const CharSet set = node.kind == Node::Kind::char_class
                            ? ast.classes[node.value].set
                            : CharSet{{node.value, node.value}, {node.case_variant, node.case_variant}};
    alphabets.matchable.add(set);
    if (is_repeated) alphabets.repeatable.add(set);
    return is_repeated ? 0 : 1;
  }
  const bool is_repeat = node.kind == Node::Kind::repeat;
  std::uint64_t count = 0;
  for (const Node& child : node.children) {
    const std::uint64_t child_count =
        collect_scan_alphabets(ast, child, is_repeated || (is_repeat && node.max_count == Node::unbounded), alphabets);
    count = node.kind == Node::Kind::choice ? std::max(count, child_count) : count + child_count;
  }
  return std::min<std::uint64_t>(is_repeat ? count * node.max_count : count, UINT32_MAX);
}

}  // namespace

ScanBound::ScanBound(const RegexAst& ast) {
  ScanAlphabets alphabets;
  max_fixed_count_ = static_cast<std::size_t>(collect_scan_alphabets(ast, ast.root, false, alphabets));
  is_matchable_ = alphabets.matchable.to_byte_table();
  is_repeatable_ = alphabets.repeatable.to_byte_table();
}

std::size_t ScanBound::count_scanned_bytes(std::string_view rest) const {
  std::size_t fixed_count = 0;
  for (std::size_t offset = 0; offset < rest.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(rest[offset]);
    if (is_repeatable_[byte]) continue;
    if (!is_matchable_[byte] || (!is_continuation_byte(rest[offset]) && fixed_count++ == max_fixed_count_))
      return offset;
  }
  return rest.size();
}

}  // namespace gatelang::runtime::patterns
