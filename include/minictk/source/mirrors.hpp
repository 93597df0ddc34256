#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "minictk/net/client.hpp"

namespace minictk::source {

// The places that hold cuda/redist/, in the order to try them.
class Mirrors {
 public:
  // NVIDIA's server if there are no `places`.
  Mirrors(const Strings& places, net::ClientOptions settings, Progress& progress);

  const std::vector<net::Url>& urls() const { return urls_; }
  const net::Client& client() const { return client_; }
  Progress& progress() const { return progress_; }
  // Whether a `try_each` has ended with no answer but that of a server that is down or blocked, and
  // none has met wrong bytes.
  bool are_out_of_reach() const { return were_down_ && !were_wrong_; }

  // Calls `attempt` with each mirror's address for `path` until one call returns true. If every
  // call throws, so does this, with the failure that says most: a fault before a server that is
  // down, and that before a missing file.
  void try_each(const std::string& path, const std::function<bool(const net::Url&)>& attempt) const;

 private:
  std::vector<net::Url> urls_;
  net::Client client_;
  Progress& progress_;
  mutable std::atomic<bool> were_down_ = false;
  mutable std::atomic<bool> were_wrong_ = false;
};

// For a server that another source can stand in for.
net::ClientOptions with_little_patience(net::ClientOptions settings);

}  // namespace minictk::source
