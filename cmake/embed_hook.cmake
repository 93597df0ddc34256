# Builds hook/ for the target, and leaves in embedded_hook a source file that holds its bytes.
# Where there is no hook, as on Windows, they are none.
set(hook "${PROJECT_BINARY_DIR}/hook.so")
set(embedded_hook "${PROJECT_BINARY_DIR}/embedded_hook.cpp")
set(build_hook "${CMAKE_COMMAND}" -E touch "${hook}")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  # It is no target, which would get the sanitizers and the static linking of the program.
  set(build_hook "${CMAKE_CXX_COMPILER}" -std=c++20 -O2 -Wall -Wextra -fPIC -fvisibility=hidden
    -fno-builtin -fno-exceptions -fno-stack-protector -fno-asynchronous-unwind-tables
    -shared -nostdlib -s -Wl,-z,defs,-z,noexecstack,-z,noseparate-code,-z,norelro
    "${PROJECT_SOURCE_DIR}/hook/hook.cpp" -o "${hook}")
endif()
file(GLOB hook_sources CONFIGURE_DEPENDS hook/*pp)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/write_hook.cmake" @ONLY CONTENT [[
file(READ "@hook@" bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE "@embedded_hook@" "#include \"minictk/host/hook.hpp\"
std::string_view minictk::host::hook_bytes() {
  static constexpr char bytes[] = \"${bytes}\";
  return {bytes, sizeof bytes - 1};
}\n")
]])
add_custom_command(OUTPUT "${embedded_hook}"
  COMMAND ${build_hook}
  COMMAND "${CMAKE_COMMAND}" -P "${PROJECT_BINARY_DIR}/write_hook.cmake"
  DEPENDS ${hook_sources} VERBATIM)
