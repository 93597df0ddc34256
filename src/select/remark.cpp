#include "minictk/select/remark.hpp"

#include <fmt/format.h>

#include "minictk/base/digest.hpp"

namespace minictk::select {

std::string Remark::fingerprint() const {
  std::string gist;
  for (const char letter : text) {
    const bool is_of_line_number = gist.ends_with(':') && letter >= '0' && letter <= '9';
    if (!is_of_line_number) gist += letter;
  }
  return fmt::format("{:016x}", content_hash(gist));
}

}  // namespace minictk::select
