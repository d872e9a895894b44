#include "free_text/url_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "free_text/byte_search.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

bool is_unreserved(char byte) {
  return ascii::is_alphanumeric(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~';
}

/// Decodes unreserved characters, uppercases other escapes, and encodes spaces and non-ASCII bytes, as renderers do.
std::string normalize_percent_encoding(std::string_view text) {
  std::string out;
  for (std::size_t index = 0; index < text.size(); ++index) {
    auto byte = static_cast<unsigned char>(text[index]);
    const bool is_encoded = byte == '%' && ascii::is_hex_digit(ascii::get_byte(text, index + 1)) &&
                            ascii::is_hex_digit(ascii::get_byte(text, index + 2));
    if (is_encoded) {
      std::from_chars(text.data() + index + 1, text.data() + index + 3, byte, 16);
      index += 2;
    }
    if (is_encoded ? is_unreserved(static_cast<char>(byte)) : byte != ' ' && byte < 0x80) {
      out += static_cast<char>(byte);
    } else {
      out += fmt::format("%{:02X}", byte);
    }
  }
  return out;
}

/// `path` is empty or starts with `/`.
std::string remove_dot_segments(std::string_view path) {
  std::string out;
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/', 1));
    path.remove_prefix(segment.size());
    if (segment == "/.." && !out.empty()) out.resize(out.rfind('/'));
    if (segment != "/." && segment != "/..") {
      out += segment;
    } else if (path.empty()) {
      out += '/';
    }
  }
  return out.empty() ? "/" : out;
}

/// Normalization discards the fragment and the segments before `..`. Those must not hide text at which a renderer
/// ends the URL or starts another.
bool has_only_plain_bytes(std::string_view text) {
  return !text.contains("//") && !text.contains("www.") && std::ranges::all_of(text, [](char byte) {
    return is_unreserved(byte) || (byte & 0x80) != 0 || ascii::is_one_of(byte, "%/:=&+,!?");
  });
}

std::string normalize_url(std::string_view source) {
  if (const std::size_t hash = source.find('#'); hash != source.npos && has_only_plain_bytes(source.substr(hash + 1)))
    source = source.substr(0, hash);
  std::string url = normalize_percent_encoding(source);
  const std::size_t colon = url.find_first_of(":/?");
  if (colon == url.npos || url[colon] != ':') return url;
  const auto fold_case = [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) url[index] = ascii::to_lower(url[index]);
  };
  fold_case(0, colon);
  if (url.compare(colon, 3, "://") != 0) return url;
  const std::size_t path_begin = std::min(url.find_first_of("/?#", colon + 3), url.size());
  const std::size_t path_end = std::min(url.find_first_of("?#", path_begin), url.size());
  const std::size_t at_sign = url.rfind('@', path_begin - 1);
  fold_case(at_sign == url.npos ? colon : at_sign, path_begin);

  std::string_view origin = std::string_view(url).substr(0, path_begin);
  const std::string_view default_port = url.starts_with("https:") ? ":443" : url.starts_with("http:") ? ":80" : ":";
  if (origin.ends_with(default_port)) origin.remove_suffix(default_port.size());
  if (origin.ends_with(':')) origin.remove_suffix(1);
  const std::string_view path = std::string_view(url).substr(path_begin, path_end - path_begin);
  return fmt::format("{}{}{}", origin, has_only_plain_bytes(path) ? remove_dot_segments(path) : std::string(path),
                     std::string_view(url).substr(path_end));
}

/// Whether `url` has a common form that `normalize_url` does not change.
bool is_plain_url(std::string_view url) {
  constexpr std::string_view scheme = "https://";
  if (!url.starts_with(scheme)) return false;
  const auto is_host_byte = [](char byte) { return is_unreserved(byte) && ascii::to_lower(byte) == byte; };
  std::size_t offset = skip_forward(url, scheme.size(), is_host_byte);
  if (ascii::get_byte(url, offset) != '/') return false;
  for (++offset; offset < url.size(); ++offset) {
    if (url[offset] == '.' ? url[offset - 1] == '/' : url[offset] != '/' && !is_unreserved(url[offset])) return false;
  }
  return true;
}

}  // namespace

bool UrlList::contains(std::string_view url, Budget& budget) {
  budget.charge_bytes(url.size());
  constexpr std::size_t max_linear_search_size = 32;
  const auto is_identical = [&](Value item) {
    return item.is(Kind::string) && item.size() == url.size() && (url.empty() || item.text().back() == url.back()) &&
           item.text() == url;
  };
  if (urls_.size() <= max_linear_search_size) {
    if (std::ranges::any_of(urls_.items(), is_identical)) return true;
    const auto is_plain = [](Value item) { return item.is(Kind::string) && is_plain_url(item.text()); };
    if (!are_urls_plain_) are_urls_plain_ = std::ranges::all_of(urls_.items(), is_plain);
    if (*are_urls_plain_)
      return !is_plain_url(url) &&
             std::ranges::contains(urls_.items(), std::string_view(normalize_url(url)), &Value::text);
  }
  if (!normalized_urls_) {
    normalized_urls_.emplace();
    for (const Value item : urls_.items()) {
      budget.charge_bytes(item.is(Kind::string) ? item.size() : 0);
      if (item.is(Kind::string)) normalized_urls_->insert(normalize_url(item.text()));
    }
  }
  return normalized_urls_->contains(normalize_url(url));
}

}  // namespace gatelang::runtime
