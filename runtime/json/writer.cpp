#include "json/writer.hpp"

#include "json/value_serializer.hpp"

namespace gatelang::runtime {

void write_json(std::string& out, Value value, int indent) {
  serialization::ValueSerializer writer(out, indent);
  writer.write_value(value);
  writer.flush();
}

void write_json_string(std::string& out, std::string_view text) {
  serialization::ValueSerializer writer(out, 0);
  writer.write_string(text);
  writer.flush();
}

}  // namespace gatelang::runtime
