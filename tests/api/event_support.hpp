#pragma once

// Chunks of OpenAI Chat, and a value that is built from patches alone.

#include <doctest/doctest.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cstddef>
#include <gatelang/boost_json.hpp>
#include <gatelang/gatelang.hpp>
#include <span>
#include <string>
#include <string_view>

namespace event_support {

inline std::string quote_json(std::string_view text) { return boost::json::serialize(boost::json::value(text)); }

inline std::string make_chunk(const std::string& delta, const std::string& finish_reason = "null") {
  return R"({"model": "m", "choices": [{"delta": )" + delta + R"(, "finish_reason": )" + finish_reason + "}]}";
}

inline std::string make_text_chunk(std::string_view text) {
  return make_chunk(R"({"content": )" + quote_json(text) + "}");
}

inline std::string make_call_chunk(int index, std::string_view name, std::string_view arguments) {
  const std::string number = std::to_string(index);
  return make_chunk(R"({"tool_calls": [{"index": )" + number + R"(, "id": "c)" + number +
                    R"(", "function": {"name": )" + quote_json(name) + R"(, "arguments": )" + quote_json(arguments) +
                    "}}]}");
}

inline const std::string stop_chunk = make_chunk("{}", R"("stop")");
inline const std::string usage_chunk = R"({"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 200}})";

struct PatchedValue {
  /// Applies the last patches of `stream`, and checks that they give its value.
  template <class AnyStream>
  void apply_patches(const AnyStream& stream) {
    for (const gatelang::Patch& patch : stream.patches()) apply_patch(patch);
    CHECK(boost::json::serialize(value) == stream.value().json());
  }

  void apply_patch(const gatelang::Patch& patch) {
    using enum gatelang::PatchOperation;
    const std::string path = patch.path();
    if (patch.operation() == replace || patch.operation() == remove) ++retraction_count;
    if (patch.operation() == append) {
      value.at_pointer(path).as_string().append(patch.value().as_string());
    } else if (path.empty() || patch.operation() == replace) {
      value.at_pointer(path) = gatelang::to_boost(patch.value());
    } else {
      boost::json::value& parent = value.at_pointer(path.substr(0, path.rfind('/')));
      const std::string key = path.substr(path.rfind('/') + 1);
      boost::json::array* list = parent.if_array();
      if (patch.operation() == remove) {
        list != nullptr ? void(list->erase(list->begin() + std::stol(key))) : void(parent.as_object().erase(key));
      } else if (list != nullptr) {
        list->insert(list->begin() + std::stol(key), gatelang::to_boost(patch.value()));
      } else {
        parent.as_object()[key] = gatelang::to_boost(patch.value());
      }
    }
  }

  boost::json::value value;
  std::size_t retraction_count = 0;
};

}  // namespace event_support
