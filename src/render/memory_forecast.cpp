#include "render/memory_forecast.hpp"

#include "base/formatted.hpp"
#include "render/text_table.hpp"

namespace wattline {
namespace {

std::string term_text(const Term& term) {
  const std::string bytes = bytes_text(term.bytes);
  const char* count = term.cause == Cause::ranks ? "ranks" : "ranks per node";
  if (term.shape == Shape::logarithmic) return formatted("{} x log2({})", bytes, count);
  if (term.shape == Shape::square_root) return formatted("{} x sqrt({})", bytes, count);
  if (term.shape == Shape::inverse) return formatted("{} / {}", bytes, count);
  return formatted("{} x {}{}", bytes, count, term.shape == Shape::quadratic ? " squared" : "");
}

std::string law_text(const Law& law) {
  std::string text = bytes_text(law.constant);
  for (const Term& term : law.terms) text += " + " + term_text(term);
  return law.terms.empty() ? text + ", constant" : text;
}

std::string forecast_text(const Forecast& forecast, const TerminalStyle& style) {
  if (!forecast.per_rank || !forecast.ranks_per_node) return "";
  TextTable table({{"part"}, {"forecast", Align::right}, {"low", Align::right}, {"high", Align::right}});
  const auto add = [&](const char* name, const std::optional<Estimate>& bytes) {
    if (bytes)
      table.add_row({name, bytes_text(bytes->value), bytes_text(bytes->low), bytes_text(bytes->high)});
  };
  add("MPI per rank", forecast.per_rank);
  add("  heap", forecast.heap);
  add("  shared mappings", forecast.shared_mapped);
  add("a node, with the program", forecast.per_node);
  const std::string placement = *forecast.ranks_per_node >= static_cast<double>(forecast.ranks)
                                    ? "on one node"
                                    : formatted("at {:.0f} per node", *forecast.ranks_per_node);
  return '\n' + style.bold(formatted("Forecast for {} ranks {}", forecast.ranks, placement)) + '\n' +
         table.render(style);
}

std::string capacity_text(const Capacity& capacity) {
  const auto count = [](std::optional<std::int64_t> ranks) {
    return ranks ? std::to_string(*ranks) : formatted("over {} million", most_ranks_searched / 1'000'000);
  };
  const std::string memory = bytes_text(capacity.node_memory);
  const std::string place = capacity.ranks_per_node ? formatted("With {} ranks on each node of {}",
                                                                *capacity.ranks_per_node, memory)
                                                    : "On one node of " + memory;
  const std::string verdict = capacity.most_ranks == 0
                                  ? "does not fit"
                                  : formatted("fits up to {} ranks", count(capacity.most_ranks));
  return formatted(
      "{}, the job {} ({} to {}). That counts shared pages once per node, and assumes that the program keeps "
      "its {} per rank at any size.",
      place, verdict, count(capacity.low_ranks), count(capacity.high_ranks),
      bytes_text(capacity.program_per_rank));
}

}  // namespace

std::string scaling_section(const Scaling& scaling, const TerminalStyle& style) {
  if (!scaling.laws) return "";
  std::string text = formatted("\n{}\n  heap             {}\n  shared mappings  {}\n",
                               style.bold("How MPI's memory per rank grows"), law_text(scaling.laws->heap),
                               law_text(scaling.laws->shared_mapped));
  if (scaling.forecast) text += forecast_text(*scaling.forecast, style);
  if (scaling.capacity) text += '\n' + wrapped("", capacity_text(*scaling.capacity), style);
  return text;
}

}  // namespace wattline
