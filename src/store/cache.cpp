#include "minictk/store/cache.hpp"

#include <algorithm>

#include "minictk/base/digest.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::store {

void Cache::prepare() const {
  // Backup tools skip a tagged folder, so one that holds anything of the user's gets no tag.
  const auto names = os::list_folder(root_);
  const bool is_all_ours =
      std::ranges::all_of(names, [](const std::string& name) { return name.ends_with("-v1"); });
  for (const auto& folder : {store(), toolkits(), downloads(), staging()}) os::make_folders(folder);
  if (is_all_ours)
    os::append_to_file(root_ / "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
}

std::optional<Path> Cache::put_among_hooks(const std::string& name, std::string_view bytes,
                                           bool executable) const {
  auto path = hooks() / name;
  try {
    if (os::read_file(path) == bytes) return path;
    os::make_folders(path.parent());
    const os::Scratch next(path);
    auto file = os::File::create(next.path(), {.executable = executable});
    file.write(0, bytes);
    // An open shell names it, so it must be whole after a power cut.
    file.sync();
    file.close();
    os::move(next.path(), path);
    return path;
  } catch (const Error&) {
    return std::nullopt;
  }
}

os::Lock Cache::lock_whole(os::Lock::Mode mode, Progress& progress) const {
  return os::Lock::wait(lock("cache"), mode, "another minictk to finish with the cache", progress);
}

bool Cache::is_ours() const {
  return os::exists(lock("cache")) || (os::is_folder(store()) && os::is_folder(toolkits())) ||
         os::is_folder(metadata() / "mirrors");
}

void Cache::sweep_staging(const std::string& name) const {
  for (const auto& staged : os::list_folder(staging())) {
    if (staged.starts_with(name)) os::remove_tree(staging() / staged);
  }
}

std::string Cache::memo_for(std::string_view folder, std::string_view subject) {
  return std::string(folder) + "/" + Sha256::of(subject).hex().substr(0, 32);
}

std::optional<std::string> Cache::recall(const std::string& name) const {
  try {
    return os::read_file(metadata() / name, limits::document_bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Cache::remember(const std::string& name, std::string_view text) const {
  try {
    os::write_file(metadata() / name, text);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a read-only cache still serves.
  }
}

bool Cache::was_remembered_today(const std::string& name) const {
  const auto age = os::seconds_now() - os::info(metadata() / name).value_or(os::FileInfo()).mtime;
  return age >= 0 && age < os::seconds_a_day;
}

}  // namespace minictk::store
