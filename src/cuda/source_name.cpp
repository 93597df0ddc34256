#include "minictk/cuda/source_name.hpp"

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk::cuda {

bool SourceRow::serves(const Platform& platform) const {
  return platforms.empty() || contains(split(platforms, " "), platform.name);
}

const SourceRow& source_row(SourceName source) {
  return source_rows.at(static_cast<std::size_t>(source));
}

SourceName parse_source(std::string_view text) {
  const auto word = lower_case(trim(text));
  for (const auto& row : source_rows) {
    if (word == row.name || word == row.title) return row.source;
  }
  throw Error(ErrorKind::request, "unknown source " + in_quotes(text),
              "the sources are nvidia and conda; --mirror takes an address");
}

std::string source_name(SourceName source) { return std::string(source_row(source).name); }

std::string source_option(SourceName source) {
  return source == source_rows.front().source ? "" : " --source " + source_name(source);
}

}  // namespace minictk::cuda
