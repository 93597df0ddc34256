#include "minictk/source/conda/failure.hpp"

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/net/client.hpp"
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

// Of an address or a path. Empty unless it is the name of a known kind of file, and so no token.
std::string last_step_of(const std::string& word) {
  const std::string name(name_of(word.substr(0, word.find_last_not_of("\\\"')],.:") + 1)));
  const Strings endings = {".conda",   ".tar.bz2", ".json", ".yaml",  ".yml",     ".condarc",
                           ".mambarc", ".pem",     ".crt",  "noarch", "linux-64", "linux-aarch64"};
  const bool is_known =
      std::ranges::any_of(endings, [&](const auto& ending) { return name.ends_with(ending); });
  return is_known && word.find_first_of("?#") == std::string::npos && !contains(name, "@") ? name
                                                                                           : "";
}

// Where the JSON among its output begins and ends.
std::optional<std::pair<std::size_t, std::size_t>> span_of_report(const std::string& output) {
  const auto begin = ("\n" + output).find("\n{");
  const auto end = output.rfind("\n}");
  if (begin == std::string::npos || end == std::string::npos || end < begin) return std::nullopt;
  return std::pair(begin, end + 2);
}

// From version 2.9 on its log is part of the report. Before, it lies around it, as that of the
// processes that unpack still does. So the last complaint is all that lies around it.
Strings complaints_in(std::string output) {
  const auto report = report_in(output);
  Strings complaints;
  if (const auto span = span_of_report(output); span && report.is_object()) {
    for (const auto& entry : report.value("log_history", Json::array())) {
      // It calls a file of settings that it skips an error, and goes on.
      if (contains(Strings{"error", "critical"}, string_member(entry, "level")) &&
          !contains(string_member(entry, "message"), "skipping"))
        complaints.push_back(string_member(entry, "message"));
    }
    output.erase(span->first, span->second - span->first);
  }
  complaints.push_back(std::move(output));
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
bool any_says(const Strings& complaints, const Strings& phrases) {
  auto words = split(lower_case(join(complaints, "\n")), " \t\r\n\"[]");
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with('/') || word.starts_with("'/");
  });
  const auto all = join(words, " ");
  return std::ranges::any_of(phrases, [&](const auto& phrase) { return contains(all, phrase); });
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
  const auto span = span_of_report(output);
  if (!span) return {};
  try {
    return parse_json(output.substr(span->first, span->second - span->first), "its report",
                      ErrorKind::untrusted);
  } catch (const Error&) {
    return {};
  }
}

std::string without_secrets(const std::string& text) {
  // Nothing tells where such an address ends.
  constexpr std::string_view malformed = "Failed to parse URL";
  const auto at = text.find(malformed);
  auto words =
      split(at == std::string::npos ? text : text.substr(0, at + malformed.size()), " \t\r\n");
  for (auto& word : words) {
    const auto last = last_step_of(word);
    if (contains(word, "://"))
      word = last.empty() ? host_in(word) : join({host_in(word), last}, ": ");
    else if (contains(word, "@"))
      word = withheld_address;
    else if (contains(word, "/") && word != "Input/output")
      word = last.empty() ? "(a path)" : last;
  }
  return join(words, " ");
}

bool tells_of_a_full_disk(const std::string& output) {
  // The last four are all that libcurl and libarchive say of it.
  return any_says(complaints_in(output),
                  {"no space left", "quota exceeded", "failed writing received data",
                   "write failed", "can't create", "failed to create dir"});
}

void throw_failure(const os::Outcome& outcome) {
  const auto complaints = complaints_in(outcome.output);
  const auto says = [&](const Strings& phrases) { return any_says(complaints, phrases); };
  auto summary = summary_of(complaints.front());
  if (summary.empty()) summary = "it ended with status " + std::to_string(outcome.status);

  // After another failure it may find fault with a sound package that it was still checking.
  if (any_says({summary}, {"file not valid", "incorrect download"}))
    throw net::Mismatch(
        "checksum mismatch: micromamba got other bytes than were listed: " + summary,
        "check the mirror or the proxy that micromamba uses; under a lock, "
        "`minictk lock --upgrade` accepts a package that was replaced on purpose");
  if (const auto package = package_not_unpacked(complaints))
    throw UnsafeArchive("micromamba could not unpack " + *package);
  const Strings network = {"download", "transfer", "subdir", "curl", "ssl", "http"};
  // Before version 2.9, it says only that, after the cause.
  if (says({"incorrect download"}) && !any_says({summary}, network))
    throw UnsafeArchive("micromamba could not unpack a package: " + summary);
  const bool is_absent = (contains(summary, ".conda") || contains(summary, ".tar.bz2")) &&
                         says({"status 404", "status: 404", "download error (37)"});
  if (is_absent || says({"could not solve"}))
    throw net::NotFound("conda-forge lacks a package that is needed: " + summary,
                        "try --refresh; under a lock, `minictk lock --upgrade`");
  if (says(network))
    throw Error(
        ErrorKind::unavailable, "micromamba could not read conda-forge: " + summary,
        "check the network, and the mirrors and proxies that `micromamba config list` shows");
  throw MicromambaFailed("micromamba failed: " + summary,
                         "check its settings, or name micromamba 2 with MINICTK_MICROMAMBA");
}

}  // namespace minictk::source::conda
