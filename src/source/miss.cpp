#include "minictk/source/miss.hpp"

#include "minictk/net/client.hpp"

namespace minictk::source {

std::optional<Miss> miss_in(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const net::Mismatch& mismatch) {
    return Miss{{mismatch.kind(), mismatch.what(), mismatch.hint()}, mismatch.archive()};
  } catch (const net::NotFound& absence) {
    return Miss{{absence.kind(), absence.what(), absence.hint()}};
  }
}

}  // namespace minictk::source
