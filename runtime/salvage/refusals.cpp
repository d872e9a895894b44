#include "salvage/refusals.hpp"

#include <algorithm>
#include <cstddef>

#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

std::size_t find_sentence_end(std::string_view line) {
  for (std::size_t index = 1; index < line.size(); ++index) {
    if (line[index] == ' ' && ascii::is_one_of(line[index - 1], ".!?")) return index;
  }
  return line.size();
}

/// Many patterns are anchored, so each sentence is tested as well as the whole line.
std::optional<JunkMatch> find_refusal_in_line(std::string_view line, const JunkScanner& scanner, Budget& budget) {
  const auto find_match = [&](std::string_view text) {
    text = ascii::trim_end(ascii::drop_while(text, [](char byte) { return ascii::is_one_of(byte, " \t>#-"); }));
    return !text.empty() && scanner.may_match(text) ? scanner.find(text, budget, "Refusals") : std::nullopt;
  };
  if (auto match = find_match(line)) return match;
  if (find_sentence_end(line) == line.size()) return std::nullopt;
  // The patterns do not match quoted speech, but a later sentence of a quotation has no opening quote to show it.
  for (bool is_quoted = false; !line.empty();) {
    const std::string_view sentence = line.substr(0, find_sentence_end(line));
    if (auto match = is_quoted ? std::nullopt : find_match(sentence)) return match;
    if (std::ranges::count(sentence, '"') % 2 == 1) is_quoted = !is_quoted;
    is_quoted = (is_quoted || sentence.contains("“")) && !sentence.contains("”");
    line.remove_prefix(sentence.size());
  }
  return std::nullopt;
}

}  // namespace

std::optional<JunkMatch> find_refusal(std::span<const std::string_view> prose, const JunkScanner& scanner, Arena& arena,
                                      Budget& budget) {
  for (std::string_view rest : prose) {
    while (!rest.empty()) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (find_invalid_utf8(line) != line.npos) line = arena.copy_text(escape_for_display(line));
      if (auto match = find_refusal_in_line(line, scanner, budget)) return match;
    }
  }
  return std::nullopt;
}

}  // namespace gatelang::runtime
