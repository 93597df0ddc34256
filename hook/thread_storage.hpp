#pragma once

#include <link.h>

#include "process.hpp"

// With any auditor, the loader lays out each thread's storage before it has seen the program's
// libraries. One that needs much of it, as the thread sanitizer and jemalloc do, then fails to
// load. So such a program is started again, before any of its code has run, with that much room.
//
// More room for every program was rejected: it comes out of each thread's stack.
namespace hook {

// A second variable of this name, behind the user's own.
inline constexpr auto room_setting = "GLIBC_TUNABLES=minictk=1:glibc.rtld.optional_static_tls=0x";
inline constexpr std::size_t usual_room = 512;

struct ThreadStorage {
  std::size_t needed;
  std::size_t granted;
  std::size_t variable_count;
};

inline ThreadStorage thread_storage;

// Takes the setting out again, so that the program's children do not get it.
inline void note_granted_room() {
  auto& count = thread_storage.variable_count;
  while (variables[count] != nullptr) ++count;
  if (count < 2 || !View(variables[count - 1]).starts_with(room_setting)) return;
  // It is a 1, and a 0 for each factor of 16.
  const auto digits = View(variables[count - 1]).size - View(room_setting).size;
  thread_storage.granted = std::size_t{1} << (4 * (digits - 1));
  variables[count - 1] = variables[0];
}

inline bool may_need_fixed_storage(const link_map& library) {
#ifdef __x86_64__
  for (const auto* entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS) return (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  return false;
#else
  // Arm's linker does not mark those that do.
  return library.l_ld != nullptr;
#endif
}

inline std::size_t storage_of(const link_map& library) {
  static struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[32];
  } start;
  const auto file = kernel(SYS_openat, AT_FDCWD, library.l_name, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const auto size = kernel(SYS_read, file, &start, Word{sizeof start});
  kernel(SYS_close, file);
  if (size != sizeof start || start.file.e_phoff != sizeof start.file) return 0;
  for (std::size_t i = 0; i < start.file.e_phnum && i < 32; ++i) {
    if (start.segments[i].p_type == PT_TLS) return start.segments[i].p_memsz;
  }
  return 0;
}

inline void start_again_with_room(std::size_t bytes) {
  static char* longer[4096];
  static Buffer<128> setting;
  const auto count = thread_storage.variable_count;
  const auto program = own_path();
  // Where the loader itself was started, the arguments are no longer its own.
  if (count + 2 > 4096 || program.name().starts_with("ld-")) return;
  setting.assign(room_setting, "1");
  for (; bytes > 0; bytes /= 16) setting += "0";
  for (std::size_t i = 0; i < count; ++i) longer[i] = variables[i];
  longer[count] = setting.text();
  kernel(SYS_execve, program.data, arguments, longer);
}

// For each library that the program starts with.
inline void make_room_for(const link_map& library) {
  if (!may_need_fixed_storage(library)) return;
  thread_storage.needed += storage_of(library);
  if (thread_storage.needed > usual_room + thread_storage.granted)
    start_again_with_room(thread_storage.needed);
}

}  // namespace hook
