#include "minictk/detect/weigh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "minictk/cuda/names.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

constexpr std::string_view vendor_folders =
    "3rdparty deps extern external third-party third_party thirdparty vendor";
constexpr std::string_view example_folders =
    "benchmark benchmarks demo demos example examples sample samples test tests";

Strings folders_of(const std::string& path) { return split(lower_case(folder_of(path)), "/"); }

bool has_step(std::span<const std::string> steps, std::string_view names) {
  return std::ranges::any_of(steps, [&](const std::string& step) { return is_among(step, names); });
}

bool is_vendored_example(const std::string& path) {
  const auto steps = folders_of(path);
  const auto vendor = std::ranges::find_if(
      steps, [](const std::string& step) { return is_among(step, vendor_folders); });
  return has_step({vendor, steps.end()}, example_folders);
}

bool is_large(const std::string& stem) {
  return is_among(stem, "torch cublas cufft curand cusolver cusparse npp") ||
         cuda::WantedProduct::parse(stem);
}

bool is_python_project_file(std::string_view name) {
  return name == "setup.py" || name == "pyproject.toml";
}

// A list of Python packages in a subfolder belongs to a tool or an example.
bool is_installed_with_the_project(const ScannedFile& file) { return !contains(file.path, "/"); }

std::string place_of(const ScannedFile& file, std::size_t line) {
  if (line == 0) return file.path;
  return fmt::format("{}:{}", has_control_character(file.path) ? in_quotes(file.path) : file.path,
                     line);
}

// Which parts of a project its usual build leaves out.
class OptionalParts {
 public:
  OptionalParts(const std::vector<ScannedFile>& files, bool may_have_bindings) {
    bool is_python = false;
    bool has_build_file = false;
    for (const auto& file : files) {
      for (const auto& [name, may_be_on] : file.mentions.options) options_[name] |= may_be_on;
      if (contains(file.path, "/")) continue;
      is_python |= is_python_project_file(file.path);
      has_build_file |= file.language != Language::c && file.language != Language::pyproject &&
                        file.language != Language::requirements;
    }
    add_derived_options(files);
    has_bindings_ = may_have_bindings && has_build_file && !is_python;
    for (const auto& file : files) {
      const auto folder = file.path.substr(0, file.path.size() - name_of(file.path).size());
      for (const auto& [path, options] : file.mentions.subfolders) {
        const auto subfolder = replace_all(path + "/", "//", "/");
        folders_[folder + subfolder] |= !has_one_off(options);
      }
      if (has_bindings_ && is_python_project_file(name_of(file.path)) && folder != "src/")
        folders_.emplace(folder, false);
    }
  }

  bool has(const ScannedFile& file, const Mention& mention) const {
    if (mention.is_requirement && !is_installed_with_the_project(file)) return true;
    return mention.is_off || has_one_off(mention.options) || has(file);
  }

  bool has(const ScannedFile& file) const {
    const auto& path = file.path;
    for (auto slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      const auto folder = folders_.find(path.substr(0, slash + 1));
      if (folder != folders_.end() && !folder->second) return true;
    }
    const bool is_binding =
        path.starts_with("dev/") || has_step(folders_of(path), "binding bindings");
    return is_vendored_example(path) || (has_bindings_ && is_binding);
  }

 private:
  // One step is followed, and no chain. An option that the project itself may set is not off.
  void add_derived_options(const std::vector<ScannedFile>& files) {
    for (const auto& file : files) {
      for (const auto& derived : file.mentions.derived_options) {
        if (options_.contains(derived.name)) options_[derived.name] = true;
      }
    }
    std::map<std::string, bool> may_be_on;
    for (const auto& file : files) {
      for (const auto& [name, options] : file.mentions.derived_options)
        may_be_on[name] |= !has_one_off(options);
    }
    options_.merge(may_be_on);
  }

  bool has_one_off(const Strings& options) const {
    return std::ranges::any_of(options, [&](const std::string& name) {
      return options_.contains(name) && !options_.at(name);
    });
  }

  // Whether each may be on, and whether each is built.
  std::map<std::string, bool> options_;
  std::map<std::string, bool> folders_;
  bool has_bindings_ = false;
};

struct Placed {
  const ScannedFile& file;
  const Mention& mention;
  bool is_optional = false;

  bool is_in_a_source() const { return file.language == Language::c; }
};

class MentionWeigher {
 public:
  MentionWeigher(const std::vector<ScannedFile>& files, bool may_have_bindings)
      : optional_(files, may_have_bindings) {
    for (const auto& file : files) {
      has_cuda_sources_ |= file.path.ends_with(".cu");
      for (const auto& mention : file.mentions.components)
        mentions_.push_back({file, mention, optional_.has(file, mention)});
    }
    for (const auto& one : mentions_) {
      const bool is_linked = !one.is_in_a_source() && !one.mention.is_requirement;
      if (is_linked && !one.mention.is_for_torch)
        is_really_linked_[one.mention.stem] |= !is_doubtful(one);
    }
    for (const auto& file : files) {
      add_own_products(file);
      add_toolchain(file);
    }
  }

  bool is_all_optional() const { return std::ranges::all_of(mentions_, &Placed::is_optional); }

  Detection weigh() {
    found_.uses_torch = std::ranges::any_of(mentions_, [&](const Placed& one) {
      return one.mention.stem == "torch" && is_needed(one);
    });
    for (const auto& one : mentions_) add(one);
    add_majors_of_sonames();
    add_removed_names();
    found_.needed.erase("torch");
    keep_newest_releases(found_.needed);
    std::erase_if(found_.suggested, [&](const auto& one) {
      const auto is_it = [&](const auto& needed) {
        return cuda::component_stem(needed.first) == cuda::component_stem(one.first);
      };
      return std::ranges::any_of(found_.needed, is_it) ||
             (one.first == "torch" && found_.uses_torch);
    });
    return std::move(found_);
  }

 private:
  // An optional torch hides behind conditions that cannot be read. In setup.py they test for a GPU.
  static bool is_doubtful(const Placed& one) {
    const bool is_torch = one.mention.stem == "torch" && one.file.language != Language::python;
    return one.is_optional || (is_torch && one.mention.is_conditional);
  }

  // A library of a product's name may only wrap it, and then includes a header that the project
  // lacks.
  void add_own_products(const ScannedFile& file) {
    if (auto stem = product_of_template(name_of(file.path)); !stem.empty() && !optional_.has(file))
      own_products_.insert(std::move(stem));
    for (const auto& built : file.mentions.built_products) {
      const auto includes_it = [&](const Placed& one) {
        return one.mention.stem == built.stem && !one.mention.header.empty();
      };
      if (!optional_.has(file, built) && std::ranges::none_of(mentions_, includes_it))
        own_products_.insert(built.stem);
    }
  }

  bool is_needed(const Placed& one) const {
    const auto& stem = one.mention.stem;
    if (stem.starts_with("nsight")) return false;
    // No build fails for want of what an optional Python package loads.
    if (one.is_optional && one.mention.is_requirement) return false;
    if (!is_large(stem)) return true;
    if (is_doubtful(one) || (one.mention.is_conditional && cuda::WantedProduct::parse(stem)))
      return false;
    // Beside kernels of its own, a requirements file is for the project's scripts.
    if (name_of(one.file.path).starts_with("requirements")) return !has_cuda_sources_;
    // cuRAND's functions for kernels lie in its headers, and need no link.
    if (one.mention.header.starts_with("curand_")) return true;
    // The build then compiles that source only where it links the library.
    const auto linked = is_really_linked_.find(stem);
    return !one.is_in_a_source() || linked == is_really_linked_.end() || linked->second;
  }

  void add(const Placed& one) {
    const auto& mention = one.mention;
    const auto place = place_of(one.file, mention.line);
    if (const auto* outsider = cuda::find_outsider(mention.stem)) {
      if (!one.is_optional)
        found_.outsiders.emplace(outsider->marks.substr(0, outsider->marks.find(' ')), place);
      return;
    }
    // Whoever uses OpenCL, or builds a deviceQuery, does not mean NVIDIA's.
    if (!mention.removed_name.empty() || is_among(mention.stem, "opencl demo_suite") ||
        (mention.is_for_torch && !found_.uses_torch))
      return;
    if (own_products_.contains(mention.stem.substr(0, mention.stem.find('@')))) return;
    if (mention.is_requirement && !is_installed_with_the_project(one.file)) return;
    const bool is_taken = is_needed(one);
    (is_taken ? found_.needed : found_.suggested).emplace(mention.stem, place);
    if (is_taken && !mention.static_library.empty() && !mention.is_conditional)
      found_.static_libraries.emplace(mention.stem, StaticLibrary{mention.static_library, place});
  }

  bool may_choose_the_release(const ScannedFile& file) const {
    const auto steps = folders_of(file.path);
    return !optional_.has(file) && !has_step(steps, vendor_folders) &&
           !has_step(steps, example_folders);
  }

  // A library of which the program tries several sonames leaves the major open.
  void add_majors_of_sonames() {
    constexpr unsigned oldest_fetched = 11;
    std::map<std::string, std::map<unsigned, std::string>> last_majors;
    for (const auto& one : mentions_) {
      const auto soname = cuda::Soname::parse(one.mention.soname);
      if (soname && !one.mention.is_conditional && may_choose_the_release(one.file))
        last_majors[soname->stem].emplace(soname->majors().newest,
                                          place_of(one.file, one.mention.line));
    }
    for (const auto& [stem, places] : last_majors) {
      const auto& [major, place] = *places.begin();
      if (places.size() == 1 && major >= oldest_fetched && major != cuda::Majors().newest)
        found_.majors.emplace(std::to_string(major), place);
    }
  }

  // Not those that the project defines itself, for the releases that lack them.
  void add_removed_names() {
    for (const auto& one : mentions_) {
      const auto& name = one.mention.removed_name;
      if (!name.empty() && may_choose_the_release(one.file))
        found_.removed_names.emplace(name, place_of(one.file, one.mention.line));
    }
    for (const auto& one : mentions_) {
      if (one.mention.is_off) found_.removed_names.erase(one.mention.removed_name);
    }
  }

  // A program that tries libcudnn.so.9 and then libcudnn.so.8 needs one of them.
  static void keep_newest_releases(Places& needed) {
    for (auto one = needed.begin(); one != needed.end();) {
      const auto next = std::next(one);
      const bool is_outdone =
          next != needed.end() &&
          next->first.starts_with(one->first.substr(0, one->first.find('@')) + "@");
      one = is_outdone ? needed.erase(one) : next;
    }
  }

  void add_toolchain(const ScannedFile& file) {
    using Kind = ToolchainMention::Kind;
    const auto& mentions = file.mentions;
    found_.has_old_cmake_file |= mentions.is_too_old_for_cmake_4();
    // A vendored library's choice is the build's too.
    found_.cmake_may_ask_the_gpu |=
        std::ranges::count(mentions.toolchain, Kind::native_for_cmake, &ToolchainMention::kind) > 0;
    if (mentions.toolchain.empty() && !mentions.cuda_major && !mentions.least_cmake) return;
    if (!may_choose_the_release(file)) return;
    if (name_of(file.path) == "CMakeLists.txt" && mentions.least_cmake > least_cmake_) {
      least_cmake_ = mentions.least_cmake;
      found_.most_demanding_cmake_project = folder_of(file.path);
    }
    const bool is_of_use = file.language == Language::cargo || is_installed_with_the_project(file);
    if (mentions.cuda_major && is_of_use)
      found_.majors.emplace(std::to_string(*mentions.cuda_major), file.path);
    for (const auto& mention : mentions.toolchain) {
      const auto place = place_of(file, mention.line);
      if (mention.kind == Kind::architecture) found_.architectures.emplace(mention.text, place);
      if (mention.kind == Kind::fixed_root && file.language != Language::make)
        found_.fixed_roots.emplace(mention.text, place);
      if (mention.kind == Kind::any_root && file.language == Language::make)
        found_.makefiles.insert(file.path);
      if (mention.kind == Kind::native_architecture && found_.native_architecture.empty())
        found_.native_architecture = place;
    }
  }

  OptionalParts optional_;
  std::vector<Placed> mentions_;
  // For each library that a build file names, whether the usual build links it.
  std::map<std::string, bool> is_really_linked_;
  // A fetched copy of one would hide the project's header.
  std::set<std::string> own_products_;
  bool has_cuda_sources_ = false;
  std::optional<cuda::Version> least_cmake_;
  Detection found_;
};

}  // namespace

Detection weigh(const std::vector<ScannedFile>& files) {
  MentionWeigher weigher(files, true);
  // A binding that is the only use of CUDA is what the user has come to build.
  return weigher.is_all_optional() ? MentionWeigher(files, false).weigh() : weigher.weigh();
}

}  // namespace minictk::detect
