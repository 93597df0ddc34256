#include "minictk/select/findings.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

// The macro is defined well before that.
constexpr std::uint64_t start_of_a_header = 1U << 16U;

// Nothing unless the folder holds a toolkit's headers.
std::optional<cuda::Version> release_of_headers(const Path& folder) {
  const auto include = folder.name() == "cccl" ? folder.parent() : folder;
  for (const auto& [header, macro] : {std::pair("cuda.h", "#define CUDA_VERSION"),
                                      std::pair("cuda_runtime_api.h", "#define CUDART_VERSION")}) {
    try {
      const auto text = os::read_file(include / header, start_of_a_header).value_or("");
      if (const auto number = number_after(text, macro))
        return cuda::Version::of({*number / 1000, *number % 1000 / 10});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no compiler can read it either.
    }
  }
  return std::nullopt;
}

}  // namespace

cuda::Findings find_native_architectures(const Decision& decision) {
  cuda::Findings findings;
  const auto add = [&](const std::string& place, std::string fix, bool fails_the_build) {
    findings.push_back({"native", cuda::advice_on_native(place, std::move(fix)), fails_the_build});
  };
  if (decision.asks_for_native()) add("--arch native", "name one instead, as with --arch 80", true);
  if (lower_case(decision.facts.architecture_variables.get("CUDAARCHS")) == "native")
    add("CUDAARCHS", "name one instead, as with CUDAARCHS=80", true);
  if (const auto& place = decision.facts.found.detection.native_architecture; !place.empty())
    add(place, "write one there instead: 80 for CMake, or sm_80 for nvcc", false);
  return findings;
}

cuda::Findings find_fixed_roots(const detect::Detection& detection, const Path& root) {
  cuda::Findings findings;
  for (const auto& [fixed, place] : detection.fixed_roots) {
    if (!os::is_windows && os::real_path(Path(fixed)) != os::real_path(root))
      findings.push_back({"fixed-path", cuda::advice_on_fixed_root(fixed, place)});
  }
  return findings;
}

cuda::Findings find_other_headers(const os::Variables& variables, const cuda::Tree& tree,
                                  const Path& root) {
  cuda::Findings findings;
  for (const std::string name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE"}) {
    if ((name == "INCLUDE") != os::is_windows) continue;
    for (const auto& entry : variables.list(name)) {
      const auto release = release_of_headers(os::absolute(entry));
      if (!release || *release == tree.version.line() || os::is_within(os::absolute(entry), root))
        continue;
      // CPATH comes before -isystem, by which nvcc finds some of its own headers.
      const bool comes_first = name == "CPATH";
      const auto problem = fmt::format(
          "{} has the headers of CUDA {} in {}, which {} this toolkit's", name, release->label(),
          entry,
          comes_first ? "a build would mix with" : "would stand in for any that are missing among");
      findings.push_back(
          {"other-headers", {problem, "take that folder out of " + name}, comes_first});
    }
  }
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
          "name the release that it was built with, by --cuda or as in --with cudnn@9.1"}});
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
