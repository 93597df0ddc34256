#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/select/project_files.hpp"

namespace minictk::cli {

void run_lock(const Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto update = select::update_lock(invocation.context);

  Json json = {{"lock", os::native(update.path)},
               {"changed", update.is_needed || update.project_text},
               {"changes", Json::array()}};
  for (auto tree : update.next.trees) {
    tree.subset = update.subset;
    json["platforms"][std::string(tree.platform.name)] = {{"cuda", tree.version.label()},
                                                          {"key", tree.key()}};
  }
  std::vector<Strings> rows{{"PLATFORM", "COMPONENT", "OLD", "NEW"}};
  for (const auto& [platform, name, was, is] :
       project::changes_between(update.earlier, update.next)) {
    rows.push_back({platform, name, was.empty() ? "-" : was, is.empty() ? "-" : is});
    json["changes"].push_back({{"platform", platform}, {"name", name}, {"old", was}, {"new", is}});
  }
  const bool is_listed = rows.size() > 1 && (arguments.upgrade || arguments.dry_run);
  invocation.report(json, is_listed ? table(rows) : "");
}

}  // namespace minictk::cli
