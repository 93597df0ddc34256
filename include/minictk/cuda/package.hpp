#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "minictk/base/digest.hpp"
#include "minictk/base/subset.hpp"

namespace minictk::cuda {

// One file of conda-forge's. It has no address, so it means the same behind any mirror.
struct Package {
  // As "linux-64/libcublas-dev-12.9.1.4-h676940d_1.conda".
  std::string file;
  Sha256 sha256;
  std::uint64_t size = 0;
  // The smallest subset that takes it.
  Subset subset = Subset::all;

  // The last step of `file`, without its ending: the folder that micromamba unpacks it to.
  std::string folder_name() const;
  // As "libcublas-dev==12.9.1.4=h676940d_1".
  std::string exact_spec() const;

  nlohmann::json to_json() const;
  // Throws BadValue.
  static Package from_json(const nlohmann::json& json);
  bool operator==(const Package&) const = default;
};

using Packages = std::vector<Package>;

Packages packages_within(Subset subset, const Packages& packages);
std::uint64_t size_of(const Packages& packages);
// Stands for all of them, as an archive's digest does for its files.
Sha256 digest_of(const Packages& packages);
nlohmann::json packages_to_json(const Packages& packages);
// Throws BadValue.
Packages packages_from_json(const nlohmann::json& json);

}  // namespace minictk::cuda
