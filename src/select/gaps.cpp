#include "minictk/select/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/stated_versions.hpp"

namespace minictk::select {
namespace {

// Before CUDA 13, nvcc's archive also has headers that the runtime needs.
Remarks remarks_on_what_stays(const cuda::Tree& tree, const cuda::Request& request) {
  const auto left_out = cuda::left_out_by(request);
  Remarks remarks;
  for (const auto& artifact : tree.artifacts) {
    const auto stem = cuda::stem_of(artifact.name);
    if (!left_out.contains(stem)) continue;
    Strings inside;
    for (const auto& component : cuda::known_components()) {
      const std::string other(component.stem);
      const auto carrier = cuda::shipped_in(other, tree.version, tree.platform, tree.source);
      if (carrier == stem && !left_out.contains(other)) inside.push_back(other);
    }
    remarks.push_back(
        {Remark::Level::warning,
         fmt::format("keeping {}, since in CUDA {} its archive also has {}; to do "
                     "without all of them, add --without {}",
                     stem, tree.version.label(), join(inside, ", "), join(inside, ","))});
  }
  return remarks;
}

}  // namespace

Remarks remarks_on_gaps(const cuda::Tree& tree, const cuda::Request& request) {
  Strings skipped;
  std::ranges::copy_if(tree.absent, std::back_inserter(skipped), [&](const std::string& name) {
    return request.skip_missing || request.detected.contains(replace_all(name, "-target", ""));
  });
  auto gaps = cuda::gaps_in(tree);
  std::erase_if(gaps, [&](const std::string& name) { return contains(skipped, name); });

  const auto where = fmt::format("CUDA {} for {}", tree.version.label(), tree.platform.name);
  Remarks remarks;
  if (!skipped.empty()) {
    remarks.push_back({Remark::Level::note,
                       fmt::format("note: going on without {}, which the manifest of {} lacks",
                                   join(skipped, ", "), where)});
  }
  if (!gaps.empty() && tree.source == cuda::SourceName::conda) {
    remarks.push_back(
        {Remark::Level::warning,
         fmt::format("going on without {}, which --source conda lacks for {}; with another "
                     "mirror, --refresh asks again",
                     join(gaps, ", "), where)});
  } else if (!gaps.empty()) {
    remarks.push_back({Remark::Level::warning,
                       fmt::format("going on without {}, which NVIDIA publishes but the mirror's "
                                   "manifest of {} lacks; --refresh reads it again",
                                   join(gaps, ", "), where)});
  }
  std::ranges::move(remarks_on_what_stays(tree, request), std::back_inserter(remarks));
  return remarks;
}

void refuse_hole(const Decision& decision, const cuda::Tree& tree, const Strings& ignored) {
  const auto hole = decision.spec.no_deps ? std::nullopt : cuda::find_hole(tree, ignored);
  if (!hole) return;
  const bool has_lock = decision.facts.lock_in_force() != nullptr;
  throw Error(
      ErrorKind::request,
      fmt::format("{} cannot work without {}, which {} of {} lacks", hole->artifact, hole->need,
                  has_lock ? "the lock or the manifest" : "the manifest", tree.summary()),
      fmt::format("{} a mirror that has it; --without {} goes on without it",
                  has_lock ? "run `minictk lock --upgrade` with" : "give --refresh and",
                  hole->need));
}

void refuse_if_unmet(const Decision& decision, const cuda::Tree& tree) {
  if (const auto unmet = cuda::versions_unmet(decision.asked.names(), tree); !unmet.empty())
    throw Error(
        ErrorKind::request, unmet.front(),
        "drop that version, or choose the release with --cuda, and a product's as NAME@X.Y");

  for (const auto& [least, place] :
       decision.loads ? decision.loads->least_versions : detect::Places()) {
    if (!cuda::versions_unmet({least}, tree).empty())
      throw Error(
          ErrorKind::request,
          fmt::format("{} requires {}, and {} has an earlier one", place, least, tree.title()),
          "name a later one with --cuda or as NAME@X.Y, or leave that library out with --without");
  }
  // Without these two nvcc fails at its first file, and the rest of the toolkit still serves.
  refuse_hole(decision, tree, {"crt", "nvvm"});

  // A project's list serves every subset, but a flag is meant for this one.
  for (const auto& name : decision.facts.settings.names()) {
    if (!cuda::is_of_use_in(decision.subset, cuda::stem_of(name)))
      throw Error(ErrorKind::request,
                  fmt::format("{} has no shared library, so --{} keeps nothing of it",
                              in_quotes(name), row_of(decision.subset).name),
                  "take it off the list, or fetch " + how_to_switch_off(decision.subset));
  }

  const bool may_be_empty =
      tree.kind == cuda::TreeKind::empty || decision.spec.skip_missing || decision.loads;
  if (tree.artifacts.empty() && !may_be_empty)
    throw Error(ErrorKind::request, tree.summary() + " has nothing of what was named",
                "`minictk list components` shows what there is");
}

}  // namespace minictk::select
