// Checks one answer with a guard.

#include "checks.hpp"

#include <any>
#include <memory>
#include <optional>
#include <string_view>

#include "gatelang/counters.hpp"
#include "internal/given_shape.hpp"
#include "internal/handles.hpp"
#include "options.hpp"
#include "unpack.hpp"

namespace gatelang::node {
namespace {

/// The positions of the arguments of the three checks. Trailing ones are left out if they are undefined, which saves a
/// Node-API call for each.
enum CheckArgument : std::size_t {
  guard_argument,
  answer_argument,
  /// What `read_given` takes, or the text of packed data.
  given_argument,
  /// The handle of the shapes, if the given data is packed.
  shapes_argument,
  /// The packed cells, if they are not in the shared block.
  cells_argument,
  record_argument,
  /// The tool's name, or the detail of a failed call.
  extra_argument,
};

/// The payload of the handle of given shapes.
struct OwnedShapes {
  /// `Source` is Guard or Rules.
  template <class Source>
  explicit OwnedShapes(const Source& source) : owner(source), graph(source) {}

  /// Owns the keys in `graph`.
  std::any owner;
  GivenShapeGraph graph;
};

/// Returns the handle of the shapes, and their JSON.
template <class Source>
napi_value get_given_shapes(NapiEnv js, const Arguments& args) {
  const auto shapes = std::make_shared<OwnedShapes>(js.get_handle_payload<Source>(args[0]));
  const std::string& json = shapes->graph.get_json();
  return js.make_array({js.make_handle(shapes, 4 * json.size()), js.make_string(json)});
}

/// `cells` is undefined if they are in the shared block.
UnpackResult read_packed_given(NapiEnv js, napi_value text, const OwnedShapes& shapes, napi_value cells,
                               runtime::Arena& arena) {
  const Cell* first_cell =
      js.is_undefined(cells) ? js.instance().shared->given : static_cast<const Cell*>(js.get_typed_array(cells).first);
  return unpack_given(first_cell, js.get_utf16(text).value(), shapes.graph.get_root(), arena,
                      js.instance().offset_mappings);
}

/// The arguments are the text, the shapes and the cells of packed data. Returns the handle of a Given.
napi_value make_unpacked_given(NapiEnv js, const Arguments& args) {
  struct UnpackedGiven {
    std::shared_ptr<OwnedShapes> shapes;
    Given::Data data;
  };
  const auto unpacked = std::make_shared<UnpackedGiven>();
  unpacked->shapes = js.get_handle_payload<std::shared_ptr<OwnedShapes>>(args[1]);
  const UnpackResult result = read_packed_given(js, args[0], *unpacked->shapes, args[2], unpacked->data.arena);
  unpacked->data.value = result.value;
  unpacked->data.bytes = result.bytes;
  const Given given = HandleAccess::make_given({unpacked, &unpacked->data});
  return js.make_handle(given, estimate_given_bytes(given));
}

runtime::GuardRunner begin_check(NapiEnv js, const Arguments& args, CheckSession& session, std::size_t bytes) {
  if (args[given_argument] == nullptr) return session.begin(runtime::Value(), bytes);
  const auto* shapes = js.find_handle_payload<std::shared_ptr<OwnedShapes>>(args[shapes_argument]);
  if (shapes == nullptr) return session.begin(read_given(js, args[given_argument]), bytes);
  const UnpackResult given =
      read_packed_given(js, args[given_argument], **shapes, args[cells_argument], session.arena());
  return session.begin(given.value, bytes + given.bytes);
}

/// `answer` and `mappings` are the arguments of `Tape::set_source`.
[[gnu::always_inline]] inline napi_value finish_check(NapiEnv js, const Arguments& args, CheckSession& session,
                                                      std::string_view answer = {},
                                                      std::span<const OffsetMapping> mappings = {}) {
  Result result = session.finish();
  if (!js.is_undefined(args[record_argument])) record_result(js, args[record_argument], result);
  napi_value message = js.make_tape([&](Tape& tape) {
    tape.set_source(answer, mappings);
    tape.put(result);
  });
  return attach_result_handle(js, message, std::move(result));
}

napi_value check_text(NapiEnv js, const Arguments& args) {
  CheckSession session(js.get_handle_payload<Guard>(args[guard_argument]));
  const std::optional<std::u16string_view> units = js.get_utf16(args[answer_argument]);
  if (!units || units->size() > session.limits().answer_bytes) [[unlikely]] {
    const Utf8Buffer answer = units ? Utf8Buffer(*units) : js.get_bytes(args[answer_argument]);
    begin_check(js, args, session, std::string_view(answer).size()).check_text(answer);
    return finish_check(js, args, session);
  }
  // The text and its mappings go to the arena, because a host function may start another check.
  ScratchBuffer<OffsetMapping>& mappings = js.instance().offset_mappings;
  mappings.clear();
  char* bytes = session.arena().allocate_array<char>(3 * units->size());
  const std::string_view text(bytes, to_utf8(*units, bytes, &mappings));
  std::span<const OffsetMapping> own_mappings;
  if (!mappings.items().empty()) own_mappings = session.arena().copy_array(mappings.items());
  runtime::GuardRunner runner = begin_check(js, args, session, text.size());
  runner.check_text(text);
  return finish_check(js, args, session, runner.get_input().text(), own_mappings);
}

napi_value check_response(NapiEnv js, const Arguments& args) {
  CheckSession session(js.get_handle_payload<Guard>(args[guard_argument]));
  const Utf8Buffer response = js.get_bytes(args[answer_argument]);
  begin_check(js, args, session, std::string_view(response).size())
      .check_response_text(response, js.get_string(args[extra_argument]));
  return finish_check(js, args, session);
}

napi_value report_failed_call(NapiEnv js, const Arguments& args) {
  CheckSession session(js.get_handle_payload<Guard>(args[guard_argument]));
  const auto failure = runtime::make_status_failure(static_cast<int>(js.get_int64(args[answer_argument])),
                                                    js.get_string(args[extra_argument]), session.arena());
  begin_check(js, args, session, 0).reject_call(failure);
  return finish_check(js, args, session);
}

constexpr ExportedFunction check_table[] = {
    {"getGivenShapes", get_given_shapes<Guard>}, {"getPolicyShapes", get_given_shapes<Rules>},
    {"unpackGiven", make_unpacked_given},        {"checkText", check_text},
    {"checkResponse", check_response},           {"reportFailedCall", report_failed_call},
};

}  // namespace

void record_result(NapiEnv js, napi_value record, const Result& result) {
  js.get_handle_payload<Counters>(js.get_property(record, "counters"))
      .record(result, js.get_string(js.get_property(record, "tier")), js.get_string(js.get_property(record, "model")),
              read_bill(js, record));
}

napi_value attach_result_handle(NapiEnv js, napi_value message, Result&& result) {
  const Result::Data& data = *HandleAccess::get_data(result);
  if (data.guard->program->formulas.empty()) return message;
  const std::size_t bytes = (std::size_t{64} << 10) + data.arena.get_used_bytes();
  return js.make_array({message, js.make_handle(std::make_shared<Result>(std::move(result)), bytes)});
}

std::span<const ExportedFunction> get_check_exports() { return check_table; }

}  // namespace gatelang::node
