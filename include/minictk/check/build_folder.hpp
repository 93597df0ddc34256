#pragma once

#include <optional>

#include "minictk/check/check.hpp"
#include "minictk/host/host_compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/host/torch.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// A toolkit as the user gets it.
struct Setup {
  const toolkit::Toolkit& toolkit;
  host::HostCompiler host;
  // The user's own, with the exports but for the project's folders.
  os::Variables variables;
  store::Cache cache;
  std::optional<host::Torch> torch = {};
  cuda::Findings findings = {};
  cuda::ReleaseNeeds needs = {};
  // As in `select::Surveyed`.
  Strings guarded = {};
  // They are marked as in use while this lives.
  std::vector<toolkit::Toolkit> tools = {};
  // As project_code.hpp gives them.
  std::string doubt_about_files = {};
  std::string doubt_about_wheels = {};
  // The components whose libraries the programs of --for bring themselves.
  Strings brought = {};
  // With the newer one, if that is used; or else why it is not.
  std::optional<host::Driver> driver = {};
  std::string why_no_newer_driver = {};
};

// A folder in which plain nvcc builds the programs of kernels/.
class BuildFolder {
 public:
  explicit BuildFolder(const Setup& setup);

  // Why nothing can be built; empty if it can.
  const std::string& obstacle() const { return obstacle_; }
  // A warning if the user's own temporary folder would fail nvcc.
  const std::optional<Check>& temporary_folder() const { return temporary_folder_; }
  std::string path_of(const std::string& name) const;

  // Makes the program `name`.
  Check build(const std::string& name, const std::string& source, const Strings& flags = {}) const;
  Check run(const std::string& check, const std::string& program,
            const Strings& arguments = {}) const;

 private:
  void find_a_folder();
  std::string program_path(const std::string& name) const;

  const Setup& setup_;
  os::Variables variables_;
  std::string obstacle_;
  std::optional<Check> temporary_folder_;
  std::optional<os::LockedScratch> scratch_;
  bool can_run_ = false;
};

}  // namespace minictk::check
