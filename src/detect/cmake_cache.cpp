#include "minictk/detect/cmake_cache.hpp"

namespace minictk::detect {

std::string rest_of_line(const std::string& text, const std::string& key) {
  const auto at = ("\n" + text).find("\n" + key);
  if (at == std::string::npos) return "";
  const auto start = at + key.size();
  return text.substr(start, text.find_first_of("\r\n", start) - start);
}

std::string cache_entry(const std::string& cache, const std::string& name) {
  const auto typed = rest_of_line(cache, name + ":");
  const auto value = typed.substr(typed.find('=') + 1);
  return value.ends_with("NOTFOUND") ? "" : value;
}

}  // namespace minictk::detect
