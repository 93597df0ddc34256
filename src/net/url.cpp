#include "minictk/net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "minictk/base/digest.hpp"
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

// People write the @ of a password or an e-mail address as it is, which libcurl refuses.
std::string with_one_at_sign(const std::string& rest) {
  const auto last = rest.substr(0, rest.find_first_of("/?#")).rfind('@');
  if (last == std::string::npos) return rest;
  return replace_all(rest.substr(0, last), "@", "%40") + rest.substr(last);
}

Error malformed_address() {
  return {ErrorKind::request,
          "an address is malformed, and is not shown since it may hold a password",
          "check its https://, host and port; write a space as %20, and a password's /, ? and # as "
          "%2F, %3F and %23"};
}

bool is_a_broken_address(const std::string& text) {
  const auto colon = text.find(':', 2);
  const bool may_have_secret = (colon != std::string::npos &&
                                (contains(text, "@") || lower_case(text).starts_with("http"))) ||
                               (contains(text, "?") && contains(text, "="));
  return may_have_secret && !os::is_visible(os::absolute(text));
}

// The parser that will make the request, so that what is shown is what is asked.
class Parsed {
 public:
  explicit Parsed(const std::string& text) {
    if (curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK) return;
    throw malformed_address();
  }

  // Empty if it has no such part.
  std::string get(CURLUPart part, const std::string& before = "") const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, 0) != CURLUE_OK) return "";
    return before + CurlText(text, curl_free).get();
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

Url Url::parse(const std::string& text) {
  const auto colon = text.find("://");
  if (colon == std::string::npos && is_a_broken_address(text)) throw malformed_address();
  if (colon == std::string::npos) return Url(os::absolute(text));
  const auto scheme = lower_case(trim(text.substr(0, colon)));
  const std::string rest(trim(text.substr(colon + 3)));
  if (scheme == "file") return Url(os::absolute(file_url_path(rest)));
  if (scheme.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+") != std::string::npos)
    throw malformed_address();
  if (scheme != "http" && scheme != "https") {
    throw Error(ErrorKind::request,
                "addresses that begin with " + in_quotes(scheme + "://") + " are not supported",
                "use https://, http://, file:// or a folder");
  }
  const Parsed parsed(scheme + "://" + with_one_at_sign(rest));
  if (contains(parsed.get(CURLUPART_FRAGMENT), "@")) throw malformed_address();
  Url url(Path("/") / join(split(parsed.get(CURLUPART_PATH), "/"), "/"));
  url.scheme_ = scheme + "://";
  url.credentials_ = parsed.get(CURLUPART_USER) + parsed.get(CURLUPART_PASSWORD, ":");
  if (!url.credentials_.empty()) url.credentials_ += '@';
  url.host_ = parsed.get(CURLUPART_HOST) + parsed.get(CURLUPART_PORT, ":");
  url.query_ = parsed.get(CURLUPART_QUERY, "?");
  return url;
}

Strings Url::split_list(const std::string& text) {
  Strings places;
  for (const auto& word : split(text, " \t\r\n")) {
    bool is_in_address = false;
    for (const auto& piece : split(word, ",")) {
      const bool is_folder =
          !contains(piece, "@") && (piece.starts_with('/') || piece.starts_with("~/") ||
                                    piece.find(':') == 1 || os::is_visible(os::absolute(piece)));
      if (is_in_address && !is_folder && !contains(piece, "://")) {
        places.back() += "," + piece;
        continue;
      }
      places.push_back(piece);
      is_in_address = piece.find(':', 2) != std::string::npos;
    }
  }
  return places;
}

Url Url::operator/(std::string_view relative) const {
  auto url = *this;
  url.path_ = path_ / (local_path() ? std::string(relative) : encoded(relative));
  return url;
}

Url Url::parent() const {
  auto url = *this;
  url.path_ = path_.parent();
  return url;
}

std::string Url::text() const {
  if (is_ambiguous()) {
    // All before the last @ may be a password.
    if (contains(query_, "@")) return scheme_ + "(hidden)";
    return scheme_ + "(hidden)" + path_.text().substr(path_.text().rfind('@'));
  }
  if (!local_path()) return scheme_ + host_ + (path_ == Path("/") ? "" : path_.text());
  return (path_.text().starts_with('/') ? "file://" : "file:///") +
         replace_all(encoded(path_.text()), "%3A", ":");
}

std::string Url::identity() const {
  if (!is_ambiguous()) return text();
  // Step by step, so that a folder's identity begins those of its files.
  auto identity = scheme_ + Sha256::of(host_).hex().substr(0, 16);
  for (const auto& step : split(path_.text(), "/"))
    identity += "/" + Sha256::of(step).hex().substr(0, 16);
  return identity;
}

// Joined here, since libcurl would write %2B as %2b, and S3 signs only the former.
std::string Url::secret_text() const {
  return scheme_ + credentials_ + host_ + path_.text() + query_;
}

}  // namespace minictk::net
