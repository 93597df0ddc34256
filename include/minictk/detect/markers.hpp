#pragma once

#include <cstdint>

#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"
#include "minictk/detect/truth.hpp"

namespace minictk::detect {

// Each reads other files and settings.
enum class Installer : std::uint8_t { unknown, pip, uv_pip, uv };

// What is known of the Python that packages will be installed for.
struct Installation {
  bool is_windows = false;
  // As `os::architecture` names it.
  std::string architecture = "x86_64";
  // Its first two numbers.
  std::optional<cuda::Version> python = {};
  // Those that the command names.
  Strings extras = {};
  // Otherwise .python-version has the last word, as it has for uv.
  bool is_python_certain = false;
  Installer installer = Installer::unknown;
  // Those of its variables and of its command, as in a requirements file.
  Strings index_options = {};
};

// A marker of PEP 508, such as "sys_platform == 'linux'". An empty one holds.
Truth evaluate_marker(std::string_view marker, const Installation& installation);

}  // namespace minictk::detect
