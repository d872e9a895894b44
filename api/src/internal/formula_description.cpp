#include "internal/formula_description.hpp"

#include "json/stream_writer.hpp"

namespace gatelang {

std::string serialize_formula_description(const Formula& formula) {
  std::string json;
  runtime::JsonWriter writer(json);
  writer.begin_object().write_nullable_string("name", formula.name()).write_nullable_string("path", formula.path());
  writer.write_member("text", formula.text()).write_key("inputs").begin_object();
  for (const Formula::Input& input : formula.inputs()) writer.write_member(input.name, input.type);
  writer.end_object().write_key("calls");
  if (const auto calls = formula.calls()) {
    writer.begin_array();
    for (const std::string& function_name : *calls) writer.write_value(function_name);
    writer.end_array();
  } else {
    writer.write_null();
  }
  writer.end_object();
  return json;
}

}  // namespace gatelang
