#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/install/sources.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/entry.hpp"

// Bundles by key, in a folder, over HTTP or in S3. It only ever saves time: no failure here fails a
// fetch.
namespace minictk::install {

// For s3://, the AWS_* variables give the keys, the region and the endpoint.
SharedCache shared_cache_at(const std::string& place, net::Settings settings,
                            const os::Variables& variables, Progress& progress);

std::optional<store::Entries> load_shared(const Sources& sources, const cuda::Selection& selection);
void save_shared(const Sources& sources, const cuda::Selection& selection,
                 const store::Entries& entries);

}  // namespace minictk::install
