#include "minictk/archive/zip.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "minictk/archive/stream.hpp"
#include "minictk/archive/zip_directory.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/base/text.hpp"

namespace minictk::archive {
namespace {

std::uint8_t* bytes_of(std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); }

void extract(Input& zip, const ZipMember& member, const os::Cancellation& cancellation,
             const std::function<void(std::string_view)>& sink) {
  const auto corrupt = [&] {
    return malformed("the member " + in_quotes(member.header.name) + " is corrupt");
  };
  std::uint32_t crc = 0;
  const auto emit = [&](std::string& buffer, std::size_t size) {
    crc = crc32_gzip_refl(crc, bytes_of(buffer), size);
    sink({buffer.data(), size});
  };
  std::string input(std::min<std::uint64_t>(member.stored_size, Scheduler::chunk_bytes / 4), '\0');
  std::string output(std::min<std::uint64_t>(member.header.size, Scheduler::chunk_bytes) + 1, '\0');
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());

  auto offset = find_zip_data(zip, member);
  for (auto left = member.stored_size; left > 0;) {
    const auto got = zip.read_some(
        offset, std::span(input).first(std::min<std::uint64_t>(left, input.size())), cancellation);
    if (got == 0) throw corrupt();
    offset += got;
    left -= got;
    if (!member.is_deflated) {
      emit(input, got);
      continue;
    }
    state->next_in = bytes_of(input);
    state->avail_in = static_cast<std::uint32_t>(got);
    for (bool has_more = true; has_more;
         has_more = state->block_state != ISAL_BLOCK_FINISH &&
                    (state->avail_in > 0 || state->avail_out == 0)) {
      state->next_out = bytes_of(output);
      state->avail_out = static_cast<std::uint32_t>(output.size());
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK) throw corrupt();
      emit(output, output.size() - state->avail_out);
    }
  }
  if (crc != member.crc) throw corrupt();
}

// The directory does not say how long a local header is, so this is a little more.
ByteRange likely_range(const ZipMember& member) {
  return {member.header_offset, member.header.name.size() + 128 + member.stored_size};
}

// One request costs more than a small gap does.
void announce(Input& zip, std::vector<ByteRange> ranges) {
  constexpr std::uint64_t longest_gap = 1U << 14U;
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  for (std::size_t i = 0; i < ranges.size();) {
    auto joined = ranges[i];
    for (++i; i < ranges.size() && ranges[i].offset <= joined.end() + longest_gap; ++i)
      joined.size = std::max(joined.end(), ranges[i].end()) - joined.offset;
    zip.will_read(joined);
  }
}

}  // namespace

void read_zip(Input& zip, Writer& writer, Scheduler& scheduler,
              const os::Cancellation& cancellation) {
  auto members = read_zip_directory(zip);
  std::vector<ByteRange> links;
  for (const auto& member : members) {
    if (member.header.type == Header::Type::symlink) links.push_back(likely_range(member));
  }
  announce(zip, std::move(links));

  std::vector<std::pair<const ZipMember*, Member*>> wanted;
  std::vector<ByteRange> ranges;
  for (auto& member : members) {
    auto& header = member.header;
    if (header.type == Header::Type::symlink) {
      extract(zip, member, cancellation, [&](std::string_view bytes) {
        if (header.link.append(bytes).size() > limits::path_bytes)
          throw malformed("the link " + in_quotes(header.name) + " is past the limit of length");
      });
    }
    if (auto* admitted = writer.admit(header)) {
      wanted.emplace_back(&member, admitted);
      ranges.push_back(likely_range(member));
    }
  }
  announce(zip, std::move(ranges));
  std::ranges::sort(wanted, std::greater<>(),
                    [](const auto& pair) { return pair.first->stored_size; });

  os::Cancellation stop(&cancellation);
  const auto unpack = [&](std::size_t index) {
    const auto& [member, admitted] = wanted[index];
    // Waits for the network now, and not while it holds a core.
    zip.read({member->header_offset + member->stored_size, 1}, stop);
    Scheduler::Turn turn(scheduler, stop);
    Scheduler::Priority priority{Scheduler::Urgency::awaited, admitted->size};
    turn.take(priority);
    auto output = writer.open(*admitted);
    extract(zip, *member, stop, [&](std::string_view bytes) {
      output.write(bytes);
      priority.work_left -= bytes.size();
      turn.take(priority);
    });
    output.finish();
  };
  for_each_parallel(wanted.size(), scheduler.cores(), unpack, [&] { stop.cancel(); });
}

}  // namespace minictk::archive
