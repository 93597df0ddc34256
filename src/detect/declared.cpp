#include "minictk/detect/declared.hpp"

#include <algorithm>
#include <set>

#include "minictk/cuda/products.hpp"
#include "minictk/detect/sonames.hpp"

namespace minictk::detect {
namespace {

using cuda::Majors;
using cuda::Soname;

// As "cublas" of $ORIGIN/../nvidia/cublas/lib, or "cu13".
Strings wheel_folders_of(const Elf& elf) {
  Strings names;
  for (const auto& folder : elf.search_path) {
    const auto steps = split(folder, "/");
    if (steps.size() > 2 && steps[steps.size() - 3] == "nvidia")
      names.push_back(steps[steps.size() - 2]);
  }
  return names;
}

// Up to CUDA 12 each library has a folder. From 13 on they share one, and only products keep
// theirs.
Majors majors_of_wheel_folders(const Strings& folders) {
  Majors majors;
  for (const auto& folder : folders) {
    if (const auto major = number_after(folder, "cu")) return Majors::only(*major);
    if (!cuda::WantedProduct::parse(folder)) majors = {11, 12};
  }
  return majors;
}

class DeclarationReader {
 public:
  DeclarationReader(const Binaries& binaries, const std::string& architecture)
      : binaries_(binaries), architecture_(architecture) {}

  Declared run() {
    for (const auto& package : binaries_.packages) examine_records(package);
    for (const auto& file : binaries_.files) examine_runpath(file);
    return std::move(found_);
  }

 private:
  // A build for the CPU alone may require the same wheels under an extra.
  void examine_records(const InstalledPackage& package) {
    const Binary* user = nullptr;
    Majors majors;
    for (const auto& path : package.libraries) {
      const auto file = std::ranges::lower_bound(
          binaries_.files, path, {},
          [](const Binary& one) -> const std::string& { return one.path.text(); });
      if (file == binaries_.files.end() || file->path.text() != path ||
          file->elf.architecture != architecture_)
        continue;
      explained_.insert(&*file);
      const auto sonames = sonames_of(file->elf);
      for (const auto& [library, choices] : sonames) majors = majors.shared_with(span_of(choices));
      if (user == nullptr &&
          (names_the_driver(file->elf) || !sonames.empty() || !wheel_folders_of(file->elf).empty()))
        user = &*file;
    }
    for (const auto& known : known_packages()) {
      if (known.distribution == package.name) found_.known.push_back(&known);
      // Its row says which of them it can do without.
      if (user != nullptr && known.has(user->path)) return;
    }
    if (user != nullptr) take_requirements(package, *user, majors.is_empty() ? Majors() : majors);
    for (const auto& requirement : package.libraries.empty() ? package.requirements : Strings()) {
      if (const auto need = need_of(requirement))
        found_.optional_stems.emplace(need->stem, package.name);
    }
  }

  void take_requirements(const InstalledPackage& package, const Binary& user,
                         const Majors& of_files) {
    std::vector<WheelNeed> needs;
    std::set<unsigned> majors;
    for (const auto& requirement : package.requirements) {
      const auto need = need_of(requirement);
      if (!need || !of_files.has(need->cuda_major.value_or(of_files.oldest))) continue;
      needs.push_back(*need);
      if (need->cuda_major) majors.insert(*need->cuda_major);
    }
    // It may have an extra for each major.
    const auto span = majors.empty() ? of_files : Majors{*majors.begin(), *majors.rbegin()};
    for (const auto& need : needs) found_.needs.push_back({need, &user, span});
  }

  // For a file that no record explains.
  void examine_runpath(const Binary& file) {
    if (explained_.contains(&file) || file.elf.architecture != architecture_ ||
        Soname::parse(file.path.name()) || !names_the_driver(file.elf))
      return;
    if (!sonames_of(file.elf).empty()) return;
    const auto folders = wheel_folders_of(file.elf);
    const auto earlier = found_.needs.size();
    for (const auto& folder : folders) {
      if (const auto need = need_of("nvidia-" + replace_all(folder, "_", "-")))
        found_.needs.push_back({*need, &file, majors_of_wheel_folders(folders)});
    }
    if (found_.needs.size() == earlier && contains(file.path.name(), ".so"))
      found_.not_understood = &file;
  }

  const Binaries& binaries_;
  const std::string& architecture_;
  // Of the packages that are understood.
  std::set<const Binary*> explained_;
  Declared found_;
};

}  // namespace

Declared find_declared(const Binaries& binaries, const std::string& architecture) {
  return DeclarationReader(binaries, architecture).run();
}

}  // namespace minictk::detect
