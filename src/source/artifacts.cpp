#include "minictk/source/artifacts.hpp"

#include "minictk/source/wheels.hpp"

namespace minictk::source {

using Kind = cuda::Artifact::Kind;

std::string address_of(const cuda::Artifact& artifact, const Mirrors& mirrors) {
  return artifact.is_archive() ? (mirrors.urls().front() / artifact.location).text()
                               : artifact.location;
}

std::optional<store::Entry> take_if_installed(const cuda::Artifact& artifact,
                                              const store::Cache& cache) {
  switch (artifact.kind) {
    case Kind::wheel: return take_from_wheel(cache, artifact);
    case Kind::archive:
    case Kind::packages: break;
  }
  return std::nullopt;
}

}  // namespace minictk::source
