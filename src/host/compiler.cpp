#include "minictk/host/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

using Family = Compiler::Family;
using Origin = HostCompiler::Origin;

std::string family_name(Family family) {
  if (family == Family::msvc) return "MSVC";
  return family == Family::gcc ? "GCC" : "Clang";
}

std::string package_for(Family family, std::optional<unsigned> newest) {
  if (family == Family::msvc) {
    return "install the \"Desktop development with C++\" workload of Visual Studio or its Build "
           "Tools" +
           (newest ? fmt::format(", with an MSVC toolset no newer than 14.{}", *newest % 100) : "");
  }
  if (!newest) return "install g++ (apt install g++, or dnf install gcc-c++)";
  return family == Family::clang
             ? fmt::format("install clang-{}", *newest)
             : fmt::format(
                   "install g++-{0} or older (apt install g++-{0}, or dnf install gcc-toolset-{0})",
                   *newest);
}

class Finder {
 public:
  Finder(const os::Variables& variables, const store::Cache& cache)
      : variables_(variables), cache_(cache) {}

  std::optional<Compiler> identify(const std::string& name) const {
    const auto path = os::find_program(name, variables_);
    if (!path) return std::nullopt;
    const auto banner = banner_of(*path);
    if (const auto clang = number_after(banner, "__clang_major__"))
      return Compiler{*path, Family::clang, *clang};
    if (const auto gcc = number_after(banner, "__GNUC__"))
      return Compiler{*path, Family::gcc, *gcc};
    if (const auto msvc = number_after(banner, " 19."))
      return Compiler{*path, Family::msvc, 1900 + *msvc};
    return std::nullopt;
  }

  // nvcc compiles with gcc and links with g++, so the newer of the two decides.
  std::optional<Compiler> nvcc_default() const {
    auto compiler = identify(os::is_windows ? "cl" : "g++");
    const auto driver = compiler && !os::is_windows ? identify("gcc") : std::nullopt;
    return compiler && driver && driver->family == compiler->family &&
                   driver->version > compiler->version
               ? driver
               : compiler;
  }

  std::optional<Compiler> newest_allowed(const CompilerLimits& limits,
                                         bool ask_visual_studio) const {
    Strings names = ask_visual_studio && os::is_windows ? visual_studio_compilers() : Strings();
    for (auto version = os::is_windows ? 0 : limits.gcc.value_or(0); version >= 6; --version) {
      names.push_back(fmt::format("g++-{}", version));
      names.push_back(fmt::format("/opt/rh/gcc-toolset-{}/root/usr/bin/g++", version));
    }
    for (auto version = os::is_windows ? 0 : limits.clang.value_or(0); version >= 7; --version)
      names.push_back(fmt::format("clang++-{}", version));
    for (const auto& name : names) {
      if (auto compiler = identify(name); compiler && limits.allow(*compiler)) return compiler;
    }
    return std::nullopt;
  }

 private:
  std::string banner_of(const Path& path) const {
    const auto real = os::real_path(path).value_or(path);
    const auto file = os::info(real).value_or(os::FileInfo());
    // Behind a wrapper such as ccache, PATH decides which compiler answers.
    const auto memo = fmt::format(
        "compilers/{:x}",
        content_hash(fmt::format("{} {} {} {} {}", path.text(), real.text(), file.size, file.mtime,
                                 contains(real.name(), "cache") ? variables_.get("PATH") : "")));
    if (auto remembered = cache_.recall(memo); remembered && remembered->ends_with("\n."))
      return *remembered;
    const auto output =
        os::capture(os::is_windows ? Strings{path.text()}
                                   : Strings{path.text(), "-x", "c++", "-dM", "-E", "/dev/null"},
                    variables_)
            .output;
    std::string banner;
    for (const auto& line : split(output, "\n")) {
      if (os::is_windows || contains(line, "__GNUC__ ") || contains(line, "__clang_major__ "))
        banner += line + "\n";
    }
    if (!banner.empty()) cache_.remember(memo, banner + ".");
    return banner;
  }

  Strings visual_studio_compilers() const {
    const auto installed =
        variables_.get("ProgramFiles(x86)") + "/Microsoft Visual Studio/Installer/vswhere.exe";
    const auto vswhere = os::find_program("vswhere", variables_) ? "vswhere" : installed;
    const auto found = os::capture(
        {vswhere, "-products", "*", "-property", "installationPath", "-utf8"}, variables_);
    if (found.status != 0) return {};
    const auto* cl =
        os::architecture() == "aarch64" ? "bin/Hostarm64/arm64/cl.exe" : "bin/Hostx64/x64/cl.exe";
    Strings compilers;
    for (const auto& installation : split(found.output, "\r\n")) {
      const auto toolsets = os::absolute(installation) / "VC/Tools/MSVC";
      auto versions = os::list_folder(toolsets);
      std::ranges::sort(versions, std::greater<>());
      for (const auto& version : versions) compilers.push_back((toolsets / version / cl).text());
    }
    return compilers;
  }

  const os::Variables& variables_;
  const store::Cache& cache_;
};

std::string too_new(const Compiler& compiler, const CompilerLimits& limits) {
  return fmt::format("{} is too new for this CUDA, which accepts {} up to {}",
                     compiler.description(), family_name(compiler.family),
                     limits.newest(compiler.family).value_or(0));
}

}  // namespace

std::string Compiler::description() const {
  return fmt::format("{} {} ({})", family_name(family), version, os::native(path));
}

CompilerLimits CompilerLimits::parse(std::string_view host_config) {
  const auto below = [](std::optional<unsigned> first_refused) {
    return first_refused ? std::optional(*first_refused - 1) : std::nullopt;
  };
  return {number_after(host_config, "#if __GNUC__ >"),
          below(number_after(host_config, "(__clang_major__ >=")),
          below(number_after(host_config, "|| _MSC_VER >="))};
}

std::optional<unsigned> CompilerLimits::newest(Family family) const {
  if (family == Family::msvc) return msvc;
  return family == Family::gcc ? gcc : clang;
}

HostCompiler choose_host_compiler(const Path& root, const std::string& chosen,
                                  const os::Variables& variables, const store::Cache& cache,
                                  bool ask_visual_studio) {
  const auto limits =
      CompilerLimits::parse(os::read_file(root / "include/crt/host_config.h").value_or(""));
  const Finder finder(variables, cache);
  if (!chosen.empty()) {
    const std::string fix = "change or unset NVCC_CCBIN and CUDAHOSTCXX";
    // nvcc also takes the compiler's folder.
    const auto compiler = finder.identify(
        os::is_folder(os::absolute(chosen)) ? chosen + (os::is_windows ? "/cl" : "/g++") : chosen);
    if (!compiler)
      return {Origin::none,
              {},
              "the host compiler that you named, " + in_quotes(chosen) + ", does not run",
              fix};
    return {Origin::users_choice, *compiler,
            limits.allow(*compiler) ? "" : too_new(*compiler, limits), fix};
  }
  const auto usual = finder.nvcc_default();
  if (usual && limits.allow(*usual)) return {Origin::nvcc_default, *usual};
  const auto other = finder.newest_allowed(limits, ask_visual_studio || usual);
  if (other)
    return usual ? HostCompiler{Origin::substitute, *other, too_new(*usual, limits)}
                 : HostCompiler{Origin::discovered, *other};
  if (usual)
    return {Origin::nvcc_default, *usual, too_new(*usual, limits),
            package_for(usual->family, limits.newest(usual->family))};
  return {Origin::none,
          {},
          "no host compiler was found",
          os::is_windows ? package_for(Family::msvc, limits.msvc)
                         : package_for(Family::gcc, std::nullopt)};
}

}  // namespace minictk::host
