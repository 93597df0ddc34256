#include "minictk/net/mirrors.hpp"

#include <exception>

#include "minictk/net/client.hpp"

namespace minictk::net {

void try_mirrors(const std::vector<Url>& mirrors, const std::string& path, Progress& progress,
                 const std::function<bool(const Url&)>& attempt) {
  std::exception_ptr worst;
  int worst_rank = 0;
  bool has_answer = false;
  for (const auto& mirror : mirrors) {
    try {
      if (attempt(mirror / path)) return;
      has_answer = true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable && error.kind() != ErrorKind::untrusted) throw;
      const bool is_missing = dynamic_cast<const NotFound*>(&error) != nullptr;
      const int rank = (is_missing ? 1 : 2) + (error.kind() == ErrorKind::untrusted ? 1 : 0);
      if (rank > worst_rank) {
        worst = std::current_exception();
        worst_rank = rank;
      }
      if (is_missing)
        progress.detail(error.what());
      else if (&mirror != &mirrors.back())
        progress.warn(std::string(error.what()) + "; trying the next mirror");
    }
  }
  if (!has_answer) std::rethrow_exception(worst);
}

}  // namespace minictk::net
