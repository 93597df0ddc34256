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
  if (family == Family::clang && newest) return fmt::format("install clang-{}", *newest);
  if (!newest) {
    return "install g++ (apt install g++, dnf install gcc-c++, or with no root micromamba install "
           "-c conda-forge gxx)";
  }
  return fmt::format(
      "install g++-{0} or older (apt install g++-{0}, dnf install gcc-toolset-{0}, or with no root "
      "micromamba install -c conda-forge gxx={0})",
      *newest);
}

// Why nvcc refuses it; empty if it does not.
std::string fault_of(const Compiler& compiler, const CompilerLimits& limits) {
  if (compiler.is_for_x86)
    return compiler.description() + " builds for 32-bit x86, which CUDA does not";
  if (limits.allow(compiler)) return "";
  return fmt::format("{} is too new for this CUDA, which accepts {} up to {}",
                     compiler.description(), family_name(compiler.family),
                     limits.newest(compiler.family).value_or(0));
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
      return Compiler{*path, Family::msvc, 1900 + *msvc, contains(banner, " x86")};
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

  std::optional<Compiler> newest_allowed(const CompilerLimits& limits) const {
    Strings names = os::is_windows ? visual_studio_compilers() : compilers_of_the_environment();
    for (auto version = os::is_windows ? 0 : limits.gcc.value_or(0); version >= 6; --version) {
      names.push_back(fmt::format("g++-{}", version));
      names.push_back(fmt::format("/opt/rh/gcc-toolset-{}/root/usr/bin/g++", version));
    }
    for (auto version = os::is_windows ? 0 : limits.clang.value_or(0); version >= 7; --version)
      names.push_back(fmt::format("clang++-{}", version));
    for (const auto& name : names) {
      if (auto compiler = identify(name); compiler && fault_of(*compiler, limits).empty())
        return compiler;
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

  Strings compilers_of_the_environment() const {
    // As in CXX="ccache g++-13 -O2".
    auto names = split(variables_.get("CXX"), " ");
    std::erase_if(names, [](const std::string& word) {
      return word.starts_with('-') || contains(name_of(word), "cache");
    });
    if (const auto conda = variables_.get("CONDA_PREFIX"); !conda.empty())
      names.insert(names.end(),
                   {fmt::format("{}/bin/{}-conda-linux-gnu-g++", conda, os::architecture()),
                    conda + "/bin/g++"});
    return names;
  }

  Strings visual_studio_compilers() const {
    const auto installed =
        variables_.get("ProgramFiles(x86)") + "/Microsoft Visual Studio/Installer/vswhere.exe";
    const auto vswhere = os::find_program("vswhere", variables_) ? "vswhere" : installed;
    const auto found = os::capture(
        {vswhere, "-products", "*", "-prerelease", "-property", "installationPath", "-utf8"},
        variables_);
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

HostCompiler judge_named(const cuda::NamedCompiler& named, const Finder& finder,
                         const CompilerLimits& limits) {
  const auto fix = "change or unset " + named.variable;
  // nvcc also takes the compiler's folder.
  const auto& program = named.program;
  const auto compiler = finder.identify(
      os::is_folder(os::absolute(program)) ? program + (os::is_windows ? "/cl" : "/g++") : program);
  if (!compiler)
    return {Origin::none,
            {},
            fmt::format("the host compiler that {} names, {}, does not run", named.variable,
                        in_quotes(program)),
            fix};
  if (const auto fault = fault_of(*compiler, limits); !fault.empty())
    return {Origin::users_choice, *compiler,
            fmt::format("{}, and {} names it", fault, named.variable), fix};
  const auto usual = os::is_windows || !named.reaches_nvcc ? finder.nvcc_default() : std::nullopt;
  // That variable is CMake's, and says nothing against nvcc's own default.
  if (named.variable == "CUDAHOSTCXX" && usual && fault_of(*usual, limits).empty())
    return {Origin::nvcc_default, *usual};
  if (os::is_windows && usual && os::real_path(usual->path) != os::real_path(compiler->path))
    return {Origin::users_choice, *compiler,
            fmt::format("nvcc refuses the compiler that {} names while another cl.exe is on PATH",
                        named.variable),
            fix};
  return {named.reaches_nvcc ? Origin::users_choice : Origin::passed_on, *compiler};
}

}  // namespace

std::string Compiler::description() const {
  return fmt::format("{} {} ({})", family_name(family), version, os::native(path));
}

CompilerLimits CompilerLimits::parse(std::string_view host_config) {
  // The limits of other vendors' Clangs come first.
  constexpr std::string_view clang = "#if (__clang_major__ >=";
  const auto below = [](std::optional<unsigned> first_refused) {
    return first_refused ? std::optional(*first_refused - 1) : std::nullopt;
  };
  return {number_after(host_config, "#if __GNUC__ >"),
          below(number_after(
              host_config.substr(std::min(host_config.rfind(clang), host_config.size())), clang)),
          below(number_after(host_config, "|| _MSC_VER >="))};
}

std::optional<unsigned> CompilerLimits::newest(Family family) const {
  if (family == Family::msvc) return msvc;
  return family == Family::gcc ? gcc : clang;
}

HostCompiler choose_host_compiler(const Path& root, const cuda::NamedCompiler& named,
                                  const os::Variables& variables, const store::Cache& cache) {
  const auto limits =
      CompilerLimits::parse(os::read_file(root / "include/crt/host_config.h").value_or(""));
  const Finder finder(variables, cache);
  if (!named.program.empty()) return judge_named(named, finder, limits);
  const auto usual = finder.nvcc_default();
  const auto fault = usual ? fault_of(*usual, limits) : "no host compiler was found";
  if (usual && fault.empty()) return {Origin::nvcc_default, *usual};
  // nvcc takes no other cl.exe while one is on PATH.
  if (usual && os::is_windows) {
    return {Origin::nvcc_default, *usual, fault,
            "use a shell with no cl.exe on PATH, or the x64 Native Tools prompt, with -vcvars_ver "
            "to choose its toolset"};
  }
  if (const auto other = finder.newest_allowed(limits))
    return usual ? HostCompiler{Origin::substitute, *other, fault}
                 : HostCompiler{Origin::discovered, *other};
  if (usual)
    return {Origin::nvcc_default, *usual, fault,
            package_for(usual->family, limits.newest(usual->family))};
  return {Origin::none,
          {},
          fault,
          os::is_windows ? package_for(Family::msvc, limits.msvc)
                         : package_for(Family::gcc, std::nullopt)};
}

std::vector<Path> default_folders(const Compiler& compiler, const os::Variables& variables) {
  Strings names;
  for (const auto* list : {"INCLUDE", "LIB", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    std::ranges::copy(variables.list(list), std::back_inserter(names));
  if (compiler.family != Family::msvc) {
    const auto program = compiler.path.text();
    for (const auto& line :
         split(os::capture({program, "-x", "c++", "-E", "-v", "/dev/null"}, variables).output,
               "\n")) {
      if (line.starts_with(" /")) names.push_back(line.substr(1));
      if (line.starts_with("LIBRARY_PATH="))
        std::ranges::copy(split(line.substr(13), ":"), std::back_inserter(names));
    }
    names.emplace_back("/usr/local/lib");
  }
  std::vector<Path> folders;
  for (const auto& name : names) {
    const auto real = os::real_path(os::absolute(name));
    if (real && std::ranges::count(folders, *real) == 0) folders.push_back(*real);
  }
  return folders;
}

}  // namespace minictk::host
