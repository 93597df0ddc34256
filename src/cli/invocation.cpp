#include "minictk/cli/invocation.hpp"

#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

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

net::Settings network_settings(const Arguments& arguments, const os::Variables& variables) {
  net::Settings network{.offline = arguments.has("offline"),
                        .ca_file = variables.get("SSL_CERT_FILE"),
                        .ca_folder = variables.get("SSL_CERT_DIR"),
                        .netrc_file = variables.get("NETRC")};
  if (network.ca_file.empty()) network.ca_file = variables.get("CURL_CA_BUNDLE");
  if (const auto seconds = arguments.number("timeout", 1, 86'400))
    network.timeout = std::chrono::seconds(*seconds);
  network.retries = arguments.number("retries", 0, 1000).value_or(network.retries);
  return network;
}

}  // namespace

Path Invocation::path_of(const std::string& text) const {
  return os::absolute(with_home_expanded(text, variables));
}

std::optional<Path> Invocation::path_option(std::string_view name) const {
  return arguments.has(name) ? std::optional(path_of(arguments.value(name))) : std::nullopt;
}

store::Cache Invocation::cache() const {
  if (const auto named = path_option("cache-dir")) return store::Cache(*named);
  const auto base = variables.get(os::is_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  // The XDG specification has a relative path ignored.
  if (os::is_windows ? !base.empty() : base.starts_with('/'))
    return store::Cache(os::absolute(base) / "minictk");
  if (!home_folder(variables).empty()) return store::Cache(path_of("~/.cache/minictk"));
  throw Error(ErrorKind::request, "there is no home folder to keep the cache in",
              "set MINICTK_CACHE_DIR, or pass --cache-dir");
}

source::Mirrors Invocation::mirrors() const {
  auto places = arguments.values("mirror");
  for (auto& place : places) place = with_home_expanded(place, variables);
  return {places, network_settings(arguments, variables), console};
}

install::Installer Invocation::installer(const source::Mirrors& mirrors,
                                         bool check_every_file) const {
  const auto mode = arguments.value("link-mode");
  if (!contains({"", "auto", "copy"}, mode))
    throw Error(ErrorKind::request, "unknown link mode " + in_quotes(mode), "use auto or copy");
  std::optional<install::SharedCache> shared;
  if (arguments.has("shared-cache")) {
    shared.emplace(
        install::SharedCache::at(with_home_expanded(arguments.value("shared-cache"), variables),
                                 network_settings(arguments, variables), variables, console));
    shared->is_read_only = arguments.has("shared-cache-read-only");
  }
  return {mirrors,
          cache(),
          std::move(shared),
          {.prefix = path_option("prefix"),
           .copy = mode == "copy",
           .check_every_file = check_every_file,
           .reinstall = arguments.has("reinstall"),
           .jobs = arguments.number("jobs", 1, 1024)}};
}

}  // namespace minictk::cli
