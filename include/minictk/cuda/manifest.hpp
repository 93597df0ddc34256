#pragma once

#include <string>
#include <vector>

#include "minictk/cuda/artifact.hpp"
#include "minictk/cuda/platform.hpp"
#include "minictk/cuda/source_name.hpp"

namespace minictk::cuda {

// One redistrib_<release>.json. An entry is judged only when it is asked for.
struct Manifest {
  std::string product;
  Version release;
  std::vector<ArchiveInfo> archives = {};

  static Manifest parse(std::string_view text, const std::string& product, const Version& release,
                        const std::string& origin, SourceName source = SourceName::nvidia);
  std::string to_text() const;

  // Takes what `other` has for components and platforms that this one lacks.
  void add_missing(const Manifest& other);

  Strings names() const;
  bool has_platform(const Platform& platform, const Version& cuda) const;
  const ArchiveInfo* find(const std::string& name, const Platform& platform,
                          const Version& cuda) const;
};

}  // namespace minictk::cuda
