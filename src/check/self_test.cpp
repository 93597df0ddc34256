#include "minictk/check/self_test.hpp"

#include <fmt/format.h>

#include <array>

#include "minictk/base/parallel.hpp"
#include "minictk/check/loading.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::check {
namespace {

using Status = Check::Status;

struct Library {
  std::string_view stem;
  std::string_view header;
  std::string_view links;
};

constexpr auto maths_libraries = std::to_array<Library>({
    {"cublas", "cublas_v2.h", "cublas"},
    {"cufft", "cufft.h", "cufft"},
    {"curand", "curand.h", "curand"},
    {"cusolver", "cusolverDn.h", "cusolver"},
    {"cusparse", "cusparse.h", "cusparse"},
    {"npp", "npp.h", "npps nppc"},
    {"nvjpeg", "nvjpeg.h", "nvjpeg"},
    {"cudnn", "cudnn.h", "cudnn"},
});

class SelfTest {
 public:
  explicit SelfTest(const Setup& setup)
      : setup_(setup), tree_(setup.toolkit.tree), builds_(setup) {}

  Checks run() {
    std::vector<std::function<Checks()>> jobs{[&] { return vector_add(); }};
    if (is_worth_testing("nvrtc"))

      jobs.emplace_back([&] { return runtime_compile({"nvrtc", "nvrtc.h", "nvrtc"}); });
    if (tree_.has("nvrtc") && is_worth_testing("nvjitlink"))
      jobs.emplace_back(
          [&] { return runtime_compile({"nvjitlink", "nvJitLink.h", "nvrtc nvJitLink"}); });
    if (tree_.target)
      jobs.emplace_back([&, target = *tree_.target] { return Checks{cross_build(target)}; });
    const auto first_library = jobs.size();
    for (const auto& library : maths_libraries) {
      if (is_worth_testing(std::string(library.stem)))
        jobs.emplace_back([&] {
          return Checks{build_against(library, fmt::format("{}-build", library.stem),
                                      "library_call.cpp", fmt::format("-DWITH_{}", library.stem))};
        });
    }
    std::vector<Checks> results(jobs.size());
    for_each_parallel(jobs.size(), os::usable_cores(),
                      [&](std::size_t i) { results[i] = jobs[i](); });

    Checks checks;
    for (std::size_t i = 0; i < results.size(); ++i) {
      checks.insert(checks.end(), results[i].begin(), results[i].end());
      if (i >= first_library)
        checks.push_back(run_library(results[i].front(), results.front().back()));
    }
    if (const auto& warning = builds_.temporary_folder()) checks.push_back(*warning);
    return checks;
  }

 private:
  // Not each library that an on-demand toolkit has just in case.
  bool is_worth_testing(const std::string& stem) const {
    const auto is_asked_for = [&](const cuda::Artifact& artifact) {
      return cuda::stem_of(artifact.name) == stem &&
             artifact.reason.kind != cuda::Reason::Kind::by_default;
    };
    return tree_.has(stem) &&
           (!tree_.is_on_demand || std::ranges::any_of(tree_.artifacts, is_asked_for));
  }

  // With those that it loads.
  bool has_real_library(const std::string& stem) const {
    if (!tree_.is_on_demand || !cuda::can_arrive(stem))
      return !tree_.has_stubs() || tree_.is_on_demand;
    const auto* component = cuda::find_component(stem);
    return setup_.toolkit.has_arrived(stem) && component != nullptr &&
           std::ranges::all_of(cuda::needs_of(*component, tree_.version),
                               [&](const std::string& need) { return has_real_library(need); });
  }

  // A header or library of the system's own toolkit must not stand in for one that this one lacks.
  Check build_against(const Library& library, const std::string& name, const std::string& source,
                      const std::string& define) const {
    Strings flags{define};
    Strings needed{fmt::format("include/{}", library.header)};
    for (const auto& link : split(library.links, " ")) {
      flags.push_back("-l" + link);
      needed.push_back(os::is_windows ? fmt::format("lib/{}/{}.lib", tree_.platform.folder, link)
                                      : fmt::format("lib/lib{}.so", link));
    }
    for (const auto& path : needed) {
      if (builds_.obstacle().empty() && !os::exists(setup_.toolkit.root / path))
        return {name, Status::failed, "the toolkit lacks " + path};
    }
    return builds_.build(name, source, flags);
  }

  static Check not_run(const std::string& name, const Check& cause) {
    return {name, Status::skipped,
            cause.status == Status::failed ? cause.name + " failed" : cause.detail};
  }

  Check only_links(const std::string& name) const {
    if (tree_.is_on_demand)
      return {name, Status::skipped, "its library arrives when a program first loads it"};
    return {name, Status::skipped,
            fmt::format("this toolkit is {}, and has stubs in place of libraries",
                        row_of(tree_.subset).name)};
  }

  Checks vector_add() const {
    const std::string run_name = "vector-add-run";
    const auto built = builds_.build("vector-add-build", "vector_add.cu");
    if (built.status != Status::passed) return {built, not_run(run_name, built)};
    const auto gpu = builds_.run(run_name, built.name, {"--architecture"});
    if (gpu.status != Status::passed) return {built, gpu};
    // Code for this very GPU runs on an older driver too. A GPU newer than nvcc takes the default's
    // PTX.
    const bool has_native =
        builds_.build(run_name, "vector_add.cu", {"-arch=" + gpu.detail}).status == Status::passed;
    return {built, builds_.run(run_name, has_native ? run_name : built.name)};
  }

  Checks runtime_compile(const Library& library) const {
    const std::string name(library.stem);
    const auto built = build_against(library, name, "runtime_compile.cpp",
                                     name == "nvrtc" ? "-DWITH_NVRTC" : "-DWITH_NVJITLINK");
    if (built.status != Status::passed) return {built};
    if (!has_real_library("nvrtc") || !has_real_library(name))
      return {{name + "-build", built.status, built.detail}, only_links(name)};
    return {builds_.run(name, name, {builds_.path_of("vector_add_kernel.cuh")})};
  }

  Check cross_build(const cuda::Platform& target) const {
    const std::string name = "vector-add-cross-build";
    const auto compiler = os::find_program("aarch64-linux-gnu-g++", setup_.variables);
    if (!compiler)
      return {name, Status::skipped, "no cross compiler was found; install g++-aarch64-linux-gnu"};
    auto built =
        builds_.build(name, "vector_add.cu",
                      {"-ccbin", compiler->text(), "-target-dir", target.folder_in(tree_.version)});
    if (built.status == Status::passed) built.detail = "with " + compiler->name();
    return built;
  }

  Check run_library(const Check& built, const Check& gpu) const {
    const auto name = replace_all(built.name, "-build", "-run");
    if (built.status != Status::passed) return not_run(name, built);
    if (!has_real_library(replace_all(name, "-run", ""))) return only_links(name);
    return gpu.status == Status::passed ? builds_.run(name, built.name) : not_run(name, gpu);
  }

  const Setup& setup_;
  const cuda::Tree& tree_;
  BuildFolder builds_;
};

}  // namespace

Checks self_test(const Setup& setup) {
  if (!setup.toolkit.tree.is_for_builds()) return load_each_library(setup);
  auto checks = SelfTest(setup).run();
  for (auto& check : has_library_to_load(setup.toolkit) ? load_each_library(setup) : Checks()) {
    // Whole groups of components bring plug-ins that few builds use.
    if (check.status == Status::warning) check = {check.name, Status::skipped, check.detail};
    checks.push_back(std::move(check));
  }
  return checks;
}

bool has_something_to_test(const toolkit::Toolkit& toolkit) {
  const auto& tree = toolkit.tree;
  return tree.is_for_builds() ? tree.has("nvcc") || has_library_to_load(toolkit)
                              : !tree.artifacts.empty();
}

Checks self_test_once(const Setup& setup, const std::optional<host::Driver>& driver,
                      bool ignore_earlier_pass) {
  auto setting = fmt::format("{} {} {} {} {} {}", MINICTK_VERSION, setup.toolkit.tree.key(),
                             setup.host.compiler.description(), setup.host.problem,
                             host::find_glibc(setup.variables).value_or(cuda::Version()).label(),
                             driver ? driver->version : "");
  for (const auto* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH",
                           "LIBRARY_PATH", "LD_LIBRARY_PATH"})
    setting += "\n" + replace_all(setup.variables.get(name), setup.toolkit.root.text(), "");
  const auto digest = Sha256::of(setting).hex();
  const auto memo = "self-tests/" + digest.substr(0, 32);
  if (!ignore_earlier_pass && setup.cache.recall(memo) == digest) return {};
  auto checks = self_test(setup);
  if (!checks.empty() && !why_untested(checks) && !has_failure(checks))
    setup.cache.remember(memo, digest);
  return checks;
}

std::optional<std::string> why_untested(const Checks& checks) {
  const auto is_skipped = [](const Check& check) { return check.status == Status::skipped; };
  // A warning about the temporary folder may come last.
  const auto is_no_result = [&](const Check& check) {
    return is_skipped(check) || check.status == Status::warning;
  };
  if (checks.empty() || !is_skipped(checks.front()) || !std::ranges::all_of(checks, is_no_result))
    return std::nullopt;
  return checks.front().detail;
}

Checks with_requirements(Checks checks, Requirements required) {
  const auto fail = [](Check& check, const char* option) {
    check.status = Status::failed;
    check.detail += fmt::format(", and {} was given", option);
  };
  const bool has_kernel = !checks.empty() && checks.front().name == "vector-add-build";
  if (!has_kernel && (required.compiler || required.gpu)) {
    checks.push_back({"vector-add-build", Status::skipped, "this toolkit has no compiler"});
    fail(checks.back(), required.compiler ? "--require-compiler" : "--require-gpu");
    return checks;
  }
  if (required.compiler && why_untested(checks)) fail(checks.front(), "--require-compiler");
  for (auto& check : checks) {
    if (required.gpu && check.name == "vector-add-run" && check.status == Status::skipped)
      fail(check, "--require-gpu");
  }
  return checks;
}

}  // namespace minictk::check
