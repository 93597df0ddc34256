#include "minictk/cli/commands.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/select/project_files.hpp"

namespace minictk::cli {
namespace {

Strings names_in(const Strings& operands) {
  Strings names;
  for (const auto& operand : operands) {
    for (auto& name : cuda::parse_list(operand)) names.push_back(std::move(name));
  }
  return names;
}

void report_change(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto file = project::project_file_beside(invocation.context.lock_path());
  invocation.say_ready_after_download(toolkit);
  invocation.console.note("the toolkit is now " + toolkit.tree.description());
  invocation.report(
      {{"file", os::native(file)}, {"key", toolkit.tree.key()}, {"root", os::native(toolkit.root)}},
      "");
}

}  // namespace

void run_init(const Invocation& invocation) {
  const auto lock = select::init_project(invocation.context);
  const auto file = os::native(project::project_file_beside(lock));
  invocation.console.hint(
      "build with `minictk run -- COMMAND`, which fetches the toolkit into .cuda");
  invocation.report({{"file", file}, {"lock", os::native(lock)}}, file + "\n");
}

void run_add(const Invocation& invocation) {
  const auto names = names_in(invocation.arguments.operands);
  report_change(invocation, select::add_to_project(invocation.context, names));
}

void run_remove(const Invocation& invocation) {
  const auto names = names_in(invocation.arguments.operands);
  report_change(invocation, select::remove_from_project(invocation.context, names));
}

}  // namespace minictk::cli
