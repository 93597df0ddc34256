#include "minictk/select/other_cuda.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::select {
namespace {

using cuda::InstalledCuda;

bool is_list_for_the_loader(const std::string& name) { return name == "LD_LIBRARY_PATH"; }

bool is_list_for_builds(const std::string& name) {
  static const auto names = split(
      "PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH INCLUDE LIBRARY_PATH LIB LD_RUN_PATH "
      "PKG_CONFIG_PATH "
      "CMAKE_PREFIX_PATH CMAKE_INCLUDE_PATH CMAKE_LIBRARY_PATH CMAKE_PROGRAM_PATH "
      "PKG_CONFIG_LIBDIR",
      " ");
  return contains(names, name) || (os::is_windows && name == "Path");
}

bool holds_flags(const std::string& name) {
  return name.ends_with("FLAGS") || name.ends_with("CMAKE_ARGS") || name.ends_with("LIBS") ||
         contains({"CC", "CXX", "INCLUDES"}, name);
}

// Modules and build tools have dozens of such names. CUDA_PATH_V12_4 says which release it means.
bool names_a_toolkit(const std::string& name) {
  const auto lower = lower_case(name);
  if (lower.starts_with("cuda_path_v") || lower.starts_with("minictk_")) return false;
  return contains(lower, "cuda") || contains(lower, "nvcc") ||
         contains({"cccl_dir", "cub_dir", "thrust_dir"}, lower);
}

class Cleaner {
 public:
  Cleaner(const toolkit::Toolkit& toolkit, const cuda::FindCuda& find)
      : toolkit_(toolkit), find_(find) {}

  WithoutOtherCuda run(const os::Variables& own) {
    const bool builds = toolkit_.tree.is_for_builds();
    for (const auto& [name, value] : own) {
      if (is_list_for_the_loader(name) || (builds && is_list_for_builds(name)))
        clean_list(name, own.list(name));
      else if (name == "LD_PRELOAD")
        clean_preloaded(value);
      else if (builds && (holds_flags(name) || names_a_toolkit(name)))
        rewrite(name, value);
    }
    result_.is_crowded |= builds && (other_at("/usr/local") || other_at("/usr"));
    return std::move(result_);
  }

 private:
  std::optional<InstalledCuda> other_at(const std::string& path) const {
    return other_cuda_at(path, toolkit_, find_);
  }

  // A cuDNN or NCCL for this major is the user's choice.
  bool has_something_else(const InstalledCuda& other) const {
    return other.is_shared || (other.has_products && other.release[0] == toolkit_.tree.version[0]);
  }

  void clean_list(const std::string& name, const Strings& entries) {
    const bool is_path = lower_case(name) == "path";
    for (const auto& entry : entries) {
      // A toolkit's programs lie in a bin folder, and each look costs ten system calls.
      if (is_path && !os::is_windows && !contains(entry, "/bin")) continue;
      const auto other = other_at(entry);
      if (!other) continue;
      const bool stays = is_path ? other->is_shared : has_something_else(*other);
      if (!stays || name == "CPATH") result_.left_out[name].push_back(entry);
      if (!stays || is_path || is_list_for_the_loader(name)) continue;
      result_.shared.push_back(entry);
      if (name == "CPATH") result_.later_headers.push_back(entry);
      result_.is_crowded = true;
    }
  }

  // A profiler's or a product's library may stay, since the toolkit has none of that name.
  void clean_preloaded(const std::string& value) {
    auto files = split(value, " :");
    const auto is_anothers = [&](const std::string& file) {
      const auto soname = cuda::Soname::parse(name_of(file));
      return soname && !cuda::WantedProduct::parse(soname->stem) && other_at(file);
    };
    if (std::erase_if(files, is_anothers) > 0) result_.rewritten["LD_PRELOAD"] = join(files, ":");
  }

  std::string in_toolkit(const std::string& path, const InstalledCuda& other) const {
    return toolkit_.root.text() + path.substr(other.root.size());
  }

  // These beat every other variable, so they may name only what is known to be of this release.
  std::optional<std::string> in_place_of_unknown(const std::string& name,
                                                 const std::string& value) const {
    if (!is_absolute(value) || value.starts_with(toolkit_.root.text()) || find_(value))
      return std::nullopt;
    if (name == "CUDA_TOOLKIT_ROOT_DIR") return toolkit_.root.text();
    const bool is_nvcc =
        name_of(value) == "nvcc" && !contains(value, "ccache") && toolkit_.tree.has("nvcc");
    return is_nvcc ? std::optional((toolkit_.root / "bin/nvcc").text()) : std::nullopt;
  }

  void rewrite(const std::string& name, const std::string& value) {
    if (const auto ours = in_place_of_unknown(name, value)) {
      result_.rewritten[name] = *ours;
      return;
    }
    if (const auto other = holds_flags(name) ? std::nullopt : other_at(value)) {
      if (!other->is_shared || cuda::is_name_of_a_root(name) || name_of(value) == "nvcc")
        result_.rewritten[name] = in_toolkit(value, *other);
      return;
    }
    auto text = value;
    std::size_t at = 0;
    for (const auto& word : split(value, os::is_windows ? " \t;" : " \t;:")) {
      at = text.find(word, at);
      const auto mended = rewritten_word(name, word, value);
      text.replace(at, word.size(), mended);
      at += mended.size();
    }
    if (text != value) result_.rewritten[name] = text;
  }

  std::string rewritten_word(const std::string& name, const std::string& word,
                             const std::string& value) {
    const auto path = path_in(word);
    const auto other = other_at(path);
    if (!other) return word;
    if (!has_something_else(*other) || name_of(path) == "nvcc") {
      const auto ours = in_toolkit(path, *other);
      return replace_all(word, path, contains(ours, " ") ? '"' + ours + '"' : ours);
    }
    result_.is_crowded = true;
    if (!holds_flags(name) || !puts_headers_first(path, {value})) return word;
    result_.findings.push_back(
        {.name = "other-headers",
         .advice = {fmt::format(
                        "{} names {}, where the headers of {} would come before this toolkit's",
                        name, path, other->title()),
                    fmt::format("move that folder from {} to CPATH, or use --cuda {}", name,
                                other->release.label())},
         .fails_the_build = true,
         .is_mismatch = true});
    return word;
  }

  const toolkit::Toolkit& toolkit_;
  const cuda::FindCuda& find_;
  WithoutOtherCuda result_;
};

}  // namespace

std::optional<cuda::InstalledCuda> other_cuda_at(const std::string& path,
                                                 const toolkit::Toolkit& toolkit,
                                                 const cuda::FindCuda& find) {
  auto found = path.empty() ? std::nullopt : find(path);
  return found && found->is_other_than(toolkit.tree.version) ? found : std::nullopt;
}

WithoutOtherCuda without_other_cuda(const os::Variables& own, const toolkit::Toolkit& toolkit,
                                    const cuda::FindCuda& find) {
  return Cleaner(toolkit, find).run(own);
}

bool is_search_list(const std::string& name) {
  return is_list_for_the_loader(name) || is_list_for_builds(name);
}

Strings cuda_components_linked_by(const Strings& words) {
  Strings stems;
  for (const auto& word : words) {
    const bool is_the_drivers = contains({"-lcuda", "-lnvidia-ml", "-lOpenCL"}, word);
    if (const auto stem =
            word.starts_with("-l") && !is_the_drivers ? cuda::provider_of(word) : std::nullopt)
      stems.push_back(*stem);
  }
  return stems;
}

bool puts_headers_first(const std::string& path, const Strings& words) {
  if (path != "/usr/include" && path != "/usr/local/include") return path.ends_with("include");
  // A compiler ignores an -I of its own folders, but -isystem moves one to the front.
  const auto flags = join(words, " ") + " ";
  return contains(flags, "-isystem " + path + " ") || contains(flags, "-isystem" + path + " ");
}

std::string path_in(const std::string& word) {
  const auto start = word.find('/');
  if (start == std::string::npos) return "";
  const auto before = word.substr(0, start);
  const bool follows_option =
      before.ends_with("-I") || before.ends_with("-L") || before.ends_with("-isystem");
  const bool begins_there =
      before.empty() || follows_option || contains("=,\"'", before.substr(start - 1));
  return begins_there ? word.substr(start, word.find_first_of(",\"'", start) - start) : "";
}

}  // namespace minictk::select
