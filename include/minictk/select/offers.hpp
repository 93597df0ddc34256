#pragma once

#include <optional>

#include "minictk/select/context.hpp"

// What there is to choose from, and how that compares with the toolkit that is present.
namespace minictk::select {

// Of CUDA, or of a product; newest first.
cuda::Versions list_releases(Context& context, const std::string& name);

struct OfferedComponent {
  std::string name;
  std::string version;
  std::uint64_t size = 0;
  bool is_present = false;
  std::string summary;
};

struct OfferedComponents {
  cuda::Version cuda;
  cuda::Platform platform;
  std::vector<OfferedComponent> components = {};
};

OfferedComponents list_components(Context& context);

// The component that has a header, library or tool.
struct Provider {
  std::string file;
  // What --with takes: its stem, and the release if a soname tells it.
  std::string to_name;
  // The name that the chosen release has for it; with no release chosen, the stem.
  std::string component;
  bool is_present = false;
  // Why adding the component would not help; empty if it would.
  std::string obstacle;
};

// Without the files that no component is known to have.
std::vector<Provider> find_providers(Context& context, const Strings& files);

}  // namespace minictk::select
