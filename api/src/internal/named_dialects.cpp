#include "internal/named_dialects.hpp"

#include "gatelang/errors.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {

Dialect parse_dialect_name(std::string_view name) {
  if (name == "2020-12") return Dialect::draft2020_12;
  if (name == "2019-09") return Dialect::draft2019_09;
  if (name == "draft7" || name == "draft-07") return Dialect::draft7;
  if (name == "draft6") return Dialect::draft6;
  if (name == "draft4") return Dialect::draft4;
  throw Error("dialect must be 2020-12, 2019-09, draft7, draft6 or draft4, got " + lang::quote_code(name));
}

}  // namespace gatelang
