#include "minictk/install/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "minictk/install/traces.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::install {
namespace {

using Mode = os::Lock::Mode;

bool is_toolkit_name(const std::string& name) { return name.starts_with("minictk-v1-"); }

bool is_archive_name(const std::string& name) {
  return Sha256::parse(name.substr(0, 64)).has_value();
}

std::vector<Path> ours_in(const Path& folder, bool (*is_ours)(const std::string&)) {
  std::vector<Path> paths;
  for (const auto& name : os::list_folder(folder)) {
    if (is_ours(name)) paths.push_back(folder / name);
  }
  return paths;
}

// A date far ahead comes from a clock that was wrong, and would keep its file for ever.
std::int64_t mtime_of(const Path& path) {
  const auto mtime = os::is_visible(path) ? os::info(path).value_or(os::FileInfo()).mtime : 0;
  return mtime > os::seconds_now() + os::seconds_a_day ? 0 : mtime;
}

using Visit = std::function<void(const Path&, const os::FileInfo&)>;

void walk_what_may_be_read(const Path& path, const Visit& visit) {
  try {
    const auto found = os::info(path);
    if (found && found->type != os::FileInfo::Type::folder) visit(path, *found);
    if (!found || found->type != os::FileInfo::Type::folder) return;
    for (const auto& name : os::list_folder(path)) walk_what_may_be_read(path / name, visit);
  } catch (const os::Denied&) {  // NOLINT(bugprone-empty-catch): removing it will say so.
  }
}

std::optional<toolkit::Toolkit> open_if_allowed(const Path& root) {
  try {
    return toolkit::Toolkit::open(root);
  } catch (const os::Denied&) {
    return std::nullopt;
  }
}

// By their keys.
std::map<std::string, std::int64_t> find_last_uses(const store::Cache& cache) {
  const auto roots = ours_in(cache.toolkits(), is_toolkit_name);
  std::vector<Reads> reads(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) {
    reads[i].own = mtime_of(toolkit::stamp_path(roots[i]));
    try {
      const auto members = store::read_receipt(toolkit::receipt_path(roots[i]));
      reads[i] = find_reads(roots[i], members.value_or(Members()), reads[i].own);
    } catch (const os::Denied&) {  // NOLINT(bugprone-empty-catch): removing it will say so.
    }
  }
  std::map<std::string, std::int64_t> uses;
  const auto times = last_uses(reads);
  for (std::size_t i = 0; i < roots.size(); ++i) uses[roots[i].name()] = times[i];
  return uses;
}

bool is_meant_by(const std::string& word, const toolkit::Toolkit& toolkit) {
  const auto release = cuda::Version::parse(word);
  return word == toolkit.tree.key() || os::absolute(word) == toolkit.root ||
         (release && toolkit.tree.tool() == nullptr && toolkit.tree.version.begins_with(*release));
}

// Counts the names that each file has within the cache.
class Usage {
 public:
  explicit Usage(const store::Cache& cache) {
    for (const auto& folder :
         {cache.store(), cache.toolkits(), cache.downloads(), cache.staging(), cache.metadata()}) {
      walk_what_may_be_read(folder, [&](const Path& file, const os::FileInfo& found) {
        const auto id = os::identity(file).value_or(os::FileIdentity());
        auto& names = names_[{id.device, id.index}];
        if (names.here++ == 0 && folder != cache.metadata()) size_ += found.size;
        names.has_others = id.names > names.here;
      });
    }
  }
  std::uint64_t size() const { return size_; }
  std::uint64_t freed() const { return freed_; }

  void subtract(const os::FileIdentity& id, std::uint64_t size, bool is_kept_elsewhere = false) {
    auto& names = names_[{id.device, id.index}];
    names.has_others = names.has_others || is_kept_elsewhere;
    if (--names.here != 0) return;
    size_ -= std::min(size_, size);
    if (!names.has_others) freed_ += size;
  }

 private:
  struct Names {
    std::uint64_t here = 0;
    bool has_others = false;
  };
  std::map<std::pair<std::uint64_t, std::uint64_t>, Names> names_;
  std::uint64_t size_ = 0;
  std::uint64_t freed_ = 0;
};

struct Candidate {
  Path path;
  std::int64_t last_use;
  bool is_toolkit = false;
  Strings entries = {};
};

class Pruner {
 public:
  Pruner(const store::Cache& cache, Progress& progress, bool is_dry_run = false)
      : cache_(cache),
        is_dry_run_(is_dry_run),
        progress_(progress),
        whole_(cache.lock_whole(Mode::exclusive, progress)),
        usage_(cache) {}

  void prune(Retention retention) {
    const auto now = os::seconds_now();
    // With the cache to ourselves all staging is abandoned; without locks, only its age tells.
    for (const auto& staged : ours_in(
             cache_.staging(), [](const std::string& name) { return name.ends_with(".tmp"); })) {
      if (whole_.is_held() || now - mtime_of(staged) > os::seconds_a_day) erase(staged);
    }
    walk_what_may_be_read(cache_.metadata(), [&](const Path& file, const os::FileInfo& found) {
      if (file.text().ends_with(".tmp") && now - found.mtime > os::seconds_a_day) erase(file);
    });
    for (const auto& candidate : oldest_first()) {
      os::Cancellation().check();
      const bool is_old =
          retention.max_age_seconds &&
          std::max<std::int64_t>(now - candidate.last_use, 0) >= *retention.max_age_seconds;
      if (is_old || usage_.size() > retention.max_size.value_or(UINT64_MAX)) remove(candidate);
    }
  }

  void remove_toolkits(const Strings& keys) {
    const auto candidates = oldest_first();
    Strings their_entries;
    for (const auto& candidate : candidates) {
      const bool is_named = contains(keys, candidate.path.name());
      auto& entries = is_named ? their_entries : entries_in_use_;
      entries.insert(entries.end(), candidate.entries.begin(), candidate.entries.end());
      if (is_named) remove(candidate);
    }
    for (const auto& candidate : candidates) {
      if (contains(their_entries, candidate.path.name())) remove(candidate);
    }
  }

  void forget_metadata() {
    // A toolkit that is in use must still be found under its partial version.
    if (!ours_in(cache_.toolkits(), is_toolkit_name).empty()) return;
    for (const auto* name : store::Cache::memo_folders) erase(cache_.metadata() / name);
    os::remove_folder_if_empty(cache_.metadata());
  }

  Pruned result() const { return {toolkits_removed_, usage_.freed(), failures_}; }

 private:
  // False if anything stays. Nothing is renamed, which an image's lower layer does not allow.
  bool erase(const Path& path) {
    try {
      os::walk(path, [&](const Path& file, const os::FileInfo& found) {
        os::Cancellation().check();
        if (rescued_.contains(file.text())) return;
        const auto id = os::identity(file).value_or(os::FileIdentity());
        if (!is_dry_run_) os::remove_file(file);
        usage_.subtract(id, found.size);
      });
      if (!is_dry_run_) os::remove_tree(path);
      return true;
    } catch (const Error& error) {
      return fail(error);
    }
  }

  // False if any stays, and so the toolkit must.
  bool rescue_users_files(const Path& root) {
    try {
      const auto paths = find_users_files(root);
      if (paths.empty()) return true;
      const auto shelf = os::random_name(cache_.rescued() / root.name());
      progress_.warn(fmt::format("{} has {} file(s) of yours, such as {}; they {} to {}",
                                 root.name(), paths.size(), in_quotes(paths.front()),
                                 is_dry_run_ ? "would move" : "move",
                                 os::native(is_dry_run_ ? cache_.rescued() : shelf)));
      for (const auto& path : paths) {
        const auto file = root / path;
        usage_.subtract(os::identity(file).value_or(os::FileIdentity()),
                        os::info(file).value_or(os::FileInfo()).size, true);
        rescued_.insert(file.text());
        if (is_dry_run_) continue;
        os::make_folders((shelf / path).parent());
        os::move(file, shelf / path);
      }
      return true;
    } catch (const Error& error) {
      return fail(error);
    }
  }

  bool fail(const Error& error) {
    progress_.warn(error.what());
    ++failures_;
    return false;
  }

  // An entry counts as used whenever a toolkit of it is, and comes after that toolkit.
  std::vector<Candidate> oldest_first() const {
    std::vector<Candidate> candidates;
    std::map<std::string, std::int64_t> entry_uses;
    for (auto [key, last_use] : find_last_uses(cache_)) {
      const auto root = cache_.toolkits() / key;
      const auto toolkit = open_if_allowed(root);
      // Reads within a day of the last one that was recorded leave no trace.
      if (last_use > mtime_of(toolkit::stamp_path(root))) last_use += os::seconds_a_day;
      auto& added = candidates.emplace_back(Candidate{root, last_use, true});
      if (!toolkit) continue;
      auto entries = toolkit->entries;
      for (const auto& arrival : toolkit->arrivals) entries.push_back(arrival.entry);
      for (const auto& id : entries) {
        added.entries.push_back(id.name());
        entry_uses[id.name()] = std::max(entry_uses[id.name()], added.last_use);
      }
    }
    for (const auto& entry : ours_in(cache_.store(), is_archive_name)) {
      candidates.push_back(
          {entry, std::max(mtime_of(entry / "receipt"), entry_uses[entry.name()])});
    }
    for (const auto& partial : ours_in(cache_.downloads(), is_archive_name))
      candidates.push_back({partial, mtime_of(partial)});
    if (const auto conda = cache_.conda_downloads(); os::is_visible(conda))
      candidates.push_back({conda, mtime_of(conda)});
    std::ranges::stable_sort(candidates, {}, &Candidate::last_use);
    return candidates;
  }

  void remove(const Candidate& candidate) {
    const auto name = candidate.path.name();
    if (contains(entries_in_use_, name)) return;
    const auto unused = candidate.is_toolkit
                            ? os::Lock::try_take(cache_.use_lock(name), Mode::not_in_use, progress_)
                            : os::Lock();
    if (!unused) {
      progress_.note("keeping " + name + ", on which a command is running");
      entries_in_use_.insert(entries_in_use_.end(), candidate.entries.begin(),
                             candidate.entries.end());
      return;
    }
    if (candidate.is_toolkit && !rescue_users_files(candidate.path)) return;
    // Its record goes first, so that nobody takes what is half removed for whole.
    const auto record =
        candidate.is_toolkit ? toolkit::stamp_path(candidate.path) : candidate.path / "receipt";
    if ((is_dry_run_ || erase(record)) && erase(candidate.path) && candidate.is_toolkit)
      toolkits_removed_.push_back(name);
  }

  const store::Cache& cache_;
  bool is_dry_run_;
  Progress& progress_;
  os::Lock whole_;
  Usage usage_;
  Strings entries_in_use_;
  Strings toolkits_removed_;
  std::set<std::string> rescued_;
  std::size_t failures_ = 0;
};

}  // namespace

std::vector<CachedToolkit> list_toolkits(const store::Cache& cache) {
  std::vector<CachedToolkit> listed;
  for (const auto& [key, last_use] : find_last_uses(cache)) {
    const auto root = cache.toolkits() / key;
    auto toolkit = open_if_allowed(root);
    if (!toolkit) continue;
    listed.push_back({std::move(*toolkit), 0, last_use});
    for (const auto& member : store::read_receipt(toolkit::receipt_path(root)).value_or(Members()))
      listed.back().size += member.size;
  }
  std::ranges::sort(listed, std::greater<>(), &CachedToolkit::last_use);
  return listed;
}

Strings keys_meant_by(const store::Cache& cache, const Strings& words) {
  const auto cached = list_toolkits(cache);
  Strings keys;
  for (const auto& word : words) {
    bool is_known = false;
    for (const auto& one : cached) {
      if (!is_meant_by(word, one.toolkit)) continue;
      if (auto key = one.toolkit.tree.key(); !contains(keys, key)) keys.push_back(std::move(key));
      is_known = true;
    }
    if (!is_known)
      throw Error(ErrorKind::request, "the cache has no toolkit " + in_quotes(word),
                  "name a key of `minictk cache list`, or a release");
  }
  return keys;
}

std::uint64_t store_size(const store::Cache& cache) {
  std::uint64_t size = 0;
  for (const auto& entry : ours_in(cache.store(), is_archive_name)) {
    for (const auto& member : store::read_receipt(entry / "receipt").value_or(Members()))
      size += member.is_file() ? member.size : 0;
  }
  return size;
}

std::vector<Path> verify_cache(const store::Cache& cache, Progress& progress) {
  std::vector<Path> damaged;
  if (!cache.is_ours()) return damaged;
  const auto whole = cache.lock_whole(Mode::shared, progress);
  const auto verify = [&](const Path& root, const Path& receipt, bool has_links) {
    const auto members = store::read_receipt(receipt);
    if (!members) damaged.push_back(receipt);
    for (const auto& member : members.value_or(Members())) {
      if ((!has_links && !member.is_file()) ||
          check_without_trace(root, member, store::Depth::every_byte))
        continue;
      damaged.push_back(root / member.path);
      if (member.is_file()) os::touch(damaged.back());
    }
  };
  for (const auto& entry : ours_in(cache.store(), is_archive_name))
    verify(entry / "files", entry / "receipt", false);
  for (const auto& root : ours_in(cache.toolkits(), is_toolkit_name))
    verify(root, toolkit::receipt_path(root), true);
  return damaged;
}

Pruned prune_cache(const store::Cache& cache, Retention retention, Progress& progress) {
  if (!cache.is_ours()) return {};
  if (!retention.max_age_seconds && !retention.max_size) {
    if (os::reads_move_access_time(cache.toolkits()))
      retention.max_age_seconds = 30 * os::seconds_a_day;
    else
      progress.warn(
          "the cache is mounted noatime, so no build leaves a trace and every toolkit stays; "
          "--older-than 30d goes by minictk's own commands alone");
  }
  Pruner pruner(cache, progress, retention.is_dry_run);
  pruner.prune(retention);
  return pruner.result();
}

Pruned remove_toolkits(const store::Cache& cache, const Strings& keys, Progress& progress) {
  Pruner pruner(cache, progress);
  pruner.remove_toolkits(keys);
  return pruner.result();
}

Pruned clean_cache(const store::Cache& cache, Progress& progress) {
  if (!cache.is_ours()) return {};
  Pruner pruner(cache, progress);
  pruner.prune({.max_age_seconds = 0});
  pruner.forget_metadata();
  return pruner.result();
}

}  // namespace minictk::install
