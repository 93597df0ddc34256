#pragma once

// The hook reads this too, so it includes nothing.
namespace minictk::select {

// With one of these options CMake configures nothing, or leaves that to another CMake.
// A final * stands for any ending.
constexpr const char* other_cmake_modes =
    "--build --install --open --workflow --find-package --system-information --check-build-system "
    "--regenerate-during-build --copyright --print-config-dir --help* --version* --list-presets* "
    "-E -N -P* -h -H -help -usage -version /V /?";

}  // namespace minictk::select
