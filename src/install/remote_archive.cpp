#include "minictk/install/remote_archive.hpp"

#include <fmt/format.h>

#include "minictk/archive/scheduler.hpp"
#include "minictk/base/limits.hpp"

namespace minictk::install {
namespace {

// Holds a zip's longest ending.
constexpr std::uint64_t tail_bytes = 66 * 1024;
constexpr std::uint64_t longest_read_ahead = limits::mebibyte;
constexpr std::size_t most_workers = 4;

net::Mismatch wrong_range(const net::Url& url) {
  return net::Mismatch(url.text() + " did not send the range that was asked for");
}

}  // namespace

RemoteArchive::RemoteArchive(const source::Mirrors& mirrors, net::Url url,
                             const cuda::Artifact& artifact, const Spool::Location& spool,
                             const os::Cancellation& cancellation)
    : mirrors_(mirrors),
      url_(std::move(url)),
      artifact_(artifact),
      cancellation_(&cancellation),
      tail_(read_tail()),
      spool_(spool, tail_.version, cancellation),
      bytes_read_(tail_.bytes.size()),
      bytes_wanted_(tail_.bytes.size()) {
  for (const auto& range : spool_.ranges()) known_[range.end()] = range;
  known_[artifact_.size] = {tail_.offset, tail_.bytes.size()};
}

RemoteArchive::~RemoteArchive() {
  cancellation_.cancel();
  queued_.notify_all();
  for (auto& worker : workers_) worker.join();
  mirrors_.progress().transfer_ended(artifact_.label());
}

RemoteArchive::Tail RemoteArchive::read_tail() const {
  const auto tail_size = std::min(artifact_.size, tail_bytes);
  Tail tail{artifact_.size - tail_size};
  const net::Sink keep = [&](std::string_view bytes) { tail.bytes += bytes; };
  const auto version =
      mirrors_.client().get_range(url_, {{tail.offset, tail_size}, keep}, cancellation_);
  if (!version) throw wrong_range(url_);
  tail.version = *version;
  if (tail.version.size != artifact_.size) {
    throw net::Mismatch(fmt::format("{} does not state the size of {} bytes that was expected",
                                    url_.text(), artifact_.size));
  }
  return tail;
}

void RemoteArchive::enqueue(ByteRange range) {
  const auto end = std::min(range.end(), size());
  for (auto offset = range.offset; offset < end;) {
    // The tail is always there, so there is a next one.
    const auto next = known_.upper_bound(offset)->second;
    if (next.offset <= offset) {
      offset = next.end();
      continue;
    }
    auto wanted = end - offset;
    // Small blocks that follow each other would each cost a round trip.
    if (offset == last_request_.end())
      wanted = std::max(wanted, std::min(2 * last_request_.size, longest_read_ahead));
    last_request_ = {offset, std::min(wanted, next.offset - offset)};
    known_[last_request_.end()] = last_request_;
    bytes_wanted_ += last_request_.size;
    queue_.push_back(last_request_);
    if (queue_.size() > idle_workers_ && workers_.size() < most_workers)
      workers_.emplace_back([this] { work(); });
    queued_.notify_one();
  }
}

void RemoteArchive::will_read(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  enqueue(range);
}

bool RemoteArchive::would_wait(std::uint64_t offset) const {
  return offset < tail_.offset && !spool_.has(offset);
}

std::size_t RemoteArchive::read_some(std::uint64_t offset, std::span<char> buffer,
                                     const os::Cancellation& cancellation) {
  if (offset >= size() || buffer.empty()) return 0;
  if (offset >= tail_.offset)
    return tail_.bytes.copy(buffer.data(), buffer.size(), offset - tail_.offset);
  std::unique_lock lock(mutex_);
  const bool is_asked_for = known_.upper_bound(offset)->second.offset <= offset;
  if (!is_asked_for) enqueue({offset, buffer.size()});
  archive::wait_until(arrived_, lock, cancellation, [&] { return failure_ || spool_.has(offset); });
  if (failure_) std::rethrow_exception(failure_);
  lock.unlock();
  return spool_.read(offset, buffer);
}

void RemoteArchive::download(ByteRange range) {
  auto offset = range.offset;
  const net::Sink keep = [&](std::string_view bytes) {
    spool_.add(offset, bytes);
    offset += bytes.size();
    bytes_read_ += bytes.size();
    // One byte more, since nothing has been downloaded until it has passed its checks.
    mirrors_.progress().transferred(artifact_.label(), bytes_read_, bytes_wanted_ + 1);
    const std::scoped_lock lock(mutex_);
    arrived_.notify_all();
  };
  if (!mirrors_.client().get_range(url_, {range, keep, tail_.version}, cancellation_))
    throw wrong_range(url_);
}

void RemoteArchive::work() {
  try {
    while (true) {
      std::unique_lock lock(mutex_);
      ++idle_workers_;
      archive::wait_until(queued_, lock, cancellation_, [&] { return !queue_.empty(); });
      --idle_workers_;
      const auto range = queue_.front();
      queue_.pop_front();
      lock.unlock();
      download(range);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    arrived_.notify_all();
  }
}

}  // namespace minictk::install
