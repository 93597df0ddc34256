#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "minictk/cli/commands.hpp"
#include "minictk/cli/locking.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/project/edit.hpp"

namespace minictk::cli {
namespace {

using Edit = std::string (*)(std::string, const std::string&, const std::string&);

// For this machine's toolkit and the project beside `lock`, whatever else the user has chosen.
Settings for_the_project(const Settings& typed, const Path& lock) {
  auto settings = typed;
  static_cast<project::Spec&>(settings) = {};
  settings.lock_file = lock.text();
  return settings;
}

// Nothing is written until every name has been found in a manifest.
void write_project(const Invocation& invocation, const std::string& text) {
  const auto path = project::project_file_beside(invocation.lock_path());
  invocation.project_file = project::ProjectFile::parse(text, os::native(path));
  invocation.project_file->places.clear();
  const auto mirrors = invocation.mirrors();
  const auto update = LockUpdate::plan(invocation, Chooser(invocation, mirrors), mirrors);
  if (os::read_file(path) != text)
    os::write_file(os::real_path(path).value_or(path), text, os::Sync::yes);
  update.write(invocation.console, false);
}

void edit_project(const Invocation& typed, Edit edit) {
  const auto settings = for_the_project(typed.settings, typed.lock_path());
  const Invocation invocation{settings, typed.variables, typed.console};
  const auto path = project::project_file_beside(invocation.lock_path());
  {
    const auto writing = lock_for_writing(invocation);
    auto text = os::read_file(path, project::most_project_bytes);
    if (!text)
      throw Error(ErrorKind::request, "there is no minictk.toml in this folder or above it",
                  "make one with `minictk init`");
    for (const auto& operand : settings.operands) {
      for (const auto& name : cuda::parse_list(operand)) text = edit(*text, name, os::native(path));
    }
    write_project(invocation, *text);
  }
  const auto toolkit = obtain(invocation);
  invocation.console.note("the toolkit is now " + toolkit.selection.description());
  invocation.report({{"file", os::native(path)},
                     {"key", toolkit.selection.key()},
                     {"root", os::native(toolkit.root)}},
                    "");
}

// A guess at the release is written down, and what this release lacks is not.
std::string first_text(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  const auto selections = chooser.select_each(chooser.platforms());
  auto spec = chooser.spec();
  if (invocation.settings.cuda.empty() && !spec.means_torch())
    spec.cuda = selections.front().cuda.line().label();
  std::erase_if(spec.components, [&](const std::string& name) {
    const auto lacking = std::ranges::count_if(
        selections, [&](const auto& selection) { return contains(selection.absent, name); });
    spec.skip_missing |= lacking > 0 && std::cmp_less(lacking, selections.size());
    return std::cmp_equal(lacking, selections.size());
  });
  Strings platforms;
  for (const auto& name : invocation.settings.platforms)
    platforms.emplace_back(cuda::Platform::parse(name).name);
  return project::new_project_text(spec.normalized(), platforms, chooser.detection().needed,
                                   chooser.detection().suggested);
}

}  // namespace

void run_init(const Invocation& invocation) {
  const auto lock = os::absolute(project::lock_name);
  const auto path = project::project_file_beside(lock);
  const auto plain = for_the_project(invocation.settings, lock);
  const Invocation writer{plain, invocation.variables, invocation.console};
  const auto writing = lock_for_writing(writer);
  if (os::info(path))
    throw Error(ErrorKind::request, os::native(path) + " already exists",
                "change it with `minictk add` and `minictk remove`, or delete it first");
  auto detecting = invocation.settings;
  detecting.detect = true;
  detecting.lock_file = lock.text();
  write_project(writer, first_text({detecting, invocation.variables, invocation.console}));
  invocation.console.hint(
      "build with `minictk run -- COMMAND`, which fetches the toolkit into .cuda");
  invocation.report({{"file", os::native(path)}, {"lock", os::native(lock)}},
                    os::native(path) + "\n");
}

void run_add(const Invocation& invocation) { edit_project(invocation, project::with_component); }

void run_remove(const Invocation& invocation) {
  edit_project(invocation, project::without_component);
}

}  // namespace minictk::cli
