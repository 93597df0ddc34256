#pragma once

#include <memory>
#include <optional>

#include "minictk/cuda/tree.hpp"
#include "minictk/net/client.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

// Bundles by key, in a folder, over HTTP or in S3. It only ever saves time: no failure here fails a
// fetch.
class SharedCache {
 public:
  // For s3://, the AWS_* variables give the keys, the region and the endpoint.
  SharedCache(std::string place, net::ClientOptions settings, const os::Variables& variables,
              Progress& progress, bool is_read_only = false);

  const net::Url& url() const { return url_; }
  std::optional<store::Entries> load(const store::Cache& cache, const cuda::Tree& tree,
                                     unsigned threads);
  // Unless it is there already, or the place has failed.
  void save(const store::Cache& cache, const cuda::Tree& tree, const store::Entries& entries,
            unsigned threads);
  // What was loaded is no good, and is to be saved over.
  void replace_on_save() { state_ = State::needs_ours; }

 private:
  enum class State : std::uint8_t { unknown, needs_ours, out_of_order };

  void connect(net::ClientOptions settings, const std::string& region);
  // Once more if S3 names another region.
  void in_its_region(const std::function<void()>& request);
  bool has(const std::string& name);

  std::string place_;
  os::Variables variables_;
  Progress& progress_;
  bool is_read_only_;
  net::Url url_;
  // For S3, it carries the keys.
  std::unique_ptr<net::Client> client_;
  State state_ = State::unknown;
};

}  // namespace minictk::install
