#include "minictk/detect/binaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "minictk/base/digest.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/detect/fingerprint.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::detect {
namespace {

using FileType = os::FileInfo::Type;

constexpr char in_full = '=';

// Opening every file of a Python environment would cost more than reading its libraries does. A
// file's mode has no say, so that a remembered scan still holds after chmod.
bool may_be_a_binary(const std::string& name, const os::FileInfo& found) {
  static const auto others = [] {
    const auto endings = split(
        "a c cc cmake cpp css csv cu cubin cuh cxx d dat gif go gz h hh hpp htm html inc inl jinja "
        "jpg js json "
        "log map mat md mo npy npz o pb pc pem png proto ptx pxd py pyc pyi pyx rlib rmeta rs rst "
        "sh svg "
        "tcc toml ts ttf txt typed xml yaml yml zip",
        " ");
    return std::set<std::string, std::less<>>(endings.begin(), endings.end());
  }();
  const auto dot = name.rfind('.');
  return found.type == FileType::file &&
         (dot == std::string::npos || !others.contains(std::string_view(name).substr(dot + 1)));
}

// A toolkit's libraries are not the program's own: they are what is being chosen.
bool is_minictks(const Strings& names) {
  return contains(names, ".minictk") || contains(names, "store-v1");
}

bool lies_in_a_toolkit(const Path& folder) {
  for (auto above = folder; above.parent() != above; above = above.parent()) {
    if (os::is_visible(above / ".minictk")) return true;
  }
  return false;
}

Error no_binary(const Path& path) {
  const auto start = os::read_file(path, 2).value_or("").substr(0, 2);
  const auto name = in_quotes(os::native(path));
  if (start == "MZ")
    return {ErrorKind::request, name + " is a Windows program, which --for cannot read",
            "name its libraries instead, as in --run-only -c cublas,cudnn"};
  if (start == "PK")
    return {ErrorKind::request, name + " is a wheel or another zip file",
            "install or unpack it, and give --for that environment or folder"};
  return {ErrorKind::request, name + " is no program or shared library",
          "for a script, give --for its Python environment, such as .venv"};
}

std::optional<Elf> read_elf_file(const Path& path) {
  const auto file = os::File::open(path);
  return read_elf([&](std::uint64_t at, std::span<char> buffer) { return file.read(at, buffer); },
                  file.size());
}

class BinaryScanner {
 public:
  BinaryScanner(const Binaries& earlier, unsigned threads) : earlier_(earlier), threads_(threads) {}

  void add(const Path& named) {
    const auto meant = what_is_meant_by(named);
    const auto real = os::real_path(meant);
    if (!real)
      throw Error(ErrorKind::request,
                  "--for names " + in_quotes(os::native(named)) + ", which is not there",
                  "name a program, a shared library, a folder or a Python environment");
    note_fingerprint(named);
    if (os::is_folder(*real))
      walk_once(*real);
    else
      add_named_file(*real);
  }

  Binaries finish() {
    while (!to_read_.empty()) {
      const auto first_new = found_.files.size();
      read_all(std::exchange(to_read_, {}));
      for (auto i = first_new; i < found_.files.size(); ++i) {
        positions_[found_.files[i].path.text()] = i;
        to_follow_.push_back(i);
      }
      for (; !to_follow_.empty(); to_follow_.pop_front())
        queue_its_libraries(found_.files[to_follow_.front()]);
    }
    if (found_.files.empty() && for_windows_) throw no_binary(*for_windows_);
    for (auto& file : found_.files) file.is_named = named_.contains(file.path.text());
    std::ranges::sort(found_.files, {},
                      [](const Binary& one) -> const std::string& { return one.path.text(); });
    std::ranges::sort(found_.wheels);
    std::ranges::sort(found_.packages, {}, &InstalledPackage::name);
    std::ranges::sort(found_.unread);
    return std::move(found_);
  }

 private:
  // False if it was noted before.
  bool note_fingerprint(const Path& path) {
    return found_.fingerprints.emplace(path.text(), fingerprint_of(path)).second;
  }

  void note_unread(const Path& path, const Error& error) {
    found_.unread.push_back(fmt::format("{}: {}", in_quotes(os::native(path)), error.what()));
  }

  void queue(const Path& file) {
    note_fingerprint(file);
    // minictk itself has sonames among its strings.
    if (file.name() == "minictk" || file.name().starts_with("minictk-linux-")) return;
    if (queued_.insert(file.text()).second) to_read_.push_back(file);
  }

  void add_named_file(const Path& file) {
    if (os::info_behind(file).value_or(os::FileInfo()).type != FileType::file)
      throw Error(ErrorKind::request, in_quotes(os::native(file)) + " is no file and no folder",
                  "name a program, a shared library, a folder or a Python environment");
    if (!os::read_file(file, 4).value_or("").starts_with("\177ELF")) throw no_binary(file);
    named_.insert(file.text());
    queue(file);
  }

  bool is_walked(const Path& path) const {
    for (auto folder = os::real_path(path).value_or(path);; folder = folder.parent()) {
      if (roots_.contains(folder.text())) return true;
      if (folder == folder.parent()) return false;
    }
  }

  void walk_once(const Path& real) {
    if (is_walked(real)) return;
    roots_.insert(real.text());
    walk(real, 0);
  }

  // One that leads upwards would bring in all that lies around.
  void follow_folder_link(const Path& link) {
    const auto real = os::real_path(link);
    if (real && !os::is_within(link.parent(), *real) && !lies_in_a_toolkit(*real)) walk_once(*real);
  }

  void walk(const Path& folder, std::size_t depth) {
    os::Cancellation().check();
    note_fingerprint(folder);
    try {
      if (depth > limits::path_depth) throw os::Denied("it lies too deep", "");
      const auto names = os::list_folder(folder);
      if (depth > 0 && is_minictks(names)) return;
      files_seen_ += names.size();
      if (files_seen_ > limits::scanned_files)
        throw Error(ErrorKind::request, "--for has found more than 2,000,000 files",
                    "name the program or the environment itself");
      for (const auto& name : names) visit(folder / name, name, depth);
    } catch (const os::Denied& error) {
      note_unread(folder, error);
    }
  }

  void visit(const Path& path, const std::string& name, std::size_t depth) {
    if (name == "__pycache__" || name == ".git" || name == "stubs") return;
    if (name.starts_with("nvidia_") && name.ends_with(".dist-info"))
      found_.wheels.push_back(name.substr(0, name.rfind('.')));
    if (name.ends_with(".dist-info")) {
      if (auto package = read_installed_package(path)) {
        found_.packages.push_back(std::move(*package));
        note_fingerprint(path / "METADATA");
        note_fingerprint(path / "RECORD");
      }
      // pip gives another version another folder.
      return;
    }
    found_.has_framework |= name == "libtorch_cuda.so" || name == "jax_plugins";
    // pip carries a few .exe files on every system.
    if (name.ends_with(".dll") || name.ends_with(".pyd") || (depth == 0 && name.ends_with(".exe")))
      for_windows_ = path;
    const auto own = os::info(path).value_or(os::FileInfo());
    const bool is_link = own.type == FileType::link;
    const auto found = is_link ? os::info_behind(path).value_or(own) : own;
    if (is_link) note_fingerprint(path);
    if (may_be_a_binary(name, found)) queue(path);
    if (found.type != FileType::folder) return;
    if (is_link)
      follow_folder_link(path);
    else
      walk(path, depth + 1);
  }

  const Binary* unchanged(const Path& file) const {
    const auto fingerprint = found_.fingerprints.at(file.text());
    const auto was = earlier_.fingerprints.find(file.text());
    if (fingerprint == 0 || was == earlier_.fingerprints.end() || was->second != fingerprint)
      return nullptr;
    const auto found = std::ranges::lower_bound(
        earlier_.files, file.text(), {},
        [](const Binary& one) -> const std::string& { return one.path.text(); });
    return found != earlier_.files.end() && found->path == file ? &*found : nullptr;
  }

  void read_all(const std::vector<Path>& files) {
    std::vector<std::optional<Elf>> results(files.size());
    std::vector<std::optional<Error>> errors(files.size());
    for_each_parallel(files.size(), threads_, [&](std::size_t i) {
      try {
        const auto* earlier = unchanged(files[i]);
        results[i] = earlier != nullptr ? earlier->elf : read_elf_file(files[i]);
      } catch (const Error& error) {
        errors[i] = error;
      }
    });
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (const auto& error = errors[i])
        fail_or_note(files[i], *error);
      else if (auto& elf = results[i])
        found_.files.push_back({files[i], std::move(*elf)});
    }
  }

  void fail_or_note(const Path& file, const Error& error) {
    if (named_.contains(file.text()))
      throw Error(error.kind(),
                  fmt::format("cannot read {}: {}", in_quotes(os::native(file)), error.what()),
                  "build or download it again");
    note_unread(file, error);
  }

  // With $ORIGIN filled in. One that was written in full begins with a mark.
  static Strings folders_of(const Binary& binary) {
    Strings origins{binary.path.parent().text()};
    // For a program, the loader follows a link before it fills in $ORIGIN.
    const auto real = binary.elf.search_path.empty() ? std::nullopt : os::real_path(binary.path);
    if (real && *real != binary.path) origins.push_back(real->parent().text());
    Strings folders;
    for (const auto& written : binary.elf.search_path) {
      for (const auto& origin : origins) {
        const auto text = replace_all(replace_all(written, "${ORIGIN}", origin), "$ORIGIN", origin);
        if (!text.starts_with('/')) continue;
        const auto marked = text == written ? in_full + text : text;
        // Each system has its own $LIB.
        for (const auto& lib :
             contains(text, "$LIB")
                 ? Strings{"lib/" + binary.elf.architecture + "-linux-gnu", "lib64", "lib"}
                 : Strings{""})
          folders.push_back(replace_all(marked, "$LIB", lib));
      }
    }
    return folders;
  }

  void queue_its_libraries(const Binary& binary) {
    if (binary.elf.needed.empty() && binary.elf.named.empty()) return;
    auto ways = inherited_[binary.path.text()];
    if (ways.empty()) ways.emplace_back();
    for (auto& inherited : ways) queue_libraries_of(binary, std::move(inherited));
  }

  void queue_libraries_of(const Binary& binary, Strings passed_on) {
    const auto& elf = binary.elf;
    auto folders = folders_of(binary);
    if (elf.is_path_inherited) {
      std::erase_if(passed_on,
                    [&](const std::string& folder) { return contains(folders, folder); });
      passed_on.insert(passed_on.begin(), folders.begin(), folders.end());
    }
    // A RUNPATH keeps the loader from every RPATH.
    if (elf.is_path_inherited || elf.search_path.empty()) folders = passed_on;
    // Its launcher usually names the folder in which it lies.
    folders.push_back(binary.path.parent().text());
    for (const auto* names : {&elf.needed, &elf.named}) {
      for (const auto& name : *names) {
        if (const auto file = find_library(name, folders, elf.architecture))
          pass_on(passed_on, *file);
      }
    }
  }

  // Several programs may load one library, each with an RPATH of its own.
  void pass_on(const Strings& folders, const Path& library) {
    auto& ways = inherited_[library.text()];
    constexpr std::size_t most_ways = 8;
    if (ways.size() == most_ways || std::ranges::count(ways, folders) > 0) return;
    ways.push_back(folders);
    queue(library);
    if (const auto read = positions_.find(library.text());
        read != positions_.end() && !folders.empty())
      to_follow_.push_back(read->second);
  }

  // The first. A folder that is named in full belongs to this machine, and is not shipped with the
  // program. The program's own libraries there still count, but CUDA's do not.
  std::optional<Path> find_library(const std::string& name, const Strings& folders,
                                   const std::string& architecture) {
    const auto is_file = [](const Path& path) {
      return os::info_behind(path).value_or(os::FileInfo()).type == FileType::file;
    };
    const bool is_cudas = cuda::Soname::parse(name_of(name)).has_value();
    if (name.starts_with('/'))
      return !is_cudas && is_file(Path(name)) ? std::optional(Path(name)) : std::nullopt;
    for (const auto& text : folders) {
      const bool is_machines = text.starts_with(in_full);
      if (is_machines && is_cudas) continue;
      const auto& folder = resolved(text.substr(is_machines ? 1 : 0));
      if (names_in(folder).contains(name) && is_file(folder / name) &&
          !is_for_another_machine(start_of(folder / name), architecture))
        return folder / name;
    }
    return std::nullopt;
  }

  const std::string& start_of(const Path& file) {
    const auto [known, is_new] = starts_.try_emplace(file.text(), 64, '\0');
    if (!is_new) return known->second;
    note_fingerprint(file);
    try {
      known->second.resize(os::File::open(file).read(0, known->second));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading all of it will say so.
    }
    return known->second;
  }

  // ".." goes up from where a link leads.
  const Path& resolved(const std::string& folder) {
    const auto [known, is_new] = resolved_.try_emplace(folder, os::absolute(folder));
    if (is_new && contains(folder, "/.."))
      known->second = os::real_path(Path(folder)).value_or(known->second);
    return known->second;
  }

  // Empty where its files do not count.
  const std::set<std::string>& names_in(const Path& folder) {
    const auto [listed, is_new] = searched_.try_emplace(folder.text());
    if (!is_new || searched_.size() > limits::members) return listed->second;
    try {
      note_fingerprint(folder);
      if (folder.name() == "stubs" || lies_in_a_toolkit(folder)) return listed->second;
      for (auto& name : os::list_folder(folder)) listed->second.insert(std::move(name));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nor can the loader search it.
    }
    return listed->second;
  }

  const Binaries& earlier_;
  unsigned threads_;
  Binaries found_;
  std::set<std::string> roots_;
  // The folders that each file has from the RPATH of those that load it.
  std::map<std::string, std::vector<Strings>> inherited_;
  // Of each file that has been read, and of those whose libraries are still to be sought.
  std::map<std::string, std::size_t> positions_;
  std::deque<std::size_t> to_follow_;
  std::map<std::string, Path> resolved_;
  std::map<std::string, std::string> starts_;
  std::set<std::string> named_;
  std::set<std::string> queued_;
  std::vector<Path> to_read_;
  std::map<std::string, std::set<std::string>> searched_;
  std::size_t files_seen_ = 0;
  std::optional<Path> for_windows_;
};

}  // namespace

Path what_is_meant_by(const Path& path) {
  const auto environment = path.parent().parent();
  const bool is_its_python =
      path.name().starts_with("python") && path.parent().name() == "bin" &&
      (os::is_visible(environment / "pyvenv.cfg") || os::is_visible(environment / "conda-meta"));
  return is_its_python ? environment : path;
}

Binaries scan_binaries(const std::vector<Path>& paths, const Binaries& earlier, unsigned threads) {
  BinaryScanner scanner(earlier, threads);
  for (const auto& path : paths) scanner.add(path);
  return scanner.finish();
}

}  // namespace minictk::detect
