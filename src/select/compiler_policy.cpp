#include "minictk/select/compiler_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/nvcc.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/source/conda/compiler.hpp"

namespace minictk::select {
namespace {

using Kind = cuda::WantedCompiler::Kind;

}  // namespace

CompilerPolicy compiler_policy(const Decision& decision, const cuda::Platform& platform,
                               Purpose purpose) {
  using Use = CompilerPolicy::Use;
  const auto kind = decision.spec.compiler.kind;
  const bool compiles_as_it_runs = decision.loads && !decision.loads->needs_compiler.empty();
  if (!row_of(decision.subset).is_for_builds && !compiles_as_it_runs && kind != Kind::gcc)
    return {};
  // One project file may serve Linux and Windows.
  if (kind == Kind::system || !source::conda::compiler_platform(platform)) return {};
  if (kind == Kind::gcc) return {Use::always, purpose != Purpose::look};
  // A cross build needs a compiler for its target, and this one is not.
  if (!decision.builds_for_this_machine(platform)) return {};
  if (kind == Kind::automatic) return {Use::if_none_fits, purpose != Purpose::look};
  const auto& settings = decision.facts.settings;
  return {Use::if_none_fits, purpose == Purpose::build && settings.mirrors.empty() &&
                                 !settings.offline && !decision.compiles_nothing};
}

bool may_ask_conda_forge(const Decision& decision) {
  const auto& settings = decision.facts.settings;
  const auto kind = decision.spec.compiler.kind;
  return !settings.offline && (settings.mirrors.empty() || kind == Kind::automatic ||
                               kind == Kind::gcc || decision.source() == cuda::SourceName::conda);
}

cuda::GccRange most_lenient_of(const cuda::GccRange& range) {
  const auto major = std::max(range.oldest, std::min(12U, range.newest));
  return {major, major};
}

cuda::GccRange gcc_range(const Decision& decision, const host::CompilerLimits& limits,
                         const cuda::Version& cuda) {
  constexpr auto gcc = host::Compiler::Family::gcc;
  const auto major = decision.spec.compiler.major;
  if (!major)
    return {std::max(cuda::oldest_gcc_to_fetch, limits.oldest(gcc).value_or(0)),
            limits.newest(gcc).value_or(cuda::newest_gcc_for(cuda))};
  if (const auto fault = limits.fault_of(gcc, *major, fmt::format("GCC {}", *major));
      !fault.empty())
    throw Error(ErrorKind::request, fault, "--compiler gcc takes the newest that fits");
  return {*major, *major};
}

Strings variables_against(const Path& fetched, const os::Variables& own) {
  Strings names;
  for (const std::string name :
       {"NVCC_CCBIN", "CUDAHOSTCXX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    const auto program = name.ends_with("FLAGS") ? cuda::ccbin_in(own.get(name)) : own.get(name);
    // A bare g++ is the fetched one, which comes first on PATH.
    if (!program.empty() && program != fetched.text() && program != fetched.name())
      names.push_back(name);
  }
  return names;
}

std::optional<cuda::Tree> pinned_gcc(const Decision& decision, const cuda::Platform& platform,
                                     const cuda::GccRange& range) {
  const auto* lock = decision.facts.lock_in_force();
  const auto* pinned = lock != nullptr ? lock->find_tool(cuda::TreeKind::gcc, platform) : nullptr;
  if (pinned != nullptr && range.has(pinned->version)) return *pinned;
  if (decision.facts.settings.locked && decision.spec.compiler.is_gcc())
    throw Error(
        ErrorKind::request,
        fmt::format("{} pins no GCC that fits for {}", os::native(decision.facts.lock_path),
                    platform.name),
        fmt::format("update it with `minictk lock --compiler {}`", decision.spec.compiler.text()));
  return std::nullopt;
}

}  // namespace minictk::select
