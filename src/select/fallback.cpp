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
    return "this toolkit came from NVIDIA, and --refresh lets conda-forge serve it instead";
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
  std::string why_not_usual = "it was out of reach earlier";
  for (const auto source : order) {
    if (source != usual && is_online)
      context.tell(
          {{Remark::Level::note,
            fmt::format("note: {} serves in place of {} ({}); --refresh tries that again",
                        source_row(source).title, source_row(usual).title, why_not_usual)}});
    const auto failure = try_one_of_several(context, from_source(decision, source), attempt);
    if (!failure) {
      if (is_online)
        context.cache().remember(blocked_memo, source == usual ? "" : source_name(usual));
      return source;
    }
    if (source == usual) why_not_usual = failure->what();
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
                   const std::function<bool(const Decision&)>& is_cached) {
  if (sources_that_serve(decision, platforms).size() == 1) {
    try_sources(context, decision, platforms, std::nullopt, attempt);
    return;
  }
  const auto memo = store::Cache::memo_for("pins", request_identity(decision));
  const auto remembered = recall_source(context, memo);
  auto answered = remembered;
  if (!answered && is_cached && is_cached(from_source(decision, decision.source())))
    answered = decision.source();
  const auto source = try_sources(context, decision, platforms, answered, attempt);
  if (source != remembered) context.cache().remember(memo, source_name(source));
}

void with_a_source_to_list(Context& context, const Decision& decision, const Attempt& attempt) {
  // Its listings are cached, and a warm look must not wait for the network.
  const auto usual = decision.source();
  const bool was_reached = !context.settings().refresh &&
                           context.cache().recall(blocked_memo) == "" &&
                           context.cache().was_remembered_today(blocked_memo);
  try_sources(context, decision, {decision.platform},
              was_reached ? std::optional(usual) : std::nullopt, attempt);
}

}  // namespace minictk::select
