#pragma once

#include <functional>

#include "minictk/cuda/tree.hpp"
#include "minictk/store/entry.hpp"
#include "minictk/toolkit/arrival.hpp"

namespace minictk::toolkit {

// Holds the stamp and the receipt of a tree.
constexpr std::string_view records_folder = ".minictk";

// In a tree with stubs: the stubs under their sonames, for the linker alone, and the libraries that
// are real, for the loader, which must not see lib/.
constexpr std::string_view link_stubs_folder = "link-stubs";
constexpr std::string_view runtime_folder = "runtime";

// A link to every library, for LIBRARY_PATH. lib/ itself will not do, since CMake leaves what is on
// that path out of a build's RPATH; nor a folder beside it, since GCC adds each entry's ../lib.
constexpr std::string_view linker_folder = "linker/lib";
// A link to everything in include/, for a compiler that is given no -I.
constexpr std::string_view headers_folder = "host-include";

// In a fetched compiler's tree: gcc, g++, ar and the rest, as PATH is to find them.
constexpr std::string_view wrappers_folder = "minictk-wrappers";

// There too: for LIBRARY_PATH, so that another driver links with its libstdc++. GCC tries each
// entry's ../lib and ../lib64 before its own folder.
constexpr std::string_view libstdcxx_for_others = "link/others/lib";
// The start of a script, after which ${self%/*} is its folder. It may be called through links from
// elsewhere. Only then does it need readlink.
constexpr std::string_view script_that_finds_itself = R"(#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(PATH=/usr/bin:/bin:$PATH readlink -f -- "$self") || exit 126
case $self in */*) ;; *) self=./$self ;; esac
)";

struct Item {
  // With its path in the tree.
  Member member;
  // The file in the store; without one, a file holds `text`.
  std::optional<Path> source = {};
  std::string text = {};
};

Item link_item(std::string path, std::string target);
Item text_item(std::string path, std::string text, std::int64_t mtime);

struct TreePlan {
  // Sorted by path.
  std::vector<Item> items;
  // Needed even when empty, or the links to them would dangle.
  Strings folders;
  // A file or two of each component, by which `env` sees that the tree is there.
  Members probes;
  // Of folders, links and generated files.
  std::int64_t mtime = 0;
  Strings patched;
  // The components of a tree with stubs that keep their real library.
  Strings without_stub;
  Strings warnings;
};

using ReadFile = std::function<std::string(const Path&)>;

// `entries` go with `tree.artifacts`, one for one. Where components ship different files at
// one path, the component whose name sorts first wins, with a warning.
TreePlan plan_tree(const cuda::Tree& tree, const store::Entries& entries, const ReadFile& read,
                   const std::vector<ArrivedFiles>& arrived = {});

}  // namespace minictk::toolkit
