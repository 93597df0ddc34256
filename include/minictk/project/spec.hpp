#pragma once

#include <optional>
#include <span>
#include <variant>

#include "minictk/cuda/architectures.hpp"
#include "minictk/cuda/compilers.hpp"
#include "minictk/cuda/resolve.hpp"

namespace minictk::project {

// What `driver` and `torch` mean here.
struct MachineLines {
  // The newest that runs.
  std::optional<cuda::Version> driver = {};
  std::optional<cuda::Version> torch = {};
};

// What --cuda says.
struct Release {
  enum class Kind : std::uint8_t { numbered, driver, torch };

  Kind kind = Kind::numbered;
  // Of a numbered one. `latest` is one with no number.
  cuda::WantedRelease wanted = {};

  static Release of(cuda::Version start) { return {.wanted = {std::move(start)}}; }
  // Throws for a word that is no release.
  static Release parse(std::string_view text);
  std::string text() const;
  bool operator==(const Release&) const = default;
};

// What --driver says: whether a newer one than the machine's may be taken.
enum class DriverChoice : std::uint8_t { automatic, system };

// What the flags, the project file or a lock say of which toolkit is meant, for any platform and
// any subset.
struct Spec {
  std::optional<Release> cuda = {};
  std::optional<cuda::SourceName> source = {};
  cuda::WantedCompiler compiler = {};
  cuda::ArchitectureList arch = {};
  std::optional<DriverChoice> driver = {};
  Strings components = {};
  Strings with = {};
  Strings without = {};
  std::optional<cuda::Platform> target = {};
  bool detect = false;
  bool no_deps = false;
  bool skip_missing = false;
  bool no_patch_glibc = false;
  // No option: where `detect` found those of `components` that it added.
  std::map<std::string, std::string> detected = {};

  bool operator==(const Spec&) const = default;
  // Whether it names no toolkit. A source, a compiler, architectures and a driver apply to any
  // toolkit.
  bool is_empty() const {
    return *this == Spec{.source = source, .compiler = compiler, .arch = arch, .driver = driver};
  }
  // Those of both lists.
  Strings names() const;
  // Whether it names the forward-compatibility package, as a tree beside a toolkit for that
  // platform.
  bool names_newer_driver(const cuda::Platform& platform) const;
  // The numbers that `cuda` gives; none for a word.
  cuda::Version release_start() const { return cuda ? cuda->wanted.start : cuda::Version(); }
  bool means_driver() const { return cuda && cuda->kind == Release::Kind::driver; }
  bool means_torch() const { return cuda && cuda->kind == Release::Kind::torch; }
  // What this one leaves unsaid, `lower` says.
  [[nodiscard]] Spec over(const Spec& lower) const;
  // The same for every spelling and order of the components.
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
  // A member that is written as text.
  struct Parsed {
    // Throws for text that is none of its values.
    void (*read)(Spec& spec, std::string_view text);
    // Empty if it is not set.
    std::string (*text)(const Spec& spec);
    void (*copy)(const Spec& from, Spec& to);
  };
  using Field = std::variant<bool Spec::*, Parsed, Strings Spec::*>;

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
