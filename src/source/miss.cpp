#include "minictk/source/miss.hpp"

#include "minictk/net/client.hpp"

namespace minictk::source {

std::optional<Miss> miss_in(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const net::Mismatch& mismatch) {
    return Miss{std::current_exception(), mismatch.archive()};
  } catch (const net::NotFound&) {
    return Miss{std::current_exception()};
  }
}

}  // namespace minictk::source
