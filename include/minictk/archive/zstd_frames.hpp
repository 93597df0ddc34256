#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "minictk/archive/stream.hpp"
#include "minictk/base/byte_range.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/file.hpp"

// A .zst file whose frames decode side by side. A last, skippable frame lists their sizes, since a
// frame does not state its own; zstd and tar pass over it.
namespace minictk::archive {

// Writes one checksummed frame of what `produce` passes on. `size_hint` bounds the window.
void write_frame(const os::File& file, std::uint64_t size_hint,
                 const std::function<void(const std::function<void(std::string_view)>&)>& produce);
std::string frame_index(const std::vector<std::uint64_t>& sizes);

std::vector<ByteRange> read_frame_index(const os::File& file);
std::unique_ptr<Stream> read_frame(const os::File& file, ByteRange frame,
                                   const os::Cancellation& cancellation);

// What one frame's decoder or encoder may take.
constexpr std::uint64_t frame_memory = std::uint64_t{160} << 20U;

}  // namespace minictk::archive
