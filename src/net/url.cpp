#include "minictk/net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::net {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string encoded(std::string_view path) {
  const CurlText text(curl_easy_escape(nullptr, std::string(path).c_str(), 0), curl_free);
  return replace_all(text.get(), "%2F", "/");
}

std::string file_url_path(std::string rest) {
  if (rest.starts_with("localhost/")) rest.erase(0, 9);
  if (os::is_windows && rest.size() > 2 && rest[0] == '/' && rest[2] == ':') rest.erase(0, 1);
  return CurlText(curl_easy_unescape(nullptr, rest.c_str(), 0, nullptr), curl_free).get();
}

}  // namespace

Url Url::parse(const std::string& text) {
  Url url;
  const auto colon = text.find("://");
  const auto scheme = colon == std::string::npos ? "" : lower_case(trim(text.substr(0, colon)));
  auto rest = colon == std::string::npos ? text : std::string(trim(text.substr(colon + 3)));
  if (scheme.empty() || scheme == "file") {
    url.is_local_ = true;
    url.address_ = os::absolute(scheme.empty() ? rest : file_url_path(rest)).text();
    return url;
  }
  if (scheme != "http" && scheme != "https") {
    throw Error(ErrorKind::request,
                "addresses that begin with " + in_quotes(scheme + "://") + " are not supported",
                "use https://, http://, file:// or a folder");
  }
  const auto authority = rest.substr(0, rest.find('/'));
  if (const auto at = authority.rfind('@'); at != std::string::npos) {
    url.credentials_ = replace_all(rest.substr(0, at), "@", "%40") + "@";
    rest.erase(0, at + 1);
  } else if (const auto port = authority.find(':');
             port != std::string::npos && contains(rest, "@") && !authority.starts_with('[') &&
             !parse_number(authority.substr(port + 1))) {
    throw Error(ErrorKind::request, "an address has a password with a slash in it",
                "write the slash as %2F");
  }
  if (const auto question = rest.find('?'); question != std::string::npos) {
    url.query_ = rest.substr(question);
    rest.erase(question);
  }
  while (rest.ends_with('/')) rest.pop_back();
  url.address_ = scheme + "://" + rest;
  return url;
}

Url Url::operator/(std::string_view relative) const {
  auto url = *this;
  url.address_ = (Path(address_) / (is_local_ ? std::string(relative) : encoded(relative))).text();
  return url;
}

Url Url::parent() const {
  auto url = *this;
  url.address_ = Path(address_).parent().text();
  return url;
}

std::string Url::text() const {
  if (!is_local_) return address_;
  return (address_.starts_with('/') ? "file://" : "file:///") +
         replace_all(encoded(address_), "%3A", ":");
}

std::string Url::secret_text() const {
  auto full = address_ + query_;
  return full.insert(full.find("://") + 3, credentials_);
}

}  // namespace minictk::net
