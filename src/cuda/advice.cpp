#include "minictk/cuda/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace minictk::cuda {
namespace {

// In lower case.
constexpr std::array architecture_refusals = {
    "unsupported gpu architecture", "is not defined for option 'gpu-", "unknown cuda arch"};
constexpr std::array native_failures = {"set to \"native\", but no", "in _get_cuda_arch_flags"};
constexpr std::array compiler_refusals = {"unsupported gnu version",
                                          "unsupported clang version",
                                          "the maximum required version by cuda",
                                          "the minimum required version by cuda",
                                          "with a too old version of",
                                          "no cmake_cxx_compiler could be found",
                                          "no cmake_c_compiler could be found",
                                          "failed to preprocess host compiler properties",
                                          " g++: no such file",
                                          " g++: not found",
                                          " g++: command not found"};
constexpr std::array visual_studio_refusals = {"unsupported microsoft visual studio version",
                                               "cannot find compiler 'cl.exe'",
                                               "unexpected compiler version, expected cuda"};

template <class Phrases>
bool has_any(const std::string& line, const Phrases& phrases) {
  return std::ranges::any_of(phrases, [&](const char* phrase) { return contains(line, phrase); });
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
  if (has_any(lowered, architecture_refusals)) {
    for (const auto& word : split(line, " \t'\"`(),:")) {
      if (const auto refused = Architecture::parse(word); refused && !parse_number(word))
        return advice_on_architecture(*refused);
    }
  }
  // nvcc reads no variable for its architecture.
  if (contains(lowered, "gpu for '-arch=native'"))
    return advice_on_native("the build",
                            "write -arch=sm_80 in place of -arch=native; for CMake, pass "
                            "-DCMAKE_CUDA_ARCHITECTURES=80");
  if (has_any(lowered, native_failures))
    return advice_on_native("the build",
                            "name one, as with --arch 80; where CMake's files choose \"native\", "
                            "pass -DCMAKE_CUDA_ARCHITECTURES=80 too");
  if (has_any(lowered, compiler_refusals))
    return Advice{"the host compiler is missing, or does not fit this CUDA or torch",
                  "build in a fresh folder under `minictk run --compiler gcc`, with CC, CXX, "
                  "CUDAHOSTCXX and NVCC_CCBIN unset; if the build passes -ccbin itself, set "
                  "NVCC_APPEND_FLAGS=-ccbin=g++ too"};
  if (has_any(lowered, visual_studio_refusals))
    return Advice{"the MSVC toolset is missing, or does not fit this CUDA",
                  "build under `minictk run` in a shell with no cl.exe on PATH, where it chooses a "
                  "toolset or names the one to install"};
  return std::nullopt;
}

}  // namespace minictk::cuda
