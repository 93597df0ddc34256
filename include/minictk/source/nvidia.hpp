#pragma once

#include "minictk/source/mirrors.hpp"
#include "minictk/source/source.hpp"

namespace minictk::source {

// NVIDIA's server, or its mirrors. One of its manifests is for every platform.
class Nvidia : public Source {
 public:
  explicit Nvidia(const Mirrors& mirrors) : mirrors_(mirrors) {}

  const cuda::SourceRow& row() const override { return source_row(cuda::SourceName::nvidia); }
  Folders folders() const override;
  std::string identity() const override;
  bool has_several_places() const override { return mirrors_.urls().size() > 1; }
  bool is_within_reach() const override;
  cuda::Versions releases(const std::string& product, const Filter& wanted) const override;
  std::optional<cuda::Manifest> manifest(const std::string& product, const cuda::Version& release,
                                         bool asks_all) const override;
  std::string place_of(const std::string& product) const override;
  Error no_release_of(const std::string& product) const override;
  Error no_such_cuda(const cuda::WantedRelease& wanted,
                     const cuda::Versions& offered) const override;

 private:
  const Mirrors& mirrors_;
};

// Why the first of these places cannot be used from here; nothing if it answers. Takes under 15 s.
std::optional<std::string> why_blocked(const Mirrors& mirrors);

}  // namespace minictk::source
