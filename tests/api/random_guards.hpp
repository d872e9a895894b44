#pragma once

// A seeded generator of rule files, and of answers that are mostly valid for them.

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace random_guards {

class Generator {
 public:
  /// The given data of every generated guard.
  static constexpr auto given = R"({"rows": [{"id": 1, "code": "a"}, {"id": 2, "code": "b"}, {"id": 7, "code": "c"}]})";

  explicit Generator(std::uint32_t seed);

  const std::string& get_source() const { return source_; }
  /// Returns the text of a schema file that the source uses.
  static std::string read_schema(const std::string& name);
  /// Returns JSON for the guard's output type, in which each value is invalid with probability `error_rate`.
  std::string generate_answer(double error_rate);
  /// Returns a variant of `given`, in which each value is invalid or misplaced with probability `error_rate`.
  std::string generate_given(double error_rate);

 private:
  struct Type {
    std::string source;
    std::function<std::string()> generate_value;
    /// A constant of the type, or empty.
    std::string fallback = {};
    bool is_number = false;
  };

  Type generate_type(int depth);
  Type generate_scalar();
  Type generate_record(int depth, const std::string& tag = {});
  Type generate_list(int depth);
  std::string generate_value(const Type& type);

  std::size_t pick_index(std::size_t count) { return random_() % count; }
  bool sample_bool(double probability) { return static_cast<double>(pick_index(1000)) < probability * 1000; }
  template <class T>
  const T& pick_item(const std::vector<T>& items) {
    return items[pick_index(items.size())];
  }

  std::mt19937 random_;
  double error_rate_ = 0;
  Type output_;
  std::string source_;
};

}  // namespace random_guards
