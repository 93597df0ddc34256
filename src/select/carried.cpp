#include "minictk/select/carried.hpp"

#include <algorithm>
#include <array>

#include "minictk/net/url.hpp"
#include "minictk/toolkit/edits.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

// A program may have changed these, and `env` may have had them for itself alone.
constexpr std::array carried_variables = {
    "MINICTK_MICROMAMBA",  "MAMBA_EXE",           "CONDARC",       "MAMBARC",
    "MAMBA_CHANNEL_ALIAS", "CONDA_CHANNEL_ALIAS", "SSL_CERT_FILE", "NETRC",
    "http_proxy",          "https_proxy",         "no_proxy"};

bool may_hold_a_secret(const std::string& text) {
  return contains(text, ":") &&
         (text.find_first_of("@?") != std::string::npos || contains(text, "/t/"));
}

std::string without_secret(const std::string& place) {
  return place.starts_with("s3://") ? place : net::Url::parse(place).text();
}

std::string with_secret(const std::string& place, const Strings& known) {
  const auto same = std::ranges::find(known, place, without_secret);
  return same != known.end() ? *same : place;
}

}  // namespace

std::string carried_text(const Context& context, const cuda::Version& release) {
  const auto& settings = context.settings();
  toolkit::Edits fields;
  const auto add = [&](const std::string& name, const std::string& text) {
    if (!text.empty()) fields.push_back({toolkit::Edit::Kind::set, name, text});
  };
  add("release", release.label());
  add("cache", context.cache().root().text());
  for (const auto& place : settings.mirrors)
    add("mirror", without_secret(context.with_home_expanded(place)));
  if (!settings.shared_cache.empty())
    add("shared", without_secret(context.with_home_expanded(settings.shared_cache)));
  if (settings.shared_cache_read_only) add("shared_read_only", "1");
  if (settings.offline) add("offline", "1");
  if (settings.timeout) add("timeout", std::to_string(*settings.timeout));
  if (settings.retries) add("retries", std::to_string(*settings.retries));
  const auto own = toolkit::without_activation(context.variables());
  for (const auto* name : carried_variables) {
    const auto text = own.get(name);
    const bool is_relative_path =
        contains(text, "/") && text.find_first_of(":,") == std::string::npos;
    if (!may_hold_a_secret(text)) add(name, is_relative_path ? context.path_of(text).text() : text);
  }
  return toolkit::edits_text(fields);
}

bool would_lose_a_secret(const Context& context) {
  const auto inherited = split_places(context.variables().get("MINICTK_MIRROR"));
  return std::ranges::any_of(context.settings().mirrors, [&](const std::string& place) {
    return may_hold_a_secret(place) && !contains(inherited, place);
  });
}

os::Variables variables_for_nested_minictk(const Context& context) {
  const auto& settings = context.settings();
  os::Variables variables;
  if (settings.offline) variables["MINICTK_OFFLINE"] = "1";
  if (!settings.cache_dir.empty())
    variables["MINICTK_CACHE_DIR"] = os::native(context.cache().root());
  if (settings.mirrors == split_places(context.variables().get("MINICTK_MIRROR"))) return variables;
  Strings places;
  for (const auto& place : settings.mirrors)
    places.push_back(without_secret(context.with_home_expanded(place)));
  variables["MINICTK_MIRROR"] = join(places, " ");
  return variables;
}

Carried read_carried(const os::Variables& present) {
  Carried carried{.settings = {}, .variables = toolkit::without_activation(present)};
  auto& settings = carried.settings;
  for (const auto& [kind, name, text, number] :
       toolkit::parse_edits(present.get(active_settings))) {
    if (name == "cache")
      settings.cache_dir = text;
    else if (name == "release")
      carried.release = cuda::Version::parse(text);
    else if (name == "mirror")
      settings.mirrors.push_back(with_secret(text, split_places(present.get("MINICTK_MIRROR"))));
    else if (name == "shared")
      settings.shared_cache = with_secret(text, split(present.get("MINICTK_SHARED_CACHE"), "\n"));
    else if (name == "shared_read_only")
      settings.shared_cache_read_only = true;
    else if (name == "offline")
      settings.offline = true;
    else if (name == "timeout")
      settings.timeout = number_after(text, "");
    else if (name == "retries")
      settings.retries = number_after(text, "");
    else
      carried.variables[name] = text;
  }
  return carried;
}

}  // namespace minictk::select
