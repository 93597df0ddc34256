#include "minictk/select/transfer.hpp"

#include <fmt/format.h>

#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/named_prefix.hpp"
#include "minictk/select/on_demand.hpp"
#include "minictk/select/place.hpp"
#include "minictk/select/requested.hpp"
#include "minictk/select/tools.hpp"
#include "minictk/source/artifacts.hpp"
#include "minictk/source/wheels.hpp"
#include "minictk/source/write_mirror.hpp"

namespace minictk::select {
namespace {

using cuda::Tree;

// Naming the project's own prefix with --prefix is how a user allows what its file asks for.
void give_named_prefix_to_project(Context& context, const Path& root) {
  const auto place = context.prefix() ? project_place(context) : std::nullopt;
  if (place && place->owner && os::real_path(place->prefix) == os::real_path(root))
    install::give_to_project(root, *place->owner);
}

// `run` may be about to make them, but `fetch` would give a toolkit that lacks what they load.
void require_programs(const Facts& facts) {
  if (facts.found.missing_programs.empty() || facts.lock) return;
  throw Error(ErrorKind::request,
              fmt::format("neither {} nor a lock is there to say what it loads",
                          in_quotes(facts.found.missing_programs.front())),
              "build or install it first");
}

void require_sonames(Context& context, const Path& root) {
  for (const auto& finding : find_missing_sonames(context.decision(), root)) {
    if (!context.decision().spec.skip_missing)
      throw Error(ErrorKind::request, finding.advice.problem,
                  finding.advice.fix + "; --skip-missing goes on without it");
    context.tell({{Remark::Level::warning, finding.advice.text()}});
  }
}

}  // namespace

Tree FetchPlan::with_libraries() const {
  auto tree = toolkit.tree;
  for (const auto& more : libraries) {
    for (auto library : more.artifacts) {
      const auto is_it = [&](const cuda::Artifact& one) {
        return cuda::stem_of(one.name) == cuda::stem_of(library.name);
      };
      const auto headers = std::ranges::find_if(tree.artifacts, is_it);
      if (headers != tree.artifacts.end()) library.reason = headers->reason;
      library.keeps_library = true;
      std::erase_if(tree.artifacts, is_it);
      std::erase(tree.offers, library.stem());
      tree.artifacts.push_back(std::move(library));
    }
  }
  std::ranges::sort(tree.artifacts, {}, &cuda::Artifact::label);
  return tree;
}

Fetched fetch(Context& context) {
  install::Installer installer(find_place(context), context.supply(true));
  if (context.prefix()) installer.claim_prefix();
  require_programs(context.decision().facts);
  toolkit::Toolkit toolkit;
  cuda::Trees libraries;
  with_requested_tree(context, context.decision(), [&](const Tree& tree) {
    libraries = libraries_for(context, tree);
    toolkit = installer.install(tree, libraries);
  });
  give_named_prefix_to_project(context, toolkit.root);
  require_sonames(context, toolkit.root);
  const auto environment = with_tools(context, toolkit, Purpose::fetch);
  FetchPlan plan{{toolkit.root, toolkit.tree, installer.downloaded()}, {}, std::move(libraries)};
  for (const auto& tool : environment.tools) {
    auto downloads = environment.downloads;
    std::erase_if(downloads, [&](const auto& one) { return tool.tree.find(one.first) == nullptr; });
    plan.tools.push_back({tool.root, tool.tree, std::move(downloads)});
  }
  return {std::move(toolkit), std::move(plan)};
}

FetchPlan forecast_fetch(Context& context) {
  const install::Installer installer(find_place(context), context.supply(true));
  auto toolkit = installer.forecast(requested_tree(context, context.decision()));
  auto libraries = libraries_for(context, toolkit.tree);
  for (const auto& tree : libraries) {
    for (const auto& [label, bytes] : installer.forecast(tree).downloads)
      toolkit.downloads[label] = bytes;
  }
  return {toolkit, forecast_tools(context, toolkit.tree, toolkit.root), std::move(libraries)};
}

Strings gaps_of_source(const Context& context, const Tree& tree) {
  // Its own manifest knows better than any table.
  const bool is_nvidias =
      tree.source == cuda::SourceName::nvidia && context.settings().mirrors.empty();
  return is_nvidias ? Strings() : cuda::gaps_in(tree);
}

std::string address_of(Context& context, const cuda::Artifact& artifact) {
  return source::address_of(artifact, context.sources().mirrors());
}

Packed pack(Context& context, const std::string& output) {
  const auto place = find_place(context);
  const auto present = place.kind == install::Place::Kind::cache
                           ? std::nullopt
                           : toolkit::Toolkit::intended(place.prefix);
  Packed packed;
  with_prefix_or_request(context, [&](const Tree& tree) {
    if (const auto site = source::site_of(tree))
      context.progress().warn(fmt::format(
          "this bundle lacks torch's libraries, and works only where their wheels lie in {}",
          os::native(*site)));
    packed.key = tree.key();
    packed.file = context.path_of(output.empty() ? packed.key + ".tar.zst" : output);
    install::pack(tree, present ? present->entries : store::EntryIds(),
                  named_tools(context, context.decision(), tree), packed.file, context.supply());
  });
  return packed;
}

toolkit::Toolkit restore(Context& context, const Path& bundle) {
  // A bundle says itself which toolkit it is, so no project has a say.
  const auto prefix = context.prefix();
  const auto place =
      prefix ? install::Place{install::Place::Kind::named_prefix, *prefix} : install::Place();
  auto toolkit = install::Installer(place, context.supply()).restore(bundle);
  warn_of_changed_wheels(context, toolkit.tree);
  return toolkit;
}

void write_mirror(Context& context, const Path& folder) {
  auto decision = context.decision();
  if (std::ranges::count(decision.sources, cuda::SourceName::nvidia) == 0)
    throw Error(ErrorKind::request, "a mirror holds NVIDIA's archives, and no conda packages",
                "carry this toolkit as a bundle, with `minictk pack`, or use --source nvidia");
  decision.sources = {cuda::SourceName::nvidia};
  require_named_lock(decision);
  with_trees_to_pin(context, decision, decision.platforms, [&](const Trees& trees) {
    source::write_mirror(context.sources().mirrors(), trees, folder);
  });
}

}  // namespace minictk::select
