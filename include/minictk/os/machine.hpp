#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/path.hpp"

namespace minictk::os {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif
constexpr std::string_view list_separator = is_windows ? ";" : ":";
constexpr std::int64_t seconds_a_day = 86'400;

// Call first, before any thread starts.
void prepare_process();
// "x86_64", "aarch64" or "ppc64le".
std::string architecture();
bool is_jetson();
// These respect CPU affinity and the limits of a container.
unsigned usable_cores();
std::uint64_t usable_memory();
// The system's trusted certificates, where libcurl does not know them itself.
std::optional<Path> certificate_bundle();
enum class Stream : std::uint8_t { output, errors };
// In columns; nothing if the stream is no terminal that takes ANSI codes.
std::optional<unsigned> terminal_width(Stream stream);
std::int64_t seconds_now();
// Differs after a restart. Empty if the system does not say.
std::string boot_id();

}  // namespace minictk::os
