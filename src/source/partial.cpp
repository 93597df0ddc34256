#include "minictk/source/partial.hpp"

namespace minictk::source {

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

void Partial::fill(const Mirrors& mirrors, const cuda::Artifact& artifact,
                   const std::function<void(const net::Url&)>& attempt) const {
  std::exception_ptr refusal;
  mirrors.try_each(artifact.path_on_mirror(), [&](const net::Url& url) {
    for (bool is_resumed = file_.size() > 0;; is_resumed = false) {
      try {
        attempt(url);
        return true;
      } catch (const UnsafeArchive&) {
        file_.resize(0);
        refusal = std::current_exception();
        return true;
      } catch (const net::Mismatch&) {
        file_.resize(0);
        if (!is_resumed) throw;
      }
    }
  });
  if (refusal) std::rethrow_exception(refusal);
}

void Partial::download(const Mirrors& mirrors, const net::Url& url, const cuda::Artifact& artifact,
                       const std::function<void(std::uint64_t)>& on_growth,
                       const os::Cancellation& cancellation, const net::Shortcut& shortcut) const {
  const auto label = artifact.label();
  const auto report = [&](std::uint64_t size) {
    on_growth(size);
    mirrors.progress().transferred(label, size, artifact.size);
  };
  try {
    net::download(mirrors.client(), url, {artifact.sha256, artifact.size}, file_, report,
                  cancellation, shortcut);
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
  os::rename(path_, destination);
}

}  // namespace minictk::source
