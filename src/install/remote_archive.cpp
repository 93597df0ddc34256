#include "minictk/install/remote_archive.hpp"

#include "minictk/archive/scheduler.hpp"
#include "minictk/archive/source.hpp"
#include "minictk/base/limits.hpp"

namespace minictk::install {
namespace {

// Holds a zip's longest ending.
constexpr std::uint64_t tail_bytes = 66 * 1024;
constexpr std::uint64_t longest_read_ahead = limits::mebibyte;
constexpr std::size_t most_workers = 4;

}  // namespace

RemoteArchive::RemoteArchive(const source::Mirrors& mirrors, net::Url url,
                             const cuda::Artifact& artifact, const Path& spool_stem,
                             const os::Cancellation& cancellation)
    : mirrors_(mirrors),
      url_(std::move(url)),
      artifact_(artifact),
      cancellation_(&cancellation),
      spool_name_(spool_stem),
      spool_(os::File::create(spool_name_.path())) {}

RemoteArchive::~RemoteArchive() {
  cancellation_.cancel();
  queued_.notify_all();
  for (auto& worker : workers_) worker.join();
  mirrors_.progress().transfer_ended(artifact_.label());
}

bool RemoteArchive::open(const net::Sink& whole) {
  const auto tail_size = std::min(size(), tail_bytes);
  auto& tail = add_part({size() - tail_size, tail_size});
  const net::Sink keep = [&](std::string_view bytes) { receive(tail, bytes); };
  edition_ = mirrors_.client().get_range(url_, {.range = tail.range, .sink = keep, .whole = whole},
                                         cancellation_);
  return edition_ && edition_->size == size();
}

const RemoteArchive::Part* RemoteArchive::part_at(std::uint64_t offset) const {
  const auto next = parts_.upper_bound(offset);
  return next != parts_.end() && next->second.range.offset <= offset ? &next->second : nullptr;
}

RemoteArchive::Part& RemoteArchive::add_part(ByteRange range) {
  auto& part = parts_[range.end()];
  part.range = range;
  part.spool_offset = bytes_wanted_.fetch_add(range.size);
  return part;
}

void RemoteArchive::enqueue(ByteRange range) {
  const auto end = std::min(range.end(), size());
  for (auto offset = range.offset; offset < end;) {
    if (const auto* known = part_at(offset)) {
      offset = known->range.end();
      continue;
    }
    auto wanted = end - offset;
    // Small blocks that follow each other would each cost a round trip.
    if (offset == last_request_.end())
      wanted = std::max(wanted, std::min(2 * last_request_.size, longest_read_ahead));
    // The tail is always there, so there is a next part.
    last_request_ = {offset,
                     std::min(wanted, parts_.upper_bound(offset)->second.range.offset - offset)};
    queue_.push_back(&add_part(last_request_));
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
  const std::scoped_lock lock(mutex_);
  const auto* part = part_at(offset);
  return offset < size() && (part == nullptr || offset - part->range.offset >= part->arrived);
}

std::size_t RemoteArchive::read_some(std::uint64_t offset, std::span<char> buffer,
                                     const os::Cancellation& cancellation) {
  if (offset >= size() || buffer.empty()) return 0;
  std::unique_lock lock(mutex_);
  if (part_at(offset) == nullptr) enqueue({offset, buffer.size()});
  const auto& part = *part_at(offset);
  const auto within = offset - part.range.offset;
  archive::wait_until(arrived_, lock, cancellation,
                      [&] { return failure_ || within < part.arrived; });
  if (failure_) std::rethrow_exception(failure_);
  lock.unlock();
  return spool_.read(part.spool_offset + within,
                     buffer.first(std::min<std::uint64_t>(buffer.size(), part.arrived - within)));
}

void RemoteArchive::receive(Part& part, std::string_view bytes) {
  spool_.write(part.spool_offset + part.arrived, bytes);
  bytes_read_ += bytes.size();
  const std::scoped_lock lock(mutex_);
  part.arrived += bytes.size();
  arrived_.notify_all();
}

void RemoteArchive::work() {
  try {
    while (true) {
      std::unique_lock lock(mutex_);
      ++idle_workers_;
      archive::wait_until(queued_, lock, cancellation_, [&] { return !queue_.empty(); });
      --idle_workers_;
      auto& part = *queue_.front();
      queue_.pop_front();
      lock.unlock();
      const net::Sink keep = [&](std::string_view bytes) {
        receive(part, bytes);
        // One byte more, since nothing has been downloaded until it has passed its checks.
        mirrors_.progress().transferred(artifact_.label(), bytes_read_, bytes_wanted_ + 1);
      };
      if (!mirrors_.client().get_range(url_, {part.range, keep, edition_}, cancellation_))
        throw archive::malformed("the server did not send a range as it was asked for");
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    arrived_.notify_all();
  }
}

}  // namespace minictk::install
