#include "minictk/select/settings.hpp"

#include "minictk/net/url.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::select {

Strings split_places(const std::string& text) {
  // A folder's name may have spaces and commas of its own.
  if (!text.empty() && !contains(text, "://") && os::is_visible(os::absolute(text))) return {text};
  return net::Url::split_list(text);
}

}  // namespace minictk::select
