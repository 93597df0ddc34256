# Builds the two libraries of hook/ for the target, and leaves in embedded_hooks the source files
# that hold their bytes. Where there is no hook, as on Windows, those are none.
file(GLOB hook_sources CONFIGURE_DEPENDS hook/*pp include/minictk/select/cmake_modes.hpp)
foreach(name hook probe)
  set(library "${PROJECT_BINARY_DIR}/${name}.so")
  set(embedded "${PROJECT_BINARY_DIR}/embedded_${name}.cpp")
  set(build "${CMAKE_COMMAND}" -E touch "${library}")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    # It is no target, which would get the sanitizers and the static linking of the program.
    set(build "${CMAKE_CXX_COMPILER}" -std=c++20 -O2 -Wall -Wextra -fPIC -fvisibility=hidden
      -fno-builtin -fno-exceptions -fno-stack-protector -fno-asynchronous-unwind-tables
      -shared -nostdlib -s -Wl,-z,defs,-z,noexecstack,-z,noseparate-code,-z,norelro
      "${PROJECT_SOURCE_DIR}/hook/${name}.cpp" -o "${library}")
  endif()
  file(CONFIGURE OUTPUT "${embedded}.cmake" @ONLY CONTENT [[
file(READ "@library@" bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE "@embedded@" "#include \"minictk/host/hook.hpp\"
std::string_view minictk::host::@name@_bytes() {
  static constexpr char bytes[] = \"${bytes}\";
  return {bytes, sizeof bytes - 1};
}\n")
]])
  add_custom_command(OUTPUT "${embedded}"
    COMMAND ${build}
    COMMAND "${CMAKE_COMMAND}" -P "${embedded}.cmake"
    DEPENDS ${hook_sources} VERBATIM)
  list(APPEND embedded_hooks "${embedded}")
endforeach()
