#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "minictk/detect/binaries.hpp"
#include "minictk/detect/detect.hpp"
#include "minictk/detect/planned_torch.hpp"
#include "minictk/host/system.hpp"
#include "minictk/host/torch.hpp"
#include "minictk/project/lock_file.hpp"
#include "minictk/project/project_file.hpp"
#include "minictk/select/settings.hpp"

namespace minictk::select {

// What costs a scan or a program's start to find out, and is therefore asked only where it matters.
enum class Question : std::uint8_t { sources, torch, driver, gpu, binaries, command };

// What the command of `run` starts.
struct CommandFacts {
  // Its own programs, and their Python environment.
  std::shared_ptr<const detect::Binaries> binaries = std::make_shared<detect::Binaries>();
  // Otherwise those are only its own programs.
  bool are_binaries_pythons = false;
  bool runs_python = false;
  bool only_builds = false;
  bool has_one_step = false;
};

// Each member means something only once its question is among the `answered`.
struct Answers {
  std::set<Question> answered = {};
  detect::Detection detection = {};
  // Where that started, unless it is the current folder.
  std::optional<Path> top = {};
  std::optional<host::Torch> torch = {};
  host::Python python = {};
  // What the project's files say, whatever is installed.
  std::optional<detect::PlannedTorch> planned_torch = {};
  std::optional<host::Driver> driver = {};
  std::vector<host::Gpu> gpus = {};
  // Shared, since an environment has thousands and the facts are copied.
  std::shared_ptr<const detect::Binaries> binaries = std::make_shared<detect::Binaries>();
  CommandFacts command = {};
  // Of the toolkit that is active, and of the last `run` here.
  std::optional<cuda::Version> active_release = {};
  std::optional<cuda::Version> last_release = {};
  std::optional<cuda::Version> release_in_use() const {
    return active_release ? active_release : last_release;
  }
  // Those that the project file names, and that are not built or installed yet.
  Strings missing_programs = {};
  // The bin folders of those that are Python environments.
  Strings python_folders = {};
  Path current_folder = {};
};

// Everything that bears on which toolkit is meant.
struct Facts {
  Settings settings = {};
  cuda::Platform machine = {};
  Path lock_path = {};
  project::ProjectFile file = {};
  std::optional<project::LockFile> lock = {};
  // What --prefix holds, or was about to.
  std::optional<cuda::Tree> prefix = {};
  // What the project's own prefix holds. It is not read where the project's lock says all.
  std::optional<cuda::Tree> project_prefix = {};
  Answers found = {};
  // Where to detect, if that is not for `detect::find_top` to say.
  std::optional<Path> project_folder = {};
  // Whether a request that names nothing means --detect.
  bool implies_detect = false;
  Aim aim = Aim::pin;
  // Those of `cuda::architecture_variables` that the user has set.
  os::Variables architecture_variables = {};

  // What is pinned or lies in a prefix must be the same for every command.
  bool is_kept() const {
    return project_folder || lock || !settings.prefix.empty() || aim == Aim::pin;
  }
  // Where --upgrade has not set its answers aside.
  const project::LockFile* lock_in_force() const {
    return lock && !settings.upgrade ? &*lock : nullptr;
  }
};

}  // namespace minictk::select
