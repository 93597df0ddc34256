#include "minictk/source/conda/failure.hpp"

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/net/client.hpp"
#include "minictk/os/file.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::source::conda {
namespace {

constexpr std::size_t longest_message = 400;

std::string host_in(const std::string& word) {
  const auto scheme_end = word.find("://");
  const auto rest = word.substr(scheme_end + 3);
  const auto host = rest.substr(0, rest.find_first_of("/?#])"));
  // A password may have a slash, so after any @ it is unknown where the host begins.
  return contains(rest, "@") || host.empty() ? std::string(withheld_address) : host;
}

// Empty unless the address ends in a package's name.
std::string package_in(const std::string& address) {
  const std::string name(name_of(address));
  const bool is_package = name.ends_with(".conda") || name.ends_with(".tar.bz2");
  return is_package && address.find_first_of("?#") == std::string::npos && !contains(name, "@")
             ? name
             : "";
}

// From version 2.9 on its log is part of the report. Before, it lies around it.
Strings complaints_in(const std::string& output) {
  const auto report = report_in(output);
  Strings complaints;
  if (report.is_object()) {
    for (const auto& entry : report.value("log_history", Json::array())) {
      if (contains(Strings{"error", "critical"}, string_member(entry, "level")))
        complaints.push_back(string_member(entry, "message"));
    }
  }
  if (complaints.empty()) complaints.push_back(output);
  return complaints;
}

// Its first lines have the cause, and the later ones advice for users of its own.
std::string summary_of(const std::string& complaint) {
  auto lines = split(complaint, "\r\n");
  std::erase_if(lines, [](const std::string& line) {
    return contains(line, "Multiple errors") || contains(line, "Retrying") || line.size() < 3;
  });
  lines.resize(std::min<std::size_t>(lines.size(), contains(complaint, "solve") ? 4 : 1));
  auto summary = without_secrets(join(lines, " ")).substr(0, longest_message);
  // It draws a tree of dependencies, and a server's text could drive the terminal.
  std::erase_if(summary, [](char c) { return c < ' ' || c > '~'; });
  return join(split(summary, " "), " ");
}

// Its folder has "downloads" and "http" in its path, and neither tells of a cause.
std::string without_paths(const std::string& text) {
  auto words = split(text, " \t\r\n\"'[]");
  std::erase_if(words, [](const std::string& word) { return word.starts_with('/'); });
  return join(words, " ");
}

// It reports that it cannot extract a package only after it has missed that package's index.json.
std::optional<std::string> package_not_unpacked(const Strings& complaints) {
  const auto& first = complaints.front();
  const auto end = first.find("/info/index.json");
  const auto& cause = end != std::string::npos && complaints.size() > 1 ? complaints[1] : first;
  if (!contains(cause, "Error when extracting")) return std::nullopt;
  if (end == std::string::npos) return "a package: " + summary_of(first);
  return summary_of(std::string(name_of(first.substr(0, end))));
}

}  // namespace

Json report_in(const std::string& output) {
  const auto begin = ("\n" + output).find("\n{");
  const auto end = output.rfind("\n}");
  if (begin == std::string::npos || end == std::string::npos || end < begin) return {};
  try {
    return parse_json(output.substr(begin, end + 2 - begin), "its report", ErrorKind::untrusted);
  } catch (const Error&) {
    return {};
  }
}

std::string without_secrets(const std::string& text) {
  auto words = split(text, " \t\r\n");
  for (auto& word : words) {
    if (contains(word, "://"))
      word = package_in(word).empty() ? host_in(word) : host_in(word) + ": " + package_in(word);
    else if (contains(word, "@") || contains(word, "/t/"))
      word = withheld_address;
  }
  return join(words, " ");
}

void throw_failure(const os::Outcome& outcome) {
  const auto complaints = complaints_in(outcome.output);
  const auto all = lower_case(without_paths(join(complaints, "\n")));
  const auto says = [&](const Strings& phrases) {
    return std::ranges::any_of(phrases, [&](const auto& phrase) { return contains(all, phrase); });
  };
  auto summary = summary_of(complaints.front());
  if (summary.empty()) summary = "it ended with status " + std::to_string(outcome.status);

  if (says({"no space left", "quota exceeded"}))
    throw os::DiskFull("micromamba ran out of disk space");
  // After another failure it may find fault with a sound package that it was still checking.
  const auto first = lower_case(complaints.front());
  if (contains(first, "file not valid") || contains(first, "incorrect download"))
    throw net::Mismatch("micromamba got other bytes than conda-forge lists: " + summary,
                        "check the mirror or the proxy that micromamba uses");
  if (const auto package = package_not_unpacked(complaints))
    throw UnsafeArchive("micromamba could not unpack " + *package);
  if (says({"could not solve"}))
    throw net::NotFound("conda-forge lacks a package that is needed: " + summary,
                        "try --refresh; under a lock, `minictk lock --upgrade`");
  if (says({"download", "transfer", "subdir", "curl", "ssl", "http"}))
    throw Error(
        ErrorKind::unavailable, "micromamba could not read conda-forge: " + summary,
        "check the network, and the mirrors and proxies that `micromamba config list` shows");
  throw Error(ErrorKind::machine, "micromamba failed: " + summary,
              "check its settings, or name micromamba 2 with MINICTK_MICROMAMBA");
}

}  // namespace minictk::source::conda
