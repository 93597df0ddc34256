#include "minictk/host/compiler_finder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

using Family = Compiler::Family;

// Empty if there is none.
std::string program_in(const std::string& command) {
  for (const auto& word : split(command, " ")) {
    const auto name = name_of(word);
    if (!word.starts_with('-') && !contains(name, "cache") && name != "distcc") return word;
  }
  return "";
}

}  // namespace

std::optional<Compiler> CompilerFinder::identify(const std::string& name) const {
  const auto path = os::find_program(name, variables_);
  if (!path) return std::nullopt;
  const auto banner = banner_of(*path);
  if (const auto clang = number_after(banner, "__clang_major__"))
    return Compiler{*path, Family::clang, *clang};
  if (const auto gcc = number_after(banner, "__GNUC__")) return Compiler{*path, Family::gcc, *gcc};
  if (const auto msvc = number_after(banner, " 19."))
    return Compiler{*path, Family::msvc, 1900 + *msvc, contains(banner, " x86")};
  return std::nullopt;
}

std::optional<Compiler> CompilerFinder::named_by(const std::string& variable) const {
  const auto program = program_in(variables_.get(variable));
  return program.empty() ? std::nullopt : identify(program);
}

std::optional<Compiler> CompilerFinder::usual(const CompilerLimits& limits) const {
  auto compiler = identify(os::is_windows ? "cl" : "g++");
  if (!compiler || os::is_windows || !limits.fault_of(*compiler).empty()) return compiler;
  const bool judges_cxx = limits.are_for_torch() && variables_.get("CXX").empty();
  auto cxx = judges_cxx ? identify("c++") : std::nullopt;
  return cxx && !limits.fault_of(*cxx).empty() ? cxx : compiler;
}

bool CompilerFinder::is_run_by_plain_nvcc(const Compiler& usual) const {
  if (os::is_windows) return true;
  const auto gcc = identify("gcc");
  return gcc && gcc->family == usual.family && gcc->version == usual.version &&
         gcc->path.parent() == usual.path.parent();
}

std::string CompilerFinder::first_within(const CompilerLimits& limits, const Strings& names) const {
  for (const auto& name : names) {
    if (const auto compiler = identify(name); compiler && limits.fault_of(*compiler).empty())
      return name;
  }
  return "";
}

Strings CompilerFinder::of_the_environment() const {
  Strings names;
  if (os::is_windows) return names;
  for (const auto* variable : {"CXX", "CC"}) {
    const auto program = program_in(variables_.get(variable));
    const std::string name(name_of(program));
    if (!name.empty())
      names.push_back(program.substr(0, program.size() - name.size()) + cxx_driver_name(name));
  }
  if (const auto conda = variables_.get("CONDA_PREFIX"); !conda.empty())
    names.insert(names.end(),
                 {fmt::format("{}/bin/{}-conda-linux-gnu-g++", conda, os::architecture()),
                  conda + "/bin/g++"});
  return names;
}

Strings CompilerFinder::installed(const CompilerLimits& limits) const {
  if (os::is_windows) return visual_studio_compilers();
  Strings names;
  for (auto version = limits.newest(Family::gcc).value_or(0); version >= 6; --version) {
    names.push_back(fmt::format("g++-{}", version));
    names.push_back(fmt::format("/opt/rh/gcc-toolset-{}/root/usr/bin/g++", version));
  }
  for (auto version = limits.newest(Family::clang).value_or(0); version >= 7; --version)
    names.push_back(fmt::format("clang++-{}", version));
  return names;
}

std::string CompilerFinder::banner_of(const Path& path) const {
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

Strings CompilerFinder::visual_studio_compilers() const {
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
    // vcvars.bat, which nvcc runs, takes the user's choice of toolset whatever is on PATH.
    std::erase_if(versions, [&](const std::string& version) {
      return !version.starts_with(variables_.get("VCToolsVersion"));
    });
    std::ranges::sort(versions, std::greater<>());
    for (const auto& version : versions) compilers.push_back((toolsets / version / cl).text());
  }
  return compilers;
}

}  // namespace minictk::host
