#include "regex/direct_matcher.hpp"

#include <utility>

#include "text/utf8.hpp"

namespace gatelang::runtime::patterns {

std::unique_ptr<DirectMatcher> DirectMatcher::try_compile(const RegexAst& ast) {
  auto matcher = std::make_unique<DirectMatcher>();
  std::span<const Node> items = ast.root.items();
  matcher->is_anchored_ = !items.empty() && items.front().kind == Node::Kind::text_start;
  if (matcher->is_anchored_) items = items.subspan(1);
  matcher->is_end_anchored_ = !items.empty() && items.back().kind == Node::Kind::text_end;
  if (matcher->is_end_anchored_) items = items.first(items.size() - 1);

  for (const Node& item : items) {
    if (!matcher->add_item(ast, item)) return nullptr;
  }
  if (matcher->needs_backtracking()) return nullptr;
  return matcher;
}

bool DirectMatcher::add_item(const RegexAst& ast, const Node& item) {
  const bool is_literal = item.kind == Node::Kind::character && item.value == item.case_variant && item.value < 128;
  if (is_literal && runs_.empty() && prefix_size_ < sizeof prefix_) {
    prefix_ |= std::uint64_t{item.value} << (8 * prefix_size_++);
    prefix_mask_ = make_word_mask(prefix_size_);
    return true;
  }
  if (item.lazy || runs_.size() == 32) return false;

  const bool is_repeat = item.kind == Node::Kind::repeat;
  const Node& atom = is_repeat ? item.children[0] : item;
  Run run{{}, is_repeat ? item.min_count : 1, is_repeat ? item.max_count : 1};
  if (atom.kind == Node::Kind::character) {
    run.set = {{atom.value, atom.value}, {atom.case_variant, atom.case_variant}};
  } else if (atom.kind == Node::Kind::char_class) {
    run.set = ast.classes[atom.value].set;
  } else {
    return false;
  }
  for (const CharRange range : run.set.ranges()) {
    for (char32_t c = range.first; c <= range.last && c < 128; ++c) runs_by_byte_[c] |= 1U << runs_.size();
  }
  runs_.push_back(std::move(run));
  return true;
}

bool DirectMatcher::needs_backtracking() const {
  for (auto run = runs_.begin(); run != runs_.end(); ++run) {
    if (run->min_count == run->max_count) continue;
    for (auto next = run + 1; next != runs_.end(); ++next) {
      if (run->set.overlaps(next->set)) return true;
      if (next->min_count > 0) break;
    }
  }
  return false;
}

std::size_t DirectMatcher::match_non_ascii(const Run& run, std::string_view text, std::size_t offset,
                                           std::size_t& count) {
  for (std::string_view rest = text.substr(offset);
       count < run.max_count && !rest.empty() && run.set.contains(take_code_point(rest)); ++count) {
    offset = text.size() - rest.size();
  }
  return offset;
}

}  // namespace gatelang::runtime::patterns
