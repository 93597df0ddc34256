#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "minictk/archive/input.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::install {

// An archive on a mirror, of which only the ranges that are asked for are downloaded, each once.
// They are kept in a file, one after the other, so a large one takes no memory.
//
// `mutex_` guards the members after it, and nobody holds it during a request or a file's access.
class RemoteArchive : public archive::Input {
 public:
  RemoteArchive(const source::Mirrors& mirrors, net::Url url, const cuda::Artifact& artifact,
                const Path& spool_stem, const os::Cancellation& cancellation);
  RemoteArchive(const RemoteArchive&) = delete;
  RemoteArchive& operator=(const RemoteArchive&) = delete;
  ~RemoteArchive() override;

  // Call first. Reads the end, where a zip's directory or an xz index lies. False if the mirror
  // serves no ranges of a file of this size; if it sends the whole instead, `whole` gets that.
  [[nodiscard]] bool open(const net::Sink& whole);

  std::uint64_t size() const override { return artifact_.size; }
  bool would_wait(std::uint64_t offset) const override;
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer,
                        const os::Cancellation& cancellation) override;
  void will_read(ByteRange range) override;
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  struct Part {
    ByteRange range;
    std::uint64_t spool_offset = 0;
    std::atomic<std::uint64_t> arrived = 0;
  };

  // These three with the mutex held.
  const Part* part_at(std::uint64_t offset) const;
  Part& add_part(ByteRange range);
  void enqueue(ByteRange range);

  void receive(Part& part, std::string_view bytes);
  void work();

  const source::Mirrors& mirrors_;
  const net::Url url_;
  const cuda::Artifact& artifact_;
  os::Cancellation cancellation_;
  os::Scratch spool_name_;
  os::File spool_;
  std::optional<net::Edition> edition_;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::atomic<std::uint64_t> bytes_wanted_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable queued_;
  // By their ends. None overlaps another.
  std::map<std::uint64_t, Part> parts_;
  ByteRange last_request_;
  std::deque<Part*> queue_;
  std::exception_ptr failure_;
  std::size_t idle_workers_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace minictk::install
