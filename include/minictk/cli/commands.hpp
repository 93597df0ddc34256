#pragma once

#include "minictk/cli/invocation.hpp"
#include "minictk/cli/options.hpp"

namespace minictk::cli {

// In the order of the help.
enum class Group : std::uint8_t { build, project, check, share, upkeep };

struct Command {
  // "fetch", or "cache prune".
  std::string_view name;
  Group group;
  std::string_view summary;
  // A whole command line.
  std::string_view example;
  // Null for one that only groups others.
  void (*run)(const Invocation&) = nullptr;
  // Takes `choosing_options()`.
  bool chooses = false;
  // Heeds the variables of those, though it has few of them as flags.
  bool reads_request = false;
  // The names of its other options, separated by spaces. SUBSETS stands for each subset's.
  std::string_view option_names = {};
  // "FILE"; "[PRODUCT]" if it may be left out; "NAME..." for several.
  std::string_view operand = {};
  select::Aim aim = select::Aim::use;

  Options own_options() const;
  // All but the global ones.
  Options options() const;
};

// The parser, the help, the manual page and the completions are all made from this.
const std::vector<Command>& commands();
// Those one step below it. Null stands for the program.
std::vector<const Command*> commands_below(const Command* parent);

void run_init(const Invocation& invocation);
void run_add(const Invocation& invocation);
void run_remove(const Invocation& invocation);
void run_fetch(const Invocation& invocation);
void run_env(const Invocation& invocation);
void run_run(const Invocation& invocation);
void run_test(const Invocation& invocation);
void run_doctor(const Invocation& invocation);
void run_list_releases(const Invocation& invocation);
void run_list_components(const Invocation& invocation);
void run_provides(const Invocation& invocation);
void run_key(const Invocation& invocation);
void run_lock(const Invocation& invocation);
void run_pack(const Invocation& invocation);
void run_restore(const Invocation& invocation);
void run_mirror(const Invocation& invocation);
void run_cache_dir(const Invocation& invocation);
void run_cache_list(const Invocation& invocation);
void run_cache_verify(const Invocation& invocation);
void run_cache_prune(const Invocation& invocation);
void run_cache_remove(const Invocation& invocation);
void run_cache_clean(const Invocation& invocation);
void run_completions(const Invocation& invocation);
void run_supply(const Invocation& invocation);
void run_man(const Invocation& invocation);

}  // namespace minictk::cli
