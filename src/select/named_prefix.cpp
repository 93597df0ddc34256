#include "minictk/select/named_prefix.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/requested.hpp"

namespace minictk::select {
namespace {

using toolkit::Toolkit;

bool is_what_the_lock_pins(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.decision();
  const auto& present = toolkit.tree;
  require_named_lock(decision);
  auto pinned = trees_to_pin(context, decision, {present.platform}).front();
  if (!includes(present.subset, decision.subset)) return false;
  pinned.subset = present.subset;
  return pinned.key() == present.key() &&
         install::Trust(context.cache(), context.sources().mirrors(), pinned, toolkit.entries)
             .check_and_note(toolkit.entries);
}

bool has_what_is_asked(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.decision();
  if (toolkit.tree.is_beside_torch && decision.spec.means_torch())
    return serves_beside_torch(toolkit, requested_tree(context, decision));
  if (!is_served_by(decision, toolkit.tree)) return false;
  return !context.settings().name_a_lock() || is_what_the_lock_pins(context, toolkit);
}

void require_what_is_named(Context& context, const Toolkit& toolkit) {
  if (!context.settings().name_a_toolkit() || has_what_is_asked(context, toolkit)) return;
  throw Error(ErrorKind::request,
              fmt::format("{} holds {}, which is not what was asked for", os::native(toolkit.root),
                          toolkit.tree.description()),
              "give --prefix alone to use it as it is, or change it with `minictk fetch --prefix`");
}

}  // namespace

std::optional<Toolkit> open_named_prefix(Context& context) {
  const auto prefix = context.prefix();
  auto toolkit = prefix ? Toolkit::open(*prefix) : std::nullopt;
  if (!toolkit) return std::nullopt;
  warn_of_changed_wheels(context, toolkit->tree);
  require_what_is_named(context, *toolkit);
  return toolkit;
}

void with_prefix_or_request(Context& context, const std::function<void(const cuda::Tree&)>& use) {
  const auto prefix = context.prefix();
  const auto present = prefix ? Toolkit::intended(*prefix) : std::nullopt;
  if (!present) {
    with_requested_tree(context, context.decision(), use);
    return;
  }
  warn_of_changed_wheels(context, present->tree);
  require_what_is_named(context, *present);
  use(present->tree);
}

void warn_if_the_project_differs(Context& context, const Toolkit& toolkit) {
  try {
    if (context.decision().facts.file.spec.is_empty() || has_what_is_asked(context, toolkit))
      return;
    context.progress().warn(
        fmt::format("minictk.toml asks for something else than {} holds, which is {}",
                    os::native(toolkit.root), toolkit.tree.description()));
  } catch (const Error& error) {
    context.progress().warn(error.what());
  }
}

}  // namespace minictk::select
