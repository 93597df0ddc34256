#include "minictk/install/place.hpp"

#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/plan.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

using toolkit::records_folder;

constexpr std::string_view ignore_everything = "*\n";

Path owner_path(const Path& prefix) { return prefix / records_folder / "project"; }

std::string owner_text(const Path& project) {
  return os::real_path(project).value_or(project).text();
}

bool is_hidden_from_git(const Path& prefix) {
  return os::read_file(prefix / ".gitignore", ignore_everything.size()) == ignore_everything;
}

// Without those that an empty volume has, and that a partial clean leaves.
Strings names_of_substance(const Path& prefix) {
  auto names = os::list_folder(prefix);
  std::erase(names, "lost+found");
  if (contains(names, ".gitignore") && is_hidden_from_git(prefix)) std::erase(names, ".gitignore");
  return names;
}

// It was made for a project, which has been moved since, or which its layout does not record.
// One that lies beside a project file is that project's.
bool has_lost_its_project(const Path& prefix) {
  if (const auto owner = os::read_file(owner_path(prefix), limits::source_bytes))
    return !os::is_visible(Path(*owner));
  const auto held = toolkit::Toolkit::intended(prefix);
  const auto real = os::real_path(prefix).value_or(prefix);
  return held && !held->would_name_its_project && is_hidden_from_git(prefix) &&
         !os::is_visible(real.parent() / "minictk.toml");
}

bool is_link(const Path& path) {
  return os::info(path).value_or(os::FileInfo()).type == os::FileInfo::Type::link;
}

// minictk makes none there, and would write or remove wherever one leads.
void refuse_links_among_records(const Path& prefix) {
  const auto records = prefix / records_folder;
  std::vector<Path> paths{records};
  for (const auto& name : os::list_folder(records)) paths.push_back(records / name);
  for (const auto& path : paths) {
    if (is_link(path))
      throw Error(ErrorKind::request,
                  os::native(path) + " is a link, where minictk keeps its own records",
                  "remove that link");
  }
}

void refuse_foreign(const Path& prefix) {
  const std::string hint = "a prefix is a folder that is absent, empty or made by minictk";
  if (os::info(prefix) && !os::is_folder(prefix))
    throw Error(ErrorKind::request, os::native(prefix) + " is not a folder", hint);
  const auto names = names_of_substance(prefix);
  // Asked after the listing, since another minictk may be filling the folder, and begins with this.
  if (os::is_folder(prefix / records_folder)) return;
  // A copy may lack the hidden records. NVIDIA's installers write only one of these two files.
  const bool looks_like_ours = contains(names, "version.json") && contains(names, "version.txt");
  if (names.empty() || looks_like_ours) return;
  throw Error(ErrorKind::request, os::native(prefix) + " is not empty, and minictk did not make it",
              hint);
}

}  // namespace

Place Place::of_project(const Path& prefix, const Path& project, bool is_relative) {
  if (os::is_within(prefix, project)) return {Kind::project_prefix, prefix, true};

  auto names = names_of_substance(prefix);
  std::erase(names, records_folder);
  const bool is_unused = names.empty() && !toolkit::Toolkit::intended(prefix);
  const bool is_its_own =
      is_unused || belongs_to_project(prefix, project) || has_lost_its_project(prefix);
  return {is_its_own ? Kind::project_prefix : Kind::borrowed_prefix, prefix, is_relative, project};
}

void refuse_unfit(const Place& place, const store::Cache& cache) {
  if (place.kind == Place::Kind::cache) {
    toolkit::refuse_unusable_root(cache.root(), os::is_windows);
    return;
  }
  toolkit::refuse_unusable_root(place.prefix, os::is_windows);
  if ((cache.root() / "").text().starts_with((place.prefix / "").text())) {
    throw Error(ErrorKind::request, "the cache lies inside the prefix",
                "name separate folders with --prefix and --cache-dir");
  }
  refuse_links_among_records(place.prefix);
  refuse_foreign(place.prefix);
}

void hide_from_git(const Place& place) {
  if (place.kind == Place::Kind::project_prefix && !os::exists(place.prefix / ".gitignore"))
    os::write_file(place.prefix / ".gitignore", ignore_everything);
}

void give_to_project(const Path& prefix, const Path& project) {
  os::write_file(owner_path(prefix), owner_text(project), os::Sync::yes);
}

bool belongs_to_project(const Path& prefix, const Path& project) {
  const auto text = owner_text(project);
  return os::read_file(owner_path(prefix), text.size()) == text;
}

}  // namespace minictk::install
