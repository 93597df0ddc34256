#pragma once

#include <functional>
#include <optional>

#include "minictk/install/supply.hpp"
#include "minictk/toolkit/diff.hpp"

// The steps that a tree in the cache and a prefix have in common.
namespace minictk::install {

// The tree at `root`, if it is the tree's, its entries may serve, and its files are there.
std::optional<toolkit::Toolkit> find_sound(const Path& root, const cuda::Tree& tree,
                                           const Trust& trust, const Supply& supply);

// Whether the store can make a better one of a sound tree: in today's layout, or of better proved
// entries.
bool can_update(const toolkit::Toolkit& toolkit, const Trust& trust, const Supply& supply);

// Has `assemble` make that one. The tree serves as it is, so this downloads and fails nothing.
using Assemble = std::function<toolkit::Toolkit(const store::Entries&)>;
toolkit::Toolkit updated(toolkit::Toolkit toolkit, const Trust& trust, const Supply& supply,
                         const Assemble& assemble);

// What `toolkit::apply` takes.
struct Assembly {
  toolkit::Toolkit toolkit;
  toolkit::TreePlan plan;
  toolkit::Policy policy;
};

// The caller holds the root's lock.
Assembly plan_assembly(const Path& root, const cuda::Tree& tree, const store::Entries& entries,
                       const toolkit::ReadFile& read, const Options& options, Progress& progress,
                       const std::vector<toolkit::ArrivedFiles>& arrived = {});

std::string read_whole(const Path& file);
std::string assembler_of(const Path& root);

}  // namespace minictk::install
