#include "minictk/toolkit/exports.hpp"

#include <algorithm>
#include <set>

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/edits.hpp"
#include "minictk/toolkit/variables.hpp"

namespace minictk::toolkit {
namespace {

// Git Bash hands a path back with other slashes, and perhaps another case.
std::string comparable(const std::string& path) {
  return os::is_windows ? lower_case(replace_all(path, "\\", "/")) : path;
}

bool has_same(const Strings& entries, const std::string& entry) {
  return std::ranges::count(entries, comparable(entry), comparable) > 0;
}

std::uint64_t hash_of(const std::string& value) {
  return content_hash(comparable(value)) & 0xffffffU;
}

// With the empty ones.
Strings entries_of(const std::string& list) {
  Strings entries(list.empty() ? 0 : 1);
  for (const char letter : list) {
    if (letter == os::list_separator[0])
      entries.emplace_back();
    else
      entries.back() += letter;
  }
  return entries;
}

void set(os::Variables& variables, const std::string& name, const std::string& value) {
  if (value.empty())
    variables.erase(name);
  else
    variables[name] = value;
}

// Puts a toolkit into the user's own variables.
class Activator {
 public:
  Activator(const Path& root, os::Variables own)
      : root_(root), own_(std::move(own)), known_by_root_(lists_of_any_toolkit_at(root)) {}

  void add(const Variable& variable) {
    if (variable.parts.empty() && variable.left_out.empty()) return;
    switch (variable.merge) {
      case Merge::replaced: add_value(variable); break;
      case Merge::kept:
        if (own_.get(variable.name).empty()) add_value(variable);
        break;
      case Merge::after_folders: add_folders(variable); break;
      case Merge::after_flags: add_flags(variable); break;
    }
  }

  const Exports& exports() const { return exports_; }
  const Edits& edits() const { return edits_; }

 private:
  void put(Export variable) {
    if (own_.contains(variable.name) && own_.get(variable.name).empty())
      edits_.push_back({Edit::Kind::filled, variable.name, ""});
    set(own_, variable.name, variable.value);
    std::erase_if(exports_, [&](const Export& earlier) { return earlier.name == variable.name; });
    exports_.push_back(std::move(variable));
  }

  bool is_known_by_root(const Variable& variable, const std::string& part) const {
    const auto known = std::ranges::find(known_by_root_, variable.name, &Variable::name);
    return known != known_by_root_.end() && has_same(known->parts, part);
  }

  void note_added(Edit::Kind kind, const Variable& variable) {
    for (const auto& part : variable.parts) {
      if (!is_known_by_root(variable, part)) edits_.push_back({kind, variable.name, part});
    }
  }

  void add_value(const Variable& variable) {
    const auto& [name, merge, parts, left_out] = variable;
    const auto earlier = own_.get(name);
    const bool is_told_by_root =
        name.starts_with("CUDA") && comparable(parts.front()) == comparable(root_.text());
    if (own_.contains(name) || !is_told_by_root)
      edits_.push_back({Edit::Kind::set, name, earlier, hash_of(parts.front())});
    put({.name = name,
         .value = parts.front(),
         .is_default =
             merge == Merge::kept && comparable(parts.front()) != comparable(root_.text())});
  }

  // An empty entry would stand for the current folder.
  void add_folders(const Variable& variable) {
    auto entries = entries_of(own_.get(variable.name));
    for (auto place = entries.size(); place-- > 0;) {
      const auto& entry = entries[place];
      if (!entry.empty() && !has_same(variable.parts, entry) &&
          !has_same(variable.left_out, entry) && !is_known_by_root(variable, entry))
        continue;
      edits_.push_back({Edit::Kind::removed_folder, variable.name, entry, place});
      entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(place));
    }
    note_added(Edit::Kind::added_folder, variable);
    entries.insert(entries.begin(), variable.parts.begin(), variable.parts.end());
    put({variable.name, join(entries, os::list_separator), variable.parts});
  }

  void add_flags(const Variable& variable) {
    const auto ours = join(variable.parts, " ");
    const auto earlier = own_.get(variable.name);
    note_added(Edit::Kind::added_flags, variable);
    put({variable.name, earlier.empty() ? ours : ours + " " + earlier, {ours}, true});
  }

  Path root_;
  os::Variables own_;
  std::vector<Variable> known_by_root_;
  Exports exports_;
  Edits edits_;
};

void remove_folder(os::Variables& variables, const std::string& name, const std::string& folder) {
  auto entries = entries_of(variables.get(name));
  if (std::erase_if(entries, [&](const std::string& entry) {
        return comparable(entry) == comparable(folder);
      }) > 0)
    set(variables, name, join(entries, os::list_separator));
}

// With the space that was put after them, or else the one before.
void remove_flags(os::Variables& variables, const std::string& name, const std::string& flags) {
  const auto spaced = " " + variables.get(name) + " ";
  const auto at = spaced.find(" " + flags + " ");
  if (at == std::string::npos) return;
  const auto rest = spaced.substr(0, at) + spaced.substr(at + flags.size() + 1);
  set(variables, name, rest.size() > 2 ? rest.substr(1, rest.size() - 2) : "");
}

void remove_what_the_root_tells(os::Variables& variables, const std::string& root,
                                const Edits& edits) {
  std::erase_if(variables, [&](const auto& variable) {
    const auto& [name, value] = variable;
    return name.starts_with("CUDA") && comparable(value) == comparable(root) &&
           std::ranges::count(edits, name, &Edit::name) == 0;
  });
  for (const auto& [name, merge, parts, left_out] : lists_of_any_toolkit_at(Path(root))) {
    for (const auto& part : parts)
      (merge == Merge::after_flags ? remove_flags : remove_folder)(variables, name, part);
  }
}

// What the user has changed since stays so.
void undo(const Edits& edits, os::Variables& variables) {
  // A list of one empty entry has no text, so each is put together only at the end.
  std::map<std::string, Strings> lists;
  for (const auto& [kind, name, text, number] : edits) {
    if (kind == Edit::Kind::added_folder) remove_folder(variables, name, text);
    if (kind == Edit::Kind::added_flags) remove_flags(variables, name, text);
  }
  for (const auto& [kind, name, text, number] : edits) {
    if (kind == Edit::Kind::set && hash_of(variables.get(name)) == number)
      set(variables, name, text);
  }
  for (auto edit = edits.size(); edit-- > 0;) {
    const auto& [kind, name, text, place] = edits[edit];
    if (kind != Edit::Kind::removed_folder) continue;
    const auto present = entries_of(variables.get(name));
    auto& entries = lists.try_emplace(name, present).first->second;
    if (text.empty() || !has_same(present, text))
      entries.insert(entries.begin() + static_cast<std::ptrdiff_t>(
                                           std::min<std::uint64_t>(place, entries.size())),
                     text);
  }
  for (const auto& [name, entries] : lists) set(variables, name, join(entries, os::list_separator));
  for (const auto& edit : edits) {
    if (edit.kind == Edit::Kind::filled) variables.try_emplace(edit.name);
  }
}

// Gives the edits that put them back, once all else is undone.
Edits take_out_compilers(const Strings& names, os::Variables& own) {
  Edits edits;
  for (const auto& name : names) {
    const auto rest = name.ends_with("FLAGS") ? cuda::without_ccbin(own.get(name)) : "";
    edits.push_back({Edit::Kind::set, name, own.get(name), hash_of(rest)});
    set(own, name, rest);
  }
  return edits;
}

// Adds what makes `current` into `wanted`, and is not among the exports yet.
void add_differences(Exports& exports, const os::Variables& current, const os::Variables& wanted) {
  std::set<std::string, os::VariableOrder> differing;
  const auto exported = with_exports(exports, current);
  for (const auto& [name, value] : exported) {
    if (!wanted.contains(name)) differing.insert(name);
  }
  for (const auto& [name, value] : wanted) {
    const auto present = exported.find(name);
    if (present == exported.end() || present->second != value) differing.insert(name);
  }
  for (const auto& name : differing)
    exports.push_back(
        {.name = name, .value = wanted.get(name), .stays_if_empty = wanted.contains(name)});
}

}  // namespace

Exports exports_for(const Activation& activation, const os::Variables& current) {
  // With no toolkit of its own, it leaves an active one in place.
  const bool adds_to_active = activation.is_empty && !current.get(active_root).empty();
  auto own = adds_to_active ? current : without_activation(current);
  const auto overruled = take_out_compilers(activation.overruled_compilers, own);
  Activator activator(activation.root, own);
  for (const auto& variable : variables_of(activation)) activator.add(variable);

  auto edits = parse_edits(own.get(active_edits));
  for (const auto& edit : activator.edits()) {
    const Edit earlier{Edit::Kind::added_folder, edit.name, edit.text};
    if (std::ranges::count(edits, earlier) == 0) edits.push_back(edit);
  }
  edits.insert(edits.end(), overruled.begin(), overruled.end());
  Exports marks;
  if (!edits.empty()) marks.push_back({active_edits, edits_text(edits)});
  if (!activation.is_empty)
    marks.push_back({active_root, activation.platform.is_windows() ? os::native(activation.root)
                                                                   : activation.root.text()});

  auto exports = activator.exports();
  exports.insert(exports.end(), marks.begin(), marks.end());
  add_differences(exports, current, with_exports(exports, own));
  return exports;
}

Exports exports_to_leave(const os::Variables& current) {
  Exports exports;
  add_differences(exports, current, without_activation(current));
  return exports;
}

os::Variables with_exports(const Exports& exports, os::Variables variables) {
  for (const auto& variable : exports) {
    if (variable.unsets())
      variables.erase(variable.name);
    else
      variables[variable.name] = variable.value;
  }
  return variables;
}

os::Variables without_activation(const os::Variables& current) {
  auto variables = current;
  const auto edits = parse_edits(current.get(active_edits));
  if (const auto root = current.get(active_root); !root.empty())
    remove_what_the_root_tells(variables, root, edits);
  undo(edits, variables);
  variables.erase(active_root);
  variables.erase(active_edits);
  return variables;
}

os::Variables lists_among(const os::Variables& variables) {
  os::Variables lists;
  for (const auto& list : lists_of_any_toolkit_at(Path("/")))
    set(lists, list.name, variables.get(list.name));
  return lists;
}

cuda::NamedCompiler users_host_compiler(const os::Variables& own, const cuda::Version& cuda) {
  // In nvcc's own order.
  for (const auto* name : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"}) {
    if (const auto program = cuda::ccbin_in(own.get(name)); !program.empty())
      return {name, program, true};
  }
  for (const std::string name : {"NVCC_CCBIN", "CUDAHOSTCXX"}) {
    if (!own.get(name).empty())
      return {name, own.get(name), name == "NVCC_CCBIN" && cuda::reads_nvcc_ccbin(cuda)};
  }
  return {};
}

}  // namespace minictk::toolkit
