#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/store/receipt.hpp"

namespace minictk::toolkit {

// An assembled tree, as its stamp describes it. The stamp is written last and names no absolute
// path, so a tree that has one is whole, wherever it has been moved.
struct Toolkit {
  Path root;
  cuda::Selection selection;
  // In the store, one for each artifact.
  Strings entries = {};
  bool is_copied = false;
  Strings mended = {};
  Members probes = {};

  // Nothing if the stamp is absent or damaged.
  static std::optional<Toolkit> open(const Path& root);
  void write_stamp() const;

  bool is_from_bundle() const;
  // Looks only at the probes.
  bool seems_present() const;
  // The paths that are missing or changed.
  Strings find_damage(store::Scrutiny scrutiny) const;
};

Path stamp_path(const Path& root);
Path receipt_path(const Path& root);

// Throws for a root that nvcc would hand to a shell, or that PATH cannot hold.
void refuse_unusable_root(const Path& root, bool on_windows);

}  // namespace minictk::toolkit
