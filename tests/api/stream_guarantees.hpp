#pragma once

// Streams one answer, and compares what a host sees with the guarantees in docs/streaming.md.

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cstddef>
#include <gatelang/boost_json.hpp>
#include <gatelang/gatelang.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "salvage/markup.hpp"

namespace stream_guarantees {

struct StreamedAnswer {
  gatelang::Guard guard;
  std::string text;
  gatelang::Given given = {};
  gatelang::StreamOptions options = {};
  /// No partial value may contain it.
  std::string forbidden_text = {};
};

struct Observation {
  /// Empty if every guarantee holds.
  std::string violation;
  /// The number of bytes that had been fed when `should_abort` was set.
  std::optional<std::size_t> abort_offset;
  std::string abort_code;
  std::size_t retraction_count = 0;
  /// The partial value before `finish`, as JSON.
  std::string last_partial_value;
};

inline void apply_patch(boost::json::value& root, const gatelang::Patch& patch) {
  using enum gatelang::PatchOperation;
  const std::string path = patch.path();
  if (patch.operation() == append) return void(root.at_pointer(path).as_string().append(patch.value().as_string()));
  if (path.empty() || patch.operation() == replace) return void(root.at_pointer(path) = to_boost(patch.value()));
  boost::json::value& parent = root.at_pointer(path.substr(0, path.rfind('/')));
  std::string key = path.substr(path.rfind('/') + 1);
  for (std::size_t tilde = 0; (tilde = key.find('~', tilde)) != key.npos; ++tilde)
    key.replace(tilde, 2, key[tilde + 1] == '0' ? "~" : "/");
  if (parent.is_object()) {
    patch.operation() == add ? void(parent.as_object().emplace(key, to_boost(patch.value())))
                             : void(parent.as_object().erase(key));
    return;
  }
  boost::json::array& list = parent.as_array();
  const auto position = list.begin() + std::stol(key);
  patch.operation() == add ? list.insert(position, to_boost(patch.value())) : list.erase(position);
}

/// Whether each repair is made before the value that it changes is shown.
inline bool needs_no_retraction(const gatelang::Result& result) {
  using enum gatelang::Action;
  return result.ok() && std::ranges::all_of(result.findings(), [](const gatelang::Finding& finding) {
           return std::ranges::contains(std::vector{coerced, clamped, downgraded, warned}, finding.action);
         });
}

/// Feeds `first_size` bytes, and then chunks of `chunk_size` bytes.
inline Observation observe_stream(const StreamedAnswer& answer, std::size_t first_size, std::size_t chunk_size) {
  Observation observation;
  const auto require = [&](bool condition, std::string_view violation) {
    if (!condition && observation.violation.empty()) observation.violation = violation;
  };
  gatelang::Stream stream = answer.guard.stream(answer.given, answer.options);
  boost::json::value patched;
  const auto apply_patches = [&] {
    for (const gatelang::Patch& patch : stream.patches()) {
      using enum gatelang::PatchOperation;
      if (patch.operation() == replace || patch.operation() == remove) ++observation.retraction_count;
      apply_patch(patched, patch);
    }
    if (stream.patches().empty()) return;
    require(patched == to_boost(stream.value()), "the patches do not build value()");
    require(answer.forbidden_text.empty() || !stream.value().json().contains(answer.forbidden_text),
            "the forbidden text was shown");
  };
  const std::string_view text = answer.text;
  for (std::size_t offset = 0, size = first_size; offset < text.size(); offset += size, size = chunk_size) {
    stream.feed(text.substr(offset, size));
    apply_patches();
    if (!stream.should_abort() || observation.abort_offset) continue;
    observation.abort_offset = std::min(offset + size, text.size());
    observation.abort_code = stream.abort_code();
  }
  observation.last_partial_value = stream.value().json();
  stream.feed("");
  const gatelang::Result result = stream.finish();
  apply_patches();
  require(result.json() == answer.guard.check(text, answer.given).json(), "the result differs from that of check");
  require(patched == to_boost(result.value()), "the patches do not build the result's value");
  require(!observation.abort_offset || (!result.ok() && result.outcome() != gatelang::Outcome::escalated),
          "an answer that check releases was aborted");
  require(observation.retraction_count == 0 || !needs_no_retraction(result), "a part of the answer was retracted");
  return observation;
}

/// Returns the first violation in chunks of one byte, or in two chunks that are split at a multiple of `split_step`.
inline std::string find_violation(const StreamedAnswer& answer, std::size_t split_step = 1) {
  if (std::string violation = observe_stream(answer, 1, 1).violation; !violation.empty())
    return violation + ", in chunks of one byte";
  for (std::size_t split = split_step; split <= answer.text.size(); split += split_step) {
    if (std::string violation = observe_stream(answer, split, answer.text.size()).violation; !violation.empty())
      return violation + ", with a split at byte " + std::to_string(split);
  }
  return {};
}

/// A lone closing tag turns the text before it into reasoning, which is the exception to the guarantee about aborts.
inline bool is_draft_abort(std::string_view violation, std::string_view text) {
  if (!violation.starts_with("an answer that check releases")) return false;
  for (std::size_t offset = 0; offset < text.size();) {
    const gatelang::runtime::Markup markup = gatelang::runtime::read_markup(text, offset);
    if (markup.type == gatelang::runtime::Markup::Type::reasoning_end) return true;
    offset = markup.type == gatelang::runtime::Markup::Type::reasoning ? markup.end : offset + 1;
  }
  return false;
}

}  // namespace stream_guarantees
