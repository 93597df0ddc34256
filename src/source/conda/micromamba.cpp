#include "minictk/source/conda/micromamba.hpp"

#include <fmt/format.h>

#include <chrono>
#include <csignal>

#include "minictk/base/limits.hpp"
#include "minictk/source/conda/failure.hpp"
#include "minictk/source/conda/listing.hpp"
#include "minictk/source/conda/program.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::source::conda {
namespace {

using Clock = std::chrono::steady_clock;

// Its index, among the packages.
constexpr auto index_folder = "cache";

constexpr int repeats_after_a_crash = 4;

bool has_crashed(const os::Outcome& outcome) {
  return outcome.status == 128 + SIGSEGV || outcome.status == 128 + SIGABRT;
}

// By name. Later versions keep them in folders that spell their address, and earlier ones do not.
void find_downloads(const Path& folder, std::map<std::string, Path>& found, int depth = 0) {
  const auto names = os::list_folder(folder);
  for (const auto& name : names) {
    const bool is_package = contains(name, ".conda") || contains(name, ".tar.bz2");
    const bool is_unpacked = contains(names, name + ".conda") || contains(names, name + ".tar.bz2");
    const bool is_folder = os::is_folder(folder / name);
    if (is_package && !is_folder) found.emplace(name, folder / name);
    if (is_folder && !is_unpacked && name != index_folder && depth < 12 &&
        !os::exists(folder / name / "info"))
      find_downloads(folder / name, found, depth + 1);
  }
}

std::map<std::string, Path> downloads_in(const Path& folder) {
  std::map<std::string, Path> found;
  find_downloads(folder, found);
  return found;
}

std::optional<Path> download_of(const cuda::Package& package,
                                const std::map<std::string, Path>& downloads) {
  const auto found = downloads.find(std::string(name_of(package.file)));
  return found == downloads.end() ? std::nullopt : std::optional(found->second);
}

// A file under way may have a longer name.
std::uint64_t bytes_arrived(const cuda::Packages& packages,
                            const std::map<std::string, Path>& downloads) {
  std::uint64_t bytes = 0;
  for (const auto& package : packages) {
    const std::string name(name_of(package.file));
    const auto found = downloads.lower_bound(name);
    if (found == downloads.end() || !found->first.starts_with(name)) continue;
    bytes += std::min(os::info(found->second).value_or(os::FileInfo()).size, package.size);
  }
  return bytes;
}

// Tells a micromamba that works from one that is stuck, by whether its folder changes.
class Watch {
 public:
  Watch(Path folder, std::chrono::seconds timeout, std::function<void()> show_progress)
      : folder_(std::move(folder)), timeout_(timeout), show_progress_(std::move(show_progress)) {}

  bool keeps_waiting() {
    try {
      look();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it renames files meanwhile.
    }
    return !has_outgrown_the_limit() && Clock::now() - changed_ < timeout_;
  }

  bool has_outgrown_the_limit() const { return bytes_ > limits::unpacked_bytes; }

 private:
  void look() {
    const auto now = Clock::now();
    if (show_progress_ && now - shown_ > std::chrono::milliseconds(200)) {
      shown_ = now;
      show_progress_();
    }
    if (now - measured_ < std::chrono::seconds(1)) return;
    measured_ = now;
    std::uint64_t bytes = 0;
    os::walk(folder_, [&](const Path&, const os::FileInfo& found) { bytes += found.size; });
    const auto least = limits::least_bytes_a_second * static_cast<std::uint64_t>(timeout_.count());
    if (bytes >= bytes_ && bytes - bytes_ < least) return;
    bytes_ = bytes;
    changed_ = now;
  }

  Path folder_;
  std::chrono::seconds timeout_;
  std::function<void()> show_progress_;
  std::uint64_t bytes_ = 0;
  Clock::time_point shown_ = Clock::now();
  Clock::time_point measured_ = shown_;
  Clock::time_point changed_ = shown_;
};

Json array_at(const Json& report, const char* outer, const char* inner) {
  const auto pointer = Json::json_pointer() / outer / inner;
  if (report.contains(pointer) && report[pointer].is_array()) return report[pointer];
  throw Error(ErrorKind::machine, "micromamba gave an answer that minictk cannot read",
              "name micromamba 2 with MINICTK_MICROMAMBA");
}

}  // namespace

Micromamba::Micromamba(const Mirrors& mirrors, store::Cache cache, MicromambaOptions options)
    : mirrors_(mirrors),
      cache_(std::move(cache)),
      options_(std::move(options)),
      private_folder_(cache_.staging() / "conda") {
  if (mirrors.client().settings().offline)
    throw Error(ErrorKind::unavailable,
                "conda-forge is needed for what the cache lacks, and minictk is offline",
                "run it once without --offline, or restore a bundle");
  cache_lock_ = cache_.lock_whole(os::Lock::Mode::shared, mirrors.progress());
  program_ = find_micromamba(options_.program, options_.variables, mirrors, cache_).path;
  cache_.prepare();
  folder_lock_ = os::Lock::wait(cache_.lock("conda"), os::Lock::Mode::exclusive,
                                "another minictk that is using micromamba", mirrors.progress());
  folder_ = folder_lock_.is_held() ? cache_.conda_downloads() : private_folder_.path();
  os::make_folders(folder_ / "env/conda-meta");
  os::touch(folder_);

  auto& variables = options_.variables;
  // It reads this as a list in YAML, where a comma or a bracket has a meaning.
  variables["CONDA_PKGS_DIRS"] = "'" + replace_all(os::native(packages_folder()), "'", "''") + "'";
  // Which toolkit fits this machine's driver and glibc is for minictk to say.
  variables["CONDA_OVERRIDE_CUDA"] = "99";
  variables["CONDA_OVERRIDE_GLIBC"] = "2.99";
  variables["CONDA_OVERRIDE_LINUX"] = "99";
}

Strings Micromamba::asking_channel(Strings arguments, const std::string& subdir) const {
  arguments.insert(arguments.end(), {"--json", "--override-channels", "--channel", channel_name,
                                     "--platform", subdir});
  if (options_.asks_anew) arguments.insert(arguments.end(), {"--repodata-ttl", "0"});
  return arguments;
}

Strings Micromamba::installing(const Strings& options) const {
  Strings arguments{"install", "--yes", "--no-pin", "--prefix", os::native(folder_ / "env")};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return arguments;
}

Json Micromamba::run(const Strings& arguments, const std::function<void()>& show_progress) {
  Strings command{program_.text()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  mirrors_.progress().detail(join(command, " "));
  // It writes nothing while it reads an index, which may take as long as a stalled request.
  const auto timeout = 2 * mirrors_.client().settings().timeout;
  Watch watch(folder_, timeout, show_progress);
  const auto attempt = [&] {
    return os::capture_while(command, options_.variables, [&] { return watch.keeps_waiting(); });
  };
  auto outcome = attempt();
  // Version 2.9 may crash if one download fails among others, and then does not say which.
  for (int i = 0; i < repeats_after_a_crash && outcome && has_crashed(*outcome); ++i)
    outcome = attempt();
  if (!outcome && watch.has_outgrown_the_limit()) {
    os::remove_tree(packages_folder());
    throw Error(ErrorKind::untrusted,
                "micromamba has written past the limit of " + human_size(limits::unpacked_bytes),
                "check the mirror that it uses");
  }
  if (!outcome)
    throw Error(
        ErrorKind::unavailable,
        fmt::format("micromamba got next to nothing from conda-forge for {} s", timeout.count()),
        "check the network, or allow it longer with --timeout");
  if (outcome->status != 0) {
    mirrors_.progress().detail(without_secrets(outcome->output));
    throw_failure(*outcome);
  }
  return report_in(outcome->output);
}

// It keeps one index for all mirrors, and would ask a new mirror only for a later one than that.
void Micromamba::forget_index_if_asked() const {
  if (options_.asks_anew) os::remove_tree(packages_folder() / index_folder);
}

Json Micromamba::search(const Strings& names, const std::string& subdir) {
  forget_index_if_asked();
  mirrors_.progress().note("asking conda-forge what it has for " + subdir);
  Strings arguments{"search"};
  arguments.insert(arguments.end(), names.begin(), names.end());
  return array_at(run(asking_channel(arguments, subdir)), "result", "pkgs");
}

Json Micromamba::solve(const Strings& specs, const std::string& subdir) {
  forget_index_if_asked();
  auto arguments = installing({"--dry-run"});
  arguments.insert(arguments.end(), specs.begin(), specs.end());
  return array_at(run(asking_channel(arguments, subdir)), "actions", "LINK");
}

void Micromamba::download_only(const Groups& groups, const std::string& subdir,
                               const std::function<void()>& show_progress) {
  auto arguments = installing({"--download-only", "--no-deps"});
  for (const auto& [label, packages] : groups) {
    for (const auto& package : packages) arguments.push_back(package.exact_spec());
  }
  try {
    run(asking_channel(arguments, subdir), show_progress);
  } catch (const net::NotFound&) {
    if (groups.size() == 1) throw;
    // Even with --no-deps it refuses packages that could not share one environment.
    for (const auto& group : groups) download_only({group}, subdir, show_progress);
  }
}

void Micromamba::download(const Groups& groups, const std::string& subdir) {
  const auto earlier = downloads_in(packages_folder());
  for (const auto& [label, packages] : groups) {
    for (const auto& package : packages) {
      // A run that was stopped may have taken some of its files.
      if (const auto file = download_of(package, earlier))
        os::remove_tree(file->parent() / package.folder_name());
    }
  }

  auto& progress = mirrors_.progress();
  auto unfinished = groups;
  const auto show_progress = [&] {
    const auto downloads = downloads_in(packages_folder());
    std::erase_if(unfinished, [&](const auto& group) {
      const auto& [label, packages] = group;
      const auto bytes = bytes_arrived(packages, downloads);
      if (bytes > 0) progress.transferred(label, bytes, size_of(packages));
      if (bytes == size_of(packages)) progress.transfer_ended(label);
      return bytes == size_of(packages);
    });
  };
  const auto end_progress = [&] {
    for (const auto& [label, packages] : unfinished) progress.transfer_ended(label);
  };
  try {
    download_only(groups, subdir, show_progress);
  } catch (const UnsafeArchive&) {
    end_progress();
    remove_packages();
    throw;
  } catch (...) {
    end_progress();
    throw;
  }
  show_progress();
  end_progress();

  const auto downloads = downloads_in(packages_folder());
  for (const auto& [label, packages] : unfinished) {
    for (const auto& package : packages) {
      if (!download_of(package, downloads)) copy_from_users_cache(package);
    }
  }
}

// micromamba downloads nothing that it finds in a folder that the user's pkgs_dirs names.
void Micromamba::copy_from_users_cache(const cuda::Package& package) {
  const auto settings = run({"config", "list", "pkgs_dirs", "--json"});
  for (const auto& folder : settings.is_object() ? settings.value("pkgs_dirs", Json()) : Json()) {
    if (!folder.is_string()) continue;
    const auto file = download_of(package, downloads_in(os::absolute(folder.get<std::string>())));
    if (!file) continue;
    const auto copy = packages_folder() / file->name();
    os::copy_contents(os::File::open(*file), os::File::create(copy));
    run({"package", "extract", os::native(copy),
         os::native(packages_folder() / package.folder_name())});
    return;
  }
  throw Error(ErrorKind::unavailable,
              fmt::format("micromamba did not download {}, so it cannot be verified", package.file),
              "if micromamba's own cache has it unpacked, run `micromamba clean --packages`");
}

Path Micromamba::verified_folder(const cuda::Package& package) const {
  const auto file = download_of(package, downloads_in(packages_folder()));
  if (!file) throw Error(ErrorKind::machine, package.file + " was removed while it was in use");
  Sha256Hasher hasher;
  os::for_each_chunk(os::File::open(*file), [&](std::string_view bytes) { hasher.update(bytes); });
  const auto digest = hasher.finish();
  auto folder = file->parent() / package.folder_name();
  if (digest == package.sha256) return folder;
  os::remove_tree(folder);
  os::remove_file(*file);
  throw net::Mismatch(
      fmt::format("checksum mismatch: {} has the SHA-256 {}, not {}", package.file, digest.hex(),
                  package.sha256.hex()),
      "check the mirror that micromamba uses; under a lock, `minictk lock --upgrade` "
      "accepts a package that was replaced on purpose");
}

void Micromamba::remove_packages() const {
  for (const auto& name : os::list_folder(packages_folder())) {
    if (name != index_folder) os::remove_tree(packages_folder() / name);
  }
}

}  // namespace minictk::source::conda
