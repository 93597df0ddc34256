#pragma once

#include <cstdint>
#include <optional>

#include "minictk/project/spec.hpp"

namespace minictk::select {

// What a command does with the toolkit that --detect gives.
enum class Aim : std::uint8_t {
  use,
  // `fetch`: it must also serve the programs that are built here, and with no network.
  prepare,
  // `pack`: the same, and the toolkit is complete.
  carry,
  // A lock, a mirror, or text for another machine. It is complete, and rests on the sources alone.
  pin,
};

// What the flags, or else the variables, say of which toolkit is meant and of how to get it. An
// empty value is no value.
struct Settings : project::Spec {
  SubsetSwitches subsets;
  std::string platform;
  Strings platforms;
  std::string python;
  // --for.
  Strings programs;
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

  std::string prefix;
  std::string link_mode;
  bool extend = false;
  bool dry_run = false;
  bool reinstall = false;
  bool no_ld_library_path = false;
  bool stubs = false;
  bool allow_mismatch = false;
  Aim aim = Aim::use;
  // That of `run`.
  Strings command;

  // A subset does not count: it says how much of whichever toolkit is meant.
  bool name_a_toolkit() const {
    return !is_empty() || !programs.empty() || !platform.empty() || name_a_lock();
  }
  bool name_a_lock() const { return locked || !lock_file.empty(); }
};

// The places in a variable that lists mirrors.
Strings split_places(const std::string& text);

}  // namespace minictk::select
