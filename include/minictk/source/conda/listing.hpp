#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>

#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"

namespace minictk::source::conda {

// Reads conda-forge's packages as NVIDIA's manifests. Nothing here does any I/O.
//
// A release is a version of the metapackages, such as cuda-libraries 12.9.1, whose dependencies
// give each component's version. A component that they do not name is the newest for that CUDA
// line. Solving cuda-toolkit instead was rejected: that gives one release a call, no static
// library, and nothing at all on a mirror that lacks one of its many dependencies.

constexpr auto channel_name = "conda-forge";

// Throws for a platform for which it has no toolkit that minictk can use.
std::string subdir_of(const cuda::Platform& platform);

// One package, as micromamba lists it.
struct Record {
  std::string name;
  cuda::Version version;
  std::string build;
  // The build's number, and then its date. The later one corrects the earlier.
  std::pair<std::uint64_t, std::uint64_t> recency;
  Strings depends;
  cuda::Package package;
};

// Of a JSON array. One that cannot be verified, or whose version is not just numbers, is left out.
std::vector<Record> parse_records(const nlohmann::json& array);

// The packages of one platform.
class Listing {
 public:
  // Those that the constructor needs.
  static Strings names_to_seek(const cuda::Platform& platform);
  Listing(const cuda::Platform& platform, std::vector<Record> records);

  // Newest first.
  cuda::Versions releases(const std::string& product) const;
  // Empty if there is no such release.
  std::vector<cuda::ArchiveInfo> components(const std::string& product,
                                            const cuda::Version& release) const;

 private:
  std::vector<cuda::ArchiveInfo> toolkit_components(const cuda::Version& release) const;
  std::vector<cuda::ArchiveInfo> product_builds(const std::string& product,
                                                const cuda::Version& release) const;

  cuda::Platform platform_;
  // Newest first.
  std::vector<Record> records_;
};

}  // namespace minictk::source::conda
