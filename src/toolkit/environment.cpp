#include "minictk/toolkit/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::toolkit {
namespace {

constexpr auto active_compiler = "MINICTK_ACTIVE_HOST_COMPILER";
// Lists the defaults that were set, each as `mark_of` gives it.
constexpr auto active_defaults = "MINICTK_ACTIVE_DEFAULTS";
constexpr auto active_wheels = "MINICTK_ACTIVE_WHEELS";
constexpr std::array compiler_variables = {"NVCC_CCBIN", "CUDAHOSTCXX"};
// Every folder that any activation puts on a search path.
constexpr std::array search_folders = {
    "bin",        "bin/x64",       "bin/arm64", "nvvm/bin", "nvvm/bin/x64", "nvvm/bin/arm64", "lib",
    "nvvm/lib64", "lib/pkgconfig", "runtime",   "stubs",    "linker/lib",   "host-include"};

// These come after a command's own -I and -isystem, so a project's copy of a header wins. CPATH
// would not.
constexpr std::array header_variables = {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};

// Git Bash hands a path back with other slashes, and perhaps another case.
std::string comparable(const std::string& path) {
  return os::is_windows ? lower_case(replace_all(path, "\\", "/")) : path;
}

Strings path_folders(const Activation& activation) {
  if (!activation.platform.is_windows()) return {"bin"};
  Strings folders;
  for (const std::string parent : {"bin", "nvvm/bin"}) {
    folders.push_back(parent);
    // The toolkit's DLLs moved there in CUDA 13, and cuDNN's at a release of its own.
    const auto dlls = fmt::format("{}/{}", parent, activation.platform.folder);
    if (activation.cuda[0] >= 13 || os::is_folder(activation.root / dlls)) folders.push_back(dlls);
  }
  return folders;
}

std::string spelt(const Path& path, const Activation& activation) {
  return activation.platform.is_windows() ? os::native(path) : path.text();
}

Export search_path(const std::string& name, const Strings& folders, const Activation& activation,
                   const os::Variables& current) {
  Export result{name, ""};
  Strings dropped;
  for (const auto& folder : folders) {
    result.prepended.push_back(
        folder.starts_with('/') ? folder : spelt(activation.root / folder, activation));
    dropped.push_back(comparable(result.prepended.back()));
  }
  if (const auto earlier = current.get(active_root); !earlier.empty()) {
    for (const auto* folder : search_folders)
      dropped.push_back(comparable((Path(earlier) / folder).text()));
  }
  if (name == "LD_LIBRARY_PATH")
    std::ranges::copy(current.list(active_wheels), std::back_inserter(dropped));
  auto entries = result.prepended;
  for (const auto& entry : current.list(name)) {
    if (!contains(dropped, comparable(entry))) entries.push_back(entry);
  }
  result.value = join(entries, os::list_separator);
  return result;
}

// `flags`, and then the folder as one word of that variable.
std::string with_folder(const std::string& flags, const std::string& folder,
                        std::string_view variable) {
  // nvcc splits a bare word at its commas.
  if (shell_word(folder) == folder && !contains(folder, ",")) return flags + folder;
  // nvcc knows only double quotes, and passes them on to a shell.
  auto quoted = '"' + replace_all(folder, "\\", "\\\\") + '"';
  if (variable != "NVCC_APPEND_FLAGS") return flags + quoted;
  // It escapes each ', which is right only outside the quotes. Backslashes before one go with it,
  // since nvcc takes no " after a backslash for a quote.
  for (auto at = quoted.find('\''); at != std::string::npos; at = quoted.find('\'', at + 3)) {
    quoted.insert(at + 1, 1, '"');
    quoted.insert(quoted.find_last_not_of('\\', at - 1) + 1, 1, '"');
  }
  return flags + quoted;
}

// Lets ld find what a shared library needs. nvcc, which is often given LDFLAGS, refuses -Wl.
std::string stub_flags(std::string_view variable, const std::string& root) {
  return with_folder("-Xlinker -rpath-link -Xlinker ", (Path(root) / link_stubs_folder).text(),
                     variable);
}

std::string own_library_flags(const std::string& root) {
  return with_folder("-L ", (Path(root) / "lib").text(), "NVCC_APPEND_FLAGS");
}

// All that an activation of that root may have put into the variable.
Strings link_flags_of(std::string_view variable, const std::string& root) {
  if (root.empty()) return {};
  return {stub_flags(variable, root), own_library_flags(root)};
}

constexpr std::string_view xla_flag = "--xla_gpu_cuda_data_dir=";

// XLA reads no other variable, and needs libdevice.
std::string xla_flags(const std::string& root) {
  return root.empty() ? "" : with_folder(std::string(xla_flag), root, "XLA_FLAGS");
}

// Puts `ours` before the user's flags, in place of those of an earlier activation.
void add_flags(Exports& exports, const std::string& name, const std::string& ours, Strings earlier,
               const os::Variables& current) {
  auto rest = current.get(name);
  earlier.push_back(ours);
  for (const auto& flags : earlier) {
    if (!flags.empty()) rest = trim(replace_all(rest, flags, ""));
  }
  if (!ours.empty())
    exports.push_back({name, std::string(trim(ours + " " + rest)), {ours}, true});
  else if (rest != trim(current.get(name)) && rest != current.get(name))
    exports.push_back({name, rest});
}

Strings loader_folders(const Activation& activation) {
  if (activation.platform.is_windows()) return {};
  auto folders = activation.own_library_folders;
  if (activation.ld_library_path) {
    folders.emplace_back(row_of(activation.subset).has_stubs ? runtime_folder : "lib");
    folders.emplace_back("nvvm/lib64");
  }
  if (activation.stubs) folders.emplace_back("stubs");
  return folders;
}

// nvcc cannot unquote this flag, so a path that needs quotes is left to PATH.
std::string ccbin_flag(const std::string& compiler) {
  if (compiler.empty() || os::is_windows) return "";
  return "-ccbin=" + (shell_word(compiler) == compiler ? compiler : std::string(name_of(compiler)));
}

// nvcc refuses a cl.exe that is named to it while a build tool has put another on PATH, so PATH
// alone names it. A fetched GCC is put there for builds that call plain g++ or ar.
bool is_found_on_path(const std::string& compiler) {
  return os::is_windows || name_of(folder_of(compiler)) == wrappers_folder;
}

Export program_path(const Activation& activation, const os::Variables& current) {
  auto others = current.list("PATH");
  if (const auto earlier = current.get(active_compiler);
      !earlier.empty() && is_found_on_path(earlier))
    std::erase_if(others, [&](const std::string& entry) {
      return comparable(entry) == folder_of(comparable(earlier));
    });
  auto variables = current;
  variables["PATH"] = join(others, os::list_separator);
  const bool is_leaving = activation.root.text().empty();
  auto path =
      search_path("PATH", is_leaving ? Strings() : path_folders(activation), activation, variables);
  const auto& compiler = activation.host_compiler;
  const bool is_named_otherwise =
      activation.is_users_compiler && cuda::reads_nvcc_ccbin(activation.cuda);
  if (compiler && is_found_on_path(compiler->text()) && !is_named_otherwise) {
    path.prepended.insert(path.prepended.begin(), os::native(compiler->parent()));
    path.value = join({path.prepended.front(), path.value}, os::list_separator);
  }
  return path;
}

bool is_users(const std::string& value, const os::Variables& variables) {
  return !value.empty() && value != variables.get(active_compiler);
}

void add_host_compiler(Exports& exports, const Activation& activation,
                       const os::Variables& current) {
  const auto compiler = activation.host_compiler ? os::native(*activation.host_compiler) : "";
  const auto earlier = current.get(active_compiler);
  if (compiler.empty() && earlier.empty()) return;
  add_flags(exports, "NVCC_PREPEND_FLAGS",
            cuda::reads_nvcc_ccbin(activation.cuda) ? "" : ccbin_flag(compiler),
            {ccbin_flag(earlier)}, current);
  const bool is_left_to_path = os::is_windows && !activation.is_users_compiler;
  for (const auto* name : compiler_variables) {
    if (is_users(current.get(name), current)) continue;
    if (!is_left_to_path)
      exports.push_back({name, compiler});
    else if (!current.get(name).empty())
      exports.push_back({name, ""});
  }
  exports.push_back({active_compiler, activation.is_users_compiler ? "" : compiler});
}

// With the value's hash, since the user may set the variable after the activation.
std::string mark_of(const std::string& name, const std::string& value) {
  return fmt::format("{}:{:x}", name, content_hash(value) & 0xffffffU);
}

void add_defaults(Exports& exports, const Activation& activation, const os::Variables& current) {
  for (const auto& [name, value] : current) {
    if (!value.empty() && users_value(name, current).empty() && !activation.defaults.contains(name))
      exports.push_back({name, ""});
  }
  Strings marks;
  for (const auto& [name, value] : activation.defaults) {
    if (!users_value(name, current).empty()) continue;
    exports.push_back({.name = name, .value = value, .is_default = true});
    marks.push_back(mark_of(name, value));
  }
  if (!marks.empty() || !current.get(active_defaults).empty())
    exports.push_back({active_defaults, join(marks, ",")});
}

void add_own_library_folders(Exports& exports, const Activation& activation,
                             const os::Variables& current) {
  if (!activation.own_library_folders.empty() || !current.get(active_wheels).empty())
    exports.push_back({active_wheels, join(activation.own_library_folders, os::list_separator)});
}

Exports exports_without_toolkit(const Activation& activation, const os::Variables& current) {
  if (activation.own_library_folders.empty()) return {};
  // A toolkit that is active stays so.
  auto kept = current;
  kept.erase(active_root);
  Exports exports{search_path("LD_LIBRARY_PATH", activation.own_library_folders, activation, kept)};
  add_own_library_folders(exports, activation, current);
  if (current.get(active_root).empty())
    exports.push_back({active_root, spelt(activation.root, activation)});
  return exports;
}

}  // namespace

Exports exports_for(const Activation& activation, const os::Variables& current) {
  if (activation.is_empty) return exports_without_toolkit(activation, current);
  const auto root = spelt(activation.root, activation);
  const auto versioned = fmt::format("CUDA_PATH_V{}_{}", activation.cuda[0], activation.cuda[1]);
  // Tools disagree on which of these wins, so all are set.
  Exports exports{{"CUDA_PATH", root},
                  {"CUDA_HOME", root},
                  {"CUDA_ROOT", root},
                  {"CUDAToolkit_ROOT", root},
                  {versioned, root}};
  for (const auto& [name, value] : current) {
    if (name.starts_with("CUDA_PATH_V") && name != versioned && !value.empty() &&
        value == current.get(active_root))
      exports.push_back({name, ""});
  }
  exports.push_back(program_path(activation, current));
  const bool is_linux = !activation.platform.is_windows();
  const auto add_if_changed = [&](const std::string& name, const Strings& folders) {
    auto list = search_path(name, folders, activation, current);
    if (!folders.empty() || split(list.value, os::list_separator) != current.list(name))
      exports.push_back(std::move(list));
  };
  add_if_changed("LD_LIBRARY_PATH", loader_folders(activation));
  const bool builds_on_linux = is_linux && row_of(activation.subset).is_for_builds;
  add_if_changed("PKG_CONFIG_PATH", builds_on_linux ? Strings{"lib/pkgconfig"} : Strings());
  add_if_changed("LIBRARY_PATH", builds_on_linux ? Strings{std::string(linker_folder)} : Strings());
  if (is_linux) exports.push_back({"CUDA_LIBRARY_PATH", root});
  for (const auto* name : header_variables)
    add_if_changed(name, builds_on_linux ? Strings{std::string(headers_folder)} : Strings());
  const bool has_stubs = is_linux && row_of(activation.subset).has_stubs;
  for (const auto* name : {"LDFLAGS", "NVCC_APPEND_FLAGS"}) {
    Strings flags;
    if (has_stubs) flags.push_back(stub_flags(name, root));
    if (activation.has_users_libraries && std::string_view(name) == "NVCC_APPEND_FLAGS")
      flags.push_back(own_library_flags(root));
    add_flags(exports, name, join(flags, " "), link_flags_of(name, current.get(active_root)),
              current);
  }
  // Of two such flags XLA takes the later, which is then the user's.
  add_flags(exports, "XLA_FLAGS", is_linux ? xla_flags(root) : "",
            {xla_flags(current.get(active_root))}, current);
  add_own_library_folders(exports, activation, current);
  add_host_compiler(exports, activation, current);
  add_defaults(exports, activation, current);
  exports.push_back({active_root, root});
  return exports;
}

Exports exports_to_leave(const os::Variables& current) {
  const auto root = current.get(active_root);
  if (root.empty()) return {};
  Exports exports;
  for (const auto& [name, value] : current) {
    if ((name.starts_with("CUDA") || name == active_root) && comparable(value) == comparable(root))
      exports.push_back({name, ""});
  }
  exports.push_back(program_path({}, current));
  for (const auto* name : {"LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH",
                           header_variables[0], header_variables[1]}) {
    auto list = search_path(name, {}, {}, current);
    if (list.value != current.get(name)) exports.push_back(std::move(list));
  }
  for (const auto* name : {"LDFLAGS", "NVCC_APPEND_FLAGS"})
    add_flags(exports, name, "", link_flags_of(name, root), current);
  add_flags(exports, "XLA_FLAGS", "", {xla_flags(root)}, current);
  if (!current.get(active_wheels).empty()) exports.push_back({active_wheels, ""});
  add_host_compiler(exports, {}, current);
  add_defaults(exports, {}, current);
  return exports;
}

os::Variables with_exports(const Exports& exports, os::Variables variables) {
  for (const auto& variable : exports) {
    if (variable.value.empty())
      variables.erase(variable.name);
    else
      variables[variable.name] = variable.value;
  }
  return variables;
}

os::Variables without_activation(const os::Variables& current) {
  return with_exports(exports_to_leave(current), current);
}

std::string users_value(const std::string& name, const os::Variables& variables) {
  const auto value = variables.get(name);
  return contains(split(variables.get(active_defaults), ","), mark_of(name, value)) ? "" : value;
}

cuda::NamedCompiler users_host_compiler(const os::Variables& variables, const cuda::Version& cuda) {
  // In nvcc's own order.
  for (const auto* name : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"}) {
    const auto program = cuda::ccbin_in(variables.get(name));
    const bool is_ours = "-ccbin=" + program == ccbin_flag(variables.get(active_compiler));
    if (!program.empty() && !is_ours) return {name, program, true};
  }
  for (const std::string name : compiler_variables) {
    if (is_users(variables.get(name), variables))
      return {name, variables.get(name), name == "NVCC_CCBIN" && cuda::reads_nvcc_ccbin(cuda)};
  }
  return {};
}

}  // namespace minictk::toolkit
