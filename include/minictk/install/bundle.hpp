#pragma once

#include "minictk/cuda/tree.hpp"
#include "minictk/store/entry.hpp"

// A bundle is one tar in several zstd frames: minictk-bundle-v1/contents.json, then a frame for
// each component with its files as NVIDIA lays them out, then the tar's end. It holds the store's
// entries rather than the tree, so that restoring is a download's twin, and every tree is made by
// one code.
//
// The table of contents of a toolkit with stubs also lists, under "ranges", each component whose
// files no SHA-256 has verified, with the tag of the server that they came from.
namespace minictk::install {

struct Bundled {
  cuda::Tree tree;
  // One for each artifact.
  store::Entries entries;
};
// A toolkit, and then its tools in the order of their rows.
using Bundle = std::vector<Bundled>;

// Readers of `file` see the old one or the whole new one.
void write_bundle(const Bundle& bundle, const Path& file, unsigned threads);

// Both throw ErrorKind::untrusted for a damaged bundle.
cuda::Tree read_bundle_tree(const store::Cache& cache, const Path& file);
// A file that the user names is taken at its word. One from a shared cache may be anyone's.
enum class BundleSource : std::uint8_t { user, shared_cache };
// Publishes nothing unless all of it is sound. The caller holds the cache's shared lock.
Bundle restore_bundle(const store::Cache& cache, const Path& file, BundleSource source,
                      unsigned threads);
// Those of the last bundle of this key. They serve no other key, as nothing proves them.
store::EntryIds restored_entries(const store::Cache& cache, const cuda::Tree& tree);

}  // namespace minictk::install
