#pragma once

#include "minictk/project/spec.hpp"

namespace minictk::cli {

// What was given, on the command line or else in a variable. An empty value is no value.
struct Settings : project::Spec {
  std::string platform;
  Strings platforms;
  std::string lock_file;
  bool locked = false;
  bool upgrade = false;

  std::string cache_dir;
  Strings mirrors;
  bool offline = false;
  bool refresh = false;
  std::string shared_cache;
  bool shared_cache_read_only = false;
  std::optional<unsigned> jobs;
  std::optional<unsigned> timeout;
  std::optional<unsigned> retries;
  bool json = false;
  bool quiet = false;
  bool verbose = false;

  std::string prefix;
  std::string link_mode;
  bool extend = false;
  bool dry_run = false;
  bool no_self_test = false;
  bool reinstall = false;
  bool no_ld_library_path = false;
  bool stubs = false;
  bool require_compiler = false;
  bool unset = false;
  bool require_gpu = false;
  std::string format;
  std::string output;
  std::string older_than;
  std::string max_size;

  Strings operands;
  // The flags whose variable says no, which beats the project file.
  Strings switched_off;
  // The options that were typed to choose the toolkit, as a command line.
  std::string as_typed;

  // Whether a flag or variable, and not only a file, says anything of which toolkit.
  bool name_a_toolkit() const { return !is_empty() || !platform.empty() || names_a_lock(); }
  bool names_a_lock() const { return locked || !lock_file.empty(); }
};

}  // namespace minictk::cli
