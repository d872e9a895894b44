#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "regex/ast.hpp"
#include "text/padded_string.hpp"

namespace gatelang::runtime::patterns {

/// Up to 16 bytes, each matched exactly or case-insensitively.
struct Literal {
  static constexpr std::size_t max_size = 16;
  static constexpr std::uint8_t exact = 0xFF;
  static constexpr std::uint8_t case_bit = 0x20;
  static constexpr std::uint8_t either_case = exact ^ case_bit;

  /// Stored with `masks` applied.
  std::array<std::uint8_t, max_size> bytes{};
  std::array<std::uint8_t, max_size> masks{};
  /// The estimated probability of a match at any one offset.
  float match_probability = 1;
  std::uint8_t size = 0;
  /// The nodes that match from the first byte of the literal, wherever the pattern requires it.
  std::span<const Node> items = {};

  /// Does nothing once the literal is full.
  void append(std::uint8_t byte, std::uint8_t mask);
  float get_frequency_at(std::size_t position) const;

  /// Reads 16 bytes of `text`, whatever the literal's size.
  bool matches_at(const char* text) const {
    const auto differs = [&](std::size_t offset) {
      const auto word = [&](const auto& array) { return load_word(reinterpret_cast<const char*>(&array[offset])); };
      return (load_word(text + offset) & word(masks)) ^ word(bytes);
    };
    return (differs(0) | differs(8)) == 0;
  }
};

using Literals = std::vector<Literal>;

/// Returns a set of rare literals such that every match of `node` contains one. If there is no such set, the result
/// includes an empty literal.
Literals find_required_literals(const RegexAst& ast, const Node& node);

/// Estimates the probability that any of `literals` matches at one offset.
float estimate_probability(const Literals& literals);

}  // namespace gatelang::runtime::patterns
