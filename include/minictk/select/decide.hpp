#pragma once

#include <optional>

#include "minictk/cuda/demands.hpp"
#include "minictk/detect/loads.hpp"
#include "minictk/select/facts.hpp"
#include "minictk/select/remark.hpp"

namespace minictk::select {

// What is asked for. Every command gets it from `decide`, so they all read their inputs alike:
//
// 1. A flag beats a variable, which beats the project file.
// 2. If those name no release, they add to the lock's request, or else to what --prefix holds.
// 3. If there is still no release, a version in a package's name gives one, or else detection does.
//    Where nothing at all is named, and there is no project file, --detect is implied.
struct Decision {
  Facts facts;
  // Steps 1 and 3, with the detected components.
  project::Spec asked = {};
  // All three.
  project::Spec spec = {};
  // In the order to try them. One that is named is alone.
  std::vector<cuda::SourceName> sources = {};
  // Another source is still to be tried, so this one must have all that is asked for.
  bool refuses_gaps = false;
  SubsetSwitches switches = {};
  Subset subset = Subset::all;
  // Then the subset is link-only, and the real libraries arrive as they are loaded.
  bool is_on_demand = false;
  // Those that can arrive, and that the command or the built programs are seen to load.
  Strings loaded_later = {};
  // The command only runs what is built, so it is not worth a download of a host compiler.
  bool compiles_nothing = false;
  cuda::Platform platform = {};
  // For `lock` and `mirror`.
  std::vector<cuda::Platform> platforms = {};
  // What the programs of --for load; nothing without that option.
  std::optional<detect::Loads> loads = {};
  // They need nothing that they do not have. An empty list of components means the default set.
  bool needs_no_component = false;
  Remarks remarks = {};
  // If there is one, nothing above is final: answer it, and decide again.
  std::optional<Question> question = {};

  cuda::SourceName source() const { return sources.front(); }
  // Whether programs built on that platform's toolkit are for this machine, and so for its GPU.
  bool builds_for_this_machine(const cuda::Platform& host) const;
  // The same for any of its platforms.
  bool is_for_this_machine() const;
  // What --arch names, with `native` taken for the GPUs that were found.
  cuda::ArchitectureList architectures(const cuda::Platform& host) const;
  // Those, then the ones in the user's variables, then the detected ones.
  cuda::Demands demands(const cuda::Platform& host) const;
  bool asks_for_native() const;
  // As --detect has found.
  bool sources_use_torch() const;
  // By the request or by the sources. A prefix may know it too.
  bool builds_against_torch() const;
};

// Reads no file, variable or network, and prints nothing.
Decision decide(Facts facts);

// Whether this names cuDNN and leaves its minor release open.
bool is_any_cudnn(const std::string& name);

}  // namespace minictk::select
