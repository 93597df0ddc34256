#include "minictk/source/mirrors.hpp"

#include <algorithm>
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
  enum class Fault : std::uint8_t { none, missing, down, untrusted };
  auto worst_fault = Fault::none;
  bool has_answer = false;
  for (const auto& mirror : urls_) {
    try {
      if (attempt(mirror / path)) return;
      has_answer = true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable && error.kind() != ErrorKind::untrusted) throw;
      const bool is_missing = dynamic_cast<const net::NotFound*>(&error) != nullptr;
      auto fault = error.kind() == ErrorKind::untrusted ? Fault::untrusted : Fault::down;
      if (is_missing) fault = Fault::missing;
      if (fault > worst_fault) {
        worst = std::current_exception();
        worst_fault = fault;
      }
      if (is_missing)
        progress_.detail(error.what());
      else if (&mirror != &urls_.back())
        progress_.warn(std::string(error.what()) + "; trying the next mirror");
    }
  }
  if (has_answer) return;
  if (worst_fault == Fault::down) were_down_ = true;
  if (worst_fault == Fault::untrusted) were_wrong_ = true;
  std::rethrow_exception(worst);
}

net::ClientOptions with_little_patience(net::ClientOptions settings) {
  settings.timeout = std::min(settings.timeout, std::chrono::seconds(6));
  settings.retries = std::min(settings.retries, 1U);
  settings.is_optional = true;
  return settings;
}

}  // namespace minictk::source
