#include "minictk/toolkit/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::toolkit {
namespace {

std::string spelt(const Path& path, const Activation& activation) {
  return activation.platform.is_windows() ? os::native(path) : path.text();
}

// `flags`, and then the folder as one word of that variable.
std::string with_folder(const std::string& flags, const std::string& folder,
                        std::string_view variable) {
  // nvcc splits a bare word at its commas.
  if (shell_word(folder) == folder && !contains(folder, ",")) return flags + folder;
  // nvcc knows only double quotes, and passes them on to a shell.
  auto quoted = '"' + replace_all(folder, "\\", "\\\\") + '"';
  if (!variable.starts_with("NVCC_")) return flags + quoted;
  // It escapes each ', which is right only outside the quotes. Backslashes before one go with it,
  // since nvcc takes no " after a backslash for a quote.
  for (auto at = quoted.find('\''); at != std::string::npos; at = quoted.find('\'', at + 3)) {
    quoted.insert(at + 1, 1, '"');
    quoted.insert(quoted.find_last_not_of('\\', at - 1) + 1, 1, '"');
  }
  return flags + quoted;
}

bool is_linux(const Activation& activation) { return !activation.platform.is_windows(); }

Strings the_root(const Activation& activation) { return {spelt(activation.root, activation)}; }

Strings the_root_on_linux(const Activation& activation) {
  return is_linux(activation) ? the_root(activation) : Strings();
}

Strings the_root_as_home(const Activation& activation) {
  return activation.is_home ? the_root(activation) : Strings();
}

Strings the_root_for_jax(const Activation& activation) {
  return activation.is_named_to_xla ? the_root(activation) : Strings();
}

Strings for_builds(const Activation& activation, std::string_view folder) {
  if (!is_linux(activation) || !row_of(activation.subset).is_for_builds) return {};
  return {(activation.root / folder).text()};
}

Strings pkg_config_folders(const Activation& activation) {
  return for_builds(activation, "lib/pkgconfig");
}
Strings with_guards(Strings folders, const Activation& activation, std::string_view kind) {
  if (activation.guards) folders.push_back((*activation.guards / kind).text());
  return folders;
}

Strings linker_folders(const Activation& activation) {
  return with_guards(for_builds(activation, linker_folder), activation, "lib");
}
Strings library_path(const Activation& activation) {
  auto folders = linker_folders(activation);
  folders.insert(folders.end(), activation.libstdcxx_folders.begin(),
                 activation.libstdcxx_folders.end());
  return folders;
}

Strings header_folders(const Activation& activation) {
  auto folders = with_guards(for_builds(activation, headers_folder), activation, "include");
  folders.insert(folders.end(), activation.later_headers.begin(), activation.later_headers.end());
  return folders;
}

Strings cmake_prefixes(const Activation& activation) {
  return activation.is_crowded ? the_root(activation) : Strings();
}

// CMake gives the linker a library's whole path.
Strings cmake_library_folders(const Activation& activation) {
  return with_guards({}, activation, "lib");
}

// nvcc refuses a cl.exe that is named to it while a build tool has put another on PATH, so PATH
// alone names it. A fetched GCC is put there for builds that call plain g++ or ar.
bool is_compiler_put_on_path(const Activation& activation) {
  const auto& compiler = activation.host_compiler;
  if (!compiler || (activation.is_users_compiler && cuda::reads_nvcc_ccbin(activation.cuda)))
    return false;
  return os::is_windows || compiler->parent().name() == wrappers_folder;
}

Strings program_folders(const Activation& activation) {
  Strings folders;
  if (activation.host_compiler && is_compiler_put_on_path(activation))
    folders.push_back(os::native(activation.host_compiler->parent()));
  const auto add = [&](const std::string& folder) {
    folders.push_back(spelt(activation.root / folder, activation));
  };
  if (!activation.is_empty && is_linux(activation)) add("bin");
  folders.insert(folders.end(), activation.tool_folders.begin(), activation.tool_folders.end());
  if (activation.is_empty || is_linux(activation)) return folders;
  for (const std::string parent : {"bin", "nvvm/bin"}) {
    add(parent);
    // The toolkit's DLLs moved there in CUDA 13, and cuDNN's at a release of its own.
    const auto dlls = fmt::format("{}/{}", parent, activation.platform.folder);
    if (activation.cuda[0] >= 13 || os::is_folder(activation.root / dlls)) add(dlls);
  }
  return folders;
}

Strings loader_folders(const Activation& activation) {
  if (!is_linux(activation)) return {};
  auto folders = activation.own_library_folders;
  if (activation.driver) folders.insert(folders.begin(), activation.driver->text());
  const auto add = [&](std::string_view folder) {
    folders.push_back((activation.root / folder).text());
  };
  if (activation.ld_library_path && !activation.is_empty) {
    add(row_of(activation.subset).has_stubs ? runtime_folder : "lib");
    add("nvvm/lib64");
  }
  if (activation.stubs) add("stubs");
  return folders;
}

// Lets ld find what a shared library needs. nvcc, which is often given LDFLAGS, refuses -Wl.
Strings stub_flags(const Activation& activation, std::string_view variable) {
  if (!is_linux(activation) || !row_of(activation.subset).has_stubs) return {};
  return {with_folder("-Xlinker -rpath-link -Xlinker ",
                      (activation.root / link_stubs_folder).text(), variable)};
}

Strings first_library_flags(const Activation& activation, std::string_view variable) {
  auto flags = activation.is_crowded ? linker_folders(activation) : Strings();
  for (auto& flag : flags) flag = with_folder("-L", flag, variable);
  return flags;
}

Strings linker_flags(const Activation& activation) {
  auto flags = first_library_flags(activation, "LDFLAGS");
  std::ranges::move(stub_flags(activation, "LDFLAGS"), std::back_inserter(flags));
  return flags;
}

// nvcc cannot unquote this flag, so a path that needs quotes is left to PATH.
std::string ccbin_flag(const Path& compiler) {
  return "-ccbin=" +
         (shell_word(compiler.text()) == compiler.text() ? compiler.text() : compiler.name());
}

Strings last_nvcc_flags(const Activation& activation) {
  auto flags = stub_flags(activation, "NVCC_APPEND_FLAGS");
  if (activation.forced_compiler) flags.push_back(ccbin_flag(*activation.forced_compiler));
  if (activation.has_users_libraries)
    flags.push_back(with_folder("-L ", (activation.root / "lib").text(), "NVCC_APPEND_FLAGS"));
  return flags;
}

// XLA reads no other variable, and needs libdevice. Of two such flags it takes the later.
Strings xla_flags(const Activation& activation) {
  if (!is_linux(activation) || !activation.is_named_to_xla) return {};
  return {with_folder("--xla_gpu_cuda_data_dir=", activation.root.text(), "XLA_FLAGS")};
}

Strings first_nvcc_flags(const Activation& activation) {
  auto flags = first_library_flags(activation, "NVCC_PREPEND_FLAGS");
  const auto& compiler = activation.host_compiler;
  if (!compiler || os::is_windows || cuda::reads_nvcc_ccbin(activation.cuda)) return flags;
  flags.insert(flags.begin(), ccbin_flag(*compiler));
  return flags;
}

Strings named_compiler(const Activation& activation) {
  const bool is_left_to_path = os::is_windows && !activation.is_users_compiler;
  if (!activation.host_compiler || is_left_to_path) return {};
  return {os::native(*activation.host_compiler)};
}

Strings auditors(const Activation& activation) {
  return activation.hook ? Strings{activation.hook->text()} : Strings();
}

// Under any auditor, glibc's cleanup for valgrind frees what was never allocated.
Strings valgrind_flags(const Activation& activation) {
  return activation.hook ? Strings{"--run-libc-freeres=no"} : Strings();
}

struct Row {
  // With {} for the release, as 12_9.
  std::string_view name;
  Merge merge;
  Strings (*parts)(const Activation&);
  // For a list of folders: every one that any toolkit puts there, from its root.
  std::string_view any_folders = {};
};

constexpr auto rows = std::to_array<Row>({
    // Tools disagree on which of these wins, so all are set.
    {"CUDA_PATH", Merge::replaced, the_root_as_home},
    {"CUDA_HOME", Merge::replaced, the_root_as_home},
    {"CUDA_ROOT", Merge::replaced, the_root_for_jax},
    {"CUDAToolkit_ROOT", Merge::replaced, the_root},
    {"CUDA_PATH_V{}", Merge::replaced, the_root},
    {"PATH", Merge::after_folders, program_folders,
     "bin bin/x64 bin/arm64 nvvm/bin nvvm/bin/x64 nvvm/bin/arm64"},
    {"LD_LIBRARY_PATH", Merge::after_folders, loader_folders, "lib runtime nvvm/lib64 stubs"},
    {"LD_AUDIT", Merge::after_folders, auditors},
    {"VALGRIND_OPTS", Merge::after_flags, valgrind_flags},
    {"PKG_CONFIG_PATH", Merge::after_folders, pkg_config_folders, "lib/pkgconfig"},
    {"LIBRARY_PATH", Merge::after_folders, library_path, linker_folder},
    {"CUDA_LIBRARY_PATH", Merge::kept, the_root_on_linux},
    // These come after a command's own -I and -isystem, so a project's copy of a header wins.
    // CPATH would not.
    {"C_INCLUDE_PATH", Merge::after_folders, header_folders, headers_folder},
    {"CPLUS_INCLUDE_PATH", Merge::after_folders, header_folders, headers_folder},
    {"CMAKE_PREFIX_PATH", Merge::after_folders, cmake_prefixes},
    {"CMAKE_LIBRARY_PATH", Merge::after_folders, cmake_library_folders},
    {"LDFLAGS", Merge::after_flags, linker_flags},
    {"NVCC_APPEND_FLAGS", Merge::after_flags, last_nvcc_flags},
    {"XLA_FLAGS", Merge::after_flags, xla_flags},
    {"NVCC_PREPEND_FLAGS", Merge::after_flags, first_nvcc_flags},
    {"NVCC_CCBIN", Merge::kept, named_compiler},
    {"CUDAHOSTCXX", Merge::kept, named_compiler},
});

}  // namespace

std::vector<Variable> variables_of(const Activation& activation) {
  if (activation.is_empty) {
    std::vector<Variable> variables{
        {"LD_LIBRARY_PATH", Merge::after_folders, loader_folders(activation)},
        {"PATH", Merge::after_folders, program_folders(activation)}};
    for (const auto& [name, value] : activation.defaults)
      variables.push_back({name, Merge::kept, {value}});
    return variables;
  }

  const auto release = fmt::format("{}_{}", activation.cuda[0], activation.cuda[1]);
  std::vector<Variable> variables;
  // First, since a row may put flags before one of them. A row that sets it has the last word.
  for (const auto& entry : activation.overrides) {
    const auto& name = entry.first;
    const auto sets_it = [&](const Row& row) {
      return row.name == name && row.merge == Merge::replaced;
    };
    if (std::ranges::none_of(rows, sets_it))
      variables.push_back({name, Merge::replaced, {entry.second}});
  }
  for (const auto& row : rows)
    variables.push_back({replace_all(row.name, "{}", release), row.merge, row.parts(activation)});
  for (const auto& [name, value] : activation.defaults)
    variables.push_back({name, Merge::kept, {value}});
  for (const auto& [name, entries] : activation.left_out) {
    auto list = std::ranges::find(variables, lower_case(name),
                                  [](const Variable& one) { return lower_case(one.name); });
    if (list == variables.end()) list = variables.insert(list, {name, Merge::after_folders, {}});
    list->left_out = entries;
  }
  return variables;
}

std::vector<Variable> lists_of_any_toolkit_at(const Path& root) {
  const Activation with_every_flag{.root = root,
                                   .cuda = {},
                                   .platform = cuda::Platform::parse("linux-64"),
                                   .subset = Subset::link_only,
                                   .has_users_libraries = true};
  std::vector<Variable> lists;
  for (const auto& row : rows) {
    if (row.merge == Merge::after_flags)
      lists.push_back({std::string(row.name), row.merge, row.parts(with_every_flag)});
    if (row.merge != Merge::after_folders) continue;
    auto& list = lists.emplace_back(Variable{std::string(row.name), row.merge, {}});
    for (const auto& folder : split(row.any_folders, " "))
      list.parts.push_back((root / folder).text());
  }
  return lists;
}

}  // namespace minictk::toolkit
