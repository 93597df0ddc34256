// Fuzzes the property that MINICTK_FUZZ names, starting from its example in the folder `corpus`.
#include <algorithm>
#include <cstdlib>

#include "minictk/os/filesystem.hpp"
#include "minictk/os/process.hpp"
#include "properties.hpp"

namespace {

const minictk::fuzz::Property& chosen() {
  static const auto all = minictk::fuzz::properties();
  static const auto found = std::ranges::find(all, minictk::os::environment().get("MINICTK_FUZZ"),
                                              &minictk::fuzz::Property::name);
  if (found == all.end()) std::abort();
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  minictk::os::write_file(minictk::os::absolute("corpus/example"), chosen().example);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!minictk::fuzz::holds_or_refuses(chosen(), {data, size})) std::abort();
  return 0;
}
