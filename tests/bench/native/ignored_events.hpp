#pragma once

#include <boost/json/basic_parser_impl.hpp>
#include <cstddef>
#include <cstdint>

namespace bench {

/// A handler that does nothing.
struct IgnoredEvents {
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  using Text = boost::json::string_view;
  using Error = boost::system::error_code;
  static constexpr auto mark = [](Error&) { return true; };
  static constexpr auto text = [](Text, auto&&...) { return true; };
  static constexpr auto number = [](auto, Text, Error&) { return true; };
  static constexpr auto scalar = [](auto&&...) { return true; };

  static constexpr auto on_document_begin = mark, on_document_end = mark, on_array_begin = mark, on_object_begin = mark,
                        on_null = mark;
  static constexpr auto on_comment_part = text, on_comment = text, on_key_part = text, on_key = text,
                        on_string_part = text, on_string = text, on_number_part = text;
  static constexpr auto on_array_end = scalar, on_object_end = scalar, on_bool = scalar;
  static constexpr auto on_int64 = number, on_uint64 = number, on_double = number;
};

}  // namespace bench
