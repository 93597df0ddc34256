#include "minictk/detect/binaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/base/digest.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::detect {
namespace {

using FileType = os::FileInfo::Type;

// Opening every file of a Python environment would cost more than reading its libraries does.
bool may_be_a_binary(const std::string& name, const os::FileInfo& found) {
  const bool looks_like_one = name.ends_with(".so") || contains(name, ".so.") ||
                              name.ends_with(".node") || !contains(name, ".");
  const bool is_source = name.ends_with(".py") || name.ends_with(".h");
  return found.type == FileType::file && (looks_like_one || (found.executable && !is_source));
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
      for (auto i = first_new; i < found_.files.size(); ++i) queue_its_libraries(found_.files[i]);
    }
    if (found_.files.empty() && for_windows_) throw no_binary(*for_windows_);
    for (auto& file : found_.files) file.is_named = named_.contains(file.path.text());
    std::ranges::sort(found_.files, {},
                      [](const Binary& one) -> const std::string& { return one.path.text(); });
    std::ranges::sort(found_.wheels);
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
    return std::ranges::any_of(roots_, [&](const Path& top) { return os::is_within(path, top); });
  }

  void walk_once(const Path& real) {
    if (is_walked(real)) return;
    roots_.push_back(real);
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
    // minictk itself, which pip may have put here, has every soname among its strings.
    if (name == "minictk" && !os::is_folder(path)) return;
    if (name == "__pycache__" || name == ".git" || name == "stubs") return;
    if (name.starts_with("nvidia_") && name.ends_with(".dist-info"))
      found_.wheels.push_back(name.substr(0, name.rfind('.')));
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
      else if (results[i] || cuda::Soname::parse(files[i].name()))
        found_.files.push_back({files[i], results[i].value_or(Elf())});
    }
  }

  void fail_or_note(const Path& file, const Error& error) {
    if (named_.contains(file.text()))
      throw Error(error.kind(),
                  fmt::format("cannot read {}: {}", in_quotes(os::native(file)), error.what()),
                  "build or download it again");
    note_unread(file, error);
  }

  void queue_its_libraries(const Binary& binary) {
    for (const auto& name : binary.elf.needed) {
      if (name.starts_with('/') && !cuda::Soname::parse(name_of(name))) queue_if_file(Path(name));
    }
    queue_from_search_path(binary, binary.path.parent().text());
    // For a program, the loader follows a link before it fills in $ORIGIN.
    const auto real = binary.elf.search_path.empty() ? std::nullopt : os::real_path(binary.path);
    if (real && *real != binary.path) queue_from_search_path(binary, real->parent().text());
  }

  void queue_if_file(const Path& path) {
    if (os::info_behind(path).value_or(os::FileInfo()).type == FileType::file) queue(path);
  }

  // A folder that is named in full belongs to this machine, and is not shipped with the program.
  // The program's own libraries there still count, but CUDA's do not.
  void queue_from_search_path(const Binary& binary, const std::string& origin) {
    auto folders = binary.elf.search_path;
    folders.emplace_back("$ORIGIN");
    for (const auto& written : folders) {
      const auto text = replace_all(replace_all(written, "${ORIGIN}", origin), "$ORIGIN", origin);
      if (!text.starts_with('/')) continue;
      const auto folder = os::absolute(text);
      for (const auto& name : names_in(folder)) {
        const bool is_loaded =
            contains(binary.elf.needed, name) || contains(binary.elf.named, name);
        if (is_loaded && (text != written || !cuda::Soname::parse(name)))
          queue_if_file(folder / name);
      }
    }
  }

  // Empty where a walk has found its files already, or where they do not count.
  const Strings& names_in(const Path& folder) {
    const auto [listed, is_new] = searched_.try_emplace(folder.text());
    if (!is_new || searched_.size() > limits::members) return listed->second;
    try {
      if (is_walked(folder)) return listed->second;
      note_fingerprint(folder);
      if (folder.name() != "stubs" && !lies_in_a_toolkit(folder))
        listed->second = os::list_folder(folder);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nor can the loader search it.
    }
    return listed->second;
  }

  const Binaries& earlier_;
  unsigned threads_;
  Binaries found_;
  std::vector<Path> roots_;
  std::set<std::string> named_;
  std::set<std::string> queued_;
  std::vector<Path> to_read_;
  std::map<std::string, Strings> searched_;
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

std::uint64_t fingerprint_of(const Path& path) {
  try {
    const auto found = os::info_behind(path);
    if (!found) return 1;
    // The clock of a filesystem is coarse, so a second change may come with the same time.
    const auto age = os::seconds_now() - (found->change_time / 1'000'000'000);
    if (age >= 0 && age < 2) return 0;
    return content_hash(fmt::format("{} {} {}", found->inode, found->size, found->change_time));
  } catch (const Error&) {
    return 1;
  }
}

Binaries scan_binaries(const std::vector<Path>& paths, const Binaries& earlier, unsigned threads) {
  BinaryScanner scanner(earlier, threads);
  for (const auto& path : paths) scanner.add(path);
  return scanner.finish();
}

}  // namespace minictk::detect
