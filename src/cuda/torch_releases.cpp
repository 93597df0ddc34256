#include "minictk/cuda/torch_releases.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace minictk::cuda {

std::optional<Version> line_of_plain_torch(const Version& torch) {
  constexpr auto firsts = std::to_array<std::pair<unsigned, unsigned>>(
      {{1, 121}, {5, 124}, {7, 126}, {8, 128}, {11, 130}, {15, 132}});
  constexpr unsigned last_known = 16;
  std::optional<Version> line;
  for (const auto& [minor, cuda] : firsts) {
    if (torch[0] == 2 && torch.size() > 1 && minor <= torch[1] && torch[1] <= last_known)
      line = Version::of({cuda / 10, cuda % 10});
  }
  return line;
}

bool has_torch_build(const Version& torch, const Version& line) {
  struct Builds {
    unsigned cuda, first_minor, last_minor;
  };
  constexpr auto rows = std::to_array<Builds>({{118, 0, 7},
                                               {121, 1, 5},
                                               {124, 4, 6},
                                               {126, 6, 99},
                                               {128, 7, 99},
                                               {129, 8, 99},
                                               {130, 9, 99}});
  return torch[0] != 2 || std::ranges::none_of(rows, [&](const Builds& row) {
           return row.cuda == (line[0] * 10) + line[1] &&
                  (torch[1] < row.first_minor || torch[1] > row.last_minor);
         });
}

}  // namespace minictk::cuda
