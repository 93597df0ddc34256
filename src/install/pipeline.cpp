#include "minictk/install/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "minictk/archive/arrival.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/install/range_attempt.hpp"
#include "minictk/install/spool.hpp"
#include "minictk/install/unpacker.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::install {
namespace {

using source::Partial;
using source::UnsafeArchive;

Path partial_path(const store::Cache& cache, const cuda::Artifact& artifact) {
  return cache.downloads() / (artifact.sha256.hex() + ".part");
}

// Takes one archive from the mirrors into the store. Each mirror is asked for ranges, where they
// may serve, and for the whole archive if they do not.
class Job {
 public:
  Job(const source::Mirrors& mirrors, const store::Cache& cache, const cuda::Artifact& artifact,
      Unpacking options, archive::Scheduler& scheduler, const os::Cancellation& cancellation)
      : mirrors_(mirrors),
        cache_(cache),
        artifact_(artifact),
        options_(options),
        subset_(options.tree.subset_of(artifact)),
        subset_if_whole_(options.tree.is_on_demand && row_of(subset_).has_stubs
                             ? row_of(subset_).parent
                             : subset_),
        part_unpacker_(options.tree, artifact, subset_, scheduler),
        unpacker_(options.tree, artifact, subset_if_whole_, scheduler),
        cancellation_(cancellation) {}

  Unpacked run() {
    const auto& digest = artifact_.sha256.hex();
    const auto lock = os::Lock::wait(cache_.lock(digest), os::Lock::Mode::exclusive,
                                     "another minictk that is fetching " + artifact_.name,
                                     mirrors_.progress(), cancellation_);
    if (auto entry = options_.replace ? std::nullopt : find_entry()) return {std::move(*entry)};
    if (lock.is_held()) cache_.sweep_staging(digest);

    RangeAttempt ranges(mirrors_, cache_, artifact_, options_, part_unpacker_, lock.is_held());
    std::optional<Partial> partial;
    std::optional<Unpacked> result;
    // Of the archive that the manifest names, so that no other mirror can do better.
    std::exception_ptr refusal;
    mirrors_.try_each(artifact_.path_on_mirror(), [&](const net::Url& url) {
      result = ranges.try_mirror(url, cancellation_);
      if (result) return true;
      if (!partial) partial.emplace(partial_path(cache_, artifact_), lock.is_held());
      auto& file = *partial;
      try {
        file.fill(mirrors_, url, artifact_, [&] { result = read_whole(url, file, ranges); });
      } catch (const UnsafeArchive&) {
        refusal = std::current_exception();
      } catch (const WrongDigest&) {
        refusal = std::current_exception();
      }
      file.remove();
      return true;
    });
    if (lock.is_held()) remove_spools(cache_.downloads(), artifact_.sha256);
    if (!result) std::rethrow_exception(refusal);
    return std::move(*result);
  }

 private:
  std::optional<store::Entry> find_entry() const {
    return options_.trust != nullptr ? options_.trust->find_entry(artifact_)
                                     : store::find_entry(cache_, artifact_.sha256, subset_);
  }

  Unpacked read_whole(const net::Url& url, Partial& partial, const RangeAttempt& ranges) const {
    const store::Staging staging(cache_, artifact_.sha256.hex());
    archive::Arrival arrival(partial.file(), artifact_.size);
    os::Cancellation stop_unpacking(&cancellation_);
    os::Cancellation stop_download(&cancellation_);
    const auto unpack = [&] {
      try {
        return unpacker_.read_whole(arrival, staging.files(), stop_unpacking);
      } catch (const UnsafeArchive&) {
        // The download goes on: only its digest tells a bad archive from a bad transfer.
        throw;
      } catch (...) {
        stop_download.cancel();
        throw;
      }
    };
    std::future<Members> unpacked;
    const auto on_growth = [&](std::uint64_t size) {
      arrival.grow_to(size);
      // A zip's directory is at its end, so it is unpacked once it is whole.
      if (!unpacked.valid() && !unpacker_.is_zip())
        unpacked = std::async(std::launch::async, unpack);
    };
    try {
      partial.download(mirrors_, url, artifact_, on_growth, stop_download);
    } catch (...) {
      if (stop_download.is_cancelled() && !cancellation_.is_cancelled()) unpacked.get();
      stop_unpacking.cancel();
      throw;
    }

    auto members = unpacked.valid() ? unpacked.get() : unpack();
    ranges.settle_doubt_about_digest(staging.files(), members);
    const bool is_whole = std::ranges::count(members, Member::Type::left_out, &Member::type) == 0;
    return {staging.publish({artifact_.sha256, is_whole ? Subset::all : subset_if_whole_},
                            std::move(members), options_.replace),
            artifact_.size};
  }

  const source::Mirrors& mirrors_;
  const store::Cache& cache_;
  const cuda::Artifact& artifact_;
  Unpacking options_;
  Subset subset_;
  // A library that may arrive later is kept once its bytes are paid for.
  Subset subset_if_whole_;
  Unpacker part_unpacker_;
  Unpacker unpacker_;
  const os::Cancellation& cancellation_;
};

Error too_small(const store::Cache& cache, std::uint64_t download_bytes) {
  const auto room = os::free_space(cache.root());
  const auto left = room - std::min(room, download_bytes);
  // Headers swell more than the usual four times, and then the guess would seem to fit.
  const auto guess = 4 * download_bytes;
  const auto unpacked =
      guess > left ? "about " + human_size(guess) : "more than " + human_size(left);
  return {
      ErrorKind::machine,
      fmt::format("not enough disk space at {}: {} are free, and these archives need {} to "
                  "download and {} unpacked",
                  os::native(cache.root()), human_size(room), human_size(download_bytes), unpacked),
      "free some space (`minictk cache prune`), use --slim, or name another disk with --cache-dir"};
}

}  // namespace

std::vector<Unpacked> download_and_unpack(const source::Mirrors& mirrors, const store::Cache& cache,
                                          const std::vector<cuda::Artifact>& artifacts,
                                          Unpacking options) {
  cache.prepare();
  std::uint64_t total = 0;
  std::uint64_t least = 0;
  for (const auto& artifact : artifacts) {
    total += artifact.size;
    if (options.trust == nullptr || !options.trust->may_read_ranges(artifact))
      least += artifact.size;
  }
  std::uint64_t resumable = 0;
  os::walk(cache.downloads(),
           [&](const Path&, const os::FileInfo& found) { resumable += found.size; });
  // How far an archive swells is unknown until it is read, so this refuses only what cannot fit.
  if (least > resumable && os::free_space(cache.root()) < least - resumable)
    throw too_small(cache, total);

  std::vector<std::size_t> largest_first(artifacts.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, std::greater<>(),
                    [&](std::size_t i) { return artifacts[i].size; });

  // Ranges wait for the network, so more room would only hold more of them.
  const auto memory = options.tree.has_stubs()
                          ? std::min(os::usable_memory(), 384 * limits::mebibyte)
                          : os::usable_memory();
  archive::Scheduler scheduler(options.threads, memory);
  // Each archive under way holds a dictionary and a queue: 16 MiB for NVIDIA's.
  const auto side_by_side =
      std::clamp<std::uint64_t>(memory >> 26U, 1, std::clamp(scheduler.cores(), 6U, 16U));
  os::Cancellation cancellation;
  std::vector<Unpacked> entries(artifacts.size());
  const auto run_job = [&](std::size_t rank) {
    const auto i = largest_first[rank];
    entries[i] = Job(mirrors, cache, artifacts[i], options, scheduler, cancellation).run();
  };
  try {
    for_each_parallel(artifacts.size(), side_by_side, run_job, [&] { cancellation.cancel(); });
  } catch (const os::DiskFull& full) {
    for (const auto& artifact : artifacts) {
      const auto lock = os::Lock::try_take(cache.lock(artifact.sha256.hex()),
                                           os::Lock::Mode::exclusive, mirrors.progress());
      if (!lock) continue;
      os::remove_file(partial_path(cache, artifact));
      remove_spools(cache.downloads(), artifact.sha256);
    }
    const auto sizes = too_small(cache, total);
    throw Error(sizes.kind(), fmt::format("{} ({})", sizes.what(), full.what()), sizes.hint());
  }
  return entries;
}

}  // namespace minictk::install
