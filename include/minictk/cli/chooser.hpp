#pragma once

#include "minictk/cli/invocation.hpp"
#include "minictk/detect/detect.hpp"
#include "minictk/host/torch.hpp"
#include "minictk/project/choose.hpp"
#include "minictk/project/project_file.hpp"

namespace minictk::cli {

// Reads what `project::choose` needs, resolves what it leaves open, and tells the user.
class Chooser {
 public:
  using Selections = std::vector<cuda::Selection>;

  Chooser(const Invocation& invocation, const source::Mirrors& mirrors);

  const std::optional<project::LockFile>& lock() const { return known_.lock; }
  // Whether the settings or the project file say anything but the platform.
  bool is_asked() const { return !asked_.is_empty(); }
  project::Spec spec() const { return project::spec_in_force(asked_, known_, mode_); }
  const detect::Detection& detection() const { return detection_; }
  cuda::Request request() const;
  cuda::Platform platform() const;
  // For `lock` and `mirror`.
  std::vector<cuda::Platform> platforms() const;

  cuda::Selection select() const;
  // As a lock has them: never link-only, all of one release, and from these mirrors' own manifests.
  Selections select_each(const std::vector<cuda::Platform>& platforms) const;
  // These call `use` with the answer of one of those. If the archives are not as the manifest says,
  // they read that again once, since NVIDIA has corrected a manifest in place.
  void with_selection(const std::function<void(const cuda::Selection&)>& use) const;
  void with_each(const std::function<void(const Selections&)>& use) const;

  // With what the lock pins of its files.
  cuda::Selection marked(cuda::Selection selection) const;
  // Whether the toolkit has all that was asked for.
  bool is_met_by(const toolkit::Toolkit& toolkit) const;
  // Throws unless it is.
  void require_in_prefix(const toolkit::Toolkit& toolkit) const;

 private:
  using Resolver = std::function<cuda::Selection(const cuda::Request&, const cuda::Selection*)>;

  cuda::Selection choose(const project::Spec& asked, const cuda::Platform& platform,
                         const Resolver& resolve) const;
  void add_detected();
  void name_a_release();
  std::string why_stale(const cuda::Platform& platform) const;
  void warn_of_missing_lock() const;
  void try_until_sound(const std::function<Selections()>& select,
                       const std::function<void(const Selections&)>& use) const;

  const Invocation& invocation_;
  const Settings& settings_;
  source::Catalog catalog_;
  Path lock_path_;
  const project::ProjectFile& file_;
  project::Spec asked_;
  project::LockMode mode_ = project::LockMode::follow;
  project::Known known_;
  detect::Detection detection_;
  std::optional<host::Torch> torch_;
};

}  // namespace minictk::cli
