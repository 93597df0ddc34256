#include "minictk/select/fallback.hpp"

#include <fmt/format.h>

#include "minictk/select/source_order.hpp"

namespace minictk::select {
namespace {

using cuda::SourceName;

constexpr auto blocked_memo = "pins/blocked-source";

std::optional<SourceName> recall_source(const Context& context, const std::string& memo) {
  const auto name = context.settings().refresh ? std::nullopt : context.cache().recall(memo);
  for (const auto& row : cuda::source_rows) {
    if (name == row.name) return row.source;
  }
  return std::nullopt;
}

Decision from_source(Decision decision, SourceName source) {
  decision.sources = {source};
  return decision;
}

// What a user can do whose one source is out of reach.
std::string hint_at_other_source(const Decision& decision,
                                 const std::vector<cuda::Platform>& platforms) {
  auto open = decision;
  open.sources = {SourceName::nvidia, SourceName::conda};
  if (sources_that_serve(open, platforms).size() < 2)
    return "conda-forge, the other source, has no such toolkit";
  if (decision.sources.size() > 1)
    return "NVIDIA has answered this request before, and --refresh lets conda-forge serve it";
  if (decision.facts.lock)
    return "conda-forge has the same files: `minictk lock --source conda` pins those";
  return "conda-forge has the same files: add --source conda";
}

void try_alone(Context& context, const Decision& decision,
               const std::vector<cuda::Platform>& platforms, SourceName source,
               const Attempt& attempt) {
  try {
    attempt(from_source(decision, source));
  } catch (const Error& error) {
    if (source != SourceName::nvidia || context.settings().offline ||
        !context.sources().may_give_way(source, error))
      throw;
    const auto hint = hint_at_other_source(decision, platforms);
    throw Error(error.kind(), error.what(),
                error.hint().empty() ? hint : error.hint() + "; " + hint);
  }
}

// Nothing if the attempt has succeeded.
std::optional<Error> try_one_of_several(Context& context, const Decision& decision,
                                        const Attempt& attempt) {
  auto& sources = context.sources();
  if (const auto cause = sources.why_blocked(decision.source()))
    return Error(ErrorKind::unavailable, *cause,
                 "check the network and any proxy, or name another place with --mirror");
  try {
    attempt(decision);
    return std::nullopt;
  } catch (const Error& error) {
    if (!sources.may_give_way(decision.source(), error)) throw;
    return error;
  }
}

// Gives the one that served.
SourceName try_in_turn(Context& context, const Decision& decision, const SourceOrder& order,
                       const Attempt& attempt) {
  const bool is_online = !context.settings().offline;
  const auto usual = decision.source();
  Strings causes;
  Strings hints;
  const auto say = [&](SourceName source, const std::string& cause) {
    if (!is_online) return;
    context.tell(
        {{Remark::Level::note,
          fmt::format("note: {} is out of reach ({}), so {} is used; --refresh tries it again",
                      source_row(usual).title, cause, source_row(source).title)}});
  };
  for (const auto source : order) {
    const auto failure = try_one_of_several(context, from_source(decision, source), attempt);
    if (!failure) {
      if (source != usual && causes.empty()) say(source, "as it was earlier");
      if (is_online)
        context.cache().remember(blocked_memo, source == usual ? "" : source_name(usual));
      return source;
    }
    if (source == usual && source != order.back()) say(order.back(), failure->what());
    causes.push_back(fmt::format("{}: {}", source_row(source).title, failure->what()));
    if (!failure->hint().empty())
      hints.push_back(fmt::format("for {}, {}", source_row(source).title, failure->hint()));
  }
  throw Error(ErrorKind::unavailable, "no source can serve this request\n  " + join(causes, "\n  "),
              join(hints, "\n  "));
}

SourceName try_sources(Context& context, const Decision& decision,
                       const std::vector<cuda::Platform>& platforms,
                       std::optional<SourceName> answered, const Attempt& attempt) {
  auto order = sources_that_serve(decision, platforms);
  if (order.size() > 1)
    order = in_order_to_try(
        order, {answered, answered ? std::nullopt : recall_source(context, blocked_memo)});
  if (order.size() > 1) return try_in_turn(context, decision, order, attempt);
  try_alone(context, decision, platforms, order.front(), attempt);
  return order.front();
}

}  // namespace

void with_a_source(Context& context, const Decision& decision,
                   const std::vector<cuda::Platform>& platforms, const Attempt& attempt,
                   const IsCached& is_cached) {
  if (sources_that_serve(decision, platforms).size() == 1) {
    try_sources(context, decision, platforms, std::nullopt, attempt);
    return;
  }
  const auto memo = store::Cache::memo_for("pins", request_identity(decision));
  const auto remembered = recall_source(context, memo);
  auto answered = remembered;
  for (const auto source : sources_that_serve(decision, platforms)) {
    if (!answered && is_cached(from_source(decision, source))) answered = source;
  }
  const auto source = try_sources(context, decision, platforms, answered, attempt);
  if (source != remembered) context.cache().remember(memo, source_name(source));
}

void with_a_source_to_list(Context& context, const Decision& decision, const Attempt& attempt,
                           const IsCached& is_cached) {
  const std::vector platforms{decision.platform};
  const auto order = in_order_to_try(sources_that_serve(decision, platforms),
                                     {.blocked = recall_source(context, blocked_memo)});
  const bool is_known = order.size() > 1 && is_cached(from_source(decision, order.front()));
  try_sources(context, decision, platforms, is_known ? std::optional(order.front()) : std::nullopt,
              attempt);
}

}  // namespace minictk::select
