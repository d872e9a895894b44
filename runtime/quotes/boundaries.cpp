// The positions at which a quote may start and end: not inside a word or a number.

#include "quotes/folded_text.hpp"
#include "text/folding.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// A cluster of a key. Before the start, after the end and across a removed dash, it is a space.
class KeyCluster {
 public:
  static KeyCluster starting_at(const FoldedText& text, std::size_t offset) {
    return {text, offset < text.key.size() ? offset : none};
  }
  static KeyCluster ending_at(const FoldedText& text, std::size_t offset) {
    if (offset == 0) return {text, none};
    do {
      --offset;
    } while ((text.flags[offset] & FoldedText::inside_cluster) != 0);
    return {text, offset};
  }

  KeyCluster get_previous() const {
    return is_separated(offset_) ? KeyCluster(text_, none) : ending_at(text_, offset_);
  }
  KeyCluster get_next() const {
    if (offset_ == none) return *this;
    std::size_t offset = offset_ + 1;
    while ((text_.flags[offset] & FoldedText::inside_cluster) != 0) ++offset;
    return is_separated(offset) ? KeyCluster(text_, none) : starting_at(text_, offset);
  }

  CharacterClass get_type() const {
    if (offset_ == none) return CharacterClass::space;
    std::string_view rest = std::string_view(text_.key).substr(offset_);
    return classify_character(take_code_point(rest));
  }
  bool is_digit() const { return get_type() == CharacterClass::digit; }
  bool is_alphanumeric() const { return is_letter_or_digit(get_type()); }
  bool is_one_of(std::string_view bytes) const {
    // An ellipsis folds to three points, but is not a decimal point.
    return offset_ != none && bytes.contains(text_.key[offset_]) &&
           (text_.flags[offset_ + 1] & FoldedText::inside_cluster) == 0;
  }

 private:
  static constexpr std::size_t none = std::string_view::npos;

  KeyCluster(const FoldedText& text, std::size_t offset) : text_(text), offset_(offset) {}
  bool is_separated(std::size_t offset) const {
    return offset == none || (text_.flags[offset] & FoldedText::dash) != 0;
  }

  const FoldedText& text_;
  std::size_t offset_;
};

/// Whether `middle` joins its neighbours, as in `1,200`, `12:30`, `can't` and `is_paid`.
bool is_connector(const KeyCluster& middle) {
  if (!middle.is_one_of(".,:/^'_")) return false;
  const KeyCluster before = middle.get_previous();
  const KeyCluster after = middle.get_next();
  return middle.is_one_of("'_") ? before.is_alphanumeric() && after.is_alphanumeric()
                                : before.is_digit() && after.is_digit();
}

/// Whether `cluster` is the sign or the leading decimal point of the number after it, as in `-5`, `-$5` and `.5`.
bool is_number_prefix(const KeyCluster& cluster) {
  if (cluster.is_one_of("-")) return true;
  if (cluster.get_type() == CharacterClass::currency)
    return cluster.get_previous().is_one_of("-") && cluster.get_next().is_digit();
  return cluster.is_one_of(".") && cluster.get_next().is_digit() && !cluster.get_previous().is_alphanumeric() &&
         !cluster.get_previous().is_one_of(".)\"");
}

bool starts_possessive(const KeyCluster& apostrophe) {
  return apostrophe.is_one_of("'") && apostrophe.get_next().is_one_of("s") &&
         !apostrophe.get_next().get_next().is_alphanumeric();
}

/// `l'` and `d'` are words of their own. `n'` is not, since it negates the word after it.
bool ends_elided_article(const KeyCluster& apostrophe) {
  return apostrophe.is_one_of("'") && apostrophe.get_previous().is_one_of("ld") &&
         !apostrophe.get_previous().get_previous().is_alphanumeric();
}

}  // namespace

bool FoldedText::is_boundary(std::size_t key_offset) const {
  if ((flags[key_offset] & (inside_cluster | inside_word)) != 0) return false;
  if ((flags[key_offset] & word_boundary) != 0 || key_offset == 0 || key_offset == key.size()) return true;
  if (key[key_offset - 1] == ' ' || key[key_offset] == ' ') return true;
  const KeyCluster before = KeyCluster::ending_at(*this, key_offset);
  const KeyCluster after = KeyCluster::starting_at(*this, key_offset);
  if (before.is_alphanumeric() && after.is_alphanumeric()) return false;
  if (is_connector(after)) return starts_possessive(after);
  if (is_connector(before)) return ends_elided_article(before);
  return !is_number_prefix(before);
}

}  // namespace gatelang::runtime
