#include "minictk/source/conda/micromamba.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "minictk/base/limits.hpp"
#include "minictk/source/conda/dialogue.hpp"
#include "minictk/source/conda/downloads.hpp"
#include "minictk/source/conda/failure.hpp"
#include "minictk/source/conda/listing.hpp"
#include "minictk/source/conda/watch.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::source::conda {
namespace {

constexpr int repeats_after_a_crash = 4;

bool has_crashed(const os::Outcome& outcome) {
  return outcome.status == 128 + SIGSEGV || outcome.status == 128 + SIGABRT;
}

Sha256 digest_of_file(const Path& file) {
  Sha256Hasher hasher;
  os::for_each_chunk(os::File::open(file), [&](std::string_view bytes) { hasher.update(bytes); });
  return hasher.finish();
}

[[noreturn]] void throw_disk_full(const Path& folder) {
  throw os::DiskFull("micromamba ran out of disk space in " + folder.text());
}

// For a failure of which micromamba does not say the cause.
void throw_if_disk_is_full(const Path& folder) {
  if (os::free_space(folder) < 4096) throw_disk_full(folder);
}

Strings on_channel(Strings arguments, const std::string& subdir) {
  arguments.insert(arguments.end(), {"--json", "--override-channels", "--channel", channel_name,
                                     "--platform", subdir});
  return arguments;
}

Json array_at(const Json& report, const char* outer, const char* inner) {
  const auto pointer = Json::json_pointer() / outer / inner;
  if (report.contains(pointer) && report[pointer].is_array()) return report[pointer];
  throw MicromambaFailed("micromamba gave an answer that minictk cannot read",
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
  const auto& usual = mirrors.client().settings();
  const Mirrors makers({}, options_.is_optional ? with_little_patience(usual) : usual,
                       mirrors.progress());
  program_ = find_micromamba(options_.program, options_.variables, makers, cache_);
  cache_.prepare();
  folder_lock_ = os::Lock::wait(cache_.lock("conda"), os::Lock::Mode::exclusive,
                                "another minictk that is using micromamba", mirrors.progress());
  folder_ = folder_lock_.is_held() ? cache_.conda_downloads() : private_folder_.path();
  sweep(folder_);
  work_ = os::random_name(folder_ / "run");
  os::make_folders(work_ / "env/conda-meta");
  os::make_folders(arrived());
  os::touch(folder_);

  auto& variables = options_.variables;
  // It reads this as a list in YAML, where a comma or a bracket has a meaning.
  variables["CONDA_PKGS_DIRS"] = "'" + replace_all(os::native(packages_folder()), "'", "''") + "'";
  // By shards it follows every dependency of every version, which takes far longer than the whole.
  variables.try_emplace("MAMBA_USE_SHARDED_REPODATA", "false");
  // The shards of an index go there, whatever the other variable says.
  variables["XDG_CACHE_HOME"] = variables["TMPDIR"] = os::native(work_);
  // It would put them into the user's folders of packages too, and wait for the user's own runs.
  variables["MAMBA_USE_LOCKFILES"] = "false";
  // Which toolkit fits this machine's driver and glibc is for minictk to say.
  variables["CONDA_OVERRIDE_CUDA"] = "99";
  variables["CONDA_OVERRIDE_GLIBC"] = "2.99";
  variables["CONDA_OVERRIDE_LINUX"] = "99";
}

Micromamba::~Micromamba() { sweep(folder_); }

Strings Micromamba::installing(const Strings& options) const {
  Strings arguments{"install", "--yes", "--no-pin", "--prefix", os::native(work_ / "env")};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return arguments;
}

Json Micromamba::run(const Strings& arguments, const std::function<void()>& show_progress) {
  Strings command{program_.path.text()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  mirrors_.progress().detail(join(command, " "));
  // It writes nothing while it reads an index, which may take as long as a stalled request.
  const auto& usual = mirrors_.client().settings();
  const auto first = options_.is_optional ? with_little_patience(usual) : usual;
  Watch watch(work_, {2 * first.timeout, 2 * usual.timeout}, show_progress);
  const auto attempt = [&] {
    return os::capture_while(command, options_.variables, [&] { return watch.keeps_waiting(); });
  };
  auto outcome = attempt();
  // Version 2.9 may crash if one download fails among others, and then does not say which.
  for (int i = 0; i < repeats_after_a_crash && outcome && has_crashed(*outcome); ++i)
    outcome = attempt();
  if (!outcome && watch.has_outgrown_the_limit())
    throw Error(ErrorKind::untrusted,
                "micromamba has written past the limit of " + human_size(limits::unpacked_bytes),
                "check the mirror that it uses");
  if (!outcome)
    throw Error(ErrorKind::unavailable,
                fmt::format("micromamba got next to nothing from conda-forge for {} s",
                            watch.timeout().count()),
                options_.is_optional ? "check the network; --source conda waits longer"
                                     : "check the network, or allow it longer with --timeout");
  if (outcome->status != 0) mirrors_.progress().detail(without_secrets(outcome->output));
  if (tells_of_a_full_disk(outcome->output)) throw_disk_full(folder_);
  if (outcome->status == 0) return report_in(outcome->output);
  throw_if_disk_is_full(folder_);
  throw_failure(*outcome);
}

Json Micromamba::settings(const Strings& names) {
  Strings arguments{"config", "list", "--json"};
  arguments.insert(arguments.end(), names.begin(), names.end());
  const auto report = run(arguments);
  auto found = Json::object();
  for (const auto& name : names) found[name] = report.contains(name) ? report[name] : Json();
  return found;
}

const Json& Micromamba::channel_settings() {
  if (!channel_settings_)
    channel_settings_ =
        settings({"channel_alias", "custom_channels", "custom_multichannels", "mirrored_channels"});
  return *channel_settings_;
}

Json Micromamba::run_on_index(Strings arguments, const std::string& subdir,
                              const std::function<void()>& show_progress) {
  if (const auto mirrors = own_mirrors(channel_settings()))
    options_.variables["MAMBA_MIRRORED_CHANNELS"] = *mirrors;
  // It might else believe an old index in one of the user's folders.
  arguments.insert(arguments.end(), {"--repodata-ttl", "0"});
  return run(on_channel(arguments, subdir), show_progress);
}

Json Micromamba::search(const Strings& names, const std::string& subdir) {
  mirrors_.progress().note("asking conda-forge what it has for " + subdir);
  Strings arguments{"search"};
  arguments.insert(arguments.end(), names.begin(), names.end());
  const auto found = array_at(run_on_index(arguments, subdir), "result", "pkgs");
  auto records = own_records(found, channel_settings());
  const auto is_its = [&](const Json& record) { return string_member(record, "subdir") == subdir; };
  if (std::ranges::any_of(records, is_its)) return records;
  // It goes on in silence without a platform's index, and gives what noarch has.
  throw_if_disk_is_full(folder_);
  throw Error(ErrorKind::unavailable,
              "micromamba could not read conda-forge: it got no index with CUDA for " + subdir,
              "check the network, and the mirror and the `offline` setting that `micromamba config "
              "list` shows");
}

Json Micromamba::solve(const Strings& specs, const std::string& subdir) {
  auto arguments = installing({"--dry-run"});
  arguments.insert(arguments.end(), specs.begin(), specs.end());
  const auto found = array_at(run_on_index(arguments, subdir), "actions", "LINK");
  auto records = own_records(found, channel_settings());
  if (records.size() == found.size()) return records;
  throw Error(ErrorKind::unavailable, "micromamba has chosen a package of another channel",
              "leave only conda-forge under its setting `mirrored_channels`");
}

void Micromamba::download_only(const Groups& groups, const std::string& subdir,
                               const std::function<void()>& show_progress) {
  cuda::Packages all;
  for (const auto& [label, packages] : groups) std::ranges::copy(packages, std::back_inserter(all));
  if (all.empty()) return;
  if (program_.takes_a_list) {
    // It knows the format by the end of the name.
    const auto list = work_ / "packages-lock.json";
    os::write_file(list, download_list(all, subdir).dump());
    run(on_channel(installing({"--download-only", "--file", os::native(list)}), subdir),
        show_progress);
    return;
  }
  auto arguments = installing({"--download-only", "--no-deps"});
  for (const auto& package : all) arguments.push_back(package.exact_spec());
  try {
    run_on_index(arguments, subdir, show_progress);
  } catch (const net::NotFound&) {
    if (groups.size() == 1) throw;
    // Even with --no-deps it refuses packages that could not share one environment.
    for (const auto& group : groups) download_only({group}, subdir, show_progress);
  }
}

void Micromamba::download_with_progress(const Groups& groups, const std::string& subdir) {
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
  } catch (...) {
    end_progress();
    throw;
  }
  show_progress();
  end_progress();
}

void Micromamba::download(const Groups& groups, const std::string& subdir) {
  try {
    auto missing = groups;
    for (auto& [label, packages] : missing)
      std::erase_if(packages, [&](const cuda::Package& package) { return take_kept(package); });
    std::erase_if(missing, [](const auto& group) { return group.second.empty(); });
    os::remove_tree(folder_ / kept_folder);
    download_with_progress(missing, subdir);

    const auto downloads = downloads_in(packages_folder());
    for (const auto& [label, packages] : missing) {
      for (const auto& package : packages) {
        const auto file = download_of(package, downloads);
        if (!file) copy_from_users_cache(package);
        if (file) move_with_folder(*file, package, arrived());
      }
    }
  } catch (const Error& error) {
    // Anything else may be the packages' fault, or need their space.
    if (error.kind() != ErrorKind::unavailable) remove_packages();
    throw;
  }
}

void Micromamba::unpack(const cuda::Package& package) {
  run({"package", "extract", os::native(arrived() / name_of(package.file)),
       os::native(arrived() / package.folder_name())});
}

bool Micromamba::take_kept(const cuda::Package& package) {
  const auto file = folder_ / kept_folder / name_of(package.file);
  if (os::exists(arrived() / file.name())) return true;
  if (!os::exists(file) || digest_of_file(file) != package.sha256) return false;
  os::move(file, arrived() / file.name());
  unpack(package);
  return true;
}

// micromamba downloads nothing that it finds in a folder that the user's pkgs_dirs names.
void Micromamba::copy_from_users_cache(const cuda::Package& package) {
  if (os::exists(arrived() / name_of(package.file))) return;
  const auto folders = settings({"pkgs_dirs"}).at("pkgs_dirs");
  for (const auto& folder : folders) {
    if (!folder.is_string()) continue;
    const auto file = download_of(package, downloads_in(os::absolute(folder.get<std::string>())));
    if (!file) continue;
    os::copy_contents(os::File::open(*file), os::File::create(arrived() / file->name()));
    unpack(package);
    return;
  }
  throw Error(ErrorKind::unavailable,
              fmt::format("micromamba did not download {}, so it cannot be verified", package.file),
              "if micromamba's own cache has it unpacked, run `micromamba clean --packages`");
}

Path Micromamba::verified_folder(const cuda::Package& package) const {
  const auto digest = digest_of_file(arrived() / name_of(package.file));
  if (digest == package.sha256) return arrived() / package.folder_name();
  throw net::Mismatch(
      fmt::format("checksum mismatch: {} has the SHA-256 {}, not {}", package.file, digest.hex(),
                  package.sha256.hex()),
      "check the mirror that micromamba uses; under a lock, `minictk lock --upgrade` "
      "accepts a package that was replaced on purpose");
}

void Micromamba::remove_packages() const {
  os::remove_tree(packages_folder());
  for (const auto& name : os::list_folder(arrived())) os::remove_tree(arrived() / name);
}

}  // namespace minictk::source::conda
