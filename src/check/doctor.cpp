#include "minictk/check/doctor.hpp"

#include <fmt/format.h>

#include "minictk/check/loading.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/host/system.hpp"
#include "minictk/host/torch.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/exports.hpp"
#include "minictk/toolkit/rewrites.hpp"

namespace minictk::check {
namespace {

using Status = Check::Status;
using toolkit::Toolkit;

bool is_inside(const std::string& path, const Path& root) {
  return os::real_path(os::absolute(path)) && os::is_within(os::absolute(path), root);
}

Check check_files(const Toolkit& toolkit) {
  auto damaged = toolkit.find_damage(store::Depth::every_byte);
  if (damaged.empty() && !toolkit.has_own_headers)
    return {"files", Status::warning,
            "every file is intact, but this toolkit has an old layout, so plain `cc -lcudart` "
            "cannot link on it",
            "run `minictk fetch` with the same options and --reinstall"};
  if (damaged.empty() && toolkit.rests_on_a_bundle())
    return {"files", Status::passed,
            "every file is as it came from a bundle, which is only as good as its writer"};
  if (damaged.empty() && toolkit.rests_on_unverified_ranges())
    return {"files", Status::passed,
            "every file is as it was read, by ranges that no SHA-256 has verified"};
  if (damaged.empty()) return {"files", Status::passed, "every file is as it was verified"};
  const auto count = damaged.size();
  damaged.resize(std::min<std::size_t>(count, 5));
  return {"files", Status::failed,
          fmt::format("{} damaged or missing: {}", count, join(damaged, ", ")),
          "run `minictk fetch` with the same options, or add --reinstall"};
}

Check check_compiler(const host::HostCompiler& host, const os::Variables& variables,
                     const std::string& activate) {
  using Origin = host::HostCompiler::Origin;
  if (host.origin == Origin::not_fetched)
    return {"compiler", Status::warning, host.problem, host.fix};
  if (!host.is_usable()) return {"compiler", Status::failed, host.problem, host.fix};
  const bool is_first_on_path =
      os::is_windows && os::find_program("cl", variables) == host.compiler.path;
  const bool is_named =
      is_first_on_path || variables.get("NVCC_CCBIN") == os::native(host.compiler.path);
  if (host.origin == Origin::substitute && !is_named) {
    return {"compiler", Status::warning, host.problem,
            fmt::format("{} names {} to the build instead", activate, host.compiler.description())};
  }
  return {"compiler", Status::passed, host.compiler.description()};
}

Check check_glibc(const Toolkit& toolkit, const os::Variables& variables) {
  const auto glibc = host::find_glibc(variables);
  if (!glibc)
    return {"glibc", Status::failed, "no glibc was found, and NVIDIA's programs do not run on musl",
            "use a distribution with glibc"};
  const auto name = "glibc " + glibc->label();
  const auto header = os::read_file(toolkit.root / "include/crt/math_functions.h").value_or("");
  if (toolkit.patched.empty() &&
      toolkit::first_glibc_that_rejects(header).value_or(UINT32_MAX) <= (*glibc)[1]) {
    return {"glibc", Status::failed, name + " rejects this release's crt/math_functions.h",
            "fetch it without --no-patch-glibc"};
  }
  return {"glibc", Status::passed,
          toolkit.patched.empty() ? name
                                  : name + "; crt/math_functions.h is patched for 2.41 and later"};
}

Check check_gpus(const Toolkit& toolkit, const os::Variables& variables,
                 const std::optional<host::Driver>& driver, const cuda::ReleaseNeeds& needs) {
  const auto gpus = host::find_gpus(variables);
  if (gpus.empty()) return {"gpu", Status::skipped, "no GPU was found"};
  std::vector<unsigned> known;
  for (const auto& code :
       split(os::capture({os::native(toolkit.root / "bin/nvcc"), "--list-gpu-code"}, variables)
                 .output,
             " \r\n")) {
    if (const auto number = number_after(code, "sm_")) known.push_back(*number);
  }
  if (known.empty())
    return {"gpu", Status::skipped, "no nvcc says which GPUs this release supports"};
  Strings names;
  for (const auto& gpu : gpus) {
    names.push_back(fmt::format("{} (sm_{})", gpu.name, gpu.architecture));
    const auto& release = toolkit.tree.version.label();
    const auto lines = cuda::lines_for({gpu.architecture});
    if (gpu.architecture < std::ranges::min(known)) {
      return {
          "gpu", Status::failed,
          fmt::format("CUDA {} no longer supports {}", release, names.back()),
          cuda::way_to(lines, gpu.architecture >= 50 ? "use --cuda 12" : "use --cuda 11", needs)};
    }
    if (gpu.architecture > std::ranges::max(known)) {
      const bool can_move_on = driver && driver->cuda > toolkit.tree.version.line();
      return {
          "gpu", Status::warning,
          fmt::format("{} is newer than CUDA {}, and runs its code only from PTX", names.back(),
                      release),
          cuda::way_to(
              lines, can_move_on ? "use --cuda driver" : "update the driver, and take a later CUDA",
              needs)};
    }
  }
  return {"gpu", Status::passed, join(names, ", ")};
}

Check check_path(const Toolkit& toolkit, const os::Variables& variables,
                 const std::string& activate) {
  const auto nvcc = os::find_program("nvcc", variables);
  if (!nvcc) return {"path", Status::warning, "nvcc is not on PATH", activate};
  if (!is_inside(nvcc->text(), toolkit.root))
    return {"path", Status::failed,
            "another nvcc comes first on PATH and shadows this one: " + os::native(*nvcc),
            activate};
  if (!os::exists(nvcc->parent() / "nvcc.profile"))
    return {"path", Status::failed,
            "nvcc finds no headers when it is run through the link " + os::native(*nvcc), activate};
  return {"path", Status::passed, os::native(*nvcc)};
}

Check check_variables(const Toolkit& toolkit, const os::Variables& variables,
                      const std::string& activate) {
  Strings stale;
  const auto examine = [&](const char* name) {
    auto value = variables.get(name);
    const bool is_program = std::string_view(name) == "CUDACXX" || std::string_view(name) == "NVCC";
    // These two may name clang or `ccache nvcc` on purpose.
    if (value.empty() ||
        (is_program &&
         (!name_of(replace_all(value, "\\", "/")).starts_with("nvcc") || value == "nvcc")))
      return;
    if (is_inside(value, toolkit.root)) return;
    stale.push_back(fmt::format("{}={}", name, value));
  };
  for (const auto* name : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT",
                           "CUDA_TOOLKIT_ROOT_DIR", "CUDACXX", "NVCC"})
    examine(name);
  if (stale.empty()) return {"variables", Status::passed, "none names another toolkit"};
  return {"variables", Status::failed, "these name another toolkit: " + join(stale, ", "),
          activate};
}

Check check_stubs(const Toolkit& toolkit, const os::Variables& variables) {
  for (const auto& folder : variables.list("LD_LIBRARY_PATH")) {
    if (folder == (toolkit.root / "stubs").text() && !host::has_gpu_device())
      return {"stubs", Status::warning, "programs start on the driver's stubs, and can use no GPU",
              "leave out --stubs where there is a driver"};
    if (contains(split(folder, "/"), "stubs")) {
      return {"stubs", Status::failed,
              "LD_LIBRARY_PATH has " + folder +
                  ", whose stubs can stand in for the real driver and libraries",
              "take it out; only the linker needs it, through -L"};
    }
  }
  return {"stubs", Status::passed, "none is on the run-time path"};
}

Check check_build(const Setup& setup, const BuildFolder& builds) {
  const auto& root = setup.toolkit.root;
  const auto nvcc = os::info(root / "bin/nvcc");
  if (nvcc && nvcc->executable && !os::can_execute(root / "bin/nvcc"))
    return {"build", Status::failed,
            os::native(root) + " lies on a filesystem that is mounted noexec",
            "name another with --cache-dir or --prefix"};
  auto built = builds.build("build", "vector_add.cu");
  if (built.status == Status::failed)
    built.fix = "fix what nvcc names; NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and CPATH reach it too";
  return built;
}

Check check_other_cuda(const Setup& setup) {
  if (setup.guarded.empty())
    return {"other-cuda", Status::passed,
            "the compiler finds no other CUDA's files in place of missing ones"};
  return {"other-cuda", Status::passed,
          fmt::format("another CUDA has {}, which this toolkit lacks; the exports keep a build "
                      "from taking them",
                      join(setup.guarded, ", "))};
}

Check check_torch(const Toolkit& toolkit, const host::Torch& torch,
                  const cuda::ReleaseNeeds& needs) {
  const auto name = "torch " + torch.version;
  if (!torch.cuda) return {"torch", Status::skipped, name + " is not built for CUDA"};
  const auto& tree = toolkit.tree;
  if (*torch.cuda == tree.version.line())
    return {"torch", Status::passed,
            fmt::format("{} is built for CUDA {} too", name, torch.cuda->label())};
  const bool is_same_major = (*torch.cuda)[0] == tree.version[0];
  return {"torch", tree.is_beside_torch && !is_same_major ? Status::failed : Status::warning,
          fmt::format("{} is built for CUDA {}, and this toolkit is {}{}", name,
                      torch.cuda->label(), tree.version.label(),
                      is_same_major ? "" : ", with which torch refuses to build an extension"),
          cuda::way_to(needs.architectures, "use --cuda torch", {.torch = torch.cuda})};
}

// torch asks the GPU what to build for, and stops with an IndexError if there is none.
std::optional<Check> check_torch_architectures(const Setup& setup, const os::Variables& variables) {
  constexpr auto name = "TORCH_CUDA_ARCH_LIST";
  if (!setup.variables.get(name).empty() || !variables.get(name).empty() ||
      !host::find_gpus(setup.variables).empty())
    return std::nullopt;
  return Check{"torch-architectures", Status::warning,
               fmt::format("there is no GPU and no {}, so torch cannot build an extension", name),
               "name the GPUs to build for, as with --arch 80,90"};
}

void add_findings(const cuda::Findings& findings, Checks& checks) {
  for (const auto& [name, advice, fails_the_build, is_mismatch] : findings)
    checks.push_back(
        {name, fails_the_build ? Status::failed : Status::warning, advice.problem, advice.fix});
}

Check check_driver_of(const Setup& setup) {
  auto check = check_driver(setup.driver, setup.toolkit.tree.version, setup.needs);
  if (!setup.why_no_newer_driver.empty())
    check.detail += "; no newer driver is used: " + setup.why_no_newer_driver;
  return check;
}

Checks diagnose_for_running(const Setup& setup, const os::Variables& variables) {
  const auto& toolkit = setup.toolkit;
  const auto& tree = toolkit.tree;
  Checks checks{check_files(toolkit)};
  checks.push_back(
      {std::string(row_of(tree.subset).name), Status::warning,
       "this toolkit has only shared libraries: programs run, and nothing can be built",
       "to build, fetch " + how_to_switch_off(tree.subset) + "; beside --for, add --with nvcc"});
  std::ranges::copy(load_each_library(setup), std::back_inserter(checks));
  if (!os::is_windows) checks.push_back(check_stubs(toolkit, variables));
  checks.push_back(check_driver_of(setup));
  add_findings(setup.findings, checks);
  return checks;
}

}  // namespace

Check check_driver(const std::optional<host::Driver>& driver, const cuda::Version& cuda,
                   const cuda::ReleaseNeeds& needs) {
  if (!driver)
    return {"driver", Check::Status::skipped,
            "no NVIDIA driver was found, or nvidia-smi gave no answer; building needs none"};
  const auto runs =
      fmt::format("driver {} runs CUDA up to {}", driver->version, driver->cuda.label());
  if (cuda.line() <= driver->cuda) return {"driver", Check::Status::passed, runs};
  const bool is_same_major = cuda[0] == driver->cuda[0];
  return {
      "driver", is_same_major ? Check::Status::warning : Check::Status::failed,
      fmt::format("CUDA {} is newer than the driver: {}, so {}", cuda.label(), runs,
                  is_same_major ? "programs run here only if built for this very GPU, not from PTX"
                                : "programs will not run here"),
      cuda::way_to({.newest = driver->cuda}, "use --cuda driver", needs) +
          ", or update the driver"};
}

std::optional<Check> check_active_toolkit(const os::Variables& variables) {
  const auto root = variables.get(toolkit::active_root);
  if (root.empty() || Toolkit::open(os::absolute(root))) return std::nullopt;
  return Check{"active", Status::failed,
               "the active toolkit, " + root + ", is gone, or no longer whole",
               "run the `minictk env` that activated it again, or `minictk env --unset`"};
}

Checks diagnose_unfetched(const cuda::Tree& tree, const std::optional<host::Driver>& driver,
                          const cuda::ReleaseNeeds& needs) {
  return {
      {"files", Status::warning, tree.description() + " is not fetched yet, so no build was tried",
       "run `minictk fetch` with the same options, and ask again"},
      check_driver(driver, tree.version, needs)};
}

Checks diagnose(const Setup& setup, const os::Variables& variables, const std::string& activate) {
  const auto& toolkit = setup.toolkit;
  const auto& tree = toolkit.tree;
  if (!setup.doubt_about_files.empty())
    return {
        check_files(toolkit),
        {"origin", Status::warning, "nothing of this toolkit was run", setup.doubt_about_files}};
  if (!tree.is_for_builds()) return diagnose_for_running(setup, variables);
  Checks checks{check_files(toolkit)};
  if (tree.has_only_stubs()) {
    checks.push_back(
        {std::string(row_of(tree.subset).name), Status::warning,
         "this toolkit has stubs in place of the run-time libraries, and no static ones but the "
         "runtime's: programs link, and run only where the real libraries are",
         "to run them here, or to link statically, fetch " + how_to_switch_off(tree.subset)});
  }
  if (tree.platform != host::this_platform()) {
    checks.push_back(
        {"platform", Status::warning,
         fmt::format("this toolkit is for {}, so it cannot build here", tree.platform.name),
         "leave out --platform, or cross-compile with --target"});
    return checks;
  }
  if (tree.has("nvcc")) {
    checks.push_back(check_compiler(setup.host, variables, activate));
    const BuildFolder builds(setup);
    checks.push_back(check_build(setup, builds));
    if (const auto& warning = builds.temporary_folder()) checks.push_back(*warning);
    if (!os::is_windows) checks.push_back(check_other_cuda(setup));
    checks.push_back(check_path(toolkit, variables, activate));
  }
  checks.push_back(check_variables(toolkit, variables, activate));
  if (!os::is_windows) {
    checks.push_back(check_glibc(toolkit, setup.variables));
    checks.push_back(check_stubs(toolkit, variables));
  }
  const auto driver = setup.driver;
  checks.push_back(check_driver_of(setup));
  checks.push_back(check_gpus(toolkit, setup.variables, driver, setup.needs));
  if (const auto& torch = setup.torch) {
    checks.push_back(check_torch(toolkit, *torch, setup.needs));
    const auto architectures =
        torch->cuda ? check_torch_architectures(setup, variables) : std::nullopt;
    if (architectures) checks.push_back(*architectures);
  }
  add_findings(setup.findings, checks);
  return checks;
}

}  // namespace minictk::check
