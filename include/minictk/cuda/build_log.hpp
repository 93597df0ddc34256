#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/cuda/advice.hpp"

namespace minictk::cuda {

// What a build's output says of CUDA. It is read as it comes, so its length does not matter.
class BuildLog {
 public:
  // A piece may end anywhere.
  void read(std::string_view bytes);
  // Ends the last line.
  void finish();

  // The headers, libraries and tools that it misses, as far as anything is known of them; each
  // once.
  const Strings& missing() const { return missing_; }
  const std::vector<Advice>& advice() const { return advice_; }

 private:
  std::string undecoded_;
  std::string line_;
  Strings missing_;
  std::vector<Advice> advice_;
};

}  // namespace minictk::cuda
