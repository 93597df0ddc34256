#include "minictk/select/findings.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {

cuda::Findings find_native_architectures(const Decision& decision) {
  cuda::Findings findings;
  const auto add = [&](const std::string& place, std::string fix, bool fails_the_build) {
    findings.push_back({"native", cuda::advice_on_native(place, std::move(fix)), fails_the_build});
  };
  if (decision.asks_for_native()) add("--arch native", "name one instead, as with --arch 80", true);
  if (decision.spec.arch.is_empty() &&
      lower_case(decision.facts.architecture_variables.get("CUDAARCHS")) == "native")
    add("CUDAARCHS", "name one instead, as with CUDAARCHS=80", true);
  if (const auto& place = decision.facts.found.detection.native_architecture; !place.empty())
    add(place, "write one there instead: 80 for CMake, or sm_80 for nvcc", false);
  return findings;
}

cuda::Findings find_missing_sonames(const Decision& decision, const Path& root) {
  cuda::Findings findings;
  if (!decision.loads) return findings;
  for (const auto& [soname, place] : decision.loads->sonames) {
    // A program that tries a name with no version knows the one with a version too.
    if (soname.ends_with(".so")) continue;
    if (os::exists(root / "lib" / soname) || os::exists(root / "nvvm/lib64" / soname)) continue;
    findings.push_back(
        {"sonames",
         {fmt::format("{} loads {}, which this toolkit does not have", place, soname),
          "name the release that it was built with, by --cuda or as in --with cudnn@9.1"},
         false,
         !decision.spec.skip_missing});
  }
  return findings;
}

std::optional<cuda::Finding> find_changed_wheels(const cuda::Tree& tree) {
  const auto changed = source::changed_wheels(tree);
  if (changed.empty()) return std::nullopt;
  const auto problem =
      fmt::format("this toolkit takes {} from wheels in {}, which have changed or gone",
                  join(changed, ", "), os::native(source::site_of(tree).value_or(Path())));
  return cuda::Finding{
      "wheels",
      {problem, "run `minictk fetch --cuda torch` again, with the same --prefix if it has one"},
      true,
      true};
}

std::optional<cuda::Finding> find_unmet_architecture(const Decision& decision,
                                                     const cuda::Tree& tree) {
  const auto demands = decision.demands(tree.platform);
  const auto* unmet = cuda::first_unmet(demands, tree.version);
  if (unmet == nullptr) return std::nullopt;
  const bool is_locked = decision.facts.lock.has_value();
  return cuda::Finding{"architectures",
                       cuda::advice_on_unmet(*unmet, demands, tree.version,
                                             release_needs(decision, tree).torch, is_locked),
                       unmet->is_binding};
}

void require_named_architectures(const Decision& decision, const cuda::Tree& tree) {
  const auto finding = find_unmet_architecture(decision, tree);
  if (finding && finding->fails_the_build)
    throw Error(ErrorKind::request, finding->advice.problem, finding->advice.fix);
}

}  // namespace minictk::select
