#include "minictk/check/project_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "minictk/host/python.hpp"
#include "minictk/install/prefix_seal.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/place.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::check {
namespace {

template <class Condition>
void keep_entries(os::Variables& variables, const std::string& name, const Condition& is_kept) {
  auto entries = variables.list(name);
  std::erase_if(entries, std::not_fn(is_kept));
  if (entries.empty())
    variables.erase(name);
  else
    variables[name] = join(entries, os::list_separator);
}

bool may_have_come_with_project(select::Context& context, const Path& root) {
  if (os::is_within(root, context.cache().toolkits())) return false;
  const auto& facts = context.decision().facts;
  const auto place = select::project_place(context);
  if (place && place->may_have_come_with_project && os::is_within(root, place->prefix)) return true;
  // An image may have its lock in /, which is no repository.
  const auto project = facts.lock_path.parent();
  return (facts.project_folder || facts.lock) && project != project.parent() &&
         os::is_within(root, project);
}

}  // namespace

os::Variables without_relative_entries(os::Variables variables) {
  const auto is_fixed = [](const std::string& entry) { return is_absolute(entry); };
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "COMPILER_PATH", "CPATH",
                           "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "PYTHONPATH", "INCLUDE", "LIB"})
    keep_entries(variables, name, is_fixed);
  // A bare name is sought on the loader's path.
  keep_entries(variables, "LD_PRELOAD",
               [&](const std::string& entry) { return is_fixed(entry) || !contains(entry, "/"); });
  if (os::is_windows) variables["NoDefaultCurrentDirectoryInExePath"] = "1";
  return variables;
}

os::Variables without_projects_libraries(os::Variables exported, const os::Variables& users_own,
                                         const std::vector<Path>& roots) {
  const auto own = users_own.list("LD_LIBRARY_PATH");
  keep_entries(exported, "LD_LIBRARY_PATH", [&](const std::string& entry) {
    return contains(own, entry) || std::ranges::any_of(roots, [&](const Path& root) {
             return (entry + "/").starts_with((root / "").text());
           });
  });
  return exported;
}

std::string doubt_about_files(select::Context& context, const toolkit::Toolkit& toolkit) {
  const auto& root = toolkit.root;
  const auto cache = context.cache();
  if (!may_have_come_with_project(context, root)) return "";
  if (!install::prove_by_store(toolkit, cache))
    return fmt::format(
        "{} may have come with the project, and this cache cannot vouch for its "
        "files; `minictk fetch --reinstall` replaces them",
        os::native(root));
  const auto unlisted = install::recall_unlisted_files(root, cache);
  if (unlisted.empty()) return "";
  return fmt::format("{} came with {} file(s) that are not minictk's, such as {}; move them away",
                     os::native(root), unlisted.size(), in_quotes(unlisted.front()));
}

std::string doubt_about_wheels(select::Context& context, const cuda::Tree& tree) {
  const auto site = source::site_of(tree);
  if (!site || !context.settings().python.empty()) return "";
  for (const auto* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto active = context.variables().get(name);
    if (!active.empty() && os::is_within(*site, os::absolute(active))) return "";
  }

  const auto python = context.python();
  if (!python.has_come_with_project || !python.environment ||
      !os::is_within(*site, *python.environment))
    return "";
  return fmt::format(
      "it is built with the wheels of {}, which may have come with the project; "
      "activate that, or name it with --python",
      python.description());
}

}  // namespace minictk::check
