#include "junk/prefilter/literals.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "junk/prefilter/bytes.hpp"

namespace gatelang::runtime::patterns {
namespace {

constexpr std::size_t max_literal_count = 48;
constexpr std::size_t max_expanded_class_size = 8;
constexpr std::size_t max_start_count = 32;
/// Each literal slows the scanner, so one below this probability is not expanded into several longer ones.
constexpr float negligible_probability = 1e-7F;
/// Corrects for adjacent letters being far more probable than independent frequencies predict.
constexpr float letter_dependence = 3;
constexpr float common_byte_frequency = 0.0015F;

/// Extracts the literals with which a match of a node sequence can start.
class LiteralExtractor {
 public:
  explicit LiteralExtractor(const RegexAst& ast) : ast_(ast) {}

  Literals extract_literals(std::span<const Node> items) && {
    Literals partial(1);
    extend(items, partial);
    finish(partial);
    for (Literal& literal : finished_) literal.items = items;
    return std::move(finished_);
  }

 private:
  using Kind = Node::Kind;

  void extend(std::span<const Node> items, Literals& partial) {
    for (auto item = items.begin(); item != items.end() && !partial.empty(); ++item) extend(*item, partial);
  }

  void extend(const Node& node, Literals& partial) {
    switch (node.kind) {
      case Kind::sequence:
      case Kind::capture: return extend(node.children, partial);
      case Kind::choice:
        return extend_branches(partial, node.children.size(), [&](std::size_t i, Literals& branch_literals) {
          extend(node.children[i], branch_literals);
        });
      case Kind::character:
        if (node.case_variant == node.value) return append_code_point(partial, node.value, Literal::exact);
        if ((node.case_variant ^ node.value) == Literal::case_bit && node.value < 256) {
          return append_code_point(partial, node.value, Literal::either_case);
        }
        return extend_class({{node.value, node.value}, {node.case_variant, node.case_variant}}, partial);
      case Kind::char_class: return extend_class(ast_.classes[node.value].set, partial);
      case Kind::repeat: return extend_repeat(node, partial);
      case Kind::back_reference: return finish(partial);
      default: return;
    }
  }

  void extend_repeat(const Node& node, Literals& partial) {
    const Node& body = node.children[0];
    if (node.min_count == 0 && node.max_count == 1) {
      return extend_branches(
          partial, 2, [&](std::size_t taken, Literals& branch_literals) { extend({&body, taken}, branch_literals); });
    }
    const std::size_t copies =
        std::min<std::size_t>(node.min_count, body.is_single_character() ? Literal::max_size : 1);
    for (std::size_t copy = 0; copy < copies; ++copy) extend({&body, 1}, partial);
    if (copies != node.max_count) finish(partial);
  }

  void extend_class(const CharSet& set, Literals& partial) {
    std::vector<std::pair<char32_t, std::uint8_t>> members;
    for (const CharRange range : set.ranges()) {
      for (char32_t c = range.first; c <= range.last; ++c) {
        if (members.size() == max_expanded_class_size) return extend_large_class(set, partial);
        const bool has_both_cases = c < 128 && set.contains(c ^ Literal::case_bit);
        if (has_both_cases && (c & Literal::case_bit) != 0) continue;
        members.emplace_back(c, has_both_cases ? Literal::either_case : Literal::exact);
      }
    }
    extend_branches(partial, members.size(), [&](std::size_t i, Literals& branch_literals) {
      append_code_point(branch_literals, members[i].first, members[i].second);
    });
  }

  /// Uses the lead bytes of `set` as one-byte literals, unless a literal is already in progress or they are too
  /// frequent.
  void extend_large_class(const CharSet& set, Literals& partial) {
    const ByteSet first = ByteSet::from_lead_bytes(set);
    if (partial.size() > 1 || partial[0].size > 0 || first.get_frequency() > byte_frequency[' '])
      return finish(partial);
    partial.clear();
    first.for_each([&](unsigned byte) { finished_.emplace_back().append(byte, Literal::exact); });
  }

  template <class Extend>
  void extend_branches(Literals& partial, std::size_t branch_count, Extend extend_branch) {
    if (branch_count == 1) return extend_branch(0, partial);
    finish_if(partial, [](const Literal& literal) { return literal.match_probability < negligible_probability; });
    if (partial.empty() || finished_.size() + partial.size() * branch_count > max_literal_count) return finish(partial);
    Literals combined;
    combined.reserve(partial.size() * branch_count);
    Literals branch_literals;
    for (std::size_t i = 0; i < branch_count; ++i) {
      branch_literals = partial;
      extend_branch(i, branch_literals);
      combined.insert(combined.end(), branch_literals.begin(), branch_literals.end());
    }
    partial = std::move(combined);
  }

  /// `mask` applies to the last byte of the code point.
  void append_code_point(Literals& partial, char32_t code_point, std::uint8_t mask) {
    const std::string bytes = encode_utf8(code_point);
    bool has_full_literal = false;
    for (Literal& literal : partial) {
      for (const char& byte : bytes) literal.append(byte, &byte == &bytes.back() ? mask : Literal::exact);
      has_full_literal |= literal.size == Literal::max_size;
    }
    if (has_full_literal) finish_if(partial, [](const Literal& literal) { return literal.size == Literal::max_size; });
  }

  template <class Condition>
  void finish_if(Literals& partial, Condition condition) {
    std::erase_if(partial, [&](const Literal& literal) {
      if (!condition(literal)) return false;
      const auto is_duplicate = [&](const Literal& existing) {
        return existing.bytes == literal.bytes && existing.masks == literal.masks;
      };
      if (std::ranges::none_of(finished_, is_duplicate)) finished_.push_back(literal);
      return true;
    });
  }

  void finish(Literals& partial) {
    finish_if(partial, [](const Literal&) { return true; });
  }

  const RegexAst& ast_;
  Literals finished_;
};

float estimate_scan_cost(const Literals& literals) {
  return estimate_probability(literals) + negligible_probability * literals.size();
}

/// Returns the literals that a group requires at any offset inside it.
Literals find_nested_literals(const RegexAst& ast, const Node& node) {
  if (node.kind == Node::Kind::capture || (node.kind == Node::Kind::repeat && node.min_count > 0)) {
    return find_required_literals(ast, node.children[0]);
  }
  if (node.kind != Node::Kind::choice) return Literals(1);
  Literals combined;
  for (const Node& branch : node.children) {
    const Literals branch_literals = find_required_literals(ast, branch);
    combined.insert(combined.end(), branch_literals.begin(), branch_literals.end());
  }
  return combined;
}

}  // namespace

void Literal::append(std::uint8_t byte, std::uint8_t mask) {
  if (size == max_size) return;
  bytes[size] = byte & mask;
  masks[size] = mask;
  const float frequency = get_frequency_at(size);
  match_probability *= byte >= 128                                     ? 0.02F
                       : size > 0 && frequency > common_byte_frequency ? std::max(frequency * letter_dependence, 0.1F)
                                                                       : frequency;
  ++size;
}

float Literal::get_frequency_at(std::size_t position) const {
  return byte_frequency[bytes[position]] +
         (masks[position] == either_case ? byte_frequency[bytes[position] | case_bit] : 0);
}

float estimate_probability(const Literals& literals) {
  float sum = 0;
  for (const Literal& literal : literals) sum += literal.match_probability;
  return sum;
}

Literals find_required_literals(const RegexAst& ast, const Node& node) {
  Literals best(1);
  const auto consider = [&](Literals literals) {
    if (estimate_scan_cost(literals) < estimate_scan_cost(best)) best = std::move(literals);
  };
  const std::span<const Node> items = node.items();
  std::size_t start_count = 0;
  for (std::size_t i = 0; i < items.size() && start_count < max_start_count; ++i) {
    const bool is_character = items[i].kind == Node::Kind::character;
    if (is_character && i > 0 && items[i - 1].kind == Node::Kind::character) continue;
    if (!items[i].is_single_character() && items[i].children.empty()) continue;
    ++start_count;
    consider(LiteralExtractor(ast).extract_literals(items.subspan(i)));
    if (!items[i].children.empty()) consider(find_nested_literals(ast, items[i]));
    if (estimate_scan_cost(best) < 2 * negligible_probability) break;
  }
  return best;
}

}  // namespace gatelang::runtime::patterns
