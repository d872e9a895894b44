#pragma once

#include <expected>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/errors.hpp"
#include "gatelang/function.hpp"
#include "gatelang/limits.hpp"
#include "gatelang/value.hpp"

namespace gatelang {

/// A formula does not compile, or cannot be evaluated on these inputs. `what()` has the cause and the location.
class FormulaError : public Error {
 public:
  FormulaError(std::string code, const std::string& message) : Error(message), code_(std::move(code)) {}
  /// Such as `syntax`, `unknown_name`, `bad_input`, `not_evaluable` or `steps`.
  const std::string& code() const { return code_; }

 private:
  std::string code_;
};

/// The result of one evaluation. It owns its value.
class Evaluation {
 public:
  Value value() const;

  struct Data;

 private:
  friend class Formula;
  struct PoolDeleter {
    void operator()(Data* data) const noexcept;
  };

  Evaluation() = default;

  std::unique_ptr<Data, PoolDeleter> data_;
};

struct FormulaOptions {
  Limits limits;
  /// The standard functions that the formula may call; all of them if `std::nullopt`.
  std::optional<std::vector<std::string>> calls;
  /// The host functions that the formula may call.
  std::vector<Function> functions;
  /// Fixes `today()`, as `YYYY-MM-DD`. If it is empty, `today()` is the system's date in UTC.
  std::string today;
};

/// A released formula, run in the sandbox by the evaluator that validated it. It is immutable, cheap to copy, and
/// thread-safe. `Result::formulas` returns those of an answer. A function without `try_` throws FormulaError.
///
///     const auto bmi = gatelang::Formula::compile("round(kg / m ^ 2, 1)", {{"kg", "number"}, {"m", "number"}});
///     const double value = bmi.evaluate({70, 1.75}).value().as_double();
class Formula {
 public:
  struct Input {
    std::string name;
    /// `number`, `int`, `text`, `bool`, `date`, `datetime` or `any`. `Formula::inputs` also returns `select` and
    /// `time`.
    std::string type;
  };

  static Formula compile(std::string_view text, std::span<const Input> inputs, const FormulaOptions& options = {});
  static Formula compile(std::string_view text, std::initializer_list<Input> inputs,
                         const FormulaOptions& options = {}) {
    return compile(text, std::span(inputs), options);
  }
  /// Infers the inputs' names and types from a JSON object of example values.
  static Formula compile_for(std::string_view text, std::string_view json, const FormulaOptions& options = {});

  /// Returns the names in declaration order.
  std::vector<std::string_view> input_names() const;
  std::vector<Input> inputs() const;
  std::string_view text() const;
  /// The functions that it may call, or `std::nullopt` if it may call every standard function.
  std::optional<std::vector<std::string>> calls() const;
  /// For a formula of a Result: the value of its `defines` field, or else its path without `$.`. It is unique among the
  /// result's formulas. Empty for any other formula.
  std::string_view name() const;
  /// For a formula of a Result: its location in the value, such as `$.outputs[1].expression`.
  std::string_view path() const;

  /// Takes one value for each input, in declaration order. An input that the formula does not use may be null, and
  /// so may a form's input that is optional or has a default.
  Evaluation evaluate(std::span<const Datum> values) const;
  Evaluation evaluate(std::initializer_list<Datum> values) const { return evaluate(std::span(values)); }
  /// Takes a JSON object with a key for each input that the formula uses.
  Evaluation evaluate_json(std::string_view json) const;

  /// Like `evaluate` and `evaluate_json`, but a FormulaError is returned and not thrown.
  std::expected<Evaluation, FormulaError> try_evaluate(std::span<const Datum> values) const;
  std::expected<Evaluation, FormulaError> try_evaluate(std::initializer_list<Datum> values) const {
    return try_evaluate(std::span(values));
  }
  std::expected<Evaluation, FormulaError> try_evaluate_json(std::string_view json) const;

  struct Data;

 private:
  friend struct HandleAccess;

  explicit Formula(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  template <class LoadInputs, class GetInput>
  std::expected<Evaluation, FormulaError> run(LoadInputs load_inputs, GetInput get_input) const;

  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
