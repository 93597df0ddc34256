#include "minictk/source/partial.hpp"

namespace minictk::source {
namespace {

std::string hint_on_mismatch(const cuda::Artifact& artifact) {
  if (artifact.release.cuda_major()) {
    return "NVIDIA lists this path under two CUDA majors, and the archive may be the other's; name "
           "another release of " +
           artifact.product + ", or none";
  }
  if (!artifact.locked)
    return "the mirror or a proxy serves other bytes than the manifest lists; try another --mirror";
  return "the mirror serves other bytes than the lock pins; try another --mirror, or `minictk lock "
         "--upgrade` if they were replaced on purpose";
}

}  // namespace

Partial::Partial(const Path& path, bool is_locked)
    : private_name_(path),
      path_(is_locked ? path : private_name_.path()),
      file_(os::File::open_or_create(path_)) {}

Partial::~Partial() {
  try {
    if (is_open_ && file_.size() == 0) remove();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an empty file does no harm.
  }
}

void Partial::fill(const Mirrors& mirrors, const net::Url& url, const cuda::Artifact& artifact,
                   const std::function<void()>& attempt) {
  // A reply may be garbled once, and so may what an earlier run left.
  const bool may_be_garbled = !url.local_path() && mirrors.client().settings().retries > 0;
  reading_.may_use_range = true;
  for (int more_tries = (file_.size() > 0 ? 1 : 0) + (may_be_garbled ? 1 : 0);; --more_tries) {
    try {
      reading_.has_used_range = false;
      attempt();
      return;
    } catch (const net::Mismatch& mismatch) {
      file_.resize(0);
      if (more_tries <= 0 && !reading_.has_used_range)
        throw net::Mismatch(mismatch.what(), hint_on_mismatch(artifact), artifact.sha256);
      // Only the replies to Range may be wrong, so the very last try goes without it.
      if (more_tries <= 0) reading_.may_use_range = false;
      mirrors.progress().note(std::string(mismatch.what()) + "; asking again");
    }
  }
}

void Partial::download(const Mirrors& mirrors, const net::Url& url, const cuda::Artifact& artifact,
                       const std::function<void(std::uint64_t)>& on_growth,
                       const os::Cancellation& cancellation) {
  const auto label = artifact.label();
  const auto report = [&](std::uint64_t size) {
    on_growth(size);
    mirrors.progress().transferred(label, size, artifact.size);
  };
  try {
    net::download(mirrors.client(), url, {artifact.sha256, artifact.size}, file_, report,
                  cancellation, reading_);
  } catch (...) {
    mirrors.progress().transfer_ended(label);
    throw;
  }
  mirrors.progress().transfer_ended(label);
}

void Partial::remove() {
  is_open_ = false;
  file_.close();
  os::remove_file(path_);
}

void Partial::move_to(const Path& destination) {
  is_open_ = false;
  file_.close();
  os::move(path_, destination);
}

}  // namespace minictk::source
