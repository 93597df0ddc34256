#pragma once

#include <optional>

#include "minictk/select/decide.hpp"

// What minictk.lock is to become. Nothing here reads a file, a variable or the network.
namespace minictk::select {

std::vector<cuda::Platform> platforms_to_lock(const Decision& decision);
project::LockFile next_lock(const Decision& decision, std::vector<cuda::Tree> trees);

// Those whose files must be pinned even if that takes a download; the largest first.
std::vector<Subset> subsets_to_digest(const Decision& decision);

bool is_up_to_date(const Decision& decision, const project::LockFile& next);

// The release that `lock --upgrade --cuda V` writes into the project file; nothing if that stays.
std::optional<project::Release> release_for_project_file(const Decision& decision);
// Whether `minictk run --locked` would refuse that lock, given only the project file.
bool is_refused_by_project(const Decision& decision, const project::LockFile& lock);

// The same facts with nothing that a flag or a variable says of which toolkit is meant.
Facts without_request(Facts facts);

}  // namespace minictk::select
