#pragma once

#include <vector>

#include "minictk/source/conda/channel.hpp"
#include "minictk/source/source.hpp"

namespace minictk::source::conda {

// conda-forge, whose packages for these platforms are read as manifests.
class Forge : public Source {
 public:
  // Throws for a platform that it does not serve.
  Forge(Channel& channel, std::vector<cuda::Platform> platforms);

  const cuda::SourceRow& row() const override { return source_row(cuda::SourceName::conda); }
  Folders folders() const override;
  std::string identity() const override;
  bool has_several_places() const override { return false; }
  bool is_within_reach() const override;
  cuda::Versions releases(const std::string& product, const Filter& wanted) const override;
  std::optional<cuda::Manifest> manifest(const std::string& product, const cuda::Version& release,
                                         bool asks_all) const override;
  std::string place_of(const std::string& product) const override;
  Error no_release_of(const std::string& product) const override;
  Error no_such_cuda(const cuda::WantedRelease& wanted,
                     const cuda::Versions& offered) const override;

 private:
  Channel& channel_;
  std::vector<cuda::Platform> platforms_;
  Strings subdirs_;
};

}  // namespace minictk::source::conda
