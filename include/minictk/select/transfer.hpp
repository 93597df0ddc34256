#pragma once

#include "minictk/install/installer.hpp"
#include "minictk/select/context.hpp"

// The commands that move a toolkit's bytes.
namespace minictk::select {

// What `fetch` has downloaded, or would.
struct FetchPlan {
  install::Forecast toolkit;
  std::vector<install::Forecast> tools = {};
  // Those that an on-demand toolkit takes now. `toolkit` has their downloads.
  cuda::Trees libraries = {};

  // To show: the toolkit's tree with those among its artifacts, and no longer on offer.
  cuda::Tree with_libraries() const;
};

struct Fetched {
  toolkit::Toolkit toolkit;
  FetchPlan plan;
};

// Unlike `locate`, it checks every file, and changes --prefix to what is asked for.
Fetched fetch(Context& context);
FetchPlan forecast_fetch(Context& context);
// What the toolkit goes without, though NVIDIA publishes it for that platform.
Strings gaps_of_source(const Context& context, const cuda::Tree& tree);
// Where an artifact is sought first, without any secret.
std::string address_of(Context& context, const cuda::Artifact& artifact);

struct Packed {
  Path file;
  std::string key;
};

// With no `output`, the key names the file.
Packed pack(Context& context, const std::string& output);
toolkit::Toolkit restore(Context& context, const Path& bundle);
void write_mirror(Context& context, const Path& folder);

}  // namespace minictk::select
