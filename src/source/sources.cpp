#include "minictk/source/sources.hpp"

#include "minictk/source/conda/failure.hpp"
#include "minictk/source/conda/forge.hpp"
#include "minictk/source/nvidia.hpp"

namespace minictk::source {

using cuda::SourceName;

const Catalog& Sources::catalog(SourceName source, const cuda::Platform& platform,
                                const std::optional<cuda::Platform>& target) {
  std::vector platforms{platform};
  if (target) platforms.push_back(*target);
  std::unique_ptr<const Source> made;
  switch (source) {
    case SourceName::nvidia: made = std::make_unique<Nvidia>(mirrors_); break;
    case SourceName::conda: made = std::make_unique<conda::Forge>(channel_, platforms); break;
  }
  const auto folder = made->folders().own;
  Index index(std::move(made), cache_, mirrors_.progress());
  return catalogs_.try_emplace(folder, mirrors_, cache_, std::move(index), freshness_)
      .first->second;
}

std::optional<std::string> Sources::why_blocked(SourceName source) const {
  // Only micromamba speaks to conda-forge.
  if (source != SourceName::nvidia || mirrors_.client().settings().offline) return std::nullopt;
  return source::why_blocked(mirrors_);
}

bool Sources::may_give_way(SourceName source, const Error& failure) const {
  if (failure.kind() == ErrorKind::unavailable && source == SourceName::nvidia)
    return mirrors_.are_out_of_reach();
  // NVIDIA has every release and component, so only conda-forge can lack what the other has.
  return source == SourceName::conda &&
         (failure.kind() == ErrorKind::unavailable || failure.kind() == ErrorKind::request ||
          dynamic_cast<const conda::MicromambaFailed*>(&failure) != nullptr);
}

}  // namespace minictk::source
