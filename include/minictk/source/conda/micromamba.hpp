#pragma once

#include <functional>
#include <map>

#include "minictk/base/json.hpp"
#include "minictk/cuda/package.hpp"
#include "minictk/os/lock.hpp"
#include "minictk/os/process.hpp"
#include "minictk/source/conda/program.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source::conda {

struct MicromambaOptions {
  // MINICTK_MICROMAMBA.
  std::string program;
  os::Variables variables;
  // Otherwise a listing of the last day may serve.
  bool asks_anew = false;
  // Another source is left, so a silent network is given up within seconds.
  bool is_optional = false;
};

// Runs micromamba, which alone speaks to conda-forge, under the user's own settings.
//
// Each object has a new folder in minictk's cache, so nothing that an earlier run has left can
// mislead micromamba. Only downloaded files outlast it, for the next to verify and go on with.
// micromamba is never told to create an environment, which it would enter in the user's list.
class Micromamba {
 public:
  // Throws if minictk is offline.
  Micromamba(const Mirrors& mirrors, store::Cache cache, MicromambaOptions options);
  Micromamba(const Micromamba&) = delete;
  Micromamba& operator=(const Micromamba&) = delete;
  ~Micromamba();

  // Changes when the user's settings lead to another mirror. It may hold a secret.
  std::string mirror() { return channel_settings().dump(); }
  // These two give a JSON array of packages: all with those names, and those that meet the specs.
  // The first throws if it finds none of that platform.
  Json search(const Strings& names, const std::string& subdir);
  Json solve(const Strings& specs, const std::string& subdir);

  // Packages, under the name by which their progress is shown.
  using Groups = std::map<std::string, cuda::Packages>;
  // Downloads and unpacks them. After a failure, the next call goes on with those that are whole.
  void download(const Groups& groups, const std::string& subdir);
  // The folder of a downloaded package, whose files the caller may take. Throws net::Mismatch
  // unless the package has its SHA-256. Threads may call it side by side.
  Path verified_folder(const cuda::Package& package) const;
  void remove_packages() const;

 private:
  Path packages_folder() const { return work_ / "pkgs"; }
  // Packages are moved here, since micromamba's own paths may spell a token.
  Path arrived() const { return work_ / "arrived"; }
  Strings installing(const Strings& options) const;
  Json settings(const Strings& names);
  const Json& channel_settings();
  Json run(const Strings& arguments, const std::function<void()>& show_progress = {});
  Json run_on_index(Strings arguments, const std::string& subdir,
                    const std::function<void()>& show_progress = {});
  void download_only(const Groups& groups, const std::string& subdir,
                     const std::function<void()>& show_progress);
  void download_with_progress(const Groups& groups, const std::string& subdir);
  bool take_kept(const cuda::Package& package);
  void copy_from_users_cache(const cuda::Package& package);
  void unpack(const cuda::Package& package);

  const Mirrors& mirrors_;
  store::Cache cache_;
  MicromambaOptions options_;
  os::Lock cache_lock_;
  os::Lock folder_lock_;
  // Where there are no locks.
  os::Scratch private_folder_;
  Path folder_;
  Path work_;
  Program program_;
  std::optional<Json> channel_settings_;
};

}  // namespace minictk::source::conda
