#include "minictk/host/compiler_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/compilers.hpp"

namespace minictk::host {
namespace {

using Family = Compiler::Family;

constexpr std::string_view by_nvcc = "this CUDA";
constexpr std::string_view by_torch = "torch";

std::optional<unsigned> last_before(std::optional<unsigned> first_refused) {
  return first_refused && *first_refused > 0 ? std::optional(*first_refused - 1) : std::nullopt;
}

std::string_view from_position(std::string_view text, std::size_t at) {
  return text.substr(std::min(at, text.size()));
}

// A row reads '12.9': ((6, 0, 0), (14, 0)), and its second version is the first that is refused.
std::optional<unsigned> newest_in_torchs_table(std::string_view source, std::string_view table_name,
                                               const cuda::Version& cuda) {
  auto table = from_position(source, source.find(fmt::format("\n{}", table_name)));
  table = table.substr(0, table.find('}'));
  for (const auto& row : split(table, "\n")) {
    const auto words = split(row, " '\":");
    if (!words.empty() && words.front() == cuda.line().label())
      return last_before(number_after(from_position(row, row.rfind('(')), "("));
  }
  return std::nullopt;
}

}  // namespace

CompilerLimits CompilerLimits::of_nvcc(std::string_view host_config, const cuda::Version& cuda) {
  CompilerLimits limits;
  limits.allow_up_to(Family::gcc, number_after(host_config, "#if __GNUC__ >"), by_nvcc);
  // The limits of other vendors' Clangs come first.
  constexpr std::string_view clang = "#if (__clang_major__ >=";
  limits.allow_up_to(
      Family::clang,
      last_before(number_after(from_position(host_config, host_config.rfind(clang)), clang)),
      by_nvcc);
  limits.allow_up_to(Family::msvc, last_before(number_after(host_config, "|| _MSC_VER >=")),
                     by_nvcc);
  // The header has no lower limit, but CUDA 13's own headers need C++17.
  if (cuda[0] >= 12) limits.allow_from(Family::gcc, cuda[0] >= 13 ? 7 : 6, by_nvcc);
  return limits;
}

CompilerLimits CompilerLimits::expected_of(const cuda::Version& cuda) {
  auto limits = of_nvcc("", cuda);
  limits.allow_up_to(Family::gcc, cuda::newest_gcc_for(cuda), by_nvcc);
  return limits;
}

CompilerLimits CompilerLimits::with_torch(std::string_view cpp_extension,
                                          const cuda::Version& cuda) const {
  auto limits = *this;
  limits.are_for_torch_ = true;
  // Its headers say so, and its table does not.
  limits.allow_from(Family::gcc, contains(cpp_extension, "-std=c++20") ? 11 : 9, by_torch);
  if (cpp_extension.empty() && cuda[0] == 12) limits.allow_up_to(Family::gcc, 13, by_torch);
  limits.allow_up_to(Family::gcc, newest_in_torchs_table(cpp_extension, "CUDA_GCC_VERSIONS", cuda),
                     by_torch);
  limits.allow_up_to(Family::clang,
                     newest_in_torchs_table(cpp_extension, "CUDA_CLANG_VERSIONS", cuda), by_torch);
  return limits;
}

void CompilerLimits::allow_from(Family family, unsigned version, std::string_view imposed_by) {
  if (version > oldest(family).value_or(0)) oldest_[family] = {version, imposed_by};
}

void CompilerLimits::allow_up_to(Family family, std::optional<unsigned> version,
                                 std::string_view imposed_by) {
  if (version && *version < newest(family).value_or(*version + 1))
    newest_[family] = {*version, imposed_by};
}

std::optional<unsigned> CompilerLimits::oldest(Family family) const {
  return oldest_.contains(family) ? std::optional(oldest_.at(family).version) : std::nullopt;
}

std::optional<unsigned> CompilerLimits::newest(Family family) const {
  return newest_.contains(family) ? std::optional(newest_.at(family).version) : std::nullopt;
}

std::string CompilerLimits::fault_of(const Compiler& compiler) const {
  if (compiler.is_for_x86)
    return compiler.description() + " builds for 32-bit x86, which CUDA does not";
  return fault_of(compiler.family, compiler.version, compiler.description());
}

std::string CompilerLimits::fault_of(Family family, unsigned version,
                                     const std::string& name) const {
  if (version > newest(family).value_or(version)) {
    const auto& bound = newest_.at(family);
    return fmt::format("{} is too new for {}, which accepts {} up to {}", name, bound.imposed_by,
                       family_name(family), bound.version);
  }
  if (version < oldest(family).value_or(version)) {
    const auto& bound = oldest_.at(family);
    return fmt::format("{} is too old for {}, which needs {} {} or later", name, bound.imposed_by,
                       family_name(family), bound.version);
  }
  return "";
}

}  // namespace minictk::host
