#pragma once

#include <string_view>

namespace minictk::cuda {

// A library of NVIDIA's that builds need beside the toolkit, and that minictk cannot fetch.
struct Outsider {
  std::string_view name;
  // How its headers, libraries and packages begin; separated by spaces.
  std::string_view marks;
  std::string_view where_to_get;
};

// For a header, a library or a package, however it is written. Null for any other.
const Outsider* find_outsider(std::string_view name);

}  // namespace minictk::cuda
