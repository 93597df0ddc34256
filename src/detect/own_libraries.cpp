#include "minictk/detect/own_libraries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"

namespace minictk::detect {
namespace {

// As nvidia/cublas/lib/libcublas.so.12 does.
bool lies_in_a_wheel(const Binary& file) {
  return file.path.parent().parent().parent().name() == "nvidia";
}

// Lower is better. A conda environment has each library under targets/ too, apart from all its
// others, which would shadow the system's.
int rank_of(const Binary& file) {
  if (contains(file.path.text(), "/torch/lib/")) return 0;
  if (lies_in_a_wheel(file)) return 1;
  return contains(file.path.text(), "/targets/") ? 2 : 3;
}

const WheelNeed* wheel_among(const std::vector<WheelNeed>& wheels, const std::string& stem,
                             const cuda::Majors& majors) {
  for (const auto& wheel : wheels) {
    if (wheel.stem == stem && majors.has(wheel.cuda_major.value_or(majors.oldest))) return &wheel;
  }
  return nullptr;
}

}  // namespace

OwnLibraries::OwnLibraries(const Binaries& binaries, const std::string& architecture)
    : binaries_(binaries) {
  for (const auto& file : binaries.files) {
    const auto soname = cuda::Soname::parse(file.path.name());

    // The loader gives these characters a meaning in its search path.
    const bool can_be_found = folder_of(file.path.text()).find_first_of(":;$") == std::string::npos;
    if (soname && can_be_found && file.elf.architecture == architecture && file.elf.is_library)
      libraries_.push_back({&file, *soname});
  }
  for (const auto& record : binaries.wheels) {
    if (auto wheel = need_of(replace_all(record, "-", "=="))) wheels_.push_back(std::move(*wheel));
  }
  std::ranges::stable_sort(libraries_, {}, [](const Library& one) { return rank_of(*one.file); });
}

cuda::Majors OwnLibraries::majors_of(const Binary& library) const {
  const auto soname = cuda::Soname::parse(library.path.name());
  if (!soname) return {};
  const auto by_name = soname->majors();
  if (!lies_in_a_wheel(library)) return by_name;
  if (const auto shared = number_after(library.path.parent().parent().name(), "cu");
      shared && by_name.has(*shared))
    return cuda::Majors::only(*shared);
  std::set<unsigned> installed;
  for (const auto& wheel : wheels_) {
    if (wheel.stem != soname->stem || !wheel.cuda_major) continue;
    const auto major = *wheel.cuda_major;
    // From CUDA 13 on, only a product's wheel has a folder of its own.
    if (by_name.has(major) && (major < 13 || cuda::WantedProduct::parse(wheel.stem)))
      installed.insert(major);
  }
  return installed.size() == 1 ? cuda::Majors::only(*installed.begin()) : by_name;
}

std::optional<unsigned> OwnLibraries::newest_major_among(const cuda::Majors& allowed) const {
  std::optional<unsigned> newest;
  for (const auto& library : libraries_) {
    const auto majors = majors_of(*library.file);
    if (majors.is_one() && allowed.has(majors.oldest))
      newest = std::max(newest.value_or(0), majors.oldest);
  }
  return newest;
}

bool OwnLibraries::has_wheel(const std::string& stem, const cuda::Majors& majors) const {
  return wheel_among(wheels_, stem, majors) != nullptr;
}

std::optional<cuda::Version> OwnLibraries::version_of_wheel(const std::string& stem,
                                                            const cuda::Majors& majors) const {
  const auto* wheel = wheel_among(wheels_, stem, majors);
  return wheel != nullptr ? wheel->least : std::nullopt;
}

bool OwnLibraries::serves(const Library& library, const cuda::Majors& majors) const {
  const auto own = binaries_.has_framework ? library.soname.majors() : majors_of(*library.file);
  return !own.shared_with(majors).is_empty();
}

const Binary* OwnLibraries::use(const std::vector<cuda::Soname>& choices,
                                const cuda::Majors& majors) {
  auto question = fmt::format("{} {}", majors.oldest, majors.newest);
  for (const auto& choice : choices) question.append(" ").append(choice.text);
  const auto [answer, is_new] = answers_.try_emplace(question);
  if (is_new) answer->second = first_among(choices, majors);
  if (answer->second != nullptr) in_use_.insert(answer->second);
  return answer->second;
}

const Binary* OwnLibraries::first_among(const std::vector<cuda::Soname>& choices,
                                        const cuda::Majors& majors) const {
  for (const auto& library : libraries_) {
    // Wheels have no name without a version, and programs that try one know the other too.
    const auto is_it = [&](const cuda::Soname& wanted) {
      return wanted.has_version()
                 ? wanted.text == library.soname.text
                 : lower_case(wanted.library()) == lower_case(library.soname.library());
    };
    if (std::ranges::any_of(choices, is_it) && serves(library, majors)) return library.file;
  }
  return nullptr;
}

Strings OwnLibraries::use_all_for(const std::optional<unsigned>& major) {
  Strings stems;
  for (const auto& library : libraries_) {
    const auto& stem = library.soname.stem;
    const bool is_the_main_one =
        lower_case(library.soname.library()) == "lib" + stem && library.soname.has_version();
    if (!is_the_main_one || contains(stems, stem) ||
        !serves(library, major ? cuda::Majors::only(*major) : cuda::Majors()))
      continue;
    stems.push_back(stem);
    in_use_.insert(library.file);
  }
  return stems;
}

Strings OwnLibraries::folders_in_use() const {
  Strings folders;
  for (const auto& library : libraries_) {
    const auto folder = library.file->path.parent().text();
    const bool is_frameworks = binaries_.has_framework && lies_in_a_wheel(*library.file);
    if ((is_frameworks || in_use_.contains(library.file)) && !contains(folders, folder))
      folders.push_back(folder);
  }
  return folders;
}

}  // namespace minictk::detect
