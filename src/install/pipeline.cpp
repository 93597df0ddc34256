#include "minictk/install/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "minictk/archive/arrival.hpp"
#include "minictk/archive/tar.hpp"
#include "minictk/archive/xz_reader.hpp"
#include "minictk/archive/zip.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/source/partial.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

using source::Partial;
using source::UnsafeArchive;

// Takes one archive from the mirrors into the store.
class Job {
 public:
  Job(const source::Mirrors& mirrors, const store::Cache& cache, const cuda::Artifact& artifact,
      Unpacking options, archive::Scheduler& scheduler, const os::Cancellation& cancellation)
      : mirrors_(mirrors),
        cache_(cache),
        artifact_(artifact),
        options_(options),
        scheduler_(scheduler),
        cancellation_(cancellation) {}

  store::Entry run() {
    const auto& digest = artifact_.sha256.hex();
    const auto lock = os::Lock::wait(cache_.lock(digest), os::Lock::Mode::exclusive,
                                     "another minictk that is fetching " + artifact_.name(),
                                     mirrors_.progress(), cancellation_);
    if (auto entry = options_.replace
                         ? std::nullopt
                         : store::find_entry(cache_, artifact_.sha256, options_.subset))
      return std::move(*entry);
    if (lock.is_held()) cache_.sweep_staging(digest);

    Partial partial(cache_.downloads() / (digest + ".part"), lock.is_held());
    partial.fill(mirrors_, artifact_, [&](const net::Url& url) { attempt(url, partial); });
    partial.remove();
    return std::move(entry_);
  }

 private:
  bool is_zip() const { return lower_case(artifact_.info.path).ends_with(".zip"); }

  Members unpack(archive::Arrival& arrival, const store::Staging& staging, Subset subset,
                 const os::Cancellation& cancellation) const {
    auto rules =
        archive::Rules::for_archive(artifact_.sha256, artifact_.size, options_.for_windows);
    rules.leave_out = [subset](const std::string& path) {
      return toolkit::is_probably_outside(subset, path);
    };
    archive::Writer writer(staging.files(), rules);
    try {
      if (is_zip()) {
        archive::read_zip(arrival, writer, scheduler_, cancellation);
      } else {
        archive::XzReader reader(arrival, scheduler_, cancellation, subset != Subset::all);
        archive::read_tar(reader, writer);
      }
      return writer.finish();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::untrusted) throw;
      throw UnsafeArchive(
          fmt::format("the archive {} is refused: {}", name_of(artifact_.info.path), error.what()));
    }
  }

  void attempt(const net::Url& url, const Partial& partial) {
    const auto& file = partial.file();
    const store::Staging staging(cache_, artifact_.sha256.hex());
    archive::Arrival arrival(file, artifact_.size);
    os::Cancellation stop_unpacking(&cancellation_);
    os::Cancellation stop_download(&cancellation_);
    // A zip's directory is at its end, so it is unpacked once it is whole.
    auto unpacked = std::async(is_zip() ? std::launch::deferred : std::launch::async, [&] {
      try {
        return unpack(arrival, staging, options_.subset, stop_unpacking);
      } catch (const UnsafeArchive&) {
        // The download goes on: only its digest tells a bad archive from a bad transfer.
        throw;
      } catch (...) {
        stop_download.cancel();
        throw;
      }
    });
    try {
      partial.download(
          mirrors_, url, artifact_, [&](std::uint64_t size) { arrival.grow_to(size); },
          stop_download);
    } catch (...) {
      if (stop_download.is_cancelled() && !cancellation_.is_cancelled()) unpacked.get();
      stop_unpacking.cancel();
      throw;
    }
    auto members = unpacked.get();
    if (!toolkit::has_all_of(options_.subset, members)) {
      os::remove_tree(staging.files());
      members = unpack(arrival, staging, Subset::all, cancellation_);
    }
    const bool is_whole = std::ranges::none_of(
        members, [](const Member& member) { return member.type == Member::Type::left_out; });
    entry_ = staging.publish({artifact_.sha256, is_whole ? Subset::all : options_.subset},
                             std::move(members), options_.replace);
  }

  const source::Mirrors& mirrors_;
  const store::Cache& cache_;
  const cuda::Artifact& artifact_;
  Unpacking options_;
  archive::Scheduler& scheduler_;
  const os::Cancellation& cancellation_;
  store::Entry entry_;
};

Error too_small(const store::Cache& cache, std::uint64_t download_bytes) {
  return {
      ErrorKind::machine,
      fmt::format("not enough disk space at {}: {} are free, and these archives need {} to "
                  "download and about {} unpacked",
                  os::native(cache.root()), human_size(os::free_space(cache.root())),
                  human_size(download_bytes), human_size(4 * download_bytes)),
      "free some space (`minictk cache prune`), use --slim, or name another disk with --cache-dir"};
}

}  // namespace

store::Entries download_and_unpack(const source::Mirrors& mirrors, const store::Cache& cache,
                                   const std::vector<cuda::Artifact>& artifacts,
                                   Unpacking options) {
  cache.prepare();
  std::uint64_t total = 0;
  for (const auto& artifact : artifacts) total += artifact.size;
  std::uint64_t resumable = 0;
  os::walk(cache.downloads(),
           [&](const Path&, const os::FileInfo& found) { resumable += found.size; });
  // How far an archive swells is unknown until it is read, so this refuses only what cannot fit.
  if (total > resumable && os::free_space(cache.root()) < total - resumable)
    throw too_small(cache, total);

  std::vector<std::size_t> largest_first(artifacts.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, std::greater<>(),
                    [&](std::size_t i) { return artifacts[i].size; });

  const auto memory = os::usable_memory();
  archive::Scheduler scheduler(options.threads, memory);
  // Each archive under way holds a dictionary and a queue: 16 MiB for NVIDIA's.
  const auto side_by_side =
      std::clamp<std::uint64_t>(memory >> 26U, 1, std::clamp(scheduler.cores(), 6U, 16U));
  os::Cancellation cancellation;
  store::Entries entries(artifacts.size());
  const auto run_job = [&](std::size_t rank) {
    const auto i = largest_first[rank];
    entries[i] = Job(mirrors, cache, artifacts[i], options, scheduler, cancellation).run();
  };
  try {
    for_each_parallel(artifacts.size(), side_by_side, run_job, [&] { cancellation.cancel(); });
  } catch (const os::DiskFull&) {
    for (const auto& artifact : artifacts) {
      const auto& digest = artifact.sha256.hex();
      if (const auto lock =
              os::Lock::try_take(cache.lock(digest), os::Lock::Mode::exclusive, mirrors.progress()))
        os::remove_file(cache.downloads() / (digest + ".part"));
    }
    throw too_small(cache, total);
  }
  return entries;
}

}  // namespace minictk::install
