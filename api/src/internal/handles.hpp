#pragma once

// The data behind the public handles, for the tooling and the bindings.

#include <bit>
#include <memory>
#include <optional>

#include "gatelang/guard.hpp"
#include "gatelang/result.hpp"
#include "guards/guard_runner.hpp"
#include "internal/host_validator.hpp"
#include "json/reader.hpp"
#include "memory/arena.hpp"
#include "memory/pool.hpp"

namespace gatelang {

class Rules;
namespace lang {
struct CompilationUnit;
struct GuardDeclaration;
}  // namespace lang

/// An element of `Rules::Data::guards`. A Guard points to it with an aliasing `shared_ptr` that owns the rules.
struct Guard::Data {
  const runtime::Program* program;
  const runtime::GuardEntry* entry;
  const Limits* limits;
  std::optional<runtime::Days> today;
  /// The type-checked IR, for export and the tooling.
  const lang::CompilationUnit* unit;
  const lang::GuardDeclaration* declaration;
  /// Set only by `add_host_validator`.
  const HostValidator* validator = nullptr;
};

struct Given::Data {
  runtime::Arena arena;
  runtime::Value value;
  /// The approximate size of `value` as JSON, which scales the step and memory limits.
  std::size_t bytes = 0;
  /// Set by `Guard::prepare`: the guard, its validated and indexed givens, and the data that owns `value`.
  std::shared_ptr<const Guard::Data> guard;
  runtime::PreparedGivens prepared_givens;
  std::shared_ptr<runtime::FoldedSourceCache> folded_sources;
  std::shared_ptr<const Data> source;
};

struct Result::Data {
  runtime::Arena arena;
  runtime::CheckResult check_result;
  std::shared_ptr<const Guard::Data> guard;
  std::shared_ptr<const Given::Data> given;
};

struct HandleAccess {
  static runtime::Value unwrap(Value value) { return std::bit_cast<runtime::Value>(value).copy_as_scalars(); }
  static Value wrap(runtime::Value value) { return std::bit_cast<Value>(value); }
  /// Returns the `data_` pointer of a public class.
  template <class Handle>
  static const auto& get_data(const Handle& handle) {
    return handle.data_;
  }
  template <class Handle, class Pointer>
  static Handle make_handle(Pointer data) {
    return Handle(std::move(data));
  }
  static Given make_given(std::shared_ptr<const Given::Data> data) {
    Given given;
    given.data_ = std::move(data);
    return given;
  }
};

/// Parses a copy of `json` that `arena` owns.
inline runtime::ParseResult parse_json_copy(std::string_view json, runtime::Arena& arena,
                                            std::size_t max_depth = runtime::JsonReader::default_max_depth) {
  return runtime::Pool<runtime::JsonReader>::acquire_lease()->read(arena.copy_text(json), arena, max_depth);
}

/// One check, for callers that build their input in the result's arena:
///
///     CheckSession session(guard);
///     const runtime::Value line = parse_json_copy(text, session.arena())->value;
///     session.begin(line.find("given"), text.size()).check_value(line.find("content"));
///     Result result = session.finish();
class CheckSession {
 public:
  explicit CheckSession(const Guard& guard);

  runtime::Arena& arena() { return get_result_data().arena; }
  runtime::JsonReader& reader() { return machine_->reader(); }
  const Limits& limits() const { return *machine_->environment.limits; }

  /// Both throw GivenError. `bytes` is the size of all the input that is not in a Given.
  runtime::GuardRunner begin(const Given& given, std::size_t bytes);
  runtime::GuardRunner begin(runtime::Value given, std::size_t bytes);

  runtime::CheckResult& check_result() { return get_result_data().check_result; }
  Result finish() {
    if (const HostValidator* validator = get_result_data().guard->validator) [[unlikely]] {
      apply_host_validator(*validator, result_);
    }
    return std::move(result_);
  }

 private:
  Result::Data& get_result_data() { return *HandleAccess::get_data(result_); }

  Result result_;
  runtime::Pool<runtime::Machine>::Lease machine_;
};

}  // namespace gatelang
