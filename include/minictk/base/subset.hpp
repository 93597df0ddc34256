#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// How much of each archive a toolkit keeps. A subset is a row here and a rule in
// toolkit/subsets.cpp; its option, variable, project key, lock pin and stored name follow the row.
namespace minictk {

enum class Subset : std::uint8_t { all, slim, link_only, run_only };

struct SubsetRow {
  Subset subset;
  // As the option is spelt.
  std::string_view name;
  // The next larger subset, which has every file of this one.
  Subset parent = Subset::all;
  // Stubs take the place of libraries. So little is then kept that ranges are worth reading even
  // where no lock can vouch for them.
  bool has_stubs = false;
  // Otherwise it has no headers, static libraries or tools.
  bool is_for_builds = true;
  std::string_view help = {};
  std::string_view variable = {};

  // As a member of a JSON object is spelt.
  std::string json_key() const;
};

// All but `all`. A row comes after its parent.
inline constexpr auto subset_rows = std::to_array<SubsetRow>({
    {.subset = Subset::slim,
     .name = "slim",
     .help =
         "Leave out static libraries that also come as shared ones, and alternative (.alt) builds"},
    {.subset = Subset::link_only,
     .name = "link-only",
     .parent = Subset::slim,
     .has_stubs = true,
     .help = "Take only what compiling and linking need: stubs in place of libraries",
     .variable = "MINICTK_LINK_ONLY"},
    {.subset = Subset::run_only,
     .name = "run-only",
     .parent = Subset::slim,
     .is_for_builds = false,
     .help = "Take only what running needs: shared libraries and licences",
     .variable = "MINICTK_RUN_ONLY"},
});

const SubsetRow& row_of(Subset subset);
// Null if none has that name.
const SubsetRow* find_subset(std::string_view name);
// Whether `larger` has every file of `smaller`.
bool includes(Subset larger, Subset smaller);
// How a user does without it: "without --slim".
std::string how_to_switch_off(Subset subset);

// The subsets that flags, variables or a file have switched on or off.
using SubsetSwitches = std::map<Subset, bool>;

bool is_on(const SubsetSwitches& switches, Subset subset);
// The smallest that is on. For two of which neither includes the other, the one that includes both.
Subset subset_of(const SubsetSwitches& switches);
// With what `lower` says of the other subsets, unless that contradicts one that `upper` has on.
SubsetSwitches switches_over(SubsetSwitches upper, const SubsetSwitches& lower);

}  // namespace minictk
