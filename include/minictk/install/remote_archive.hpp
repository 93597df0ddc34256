#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "minictk/archive/input.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/install/spool.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::install {

// An archive on a mirror, of which only the ranges that are asked for are downloaded, each once.
// They are kept in a spool, so a large one takes no memory, and the next run need not ask again.
//
// `mutex_` guards the members after it, and nobody holds it during a request or a file's access.
class RemoteArchive : public archive::Input {
 public:
  // Reads the archive's end, where a zip's directory or an xz index lies. Throws unless the mirror
  // serves ranges of a file of the artifact's size.
  RemoteArchive(const source::Mirrors& mirrors, net::Url url, const cuda::Artifact& artifact,
                const Spool::Location& spool, const os::Cancellation& cancellation);
  RemoteArchive(const RemoteArchive&) = delete;
  RemoteArchive& operator=(const RemoteArchive&) = delete;
  ~RemoteArchive() override;

  std::uint64_t size() const override { return artifact_.size; }
  bool would_wait(std::uint64_t offset) const override;
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer,
                        const os::Cancellation& cancellation) override;
  void will_read(ByteRange range) override;
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  // Asked for in every run, since its reply tells whether the spool is still of this file.
  struct Tail {
    std::uint64_t offset = 0;
    std::string bytes = {};
    net::FileVersion version = {};
  };

  Tail read_tail() const;
  // With the mutex held.
  void enqueue(ByteRange range);
  void download(ByteRange range);
  void work();

  const source::Mirrors& mirrors_;
  const net::Url url_;
  const cuda::Artifact& artifact_;
  os::Cancellation cancellation_;
  const Tail tail_;
  Spool spool_;
  std::atomic<std::uint64_t> bytes_read_;
  std::atomic<std::uint64_t> bytes_wanted_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable queued_;
  // What has arrived or been asked for, by its end. None overlaps another.
  std::map<std::uint64_t, ByteRange> known_;
  ByteRange last_request_;
  std::deque<ByteRange> queue_;
  std::exception_ptr failure_;
  std::size_t idle_workers_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace minictk::install
