#include "minictk/cli/commands.hpp"
#include "minictk/cli/locking.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::cli {

void run_lock(const Invocation& invocation) {
  const auto& settings = invocation.settings;
  const auto writing = lock_for_writing(invocation);
  const auto mirrors = invocation.mirrors();
  const auto update = LockUpdate::plan(invocation, Chooser(invocation, mirrors), mirrors);
  if (!settings.dry_run || !update.is_needed) update.write(invocation.console, true);

  Json json = {
      {"lock", os::native(update.path)}, {"changed", update.is_needed}, {"changes", Json::array()}};
  for (const auto& selection : update.next.selections)
    json["platforms"][std::string(selection.platform.name)] = {{"cuda", selection.cuda.label()},
                                                               {"key", selection.key()}};
  std::vector<Strings> rows{{"PLATFORM", "COMPONENT", "OLD", "NEW"}};
  for (const auto& [platform, name, was, is] :
       project::changes_between(update.earlier, update.next)) {
    rows.push_back({platform, name, was.empty() ? "-" : was, is.empty() ? "-" : is});
    json["changes"].push_back({{"platform", platform}, {"name", name}, {"old", was}, {"new", is}});
  }
  const bool is_listed = rows.size() > 1 && (settings.upgrade || settings.dry_run);
  invocation.report(json, is_listed ? table(rows) : "");
}

}  // namespace minictk::cli
