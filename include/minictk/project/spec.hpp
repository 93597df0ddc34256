#pragma once

#include <span>
#include <variant>

#include "minictk/cuda/resolve.hpp"

namespace minictk::project {

// What `driver` and `torch` mean here.
struct MachineLines {
  // The newest that runs.
  std::optional<cuda::Version> driver = {};
  std::optional<cuda::Version> torch = {};
};

// What the flags, the project file or a lock say of which toolkit is meant, for any platform and
// any subset.
struct Spec {
  std::string cuda = {};
  std::string source = {};
  std::string compiler = {};
  // Separated by commas.
  std::string arch = {};
  Strings components = {};
  Strings with = {};
  Strings without = {};
  std::string target = {};
  bool detect = false;
  bool no_deps = false;
  bool skip_missing = false;
  bool no_patch_glibc = false;
  // No option: where `detect` found those of `components` that it added.
  std::map<std::string, std::string> detected = {};

  bool operator==(const Spec&) const = default;
  // These three do not count: they hold for whichever toolkit is meant.
  bool is_empty() const {
    return *this == Spec{.source = source, .compiler = compiler, .arch = arch};
  }
  // Those of both lists.
  Strings names() const;
  bool means_driver() const;
  bool means_torch() const;
  // What this one leaves unsaid, `lower` says.
  [[nodiscard]] Spec over(const Spec& lower) const;
  // The same for every spelling and order. Throws for a release or platform that is none.
  [[nodiscard]] Spec normalized() const;
  // The same, without what may differ between the machines that share a lock.
  [[nodiscard]] Spec as_locked() const;
  cuda::Request to_request(const cuda::Platform& platform, Subset subset,
                           const MachineLines& lines) const;
  // For a prefix, and a lock of format 1, which keep only the answer.
  static Spec guess(const std::vector<cuda::Tree>& trees);
};

// One member of a Spec: a flag, a key of the project file and a key of the lock's request.
struct SpecOption {
  using Field = std::variant<bool Spec::*, std::string Spec::*, Strings Spec::*>;

  std::string_view name;
  Field field;
  std::string_view help;
  // What the help calls its value.
  std::string_view value = {};
  std::string_view variable = {};
  char letter = 0;
  // For completions; separated by spaces.
  std::string_view choices = {};

  bool is_set_in(const Spec& spec) const;
};

std::span<const SpecOption> spec_options();
Strings spec_option_names();

}  // namespace minictk::project
