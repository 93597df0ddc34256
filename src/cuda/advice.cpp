#include "minictk/cuda/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/cuda/removed.hpp"

namespace minictk::cuda {
namespace {

// In lower case.
constexpr std::array architecture_refusals = {
    "unsupported gpu architecture", "is not defined for option 'gpu-", "unknown cuda arch"};

struct Remedy {
  // A line has one of these, in lower case. Bars separate them, and & joins the parts of one.
  std::string_view signs;
  std::string_view problem;
  std::string_view fix;
};

constexpr std::string_view no_gpu =
    "the build asks for this machine's GPU architecture, and there is no GPU";

// clang-format off
constexpr auto remedies = std::to_array<Remedy>({
    // nvcc reads no variable for its architecture.
    {"gpu for '-arch=native'", no_gpu,
     "write -arch=sm_80 in place of -arch=native; for CMake, pass -DCMAKE_CUDA_ARCHITECTURES=80"},
    {"set to \"native\", but no|in _get_cuda_arch_flags", no_gpu,
     "name one, as with --arch 80; where CMake's files choose \"native\", pass "
     "-DCMAKE_CUDA_ARCHITECTURES=80 too"},
    {"unsupported gnu version|unsupported clang version|the maximum required version by cuda|"
     "the minimum required version by cuda|with a too old version of|"
     "no cmake_cxx_compiler could be found|no cmake_c_compiler could be found|"
     "failed to preprocess host compiler properties| g++: no such file| g++: not found|"
     " g++: command not found| g++-&: no such file| g++-&not found",
     "the host compiler is missing, or does not fit this CUDA or torch",
     "build in a fresh folder under `minictk run --compiler gcc`, with CC, CXX, CUDAHOSTCXX and "
     "NVCC_CCBIN unset; if the build passes -ccbin itself, set NVCC_APPEND_FLAGS=-ccbin=g++ too"},
    {"unsupported microsoft visual studio version|cannot find compiler 'cl.exe'|"
     "unexpected compiler version, expected cuda",
     "the MSVC toolset is missing, or does not fit this CUDA",
     "build under `minictk run` in a shell with no cl.exe on PATH, where it chooses a toolset or "
     "names the one to install"},
    {"<cstdint>&forget|<cstdint>&defined in|int8_t&not name a type|int16_t&not name a type|"
     "int32_t&not name a type|int64_t&not name a type|int8_t\" is undefined|"
     "int16_t\" is undefined|int32_t\" is undefined|int64_t\" is undefined|"
     "int8_t&not declared|int16_t&not declared|int32_t&not declared|int64_t&not declared",
     "a source lacks #include <cstdint>, which other headers brought in up to GCC 12",
     "add that line, or use --compiler gcc@12"},
    {"<cfloat>&forget|<cfloat>&defined in|\"flt_&is undefined|\"dbl_&is undefined|"
     "flt_&not declared|dbl_&not declared",
     "a source lacks #include <cfloat>, which the headers of earlier releases brought in",
     "add that line, or set NVCC_APPEND_FLAGS='-include cfloat'"},
    {"texture is not a template|surface is not a template",
     "the sources use texture references, which CUDA 12 has removed", "use --cuda 11"},
    {"memlocation&convert|graphedgedata&incompatible|graphedgedata&convert|cuctxcreate_v4",
     "the sources call a function whose parameters have changed in CUDA 13", "use --cuda 12"},
    {"requires at least c++17", "the build asks for C++14 or earlier, which CUB and Thrust refuse from CUDA 13 on",
     "use --cuda 12, or build with -std=c++17"},
    {"python.h&no such file|python.h&not found",
     "Python's headers are missing, and are no part of CUDA",
     "install python3-dev or python3-devel, or use a Python that has them, as `uv python install` gives"},
    {"glibcxx_3&not found|cxxabi_1&not found",
     "the program has loaded an older libstdc++ than it was built with, as a conda environment has",
     "build it again under `minictk run` in that environment, or update libstdcxx there"},
    {"cmake&or higher is required", "this project needs a newer CMake",
     "call cmake directly under `minictk run`, which then reads that folder's minimum"},
    {"compatibility with cmake < 3.5 has been removed", "this project is too old for CMake 4",
     "pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5"},
    {"driver version is insufficient|cudaerrorinsufficientdriver|cuda error&35|"
     "nvidia driver on your system is too old|"
     "compiled with an unsupported toolchain|unsupported_ptx_version|unsupportedptxversion|cuda error&222",
     "the driver is older than this CUDA (error 35 or 222)",
     "start the program with `minictk run`, which takes a newer driver where one can work, or use "
     "--cuda driver; `minictk doctor` says why none was taken"},
    {"ptx jit compiler library not found|jit_compiler_not_found|jitcompilernotfound|cuda error&221",
     "the driver lacks a library that compiles kernels (error 221), as conda-forge's newer one does for cuTile",
     "use --source nvidia, or --driver system with --cuda driver"},
    {"unsupported display driver / cuda driver combination|system_driver_mismatch|"
     "systemdrivermismatch|cu&803",
     "libcuda does not go with the kernel's module (error 803)",
     "take any compat folder out of LD_LIBRARY_PATH and use --refresh, or restart after a driver's update"},
    {"forward compatibility was attempted|compat_not_supported_on_device|"
     "compatnotsupportedondevice|cu&804",
     "a visible GPU takes no newer driver than the machine's (error 804)",
     "hide it with CUDA_VISIBLE_DEVICES, or use --driver system with --cuda driver"},
});
// clang-format on

// A number must be a word of its own.
bool has_sign(const std::string& line, const std::string& sign) {
  return std::ranges::all_of(split(sign, "&"), [&](const std::string& part) {
    return parse_number(part) ? contains(line, "error " + part + ":") ||
                                    contains(line + " ", "error " + part + " ") ||
                                    contains(line + " ", ": " + part + " ")
                              : contains(line, part);
  });
}

std::optional<Advice> advice_on_removed_name(const std::string& line) {
  const bool is_member = contains(line, "no member") && contains(line, "cudaDeviceProp");
  if (!is_member && !contains(line, "is undefined") && !contains(line, "not declared") &&
      !contains(line, "undeclared") && !contains(line, "No such file") &&
      !contains(line, "file not found"))
    return std::nullopt;
  for (const auto& word : split(line, " \t'\"`(),:;")) {
    const auto last = last_line_with(is_member ? "." + word : word);
    if (last)
      return Advice{fmt::format("the sources use {}, which ends with CUDA {}", word, last->label()),
                    "use --cuda " + last->label()};
  }
  return std::nullopt;
}

Advice advice_on_architecture(const Architecture& architecture) {
  const auto lines = lines_for(architecture);
  const auto problem = fmt::format("this build cannot compile for {}", architecture.name());
  const std::string other_way = "take it out of the build's flags, or out of --arch";
  if (lines.is_empty()) return {problem + ", and nor can any CUDA from 11.4 on", other_way};
  if (!lines.oldest && !lines.newest) return {problem, "use --cuda latest, or " + other_way};
  return {fmt::format("{}; {} can", problem, lines.text()),
          fmt::format("use --cuda {}, or {}", lines.example(), other_way)};
}

}  // namespace

Advice advice_on_fixed_root(const std::string& root, const std::string& place) {
  return {fmt::format("{} has the path {} fixed, which is not this toolkit", place, root),
          "in its place write $(CUDA_HOME) for make, $ENV{CUDA_HOME} for CMake or $CUDA_HOME for a "
          "shell"};
}

Advice advice_on_native(const std::string& place, std::string fix) {
  return {place + " asks for this machine's GPU architecture, and there is no GPU", std::move(fix)};
}

std::string way_to(const Lines& wanted, std::string switch_release, const ReleaseNeeds& needs) {
  if (needs.torch && !wanted.has(*needs.torch))
    return "install a torch that is built for " + wanted.text();
  if (wanted.shared_with(needs.architectures).is_empty())
    return fmt::format("build only for the architectures of {}", wanted.text());
  return switch_release;
}

std::optional<Advice> advice_on_refusal(const std::string& line) {
  const auto lowered = lower_case(line);
  if (std::ranges::any_of(architecture_refusals,
                          [&](const char* sign) { return contains(lowered, sign); })) {
    for (const auto& word : split(line, " \t'\"`(),:")) {
      if (const auto refused = Architecture::parse(word); refused && !parse_number(word))
        return advice_on_architecture(*refused);
    }
  }
  static const auto signs = [] {
    std::vector<std::pair<std::string, const Remedy*>> all;
    for (const auto& remedy : remedies) {
      for (auto& sign : split(remedy.signs, "|")) all.emplace_back(std::move(sign), &remedy);
    }
    return all;
  }();
  for (const auto& [sign, remedy] : signs) {
    if (contains(lowered, std::string_view(sign).substr(0, sign.find('&'))) &&
        has_sign(lowered, sign))
      return Advice{std::string(remedy->problem), std::string(remedy->fix)};
  }
  return advice_on_removed_name(line);
}

Advice keeping_detection(Advice advice) {
  advice.fix = replace_all(advice.fix, "use --cuda ", "use --detect --cuda ");
  return advice;
}

}  // namespace minictk::cuda
