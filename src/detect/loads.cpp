#include "minictk/detect/loads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/base/error.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/detect/declared.hpp"
#include "minictk/detect/known_packages.hpp"
#include "minictk/detect/own_libraries.hpp"
#include "minictk/detect/sonames.hpp"

namespace minictk::detect {
namespace {

using cuda::Majors;
using cuda::Soname;

// One library that a file loads, and that is not among the files.
struct Want {
  const Binary* file = nullptr;
  // A program that tries several versions of it has one of each.
  std::vector<Soname> choices;
  // Those that have it, and that the file's other sonames allow.
  Majors majors;
  // Its package requires it, so it is taken though programs often do without.
  bool is_required = false;
};

// Programs look for these, and work without them.
bool is_large_and_optional(const std::string& stem) {
  return stem != "cudnn" &&
         (cuda::WantedProduct::parse(stem) || stem == "cufile" || stem == "cupti");
}

bool can_do_without(const Binary& file, const Soname& library) {
  const auto is_its_module = [&](const KnownPackage& package) {
    return package.has_optional_modules && package.has(file.path);
  };
  return !contains(file.elf.needed, library.text) ||
         (!file.is_named && std::ranges::any_of(known_packages(), is_its_module));
}

// The file to name as the user of a library: one whose name starts with the library's stem, or the
// package's first file if there is none.
const Binary* file_named_for(const std::string& stem, const std::vector<const Binary*>& files) {
  const auto found = std::ranges::find_if(
      files, [&](const Binary* file) { return file->path.name().starts_with(stem); });
  return found != files.end() ? *found : files.front();
}

// NVIDIA's libraries mention many others that they can do without.
bool is_loaded_by(const Soname& library, const std::string& stem) {
  const auto product = cuda::WantedProduct::parse(library.stem);
  const auto* component =
      product ? &product->product->component : cuda::find_component(library.stem);
  return stem == library.stem ||
         (stem != "cudart" && component != nullptr && contains(split(component->needs, " "), stem));
}

// As libbitsandbytes_cuda124.so and cuda_v12/libggml.so are: the program picks one of its kind.
std::set<const Binary*> among_several_builds(const std::vector<Binary>& all) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  // By their paths up to a number after "cuda", and the rest without its numbers.
  std::map<std::string, std::map<std::string, std::vector<const Binary*>>> kinds;
  for (const auto& file : all) {
    const std::string_view path = file.path.text();
    for (std::size_t at = 1; at < path.size(); ++at) {
      const auto start = path.substr(0, at);
      if (!is_digit(path[at]) ||
          !(start.ends_with("cuda") || start.ends_with("cu") || start.ends_with("cuda_v")))
        continue;
      std::string rest(path.substr(at));
      const std::string number(rest.begin(), std::ranges::find_if_not(rest, is_digit));
      std::erase_if(rest, is_digit);
      kinds[fmt::format("{}#{}", start, rest)][number].push_back(&file);
    }
  }
  std::set<const Binary*> found;
  for (const auto& [pattern, builds] : kinds) {
    for (const auto& [number, files] : builds) {
      if (builds.size() > 1) found.insert(files.begin(), files.end());
    }
  }
  return found;
}

class LoadWeigher {
 public:
  LoadWeigher(const Binaries& binaries, const LoadSettings& settings)
      : binaries_(binaries),
        settings_(settings),
        own_(binaries, settings.architecture),
        declared_(find_declared(binaries, settings.architecture)),
        alternatives_(among_several_builds(binaries.files)) {
    for (const auto& file : binaries.files) names_.insert(file.path.name());
  }

  Loads run() {
    refuse_other_machines();
    for (const auto& file : binaries_.files) {
      if (file.is_named || !Soname::parse(file.path.name())) examine(file);
    }
    for (const auto& package : known_packages()) examine_package(package);
    for (const auto* known : declared_.known) take_what_it_compiles_with(*known);
    for (const auto& [wheel, file, majors] : declared_.needs) take_declared(wheel, *file, majors);
    if (declared_.not_understood != nullptr)
      loads_.not_understood = place_of(*declared_.not_understood);

    loads_.suggested.merge(declared_.optional_stems);

    loads_.major = choose_major();
    for (const auto& want : wants_) take(want);
    loads_.present = own_.use_all_for(loads_.major);
    // A component is taken whole if any of its libraries is missing.
    for (const auto& [name, place] : loads_.needed)
      std::erase(loads_.present, cuda::component_stem(name));
    std::erase_if(loads_.suggested, [&](const auto& one) { return own_.has_wheel(one.first, {}); });
    loads_.folders = own_.folders_in_use();
    bound_by_own_nvjitlink();
    add_least_versions();
    return std::move(loads_);
  }

 private:
  std::string place_of(const Binary& file) const {
    auto path = file.path.text();
    if (const auto here = (settings_.current_folder / "").text();
        path.starts_with(here) && here.size() > 1)
      path.erase(0, here.size());
    return has_control_character(path) ? in_quotes(path) : path;
  }

  void refuse_other_machines() const {
    const auto& files = binaries_.files;
    const auto is_ours = [&](const Binary& one) {
      return one.elf.architecture == settings_.architecture;
    };
    const bool has_any = std::ranges::any_of(files, is_ours);
    for (const auto& file : files) {
      const auto& architecture = file.elf.architecture;
      if (is_ours(file) || (!file.is_named && (has_any || architecture.empty()))) continue;
      if (architecture.empty())
        throw Error(ErrorKind::request,
                    place_of(file) +
                        " is no 64-bit program or shared library for a machine that CUDA runs on",
                    "name what is finally linked, and not an object file");
      throw Error(ErrorKind::request,
                  fmt::format("{} is built for {}, not for {}", place_of(file), architecture,
                              settings_.architecture),
                  "pass --platform linux-" + replace_all(architecture, "x86_", ""));
    }
  }

  void note_what_is_no_component(const Binary& file) {
    loads_.uses_driver |= names_the_driver(file.elf);
    for (const auto& name : file.elf.needed) {
      if (names_.insert(name).second && cuda::find_outsider(name) != nullptr)
        loads_.outsiders.emplace(cuda::find_outsider(name)->name, place_of(file));
    }
  }

  // And then those of CUDA's libraries among the files that it loads.
  void examine(const Binary& file) {
    if (file.elf.architecture != settings_.architecture || !examined_.insert(&file).second) return;
    note_what_is_no_component(file);
    const auto as_library = file.is_named ? std::nullopt : Soname::parse(file.path.name());
    auto sonames = sonames_of(file.elf);
    std::erase_if(sonames, [&](const auto& entry) {
      const auto& first = entry.second.front();
      const bool is_only_mentioned = !contains(file.elf.needed, first.text);
      return contains(settings_.left_out, first.stem) ||
             (as_library && is_only_mentioned && !is_loaded_by(*as_library, first.stem));
    });

    auto of_file = as_library ? own_.majors_of(file) : Majors();
    for (const auto& [library, choices] : sonames) {
      of_file = of_file.shared_with(span_of(choices));
      const auto last = choices.front().last_line();
      if (last && contains(file.elf.needed, choices.front().text))
        of_file = of_file.shared_with({.newest = (*last)[0]});
    }
    for (auto& [library, choices] : sonames) {
      const auto majors = of_file.is_empty() ? span_of(choices) : of_file;
      load({&file, std::move(choices), majors});
    }
  }

  void examine_package(const KnownPackage& package) {
    std::vector<const Binary*> files;
    Majors majors;
    for (const auto& file : binaries_.files) {
      if (file.elf.architecture != settings_.architecture || !package.has(file.path)) continue;
      files.push_back(&file);
      for (const auto& [library, choices] : sonames_of(file.elf))
        majors = majors.shared_with(span_of(choices));
    }
    if (files.empty()) return;
    if (package.needs_headers) loads_.needs_headers = package.name;
    for (const auto& name : split(package.loads, " ")) {
      const auto soname = Soname::parse(name);
      if (!soname || contains(settings_.left_out, soname->stem)) continue;
      load({file_named_for(soname->stem, files), {*soname}, majors.is_empty() ? Majors() : majors});
    }
  }

  void take_declared(const WheelNeed& need, const Binary& file, const Majors& majors) {
    const bool is_for_another = settings_.named_major && !majors.is_one() && need.cuda_major &&
                                need.cuda_major != settings_.named_major;
    loads_.runs_a_tool |= need.stem == "nvcc" || need.stem == "nvvm";
    if (contains(settings_.left_out, need.stem) || is_for_another) return;

    // JAX and TensorFlow take ptxas and libdevice from that wheel.
    if (need.stem == "nvcc" || need.stem == "nvvm") {
      if (own_.has_wheel("nvcc", majors))
        has_own_ptxas_ = true;
      else
        loads_.needed.emplace("nvcc", place_of(file));
      return;
    }
    // Without an upper bound, the files' own sonames say which one.
    const auto cudnn =
        need.stem == "cudnn" && need.last_major &&
                need.last_major <= std::max(need.least.value_or(cuda::Version())[0], 9U)
            ? fmt::format(".{}", *need.last_major)
            : "";
    if (const auto soname = Soname::parse(fmt::format("lib{}.so{}", need.stem, cudnn));
        soname && cuda::is_of_use_in(Subset::run_only, need.stem))
      load({&file, {*soname}, majors, need.stem == "cupti" || need.stem == "nccl"});
  }

  void take_what_it_compiles_with(const KnownPackage& known) {
    if (known.needs_compiler) loads_.needs_compiler = known.name;
    loads_.runs_a_tool |= !known.compiles_with.empty();
    for (const auto& stem : split(known.compiles_with, " ")) {
      if (!contains(settings_.left_out, stem)) loads_.compiles_with.emplace(stem, known.name);
    }
  }

  void add_least_versions() {
    if (has_own_ptxas_) loads_.present.emplace_back("nvcc");
    for (const auto& [need, file, majors] : declared_.needs) {
      const auto& stem = need.stem;
      const auto is_it = [&](const auto& needed) {
        return cuda::component_stem(needed.first) == stem;
      };
      if (!need.least || need.cuda_major != loads_.major.value_or(majors.newest) ||
          contains(settings_.left_out, stem))
        continue;
      const auto bound = fmt::format("{}>={}", stem, need.least->label());
      if (std::ranges::none_of(loads_.needed, is_it) && !contains(settings_.versioned, stem)) {
        const auto own = own_.version_of_wheel(stem, majors);
        if (own && *own < *need.least)
          loads_.outdated_wheels.emplace(
              fmt::format("{}, and its wheel here is {}", bound, own->label()), place_of(*file));
        continue;
      }
      loads_.least_versions.emplace(bound, place_of(*file));
      // Only the versions of these follow CUDA's.
      if (contains({"cudart", "cupti", "nvcc", "nvjitlink", "nvrtc"}, need.stem))
        loads_.oldest_line = std::max(loads_.oldest_line, std::optional(need.least->line()));
    }
  }

  void load(Want want) {
    const auto& first = want.choices.front();
    if (const auto* present = own_.use(want.choices, want.majors)) {
      if (want.majors.is_one()) majors_in_use_.insert(want.majors.oldest);
      examine(*present);
    } else if (!want.is_required && is_large_and_optional(first.stem) &&
               can_do_without(*want.file, first)) {
      loads_.suggested.emplace(first.stem, place_of(*want.file));
    } else {
      wants_.push_back(std::move(want));
    }
  }

  Error clash(const Want& one, const Want& other) const {
    const auto describe = [&](const Want& want) {
      return fmt::format("{} needs {} of {}", place_of(*want.file), want.choices.front().text,
                         want.majors.text());
    };
    return {
        ErrorKind::request,
        fmt::format("one toolkit cannot serve both: {}, and {}", describe(one), describe(other)),
        "give --for one of them at a time, or choose with --cuda"};
  }

  Majors majors_meeting(const std::vector<const Want*>& wants) const {
    Majors allowed;
    for (const auto* want : wants) {
      allowed = allowed.shared_with(want->majors);
      if (!allowed.is_empty()) continue;
      const auto is_at_odds = [&](const Want* earlier) {
        return earlier->majors.shared_with(want->majors).is_empty();
      };
      throw clash(**std::ranges::find_if(wants, is_at_odds), *want);
    }
    return allowed;
  }

  std::optional<unsigned> choose_major() const {
    if (settings_.named_major) return settings_.named_major;
    std::vector<const Want*> all;
    std::vector<const Want*> firm;
    for (const auto& want : wants_) {
      all.push_back(&want);
      if (!alternatives_.contains(want.file)) firm.push_back(&want);
    }
    // Of several builds one is enough, but only something else can say which.
    const bool is_told = !firm.empty() || !majors_in_use_.empty();
    const auto allowed = majors_meeting(is_told ? firm : all);
    if (allowed.is_one()) return allowed.oldest;
    for (const auto major : majors_in_use_) {
      if (allowed.has(major)) return major;
    }
    if (settings_.preferred_major)
      return std::clamp(*settings_.preferred_major, allowed.oldest, allowed.newest);
    return allowed.newest == Majors().newest ? own_.newest_major_among(allowed) : allowed.newest;
  }

  void bound_by(const std::optional<cuda::Version>& line) {
    if (line) loads_.newest_line = std::min(*line, loads_.newest_line.value_or(*line));
  }

  // A library does not load beside an nvJitLink of an earlier minor release than its own.
  void bound_by_own_nvjitlink() {
    const auto loads_it = [](const auto& needed) {
      return contains({"cufft", "cusolver", "cusparse"}, needed.first);
    };
    if (!loads_.major || !contains(loads_.present, "nvjitlink") ||
        std::ranges::none_of(loads_.needed, loads_it))
      return;
    if (const auto own = own_.version_of_wheel("nvjitlink", Majors::only(*loads_.major)))
      bound_by(own->line());
  }

  void take(const Want& want) {
    const auto place = place_of(*want.file);
    const auto fits = [&](const Soname& one) {
      return !loads_.major || one.majors().shared_with(want.majors).has(*loads_.major);
    };
    // The newest of those that fit.
    const Soname* chosen = nullptr;
    for (const auto& choice : want.choices) {
      if (fits(choice) && (chosen == nullptr ||
                           number_after(choice.text, ".so.") > number_after(chosen->text, ".so.")))
        chosen = &choice;
    }
    if (chosen == nullptr) {
      if (alternatives_.contains(want.file)) return;
      // The named release has the last word, and gives what it has of that component.
      chosen = &want.choices.front();
      loads_.of_other_majors.emplace(chosen->text, place);
    } else {
      loads_.sonames.emplace(chosen->text, place);
      if (chosen->line() && want.choices.size() == 1) loads_.line = chosen->line();
      if (contains(want.file->elf.needed, chosen->text)) bound_by(chosen->last_line());
    }
    if (!contains(settings_.versioned, chosen->stem))
      add_needed(cuda::provider_with_release(chosen->text).value_or(chosen->stem), place);
  }

  void add_needed(const std::string& name, const std::string& place) {
    const auto stem = cuda::component_stem(name);
    loads_.suggested.erase(stem);
    for (const auto& [other, other_place] : loads_.needed) {
      if (cuda::component_stem(other) != stem || other == stem) continue;
      if (name == stem || name == other) return;
      throw Error(ErrorKind::request,
                  fmt::format("one toolkit cannot serve both: {} needs {}, and {} needs {}",
                              other_place, other, place, name),
                  "give --for one of them at a time, or choose with --with " + name);
    }
    if (name != stem) loads_.needed.erase(stem);
    loads_.needed.emplace(name, place);
  }

  const Binaries& binaries_;
  const LoadSettings& settings_;
  OwnLibraries own_;
  Declared declared_;
  std::set<const Binary*> alternatives_;
  // Those of the files, and those that have been looked up as outsiders.
  std::set<std::string> names_;

  bool has_own_ptxas_ = false;

  std::set<const Binary*> examined_;
  std::vector<Want> wants_;
  // The newest first.
  std::set<unsigned, std::greater<>> majors_in_use_;
  Loads loads_;
};

}  // namespace

Loads weigh_loads(const Binaries& binaries, const LoadSettings& settings) {
  return LoadWeigher(binaries, settings).run();
}

}  // namespace minictk::detect
