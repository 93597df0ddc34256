#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/net/client.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

// Bundles by key, in a folder, over HTTP or in S3. It only ever saves time: no failure here fails a
// fetch.
struct SharedCache {
  net::Url url;
  // For S3, it carries the keys.
  net::Client client;
  Progress& progress;
  bool is_read_only = false;

  // For s3://, the AWS_* variables give the keys, the region and the endpoint.
  static SharedCache at(const std::string& place, net::Settings settings,
                        const os::Variables& variables, Progress& progress);

  std::optional<store::Entries> load(const store::Cache& cache, const cuda::Selection& selection,
                                     unsigned threads) const;
  void save(const store::Cache& cache, const cuda::Selection& selection,
            const store::Entries& entries, unsigned threads) const;
};

}  // namespace minictk::install
