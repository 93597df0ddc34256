#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "minictk/cuda/platform.hpp"

namespace minictk::cuda {

// Who publishes a tree's files.
enum class SourceName : std::uint8_t { nvidia, conda };

// What is true of a source. Its class, in source/, does the asking.
struct SourceRow {
  SourceName source;
  // As --source takes it.
  std::string_view name;
  std::string_view title;
  // Separated by spaces; empty for all.
  std::string_view platforms = {};
  unsigned first_major = 0;
  // Otherwise a mirror may have no listing, or an old one.
  bool lists_everything = false;
  // Otherwise it may lack a release's build for one CUDA, and have that of an older release.
  bool has_every_build = true;
  bool has_nvjitlink_stub = true;
  // Then a toolkit of stubs downloads no real library, and so tries this source first.
  bool ships_stubs_apart = false;

  bool serves(const Platform& platform) const;
};

// In the order in which they are tried.
inline constexpr auto source_rows = std::to_array<SourceRow>({
    {.source = SourceName::nvidia, .name = "nvidia", .title = "NVIDIA's server"},
    {.source = SourceName::conda,
     .name = "conda",
     .title = "conda-forge",
     .platforms = "linux-64 linux-aarch64",
     .first_major = 12,
     .lists_everything = true,
     .has_every_build = false,
     .has_nvjitlink_stub = false,
     .ships_stubs_apart = true},
});

const SourceRow& source_row(SourceName source);
// Throws for a word that is no source's.
SourceName parse_source(std::string_view text);
std::string source_name(SourceName source);
// For a hint: " --source conda", and nothing for the first.
std::string source_option(SourceName source);

}  // namespace minictk::cuda
