// The library that LD_AUDIT names. glibc's loader calls it before it opens any file for a library
// (man 7 rtld-audit). If that is one of the toolkit's and has not arrived, it has minictk fetch it.
// Since it sees every program start, it also gives CMake a default for `native`.
//
// It is loaded into every program under the exports, so it has no libc and does next to nothing
// until a name on offer comes up. It never redirects the loader, which would keep the wrong name
// for $ORIGIN.

#include <link.h>

#include "cmake.hpp"
#include "supply.hpp"
#include "thread_storage.hpp"

namespace hook {
namespace {

struct State {
  PathBuffer root;
  // The names on offer, up to their ".so", in lower case and each between commas.
  PathBuffer offer;
  // Those that minictk has been asked for, and those that it could not get, likewise.
  PathBuffer asked;
  PathBuffer refused;
  // What LD_LIBRARY_PATH has up to the toolkit, each between colons.
  PathBuffer earlier_folders;
  bool is_on_library_path;
  bool has_started;
};

State state;

// ",libcublaslt," for libcublasLt.so.12.
bool is_on_offer(View name) {
  static Buffer<128> word;
  word.assign(",", name.take_until('.'), ",");
  if (!name.starts_with("so")) return false;
  for (auto* letter = word.text(); *letter != 0; ++letter) {
    if (*letter >= 'A' && *letter <= 'Z') *letter += 'a' - 'A';
  }
  return state.offer.view().has(word.view());
}

bool is_listed(const PathBuffer& list, View name) {
  static Buffer<512> word;
  return list.view().has(word.assign(",", name, ",").view());
}

void add_to(PathBuffer& list, View name) { ((list += ",") += name) += ","; }

bool lies_in_toolkit(View path) {
  const auto root = state.root.view();
  return path.starts_with(root) && path.from(root.size).starts_with("/");
}

bool has_arrived(View name) {
  static PathBuffer path;
  // Only a toolkit with stubs has runtime/, and then the name in lib/ may be a stub's.
  const bool has_stubs = exists(path.assign(state.root.view(), "/runtime").text());
  return exists(path.assign(state.root.view(), has_stubs ? "/runtime/" : "/lib/", name).text());
}

View runpath_of(const link_map& object) {
  Elf64_Addr strings = 0;
  const Elf64_Dyn* runpath = nullptr;
  for (const auto* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_RUNPATH) runpath = entry;
  }
  if (runpath == nullptr) return {};
  // The loader cannot add the load address where the section is read-only.
  if (strings < object.l_addr) strings += object.l_addr;
  return reinterpret_cast<const char*>(strings + runpath->d_un.d_val);
}

// LD_LIBRARY_PATH comes before RUNPATH, so the toolkit would hide what a wheel has brought.
bool brings_its_own(const link_map& object, View name) {
  static PathBuffer path;
  for (auto list = runpath_of(object); list.size > 0;) {
    auto folder = list.take_until(':');
    View origin;
    if (folder.starts_with("$ORIGIN") || folder.starts_with("${ORIGIN}")) {
      origin = (*object.l_name != 0 ? View(object.l_name) : own_path()).folder();
      folder = folder.from(folder.data[1] == '{' ? 9 : 7);
    }
    path.assign(origin, folder, "/", name);
    if (lies_in_toolkit(path.view()) || path.view().has("/stubs/") || !exists(path.text()))
      continue;
    // A folder with stubs is another CUDA's, which many Makefiles write into a program.
    if (!exists(path.assign(origin, folder, "/stubs/libcuda.so").text())) return true;
  }
  return false;
}

// The loader looks only once into a folder that is missing, so it passes a removed toolkit unseen.
bool has_passed_removed_toolkit(View path, const link_map& requester, unsigned place) {
  static PathBuffer folder;
  const bool is_rpath = place == LA_SER_RUNPATH && runpath_of(requester).size == 0;
  const bool comes_first =
      place == LA_SER_ORIG || is_rpath ||
      (place == LA_SER_LIBPATH &&
       state.earlier_folders.view().has(folder.assign(":", path.folder(), ":").view()));
  return state.is_on_library_path && !comes_first && exists(path.data) &&
         !exists(folder.assign(state.root.view(), "/lib").text()) &&
         !brings_its_own(requester, path.name());
}

// Whether the loader may open this file. `place` says where it has the folder from.
bool admits(View path, const link_map& requester, unsigned place) {
  const auto name = path.name();
  if (!name.starts_with("lib")) return true;
  const bool is_toolkits = lies_in_toolkit(path) && !path.has("/stubs/");
  if (is_toolkits && place == LA_SER_LIBPATH && brings_its_own(requester, name)) return false;
  if (is_on_offer(name) && !is_listed(state.asked, name) &&
      (is_toolkits ? !has_arrived(name) : has_passed_removed_toolkit(path, requester, place))) {
    add_to(state.asked, name);
    if (!ask_minictk_for(name.data)) add_to(state.refused, name);
  }
  // The search would go on to another CUDA's copy.
  return !is_listed(state.refused, name) || has_arrived(name);
}

void note_library_path() {
  state.earlier_folders.assign(":");
  for (auto list = variable("LD_LIBRARY_PATH="); list.size > 0 && !state.is_on_library_path;) {
    auto folder = list.take_until(':');
    while (folder.ends_with("/")) --folder.size;
    state.is_on_library_path = lies_in_toolkit(folder);
    (state.earlier_folders += folder) += ":";
  }
}

// GNU ld seeks what a shared library needs on LD_LIBRARY_PATH, where the loader must see no stub.
void show_stubs_to_linker() {
  static Buffer<1U << 16U> longer;
  const auto program = View(arguments[0] != nullptr ? arguments[0] : "").name();
  auto** entry = find_variable("LD_LIBRARY_PATH=");
  if (entry == nullptr ||
      !(program == "ld" || program.ends_with("-ld") || program.ends_with("ld.bfd")))
    return;
  *entry = longer.assign(*entry, ":", state.root.view(), "/link-stubs").text();
}

__attribute__((constructor)) void start(int /*count*/, char** words, char** environment) {
  arguments = words;
  variables = environment;
  give_cmake_its_option();
  note_granted_room();
  const auto offer = variable("MINICTK_ACTIVE_OFFER=");
  // With nothing on offer the hook is here for CMake alone, and the loader searches as it always
  // does.
  if (offer.size == 0) return;
  state.root.assign(variable("MINICTK_ACTIVE_ROOT="));
  state.offer.assign(",", offer, ",");
  note_library_path();
  keep_variables_for_minictk();
  show_stubs_to_linker();
}

}  // namespace
}  // namespace hook

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

// Version 2 came with the loader that no longer slows every call between libraries for an auditor.
extern "C" unsigned la_version(unsigned version) {
  constexpr unsigned first_fast = 2;
  // An older one is met only in a container under the exports. glibc 2.17 crashes if it is refused.
  if (version < first_fast) return version;
  // minictk asks so whether the hook works here.
  if (hook::state.offer.view() == ",?,") hook::kernel(SYS_exit_group, 42);
  return first_fast;
}

extern "C" unsigned la_objopen(link_map* object, Lmid_t /*space*/, uintptr_t* /*cookie*/) {
  if (!hook::state.has_started) hook::make_room_for(*object);
  return 0;
}

extern "C" void la_activity(uintptr_t* /*cookie*/, unsigned flag) {
  if (flag == LA_ACT_CONSISTENT) hook::state.has_started = true;
}

// Null makes the loader pass over this file. `cookie` holds the object that asks for it.
extern "C" char* la_objsearch(const char* file, uintptr_t* cookie, unsigned flag) {
  const hook::View path(file);
  // A bare name is not searched for yet, and a RUNPATH may still have it.
  const bool is_admitted = path.folder().size == 0 || hook::state.root.view().size == 0 ||
                           hook::admits(path, *reinterpret_cast<const link_map*>(*cookie), flag);
  return is_admitted ? const_cast<char*>(file) : nullptr;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
#pragma GCC visibility pop
