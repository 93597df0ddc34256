#include "minictk/select/on_demand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/host/cuda_finder.hpp"
#include "minictk/host/system.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/select/arrivals.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/carried.hpp"
#include "minictk/select/requested.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::select {
namespace {

using cuda::Tree;
using toolkit::Toolkit;

enum class Needs : std::uint8_t { followed, left_to_the_loader };

// The answer to `-c NAMES` for that toolkit's release and source, with only its libraries.
Tree resolve_libraries(Context& context, const Tree& toolkit, Strings names, Subset subset,
                       Needs needs) {
  auto facts = context.facts_without_files();
  auto& settings = facts.settings;
  static_cast<project::Spec&>(settings) = {.cuda = project::Release::of(toolkit.version),
                                           .source = toolkit.source,
                                           .components = std::move(names),
                                           .without = settings.without,
                                           .no_deps = needs == Needs::left_to_the_loader,
                                           .skip_missing = needs == Needs::followed};
  // The toolkit has these already, or its source lacks them.
  settings.without.insert(settings.without.end(), {"cudart", "culibos"});
  settings.subsets = {{Subset::slim, subset == Subset::slim}};
  facts.architecture_variables.clear();
  auto libraries = requested_tree(context, context.gather_and_decide(std::move(facts)));
  std::erase_if(libraries.artifacts, [&](const cuda::Artifact& artifact) {
    const auto* own = toolkit.find(artifact.label());
    return !cuda::is_offered_or_product(artifact.stem()) || (own != nullptr && own->is_installed());
  });
  return libraries;
}

void bring(Context& context, const Toolkit& toolkit, const Tree& libraries) {
  install::Installer(install::Place(), context.supply()).install(toolkit.tree, {libraries});
}

// A product's files seldom say which CUDA they are for. One that does not is the user's choice.
bool has_machines_own(Context& context, const std::string& name, unsigned major) {
  const auto file = host::find_library(name, context.variables());
  if (!file) return false;
  const auto around = host::CudaFinder().find(file->parent().text());
  if (around && !around->is_shared) return around->release[0] == major;
  try {
    const auto loads = detect::weigh_loads(*context.binaries_at({*file}), {os::architecture()});
    return loads.major.value_or(major) == major;
  } catch (const Error&) {
    return false;
  }
}

std::string command_that_fetches(const Context& context, const Tree& tree,
                                 const std::string& component) {
  return fmt::format("minictk fetch --cuda {} --source {} -c {} --slim --cache-dir {}",
                     tree.version.label(), source_name(tree.source), component,
                     toolkit::shell_word(context.cache().root().text()));
}

std::vector<Path> where_cmake_builds(const Context& context, const Decision& decision) {
  std::vector<Path> folders;
  for (const auto& build : builds_in(context.settings().command)) {
    const auto folder = os::absolute(build.folder);
    if (build.tool == Build::Tool::cmake_configure || os::is_visible(folder / "CMakeCache.txt"))
      folders.push_back(folder);
  }
  const auto top = context.folder_to_crawl(decision.facts);
  if (top && os::is_visible(*top / "CMakeLists.txt")) folders.insert(folders.begin(), *top);
  return folders;
}

}  // namespace

cuda::Trees libraries_for(Context& context, const Tree& tree) {
  if (!tree.is_on_demand) return {};
  const auto& decision = context.decision();
  const bool may_wait =
      context.hook() && decision.facts.aim == Aim::use && !would_lose_a_secret(context);
  auto [whole, shared] = libraries_to_take_now(decision, may_wait);
  cuda::Trees trees;
  if (!whole.empty())
    trees.push_back(
        resolve_libraries(context, tree, std::move(whole), Subset::all, Needs::followed));
  if (shared.empty()) return trees;
  auto others = resolve_libraries(context, tree, std::move(shared), Subset::slim, Needs::followed);
  std::erase_if(others.artifacts, [&](const cuda::Artifact& artifact) {
    return !trees.empty() && trees.front().find(artifact.label()) != nullptr;
  });
  trees.push_back(std::move(others));
  return trees;
}

std::map<std::string, std::string> variables_for_hook(const Context& context,
                                                      const cuda::Version& release,
                                                      const Strings& watched) {
  Strings names;
  for (const auto& stem : watched)
    std::ranges::move(cuda::libraries_of(stem), std::back_inserter(names));
  return {{"MINICTK_ACTIVE_OFFER", join(names, ",")},
          {"MINICTK_ACTIVE_PROGRAM", os::own_program().text()},
          {active_settings, carried_text(context, release)}};
}

void supply_library(Context& context, const Path& root, const cuda::Version& release,
                    const std::string& name) {
  const auto soname = cuda::Soname::parse(name);
  if (!soname || !cuda::can_arrive(soname->stem))
    throw Error(ErrorKind::request, "the active toolkit has no " + in_quotes(name) + " on offer");
  // The loader then goes on to a CUDA that has it.
  if (!soname->majors().has(release[0]) ||
      soname->line().value_or(release.line()) != release.line())
    return;
  const bool is_product = cuda::WantedProduct::parse(soname->stem).has_value();
  if (is_product && has_machines_own(context, name, release[0])) return;

  // Another process may be adding a library just now.
  const auto toolkit = Toolkit::intended(root);
  if (!toolkit)
    throw Error(ErrorKind::request, fmt::format("minictk cannot fetch {}: the active toolkit is "
                                                "gone; start the command with `minictk run`",
                                                name));
  const auto& tree = toolkit->tree;
  const auto component = cuda::provider_with_release(name).value_or(soname->stem);
  if (!tree.is_on_demand)
    throw Error(ErrorKind::unavailable,
                fmt::format("minictk cannot fetch {0} into a toolkit that is not on demand; where "
                            "there is a network, run `minictk fetch --cuda {1} --detect --with "
                            "{2}`, or give `minictk pack` those options",
                            name, tree.version.label(), component));
  try {
    bring(context, *toolkit,
          resolve_libraries(context, tree, {component}, Subset::slim, Needs::left_to_the_loader));
  } catch (const Error& error) {
    const auto cure = error.kind() != ErrorKind::unavailable
                          ? ""
                          : fmt::format("; where there is a network, run `{}`",
                                        command_that_fetches(context, tree, component));
    throw Error(error.kind(), fmt::format("minictk cannot fetch {}: {}{}", name,
                                          join(split(error.what(), "\n"), " "), cure));
  }
}

bool must_look_after_command(Context& context, const Toolkit& toolkit) {
  if (!toolkit.tree.is_on_demand) return false;
  const auto& decision = context.decision();
  const bool runs_cuda_program =
      !decision.loaded_later.empty() && !decision.facts.found.command.are_binaries_pythons;
  return !runs_cuda_program && !decision.facts.found.command.runs_python &&
         !where_cmake_builds(context, decision).empty() && context.has_gpu();
}

void supply_built_programs(Context& context, const Toolkit& toolkit) {
  try {
    auto folders = where_cmake_builds(context, context.decision());
    std::erase_if(folders, [](const Path& folder) { return !os::is_folder(folder); });
    const auto stems = libraries_linked_from(toolkit.root, *context.binaries_at(folders));
    if (!stems.empty())
      bring(context, toolkit,
            resolve_libraries(context, toolkit.tree, stems, Subset::slim, Needs::followed));
  } catch (const Error& error) {
    context.progress().warn(
        fmt::format("what was built starts only under `minictk run` for now: {}", error.what()));
  }
}

}  // namespace minictk::select
