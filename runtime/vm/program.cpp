#include "vm/program.hpp"

#include "values/number.hpp"

namespace gatelang::runtime {

Range Range::from_bounds(Value low, Value high) {
  const auto min_integer = low.is(Kind::absent) ? INT64_MIN : to_integer(low);
  const auto max_integer = high.is(Kind::absent) ? INT64_MAX : to_integer(high);
  // If a bound is not an integer, the integer interval is empty, which disables the fast paths.
  return min_integer && max_integer ? Range{low, high, *min_integer, *max_integer}
                                    : Range{low, high, INT64_MAX, INT64_MIN};
}

std::string Range::to_string() const {
  std::string out;
  if (!low.is(Kind::absent)) write_number(out, low);
  out += "..";
  if (!high.is(Kind::absent)) write_number(out, high);
  return out;
}

LinkedBuiltin LinkedBuiltin::from_builtin(const Builtin* builtin) {
  LinkedBuiltin linked{builtin, {}};
  for (std::size_t index = 0; index < linked.parameter_kinds.size(); ++index) {
    const auto select_mask = [&](ParameterTypeMask bits, KindMask mask) {
      return (builtin->get_parameter_mask(index) & bits) != 0 ? mask : 0;
    };
    linked.parameter_kinds[index] = static_cast<KindMask>(
        select_mask(accepts::boolean, make_kind_mask(Kind::boolean)) | select_mask(accepts::number, number_kinds) |
        select_mask(accepts::text | accepts::date, make_kind_mask(Kind::string)) |
        select_mask(accepts::numbers | accepts::texts | accepts::dates | accepts::list, make_kind_mask(Kind::list)) |
        select_mask(accepts::object, make_kind_mask(Kind::object)) |
        select_mask(accepts::null_or_absent, null_or_absent_kinds));
  }
  return linked;
}

void Program::clear() {
  arena.reset();
  const auto clear_all = [](auto&... lists) { (lists.clear(), ...); };
  clear_all(code, source_map, procedures, constants, ranges, kind_masks, key_tables, tables, givens, builtins, patterns,
            scanners, formulas, string_validators, record_plans, list_plans, replaced_opcodes);
}

}  // namespace gatelang::runtime
