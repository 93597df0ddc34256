#include "minictk/check/build_folder.hpp"

#include <fmt/format.h>

#include "minictk/check/kernels.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::check {
namespace {

using Status = Check::Status;

// The exit status with which a program says that it cannot run here.
constexpr int cannot_run = 77;
constexpr std::chrono::minutes longest_step(10);
constexpr auto temporary_variable = os::is_windows ? "TEMP" : "TMPDIR";

std::string summary_of(const os::Outcome& outcome) {
  const auto text = trim(outcome.output);
  return text.empty() ? fmt::format("it ended with status {}", outcome.status)
                      : std::string(text.substr(0, 2000));
}

std::string obstacle_to(const Setup& setup) {
  const auto& tree = setup.toolkit.tree;
  if (!setup.doubt_about_files.empty()) return setup.doubt_about_files;
  if (tree.platform != host::this_platform())
    return fmt::format("this toolkit is for {}", tree.platform.name);
  if (!tree.has("nvcc")) return "this toolkit has no nvcc";
  if (!tree.has("cudart")) return "this toolkit has no cudart, without which nvcc builds nothing";
  return setup.host.is_usable() ? "" : setup.host.problem + "; " + setup.host.fix;
}

enum class Fitness : std::uint8_t { none, for_building, for_running };

Fitness fitness_of(const Path& folder) {
  try {
    const os::Scratch probe(folder / "minictk");
    os::File::create(probe.path(), {.executable = true}).write(0, "\n");
    return os::can_execute(probe.path()) ? Fitness::for_running : Fitness::for_building;
  } catch (const Error&) {
    return Fitness::none;
  }
}

}  // namespace

BuildFolder::BuildFolder(const Setup& setup)
    : setup_(setup), variables_(setup.variables), obstacle_(obstacle_to(setup)) {
  if (obstacle_.empty()) find_a_folder();
  if (!scratch_) return;
  // nvcc puts its own folder and a colon before this, and an empty entry is the current folder.
  if (!os::is_windows) variables_.emplace("LD_LIBRARY_PATH", scratch_->path().text());
  for (const auto& source : kernel_sources())
    os::write_file(scratch_->path() / source.name, source.text);
}

void BuildFolder::find_a_folder() {
  const auto named = variables_.get(temporary_variable);
  const auto* unnamed = os::is_windows ? "." : "/tmp";
  const auto usual = os::absolute(named.empty() ? unnamed : named);
  const auto usual_fitness = fitness_of(usual);
  auto best = usual;
  auto best_fitness = usual_fitness;
  for (const auto& other :
       {setup_.cache.staging(), setup_.toolkit.root / toolkit::records_folder}) {
    const auto fitness = best_fitness == Fitness::for_running ? Fitness::none : fitness_of(other);
    if (fitness <= best_fitness) continue;
    best = other;
    best_fitness = fitness;
  }
  if (best_fitness == Fitness::none) {
    obstacle_ = fmt::format("no folder can be written to; name one in {}", temporary_variable);
    return;
  }
  scratch_.emplace(best / "minictk");
  can_run_ = best_fitness == Fitness::for_running;
  if (usual_fitness != Fitness::none) return;
  variables_[temporary_variable] = os::native(scratch_->path());
  temporary_folder_ = {"temporary-folder", Status::warning,
                       fmt::format("{} cannot be written to, so your own nvcc commands will fail",
                                   os::native(usual)),
                       fmt::format("set {} to a folder that can", temporary_variable)};
}

std::string BuildFolder::path_of(const std::string& name) const {
  return scratch_ ? os::native(scratch_->path() / name) : name;
}

std::string BuildFolder::program_path(const std::string& name) const {
  return path_of(name + (os::is_windows ? ".exe" : ""));
}

Check BuildFolder::build(const std::string& name, const std::string& source,
                         const Strings& flags) const {
  if (!obstacle_.empty()) return {name, Status::skipped, obstacle_};
  Strings command{os::native(setup_.toolkit.root / "bin/nvcc"), path_of(source), "-o",
                  program_path(name)};
  command.insert(command.end(), flags.begin(), flags.end());
  const auto outcome = os::capture(command, variables_, longest_step);
  if (outcome.status != 0) return {name, Status::failed, summary_of(outcome)};
  return {name, Status::passed, "with " + setup_.host.compiler.description()};
}

Check BuildFolder::run(const std::string& check, const std::string& program,
                       const Strings& arguments) const {
  if (!setup_.doubt_about_wheels.empty())
    return {check, Status::skipped, setup_.doubt_about_wheels};
  if (!can_run_)
    return {check, Status::skipped, "every folder that can be written to is mounted noexec"};
  Strings command{program_path(program)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto outcome = os::capture(command, variables_, longest_step);
  if (outcome.status == cannot_run) return {check, Status::skipped, summary_of(outcome)};
  return {check, outcome.status == 0 ? Status::passed : Status::failed, summary_of(outcome)};
}

}  // namespace minictk::check
