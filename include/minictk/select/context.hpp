#pragma once

#include <optional>
#include <set>

#include "minictk/install/supply.hpp"
#include "minictk/select/decide.hpp"
#include "minictk/source/sources.hpp"

namespace minictk::select {

// What one command works with: its settings, the objects that they make, and the facts that it has
// gathered. Each is made or read when it is first needed, and only once.
class Context {
 public:
  Context(const Settings& settings, const os::Variables& variables, Progress& progress)
      : settings_(settings), variables_(variables), progress_(progress) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Settings& settings() const { return settings_; }
  const os::Variables& variables() const { return variables_; }
  Progress& progress() const { return progress_; }
  // Says each only once.
  void tell(const Remarks& remarks);
  // The cache keeps which notes and hints were given in this folder, so that `run` can skip them.
  void remember_remarks() const;
  void skip_earlier_remarks() { earlier_remarks_ = recall_remarks(); }

  // With a leading ~ taken for the home folder: no shell expands it in --prefix=~/x.
  std::string with_home_expanded(const std::string& text) const;
  // The same, made absolute. Refuses an address, whose password would be printed with the path.
  Path path_of(const std::string& text) const;
  // The same for a path in a project file, which is relative to the project's folder.
  Path path_in_project(const std::string& text, const Path& project) const;
  // --prefix.
  std::optional<Path> prefix() const;
  Path lock_path() const;
  unsigned threads() const;

  store::Cache cache() const;
  source::Sources& sources();
  // Or the program that `run` starts would inherit them. What those gave must be gone by now.
  void close_connections() { sources_.reset(); }
  install::Supply supply(bool check_every_file = false);

  // The rest is in gather.cpp.

  Facts facts_without_files() const;
  // The settings and the files: the project file beside this lock, the lock, and --prefix's stamp.
  Facts read_facts(const Path& lock_path) const;
  // Decides, finds out whatever that turns out to depend on, and tells the user.
  Decision gather_and_decide(Facts facts);
  // Both of those, for the files as they were at the first call.
  const Decision& decision();
  // The decision from now on, where the files cannot be read.
  const Decision& decide_without_files() {
    return decision_.emplace(gather_and_decide(facts_without_files()));
  }
  // For a command that has an answer without a request. It must come before the decision.
  void detect_only_if_asked() { implies_detect_ = false; }

  // After the files have been written.
  void forget_decision() { decision_.reset(); }

  cuda::Platform machine() const { return host::this_platform(); }
  const std::optional<host::Driver>& driver();
  const std::optional<host::Torch>& torch();
  // Starts no program.
  host::Python python() const;
  // Where its packages lie. It is asked only if the command is about to run it anyway.
  const std::vector<Path>& python_sites();
  bool has_gpu();
  const std::vector<host::Gpu>& gpus();
  // Nothing where libraries cannot arrive as they are loaded.
  const std::optional<Path>& hook();
  // The programs and libraries at those paths. A scan is remembered.
  std::shared_ptr<const detect::Binaries> binaries_at(const std::vector<Path>& paths) const;
  // Where detection starts; nothing for the home folder and the root, which hold too much.
  std::optional<Path> folder_to_crawl(const Facts& facts) const;

 private:
  net::ClientOptions client_options() const;
  Strings recall_remarks() const;

  void scan_sources(const Facts& facts);
  void scan_programs(const Facts& facts);
  std::vector<Path> programs_of_command();
  void scan_command(const Facts& facts);
  Path top_of(const Facts& facts) const;
  void look_for_torch();
  void find_out(Question question, const Facts& facts);

  const Settings& settings_;
  const os::Variables& variables_;
  Progress& progress_;
  std::set<std::string> told_;
  // Both hold fingerprints.
  Strings earlier_remarks_;
  Strings new_remarks_;
  std::optional<source::Sources> sources_;
  Answers found_;
  bool implies_detect_ = true;

  std::optional<std::optional<Path>> hook_;
  std::optional<std::vector<Path>> python_sites_;
  std::optional<Decision> decision_;
};

}  // namespace minictk::select
