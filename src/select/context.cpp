#include "minictk/select/context.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::select {
namespace {

std::string home_folder(const os::Variables& variables) {
  return variables.get(os::is_windows ? "USERPROFILE" : "HOME");
}

std::string memo_of_remarks() {
  return store::Cache::memo_for("remarks", os::absolute(".").text());
}

}  // namespace

void Context::tell(const Remarks& remarks) {
  for (const auto& remark : remarks) {
    const auto& [level, text] = remark;
    if (!told_.insert(text).second) continue;
    if (remark.is_said_once()) {
      if (contains(earlier_remarks_, remark.fingerprint())) {
        progress_.detail(text);
        continue;
      }
      new_remarks_.push_back(remark.fingerprint());
    }
    switch (level) {
      case Remark::Level::note:
      case Remark::Level::outcome: progress_.note(text); break;
      case Remark::Level::hint: progress_.hint(text); break;
      case Remark::Level::warning: progress_.warn(text); break;
    }
  }
}

Strings Context::recall_remarks() const {
  return split(cache().recall(memo_of_remarks()).value_or(""), "\n");
}

void Context::remember_remarks() const {
  constexpr std::size_t most_kept = 200;
  if (new_remarks_.empty() || !cache().is_ours()) return;
  const auto earlier = recall_remarks();
  auto kept = earlier.size() < most_kept ? earlier : Strings();
  for (const auto& fingerprint : new_remarks_) {
    if (!contains(kept, fingerprint)) kept.push_back(fingerprint);
  }
  if (kept != earlier) cache().remember(memo_of_remarks(), join(kept, "\n"));
}

std::string Context::with_home_expanded(const std::string& text) const {
  const bool starts_at_home = text == "~" || text.starts_with("~/") || text.starts_with("~\\");
  const auto home = home_folder(variables_);
  return starts_at_home && !home.empty() ? home + text.substr(1) : text;
}

Path Context::path_of(const std::string& text) const {
  const auto first_step = text.substr(0, text.find_first_of("/\\"));
  if (first_step.size() > 2 && first_step.ends_with(':') && may_be_an_address(text))
    throw Error(ErrorKind::request, "an address was given where a file or folder is expected",
                "give a path on this machine; only --mirror and --shared-cache take addresses");
  return os::absolute(with_home_expanded(text));
}

Path Context::path_in_project(const std::string& text, const Path& project) const {
  const auto expanded = with_home_expanded(text);
  return os::absolute(is_absolute(expanded) ? expanded : (project / expanded).text());
}

std::optional<Path> Context::prefix() const {
  return settings_.prefix.empty() ? std::nullopt : std::optional(path_of(settings_.prefix));
}

Path Context::lock_path() const {
  return settings_.lock_file.empty() ? project::find_lock_path(os::absolute("."))
                                     : path_of(settings_.lock_file);
}

unsigned Context::threads() const { return install::Options{.jobs = settings_.jobs}.threads(); }

store::Cache Context::cache() const {
  if (!settings_.cache_dir.empty()) return store::Cache(path_of(settings_.cache_dir));
  const auto base = variables_.get(os::is_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  // The XDG specification has a relative path ignored.
  if (os::is_windows ? !base.empty() : base.starts_with('/'))
    return store::Cache(os::absolute(base) / "minictk");
  if (!home_folder(variables_).empty()) return store::Cache(path_of("~/.cache/minictk"));
  throw Error(ErrorKind::request, "there is no home folder to keep the cache in",
              "set MINICTK_CACHE_DIR, or pass --cache-dir");
}

net::ClientOptions Context::client_options() const {
  net::ClientOptions options{.offline = settings_.offline,
                             .ca_file = variables_.get("SSL_CERT_FILE"),
                             .ca_folder = variables_.get("SSL_CERT_DIR"),
                             .netrc_file = variables_.get("NETRC")};
  if (options.ca_file.empty()) options.ca_file = variables_.get("CURL_CA_BUNDLE");
  if (settings_.timeout) options.timeout = std::chrono::seconds(*settings_.timeout);
  options.retries = settings_.retries.value_or(options.retries);
  return options;
}

source::Sources& Context::sources() {
  if (sources_) return *sources_;
  using Freshness = source::Catalog::Freshness;
  source::Sources::Options options{
      .mirrors = settings_.mirrors,
      .client = client_options(),
      .micromamba = {.program = with_home_expanded(variables_.get("MINICTK_MICROMAMBA")),
                     .variables = variables_,
                     .asks_anew = settings_.refresh || settings_.upgrade}};
  for (auto& place : options.mirrors) place = with_home_expanded(place);
  if (settings_.upgrade) options.freshness = Freshness::fresh;
  if (settings_.refresh) options.freshness = Freshness::fresh_and_remembered;
  return sources_.emplace(options, cache(), progress_);
}

install::Supply Context::supply(bool check_every_file) {
  const auto& mode = settings_.link_mode;
  if (!contains({"", "auto", "copy"}, mode))
    throw Error(ErrorKind::request, "unknown link mode " + in_quotes(mode), "use auto or copy");
  std::optional<install::SharedCache> shared;
  if (!settings_.shared_cache.empty()) {
    shared.emplace(with_home_expanded(settings_.shared_cache), client_options(), variables_,
                   progress_, settings_.shared_cache_read_only);
  }
  return {sources().mirrors(),
          sources().channel(),
          cache(),
          std::move(shared),
          {.copy = mode == "copy",
           .check_every_file = check_every_file,
           .reinstall = settings_.reinstall,
           .must_match_lock = settings_.locked,
           .jobs = settings_.jobs,
           .timeout = client_options().timeout}};
}

}  // namespace minictk::select
