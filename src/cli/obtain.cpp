#include "minictk/cli/obtain.hpp"

#include "minictk/cli/chooser.hpp"

namespace minictk::cli {
namespace {

using toolkit::Toolkit;

void require_what_was_asked(const Invocation& invocation, const Toolkit& toolkit) {
  if (!invocation.settings.name_a_toolkit()) return;
  const auto mirrors = invocation.mirrors();
  Chooser(invocation, mirrors).require_in_prefix(toolkit);
}

}  // namespace

std::optional<Toolkit> open_prefix(const Invocation& invocation) {
  const auto prefix = invocation.prefix();
  auto toolkit = prefix ? Toolkit::open(*prefix) : std::nullopt;
  if (toolkit) require_what_was_asked(invocation, *toolkit);
  return toolkit;
}

std::optional<Toolkit> find_present(const Invocation& invocation) {
  if (invocation.prefix()) return open_prefix(invocation);
  if (const auto prefix = invocation.project_prefix()) return Toolkit::open(*prefix);
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  if (chooser.is_asked() || chooser.lock())
    return Toolkit::open(invocation.cache().toolkits() / chooser.select().key());
  return find_active(invocation);
}

std::optional<Toolkit> find_active(const Invocation& invocation) {
  const auto root = invocation.variables.get("MINICTK_ACTIVE_ROOT");
  return root.empty() ? std::nullopt : Toolkit::open(os::absolute(root));
}

std::optional<Toolkit> find_in_use(const Invocation& invocation) {
  if (const auto prefix = invocation.prefix()) return Toolkit::open(*prefix);
  if (auto active = find_active(invocation)) return active;
  try {
    return find_present(invocation);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Toolkit obtain(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  auto installer = invocation.installer(mirrors);
  installer.check_place();
  const auto prefix = invocation.prefix();
  auto in_use = prefix && Toolkit::open(*prefix) ? installer.hold(*prefix) : nullptr;
  if (auto toolkit = in_use ? open_prefix(invocation) : std::nullopt) {
    toolkit->in_use = in_use;
    if (!toolkit->spot_check_and_restore_metadata())
      throw Error(ErrorKind::untrusted,
                  "the toolkit at " + os::native(toolkit->root) + " is damaged",
                  "repair it by running the `minictk fetch` that made it");
    toolkit->note_use();
    return std::move(*toolkit);
  }
  in_use.reset();
  // Another run may have been changing the prefix, and have finished or been stopped since.
  if (prefix) installer.claim_place();
  if (const auto intended = prefix ? Toolkit::intended(*prefix) : std::nullopt) {
    require_what_was_asked(invocation, *intended);
    return installer.install(Chooser(invocation, mirrors).marked(intended->selection));
  }
  Toolkit toolkit;
  Chooser(invocation, mirrors).with_selection([&](const cuda::Selection& selection) {
    toolkit = installer.install(selection);
  });
  return toolkit;
}

}  // namespace minictk::cli
