// A formula cannot contain a pattern, but the compiler and the evaluator that it shares with rules refer to them. These
// definitions take precedence over the library's, which keeps the regular expression engines out of formula.wasm.

#include <stdexcept>

#include "junk/scanner.hpp"
#include "regex/pattern.hpp"

namespace gatelang::runtime {
namespace {

[[noreturn]] void throw_unavailable() { throw std::logic_error("gatelang/formula has no regular expressions"); }

}  // namespace

struct Pattern::State {};

Pattern::Pattern(std::string_view, std::string_view, PatternUse) { throw_unavailable(); }
Pattern::~Pattern() = default;
bool Pattern::is_strictly_valid(std::string_view) { throw_unavailable(); }
bool Pattern::test(std::string_view, Budget&) const { throw_unavailable(); }
bool Pattern::test_without_fast_paths(std::string_view, Budget&) const { throw_unavailable(); }
void Pattern::for_each_match(std::string_view, Budget&, const MatchVisitor&) const { throw_unavailable(); }
std::size_t Pattern::get_group_count() const { throw_unavailable(); }

bool JunkScanner::may_match(std::string_view) const { throw_unavailable(); }
bool JunkScanner::may_match(std::string_view, const AnswerIndex&) const { throw_unavailable(); }
std::optional<JunkMatch> JunkScanner::find(std::string_view, Budget&, std::string_view) const { throw_unavailable(); }
std::optional<JunkMatch> JunkScanner::find_without_fast_paths(std::string_view, Budget&) const { throw_unavailable(); }

}  // namespace gatelang::runtime
