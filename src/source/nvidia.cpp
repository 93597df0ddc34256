#include "minictk/source/nvidia.hpp"

#include <algorithm>

#include "minictk/base/digest.hpp"

namespace minictk::source {
namespace {

cuda::Manifest served_from(const net::Url& folder, cuda::Manifest manifest) {
  for (auto& info : manifest.archives) info.listed_in = folder.identity();
  return manifest;
}

}  // namespace

// Two mirrors may publish different archives under one release's name.
Source::Folders Nvidia::folders() const {
  return {"mirrors/" + std::to_string(content_hash(identity())) + "/", "", "mirrors/"};
}

std::string Nvidia::identity() const {
  std::string addresses;
  for (const auto& mirror : mirrors_.urls()) addresses += mirror.identity() + "\n";
  return addresses;
}

bool Nvidia::is_within_reach() const {
  return mirrors_.client().can_reach(mirrors_.urls().front());
}

cuda::Versions Nvidia::releases(const std::string& product, const Filter& wanted) const {
  std::string pages;
  try {
    mirrors_.try_each(product + "/redist/", [&](const net::Url& url) {
      try {
        pages += mirrors_.client().get_text(url);
      } catch (const net::Forbidden& error) {
        throw net::NotFound(error.what(), error.hint());
      }
      return std::ranges::any_of(cuda::scan_index(pages), wanted);
    });
  } catch (const net::NotFound& error) {
    mirrors_.progress().detail(error.what());
  }
  return cuda::scan_index(pages);
}

std::optional<cuda::Manifest> Nvidia::manifest(const std::string& product,
                                               const cuda::Version& release, bool asks_all) const {
  cuda::Manifest joined{product, release};
  try {
    mirrors_.try_each(product + "/redist/" + cuda::manifest_name(release), [&](const auto& url) {
      const auto text = mirrors_.client().get_text(url);
      joined.add_missing(
          served_from(url.parent(), cuda::Manifest::parse(text, product, release, url.text())));
      return !asks_all;
    });
  } catch (const net::NotFound&) {
    return std::nullopt;
  }
  return joined;
}

std::string Nvidia::place_of(const std::string& product) const {
  return (mirrors_.urls().front() / (product + "/redist/")).text();
}

Error Nvidia::no_release_of(const std::string& product) const {
  return {ErrorKind::unavailable, "no release was found at " + place_of(product),
          "check the mirror's address"};
}

Error Nvidia::no_such_cuda(const cuda::WantedRelease& wanted, const cuda::Versions& offered) const {
  return cuda::no_such_release(wanted, offered);
}

// A download waits and tries again for minutes, so one impatient request goes before it.
std::optional<std::string> why_blocked(const Mirrors& mirrors) {
  struct FirstByte {
    char letter;
  };
  const auto options = with_little_patience(mirrors.client().settings());
  // Some firewalls pass text, and stop only archives. "Not found" is an answer too.
  const auto url =
      mirrors.urls().front() /
      "cuda/redist/cuda_cudart/linux-x86_64/cuda_cudart-linux-x86_64-12.9.79-archive.tar.xz";
  Progress silent;
  try {
    const auto stop = [](std::string_view bytes) {
      if (!trim(bytes).empty()) throw FirstByte{trim(bytes).front()};
    };
    net::Client(options, silent).get(url, stop, os::Cancellation());
  } catch (const FirstByte& first) {
    if (first.letter == '<') return "a web page answered in place of an archive";
  } catch (const net::NotFound&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable) throw;
    return replace_all(error.what(), url.text() + ": ", "");
  }
  return std::nullopt;
}

}  // namespace minictk::source
