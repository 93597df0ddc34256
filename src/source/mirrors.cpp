#include "minictk/source/mirrors.hpp"

#include <exception>

namespace minictk::source {

Mirrors::Mirrors(const Strings& places, net::ClientOptions settings, Progress& progress)
    : client_(std::move(settings), progress), progress_(progress) {
  for (const auto& place : places) {
    const auto url = net::Url::parse(place);
    urls_.push_back(url.ends_with("/cuda/redist") ? url.parent().parent() : url);
  }
  if (places.empty())
    urls_.push_back(net::Url::parse("https://developer.download.nvidia.com/compute"));
}

void Mirrors::try_each(const std::string& path,
                       const std::function<bool(const net::Url&)>& attempt) const {
  std::exception_ptr worst;
  int worst_rank = 0;
  bool has_answer = false;
  for (const auto& mirror : urls_) {
    try {
      if (attempt(mirror / path)) return;
      has_answer = true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable && error.kind() != ErrorKind::untrusted) throw;
      const bool is_missing = dynamic_cast<const net::NotFound*>(&error) != nullptr;
      const int rank = (is_missing ? 1 : 2) + (error.kind() == ErrorKind::untrusted ? 1 : 0);
      if (rank > worst_rank) {
        worst = std::current_exception();
        worst_rank = rank;
      }
      if (is_missing)
        progress_.detail(error.what());
      else if (&mirror != &urls_.back())
        progress_.warn(std::string(error.what()) + "; trying the next mirror");
    }
  }
  if (!has_answer) std::rethrow_exception(worst);
}

}  // namespace minictk::source
