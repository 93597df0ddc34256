#include "minictk/base/path.hpp"

#include <algorithm>

#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk {
namespace {

bool step_fits_windows(const std::string& step) {
  if (step.find_first_of("<>:\"|?*") != std::string::npos) return false;
  if (step.back() == '.' || step.back() == ' ') return false;
  const auto base = lower_case(trim(std::string_view(step).substr(0, step.find('.'))));
  const bool is_port = base.size() == 4 && (base.starts_with("com") || base.starts_with("lpt")) &&
                       parse_number(base.substr(3));
  return !is_port && !contains({"con", "prn", "aux", "nul", "conin$", "conout$"}, base);
}

}  // namespace

Path Path::operator/(std::string_view child) const {
  std::string joined;
  joined.reserve(text_.size() + 1 + child.size());
  joined.append(text_).append(text_.ends_with('/') ? "" : "/").append(child);
  return Path(std::move(joined));
}

Path Path::parent() const {
  const auto slash = text_.rfind('/');
  if (slash == std::string::npos) return *this;
  const bool is_root = slash == 0 || (slash == 2 && text_[1] == ':');
  return Path(text_.substr(0, is_root ? slash + 1 : slash));
}

std::string Path::name() const { return std::string(name_of(text_)); }

std::optional<RelativePath> RelativePath::parse(std::string_view text) {
  if (text.size() > limits::path_bytes || text.starts_with('/') || contains(text, "\\") ||
      has_control_character(text)) {
    return std::nullopt;
  }
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t depth = 0; !text.empty();) {
    const auto step = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(text.size(), step.size() + 1));
    if (step.empty() || step == ".") continue;
    if (step == ".." || step.size() > 255 || ++depth > limits::path_depth) return std::nullopt;
    clean.append(clean.empty() ? "" : "/").append(step);
  }
  if (clean.empty() || (clean.size() > 1 && clean[1] == ':')) return std::nullopt;
  return RelativePath(std::move(clean));
}

bool RelativePath::fits_windows() const {
  return std::ranges::all_of(split(text_, "/"), step_fits_windows);
}

std::string_view folder_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return slash == std::string_view::npos ? std::string_view() : path.substr(0, slash);
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace minictk
