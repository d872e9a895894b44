#include "streaming/patch.hpp"

#include <array>
#include <utility>

#include "json/writer.hpp"

namespace gatelang {

std::string_view name(PatchOperation operation) {
  constexpr std::array<std::string_view, 4> names{"add", "replace", "remove", "append"};
  return names[std::to_underlying(operation)];
}

namespace runtime {
namespace {

void append_pointer(std::string& pointer, const ShownContainer* container, Value key) {
  if (container == nullptr) return;
  append_pointer(pointer, container->parent, container->key);
  pointer += '/';
  if (!key.is(Kind::string)) {
    pointer += std::to_string(key.as_integer());
    return;
  }
  for (const char& byte : key.text()) pointer += byte == '~' ? "~0" : byte == '/' ? "~1" : std::string_view(&byte, 1);
}

}  // namespace

std::string format_pointer(const Patch& patch) {
  std::string pointer;
  append_pointer(pointer, patch.container, patch.key);
  return pointer;
}

void write_patch_members(std::string& output, const Patch& patch) {
  output.append(R"("op":")").append(name(patch.operation)).append(R"(","path":)");
  write_json_string(output, format_pointer(patch));
  if (patch.operation != PatchOperation::remove) write_json(output.append(R"(,"value":)"), patch.value);
}

}  // namespace runtime
}  // namespace gatelang
