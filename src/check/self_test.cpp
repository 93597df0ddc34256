#include "minictk/check/self_test.hpp"

#include <fmt/format.h>

#include <array>

#include "minictk/base/parallel.hpp"
#include "minictk/check/kernels.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/environment.hpp"

namespace minictk::check {
namespace {

using Status = Check::Status;

// The exit status with which a program says that it cannot run here.
constexpr int cannot_run = 77;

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

bool holds_cuda_libraries(const std::string& folder) {
  return contains(folder, "stubs") || (os::is_folder(os::absolute(folder)) &&
                                       (os::exists(os::absolute(folder) / "libcudart.so") ||
                                        os::exists(os::absolute(folder) / "libcudart_static.a")));
}

// Keeps what leads to the driver and the host compiler, and nothing that leads to another toolkit.
os::Variables isolated(const toolkit::Toolkit& toolkit, os::Variables variables) {
  for (const auto* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "INCLUDES",
                           "SYSTEM_INCLUDES", "LIBRARIES", "CICC_PATH", "NVVMIR_LIBRARY_DIR"}) {
    variables.erase(name);
  }
  auto folders = variables.list("LD_LIBRARY_PATH");
  std::erase_if(folders, holds_cuda_libraries);
  variables["LD_LIBRARY_PATH"] = join(folders, os::list_separator);
  return toolkit::with_exports(
      toolkit::exports_for(toolkit::Activation::of(toolkit.root, toolkit.selection), variables),
      variables);
}

Path temporary_folder(const os::Variables& variables) {
  const auto named = variables.get(os::is_windows ? "TEMP" : "TMPDIR");
  return named.empty() ? os::absolute(os::is_windows ? "." : "/tmp") : os::absolute(named);
}

std::string summary_of(const os::Outcome& outcome) {
  const auto text = trim(outcome.output);
  return text.empty() ? fmt::format("it ended with status {}", outcome.status)
                      : std::string(text.substr(0, 2000));
}

class SelfTest {
 public:
  SelfTest(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
           const os::Variables& variables)
      : toolkit_(toolkit),
        selection_(toolkit.selection),
        host_(host),
        variables_(isolated(toolkit, variables)),
        scratch_(temporary_folder(variables) / "minictk") {
    if (selection_.platform != host::this_platform())
      obstacle_.detail = fmt::format("this toolkit is for {}", selection_.platform.name);
    else if (!selection_.has("nvcc"))
      obstacle_.detail = "this toolkit has no nvcc";
    else if (!selection_.has("cudart"))
      obstacle_.detail = "this toolkit has no cudart, without which nvcc builds nothing";
    else if (!host.is_usable())
      obstacle_ = {"", Status::skipped, host.problem + "; " + host.fix};
  }

  Checks run() {
    // A container with no compiler may have no /tmp either.
    for (const auto& source : kernel_sources()) {
      if (obstacle_.detail.empty()) os::write_file(scratch_.path() / source.name, source.text);
    }
    std::vector<std::function<Checks()>> jobs{[&] { return vector_add(); }};
    if (selection_.has("nvrtc"))
      jobs.emplace_back([&] { return runtime_compile({"nvrtc", "nvrtc.h", "nvrtc"}); });
    if (selection_.has("nvrtc") && selection_.has("nvjitlink"))
      jobs.emplace_back(
          [&] { return runtime_compile({"nvjitlink", "nvJitLink.h", "nvrtc nvJitLink"}); });
    if (selection_.target)
      jobs.emplace_back([&, target = *selection_.target] { return Checks{cross_build(target)}; });
    const auto first_library = jobs.size();
    for (const auto& library : maths_libraries) {
      if (selection_.has(std::string(library.stem)))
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
    return checks;
  }

 private:
  std::string in_scratch(const std::string& name) const {
    return os::native(scratch_.path() / name);
  }
  std::string program_of(const std::string& check) const {
    return in_scratch(check + (os::is_windows ? ".exe" : ""));
  }

  Check build(const std::string& name, const std::string& source, const Strings& flags,
              const Path& compiler) const {
    if (!obstacle_.detail.empty()) return {name, Status::skipped, obstacle_.detail};
    Strings command{os::native(toolkit_.root / "bin/nvcc"),
                    "-Wno-deprecated-gpu-targets",
                    "-ccbin",
                    os::native(compiler),
                    in_scratch(source),
                    "-o",
                    program_of(name)};
    command.insert(command.end(), flags.begin(), flags.end());
    const auto outcome = os::capture(command, variables_);
    if (outcome.status != 0) return {name, Status::failed, summary_of(outcome)};
    return {name, Status::passed,
            compiler == host_.compiler.path ? "with " + host_.compiler.description()
                                            : "with " + compiler.name()};
  }

  // A header or library of the system's own toolkit must not stand in for one that this one lacks.
  Check build_against(const Library& library, const std::string& name, const std::string& source,
                      const std::string& define) const {
    Strings flags{define};
    Strings needed{fmt::format("include/{}", library.header)};
    for (const auto& link : split(library.links, " ")) {
      flags.push_back("-l" + link);
      needed.push_back(os::is_windows
                           ? fmt::format("lib/{}/{}.lib", selection_.platform.folder, link)
                           : fmt::format("lib/lib{}.so", link));
    }
    for (const auto& path : needed) {
      if (obstacle_.detail.empty() && !os::exists(toolkit_.root / path))
        return {name, Status::failed, "the toolkit lacks " + path};
    }
    return build(name, source, flags, host_.compiler.path);
  }

  Check execute(const std::string& name, const Strings& command) const {
    const auto outcome = os::capture(command, variables_);
    if (outcome.status == cannot_run) return {name, Status::skipped, summary_of(outcome)};
    return {name, outcome.status == 0 ? Status::passed : Status::failed, summary_of(outcome)};
  }

  static Check not_run(const std::string& name, const Check& cause) {
    return {name, Status::skipped,
            cause.status == Status::failed ? cause.name + " failed" : cause.detail};
  }

  static Check only_links(const std::string& name) {
    return {name, Status::skipped,
            "this toolkit is link-only, and has stubs in place of libraries"};
  }

  Checks vector_add() const {
    const std::string run_name = "vector-add-run";
    const auto built = build("vector-add-build", "vector_add.cu", {}, host_.compiler.path);
    if (built.status != Status::passed) return {built, not_run(run_name, built)};
    const auto gpu = execute(run_name, {program_of(built.name), "--architecture"});
    if (gpu.status != Status::passed) return {built, gpu};
    // Code for this very GPU runs on an older driver too. A GPU newer than nvcc takes the default's
    // PTX.
    const bool has_native =
        build(run_name, "vector_add.cu", {"-arch=" + gpu.detail}, host_.compiler.path).status ==
        Status::passed;
    return {built, execute(run_name, {program_of(has_native ? run_name : built.name)})};
  }

  Checks runtime_compile(const Library& library) const {
    const std::string name(library.stem);
    const auto built = build_against(library, name, "runtime_compile.cpp",
                                     name == "nvrtc" ? "-DWITH_NVRTC" : "-DWITH_NVJITLINK");
    if (built.status != Status::passed) return {built};
    if (selection_.is_link_only())
      return {{name + "-build", built.status, built.detail}, only_links(name)};
    return {execute(name, {program_of(name), in_scratch("vector_add_kernel.cuh")})};
  }

  Check cross_build(const cuda::Platform& target) const {
    const std::string name = "vector-add-cross-build";
    const auto compiler = os::find_program("aarch64-linux-gnu-g++", variables_);
    if (!compiler)
      return {name, Status::skipped, "no cross compiler was found; install g++-aarch64-linux-gnu"};
    return build(name, "vector_add.cu", {"-target-dir", target.folder_in(selection_.cuda)},
                 *compiler);
  }

  Check run_library(const Check& built, const Check& gpu) const {
    const auto name = replace_all(built.name, "-build", "-run");
    if (built.status != Status::passed) return not_run(name, built);
    if (selection_.is_link_only()) return only_links(name);
    return gpu.status == Status::passed ? execute(name, {program_of(built.name)})
                                        : not_run(name, gpu);
  }

  const toolkit::Toolkit& toolkit_;
  const cuda::Selection& selection_;
  const host::HostCompiler& host_;
  os::Variables variables_;
  os::Scratch scratch_;
  // Why nothing can be built, if so.
  Check obstacle_;
};

}  // namespace

Checks self_test(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
                 const os::Variables& variables) {
  return SelfTest(toolkit, host, variables).run();
}

Checks self_test_once(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
                      const std::optional<host::Driver>& driver, const os::Variables& variables,
                      const store::Cache& cache, bool ignore_earlier_pass) {
  const auto setting = fmt::format("{} {} {} {} {} {}", MINICTK_VERSION, toolkit.selection.key(),
                                   host.compiler.description(), host.problem,
                                   host::find_glibc(variables).value_or(cuda::Version()).label(),
                                   driver ? driver->version : "");
  const auto memo = "self-tests/" + Sha256::of(setting).hex().substr(0, 32);
  if (!ignore_earlier_pass && cache.recall(memo) == setting) return {};
  auto checks = self_test(toolkit, host, variables);
  if (checks.front().status == Status::passed && !has_failure(checks))
    cache.remember(memo, setting);
  return checks;
}

}  // namespace minictk::check
