#include "minictk/cli/invocation.hpp"

#include "minictk/cli/output.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/project/project_file.hpp"

namespace minictk::cli {
namespace {

std::string home_folder(const os::Variables& variables) {
  return variables.get(os::is_windows ? "USERPROFILE" : "HOME");
}

std::string with_home_expanded(const std::string& text, const os::Variables& variables) {
  const bool starts_at_home = (text == "~" || text.starts_with("~/") || text.starts_with("~\\")) &&
                              !home_folder(variables).empty();
  return starts_at_home ? home_folder(variables) + text.substr(1) : text;
}

net::ClientOptions network_settings(const Settings& settings, const os::Variables& variables) {
  net::ClientOptions network{.offline = settings.offline,
                             .ca_file = variables.get("SSL_CERT_FILE"),
                             .ca_folder = variables.get("SSL_CERT_DIR"),
                             .netrc_file = variables.get("NETRC")};
  if (network.ca_file.empty()) network.ca_file = variables.get("CURL_CA_BUNDLE");
  if (settings.timeout) network.timeout = std::chrono::seconds(*settings.timeout);
  network.retries = settings.retries.value_or(network.retries);
  return network;
}

install::Installer make_installer(const Invocation& invocation, const source::Mirrors& mirrors,
                                  install::Installer::Options options) {
  const auto& settings = invocation.settings;
  const auto& variables = invocation.variables;
  const auto& mode = settings.link_mode;
  if (!contains({"", "auto", "copy"}, mode))
    throw Error(ErrorKind::request, "unknown link mode " + in_quotes(mode), "use auto or copy");
  options.copy = mode == "copy";
  options.reinstall = settings.reinstall;
  options.jobs = settings.jobs;
  options.timeout = network_settings(settings, variables).timeout;
  std::optional<install::SharedCache> shared;
  if (!settings.shared_cache.empty()) {
    shared.emplace(with_home_expanded(settings.shared_cache, variables),
                   network_settings(settings, variables), variables, invocation.console,
                   settings.shared_cache_read_only);
  }
  return {mirrors, invocation.cache(), std::move(shared), std::move(options)};
}

}  // namespace

Path Invocation::path_of(const std::string& text) const {
  const auto first_step = text.substr(0, text.find_first_of("/\\"));
  if (first_step.size() > 2 && first_step.ends_with(':') && may_be_an_address(text))
    throw Error(ErrorKind::request, "an address was given where a file or folder is expected",
                "give a path on this machine; only --mirror and --shared-cache take addresses");
  return os::absolute(with_home_expanded(text, variables));
}

std::optional<Path> Invocation::prefix() const {
  return settings.prefix.empty() ? std::nullopt : std::optional(path_of(settings.prefix));
}

const project::ProjectFile& Invocation::project() const {
  if (!project_file) project_file = project::ProjectFile::read_beside(lock_path());
  return *project_file;
}

std::optional<Path> Invocation::project_prefix() const {
  if (prefix() || project().prefix.empty()) return std::nullopt;
  if (!settings.platform.empty() &&
      cuda::Platform::parse(settings.platform) != host::this_platform())
    return std::nullopt;
  const auto text = with_home_expanded(project().prefix, variables);
  const bool is_absolute = text.starts_with('/') || text.find(':') == 1;
  return os::absolute(is_absolute ? text : (lock_path().parent() / text).text());
}

Path Invocation::lock_path() const {
  return settings.lock_file.empty() ? project::find_lock_path(os::absolute("."))
                                    : path_of(settings.lock_file);
}

store::Cache Invocation::cache() const {
  if (!settings.cache_dir.empty()) return store::Cache(path_of(settings.cache_dir));
  const auto base = variables.get(os::is_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  // The XDG specification has a relative path ignored.
  if (os::is_windows ? !base.empty() : base.starts_with('/'))
    return store::Cache(os::absolute(base) / "minictk");
  if (!home_folder(variables).empty()) return store::Cache(path_of("~/.cache/minictk"));
  throw Error(ErrorKind::request, "there is no home folder to keep the cache in",
              "set MINICTK_CACHE_DIR, or pass --cache-dir");
}

source::Mirrors Invocation::mirrors() const {
  auto places = settings.mirrors;
  for (auto& place : places) place = with_home_expanded(place, variables);
  return {places, network_settings(settings, variables), console};
}

source::Catalog Invocation::catalog(const source::Mirrors& mirrors) const {
  using Freshness = source::Catalog::Freshness;
  if (settings.refresh) return {mirrors, cache(), Freshness::fresh_and_pinned};
  return {mirrors, cache(), settings.upgrade ? Freshness::fresh : Freshness::cached};
}

install::Installer Invocation::installer(const source::Mirrors& mirrors,
                                         bool check_every_file) const {
  const auto projects = project_prefix();
  return make_installer(*this, mirrors,
                        {.prefix = projects ? projects : prefix(),
                         .is_projects = projects.has_value(),
                         .check_every_file = check_every_file});
}

install::Installer Invocation::bare_installer(const source::Mirrors& mirrors) const {
  return make_installer(*this, mirrors, {.prefix = prefix()});
}

void Invocation::report(const Json& json, std::string_view text) const {
  print(settings.json ? json_text(json) : text);
}

}  // namespace minictk::cli
