#pragma once

#include <string>
#include <string_view>

#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

struct Platform {
  std::string_view name;
  // In NVIDIA's manifests.
  std::string_view key;
  // Under targets/ on Linux; under bin/ and lib/ on Windows.
  std::string_view folder;

  static Platform parse(std::string_view text);
  static Platform of_machine(bool is_windows, std::string_view architecture, bool is_jetson);

  bool is_windows() const { return name.starts_with("win"); }
  // The manifest keys that serve this platform, best first.
  Strings keys(const Version& cuda) const;
  std::string folder_in(const Version& cuda) const;
  bool operator==(const Platform&) const = default;
};

}  // namespace minictk::cuda
