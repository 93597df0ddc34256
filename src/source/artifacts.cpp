#include "minictk/source/artifacts.hpp"

#include "minictk/base/overloaded.hpp"

namespace minictk::source {

std::string address_of(const cuda::Artifact& artifact, const Mirrors& mirrors) {
  return std::visit(
      Overloaded{[&](const cuda::Archive&) {
                   return (mirrors.urls().front() / artifact.path_on_mirror()).text();
                 },
                 [](const cuda::CondaPackages& conda) {
                   return "conda-forge/" + conda.packages.front().file;
                 },
                 [](const cuda::InstalledWheel& wheel) { return wheel.folder.text(); }},
      artifact.origin);
}

}  // namespace minictk::source
