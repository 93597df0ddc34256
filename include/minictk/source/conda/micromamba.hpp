#pragma once

#include <functional>
#include <map>

#include "minictk/base/json.hpp"
#include "minictk/cuda/package.hpp"
#include "minictk/os/lock.hpp"
#include "minictk/os/process.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source::conda {

struct MicromambaOptions {
  // MINICTK_MICROMAMBA.
  std::string program;
  os::Variables variables;
  // Otherwise it may answer from its cached index.
  bool asks_anew = false;
};

// Runs micromamba, which alone speaks to conda-forge, under the user's own settings.
//
// It works in a folder of minictk's cache, which this object has to itself while it lives. It is
// never told to create an environment, which it would enter in the user's list of them.
class Micromamba {
 public:
  // Throws if minictk is offline.
  Micromamba(const Mirrors& mirrors, store::Cache cache, MicromambaOptions options);

  // These two give a JSON array of packages: all with those names, and those that meet the specs.
  Json search(const Strings& names, const std::string& subdir);
  Json solve(const Strings& specs, const std::string& subdir);

  // Packages, under the name by which their progress is shown.
  using Groups = std::map<std::string, cuda::Packages>;
  // Downloads and unpacks them. After a failure, the next call goes on with those that are whole.
  void download(const Groups& groups, const std::string& subdir);
  // The folder of a downloaded package, whose files the caller may take. Throws net::Mismatch
  // unless the package has its SHA-256. Threads may call it side by side.
  Path verified_folder(const cuda::Package& package) const;
  // Leaves only the index.
  void remove_packages() const;

 private:
  Path packages_folder() const { return folder_ / "pkgs"; }
  Strings installing(const Strings& options) const;
  void forget_index_if_asked() const;
  Strings asking_channel(Strings arguments, const std::string& subdir) const;
  Json run(const Strings& arguments, const std::function<void()>& show_progress = {});
  void download_only(const Groups& groups, const std::string& subdir,
                     const std::function<void()>& show_progress);
  void copy_from_users_cache(const cuda::Package& package);

  const Mirrors& mirrors_;
  store::Cache cache_;
  MicromambaOptions options_;
  os::Lock cache_lock_;
  os::Lock folder_lock_;
  // Where there are no locks.
  os::Scratch private_folder_;
  Path folder_;
  Path program_;
};

}  // namespace minictk::source::conda
