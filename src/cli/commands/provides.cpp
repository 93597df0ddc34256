#include "minictk/cuda/provides.hpp"

#include <fmt/format.h>

#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/install/select.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::cli {
namespace {

// The name that the chosen release has for it; with no release chosen, the short name.
std::string component_in_release(const Invocation& invocation, const std::string& stem) {
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  if (cuda::WantedProduct::parse(stem) || !chooser.is_asked()) return stem;
  const cuda::Request request{.cuda = chooser.request().cuda,
                              .platform = chooser.platform(),
                              .components = {stem},
                              .no_deps = true};
  const auto selection = install::select(invocation.catalog(mirrors), invocation.cache(), request,
                                         nullptr, invocation.console);
  if (!selection.artifacts.empty()) return selection.artifacts.front().name();
  throw Error(
      ErrorKind::request,
      fmt::format("it belongs to {}, which is newer than CUDA {}", stem, selection.cuda.label()),
      "choose a later release");
}

Subset subset_in_use(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto asked = Chooser(invocation, mirrors).spec().subset();
  const auto root = invocation.variables.get("MINICTK_ACTIVE_ROOT");
  const auto active = root.empty() ? std::nullopt : toolkit::Toolkit::open(os::absolute(root));
  return asked == Subset::all && active ? active->selection.subset : asked;
}

}  // namespace

void run_provides(const Invocation& invocation) {
  const auto& file = invocation.settings.operands.front();
  const auto stem = cuda::provider_of(file);
  if (!stem)
    throw Error(ErrorKind::request, "no component is known to have " + in_quotes(file),
                "name a header as it is included, a library as -lNAME after --, or a tool");
  const auto component = component_in_release(invocation, *stem);
  invocation.report({{"name", file}, {"component", component}}, component + "\n");
  if (const auto subset = subset_in_use(invocation); toolkit::is_left_out_by(subset, file, *stem))
    invocation.console.hint(fmt::format("--{0} leaves such a file out; fetch {1} without --{0}",
                                        subset_name(subset), *stem));
  else
    invocation.console.hint(fmt::format("add it with --with {}", *stem));
}

}  // namespace minictk::cli
