#include "minictk/cuda/compilers.hpp"

#include <fmt/format.h>

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk::cuda {

WantedCompiler WantedCompiler::parse(std::string_view text) {
  const auto word = lower_case(trim(text));
  if (word.empty()) return {};
  if (word == "auto") return {Kind::automatic};
  if (word == "system") return {Kind::system};
  if (word == "gcc") return {Kind::gcc};
  const auto major = word.starts_with("gcc@") ? parse_number(word.substr(4)) : std::nullopt;
  if (!major || *major > 99)
    throw Error(
        ErrorKind::request, "unknown compiler " + in_quotes(text),
        "the choices are auto, system, gcc and gcc@13; NVCC_CCBIN names one of this machine's");
  if (*major < oldest_gcc_to_fetch)
    throw Error(ErrorKind::request,
                fmt::format("minictk fetches no GCC older than {}", oldest_gcc_to_fetch),
                "use --compiler gcc, or name one of this machine's in NVCC_CCBIN");
  return {Kind::gcc, static_cast<unsigned>(*major)};
}

std::string WantedCompiler::text() const {
  switch (kind) {
    case Kind::automatic: return "auto";
    case Kind::system: return "system";
    case Kind::gcc: return major ? fmt::format("gcc@{}", *major) : "gcc";
    case Kind::unnamed: break;
  }
  return "";
}

unsigned newest_gcc_for(const Version& cuda) {
  if (cuda >= Version::of({13, 4})) return 16;
  if (cuda >= Version::of({13})) return 15;
  if (cuda >= Version::of({12, 8})) return 14;
  if (cuda >= Version::of({12, 4})) return 13;
  return cuda >= Version::of({12}) ? 12 : 11;
}

}  // namespace minictk::cuda
