#include "minictk/toolkit/compiler_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "minictk/base/error.hpp"

namespace minictk::toolkit {
namespace {

// Without ld, which only works with the options that the scripts give it.
constexpr std::array binary_tools = {"ar",      "as",      "gcc-ar", "gcc-nm",  "gcc-ranlib", "nm",
                                     "objcopy", "objdump", "ranlib", "readelf", "strip"};

constexpr std::string_view wrapper_body = R"(root=${self%/*}/..
libc=bare libstdcxx=static libgomp=static
for folder in @FOLDERS@; do
  [ -d "$folder" ] || continue
  LIBRARY_PATH=${LIBRARY_PATH:+$LIBRARY_PATH:}$folder
  if [ -e "$folder/crt1.o" ] && [ -e /usr/include/stdio.h ]; then libc=system; fi
  if [ -e "$folder/libstdc++.so.6" ]; then libstdcxx=system; fi
  if [ -e "$folder/libgomp.so.1" ]; then libgomp=system; fi
done
export LIBRARY_PATH
case $libstdcxx in
  system) set -- -L"$root/link/libstdc++" "$@" ;;
  *) set -- -L"$root/link/libstdc++-static" "$@" ;;
esac
# The static libgomp cannot be part of a shared library.
case $libgomp:" $* " in
  system:*) set -- -L"$root/link/libgomp" "$@" ;;
  *" -shared "*) set -- -L"$root/link/libgomp-elsewhere" "$@" ;;
esac
case $libc in
  system) set -- --sysroot=/ "$@" ;;
  *) set -- -idirafter /usr/include "$@" ;;
esac
exec "$root/bin/@PROGRAM@" -specs="$root/link/$libc.specs" -idirafter /usr/include/@MULTIARCH@ "$@"
)";

// These are specs and not options, since `gcc -v` would take a linker's option for an order to
// link. Before glibc 2.34, threads and dlopen lie outside libc, and today's builds forget that.
std::string specs_text(const std::string& link_options) {
  return fmt::format(
      "*link:\n+ {}\n\n*lib:\n+ --push-state --as-needed -lpthread -ldl -lrt --pop-state\n\n",
      link_options);
}

// From GCC 13 on, the header leaves it to the library to set up std::cout. The machine's may be
// older.
std::string with_own_streams(const std::string& iostream) {
  return replace_all(iostream, "#if !(_GLIBCXX_USE_INIT_PRIORITY_ATTRIBUTE",
                     "#if 1 || !(_GLIBCXX_USE_INIT_PRIORITY_ATTRIBUTE");
}

class CompilerPlanner {
 public:
  explicit CompilerPlanner(const cuda::Platform& platform)
      : processor_(platform.name == "linux-64" ? "x86_64" : "aarch64") {}

  void add_files(const store::Entry& entry, const ReadFile& read) {
    for (const auto& member : entry.members) {
      plan_.mtime = std::max(plan_.mtime, member.mtime);
      const auto source = entry.files() / member.path;
      if (member.is_file() && name_of(member.path) == "iostream")
        add(text_item(member.path, with_own_streams(read(source)), member.mtime));
      else
        add({member, member.is_file() ? std::optional(source) : std::nullopt});
      if (member.is_file() && name_of(member.path) == "cc1plus") plan_.probes.push_back(member);
    }
  }

  TreePlan finish() {
    add_wrappers();
    add_files_for_the_linker();
    Members members{{.path = std::string(records_folder)}};
    for (auto& [path, item] : items_) {
      members.push_back(item.member);
      plan_.items.push_back(std::move(item));
    }
    if (const auto conflict = find_conflict(members))
      throw Error(ErrorKind::untrusted, "the compiler's packages are refused: " + *conflict);
    return std::move(plan_);
  }

 private:
  void add(Item item) {
    const auto path = item.member.path;
    items_.insert_or_assign(path, std::move(item));
  }

  std::string program(std::string_view name) const {
    return fmt::format("{}-conda-linux-gnu-{}", processor_, name);
  }
  std::string multiarch() const { return processor_ + "-linux-gnu"; }
  // Debian's, and then Red Hat's.
  Strings system_folders() const {
    return {"/usr/lib/" + multiarch(), "/lib/" + multiarch(), "/usr/lib64", "/lib64"};
  }

  void add_wrappers() {
    auto body = replace_all(wrapper_body, "@FOLDERS@", join(system_folders(), " "));
    body = replace_all(body, "@MULTIARCH@", multiarch());
    for (const std::string name : {"gcc", "cc", "g++", "c++"}) {
      const auto script =
          replace_all(body, "@PROGRAM@", program(contains(name, "++") ? "g++" : "gcc"));
      auto wrapper = text_item(fmt::format("{}/{}", wrappers_folder, name),
                               std::string(script_that_finds_itself) + script, plan_.mtime);
      wrapper.member.type = Member::Type::program;
      add(std::move(wrapper));
    }
    for (const auto* tool : binary_tools) {
      if (items_.contains("bin/" + program(tool)))
        add(link_item(fmt::format("{}/{}", wrappers_folder, tool), "../bin/" + program(tool)));
    }
  }

  void add_libstdcxx_for_others() {
    const auto is_it = [](const auto& item) {
      return item.first.ends_with("/libstdc++.a") && item.second.member.is_file();
    };
    const auto found = std::ranges::find_if(items_, is_it);
    if (found == items_.end()) return;
    const auto archive = found->first;
    add(link_item("link/libstdc++-static/libstdc++.a", "../../" + archive));
    add(link_item(fmt::format("{}/libstdc++-newer.a", libstdcxx_for_others),
                  "../../../" + archive));
    add(text_item(fmt::format("{}/libstdc++.so", libstdcxx_for_others),
                  "GROUP ( libstdc++.so.6 -l:libstdc++-newer.a )\n", plan_.mtime));
    add(link_item(fmt::format("{}64", libstdcxx_for_others), "lib"));
  }

  void add_files_for_the_linker() {
    const auto add_text = [&](const char* path, std::string text) {
      add(text_item(path, std::move(text), plan_.mtime));
    };
    const auto finds_libraries = "-rpath-link " + join(system_folders(), ":");
    add_text("link/system.specs", specs_text(finds_libraries));
    // The machine's libraries need symbols of its own glibc, which conda's older one lacks.
    add_text("link/bare.specs", specs_text("--allow-shlib-undefined " + finds_libraries));
    add_text("link/libstdc++/libstdc++.so", "GROUP ( libstdc++.so.6 -l:libstdc++.a )\n");
    add_libstdcxx_for_others();
    // The machine's gfortran keeps these names in a folder of its own.
    add_text("link/libstdc++/libgfortran.so", "INPUT ( libgfortran.so.5 )\n");
    add_text("link/libstdc++/libquadmath.so", "INPUT ( libquadmath.so.0 )\n");
    add_text("link/libgomp/libgomp.so", "INPUT ( libgomp.so.1 )\n");
    if (items_.contains("lib/libgomp.so.1.0.0"))
      add(link_item("link/libgomp-elsewhere/libgomp.so", "../../lib/libgomp.so.1.0.0"));
  }

  std::string processor_;
  std::map<std::string, Item> items_;
  TreePlan plan_;
};

}  // namespace

TreePlan plan_compiler(const cuda::Tree& tree, const store::Entry& entry, const ReadFile& read) {
  CompilerPlanner planner(tree.platform);
  planner.add_files(entry, read);
  return planner.finish();
}

}  // namespace minictk::toolkit
