#pragma once

#include "minictk/install/installer.hpp"
#include "minictk/select/context.hpp"

// The commands that move a toolkit's bytes.
namespace minictk::select {

struct Fetched {
  toolkit::Toolkit toolkit;
  install::Downloads downloads;
  // Where GCC from conda-forge goes with it.
  std::optional<install::Forecast> compiler = {};
};

// Unlike `obtain`, it checks every file, and changes --prefix to what is asked for.
Fetched fetch(Context& context);

struct FetchForecast {
  install::Forecast toolkit;
  std::optional<install::Forecast> compiler;
};
FetchForecast forecast_fetch(Context& context);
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
