#include "formats/traces/span_edges.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline::formats {
namespace {

class Pairing {
 public:
  explicit Pairing(Trace& trace) : trace_(trace) {}

  void take(const SpanEdge& edge) {
    const Key key{edge.span.track, edge.flow};
    if (edge.is_begin) {
      const auto [entry, is_new] = open_.try_emplace(key);
      if (is_new) entry->second.track = edge.flow == 0 ? edge.span.track : free_copy_of(edge.span.track);
      entry->second.spans.push_back(trace_.spans.size());
      trace_.spans.emplace_back(edge.span).track = entry->second.track;
    } else if (const auto entry = open_.find(key); entry != open_.end()) {
      end(entry->second.spans, edge.span);
      if (!entry->second.spans.empty()) return;
      if (edge.flow != 0) free_copies_[edge.span.track].push_back(entry->second.track);
      open_.erase(entry);
    } else {
      ++unmatched_ends_;
    }
  }

  void finish(Nanos last_time) {
    std::vector<std::string> names;
    for (const auto& [key, stack] : open_) {
      for (const std::size_t span : stack.spans) {
        trace_.spans[span].when.end = last_time;
        names.push_back(quoted_name(trace_.names[trace_.spans[span].name]));
      }
    }
    if (!names.empty()) {
      trace_.warnings.push_back(
          {"unmatched-begin", formatted("{}: begun and not ended, so closed at the end of the trace: {}",
                                        trace_.file, first_few(names))});
    }
    if (unmatched_ends_ > 0) {
      trace_.warnings.push_back({"unmatched-end", formatted("{}: {} without a begin, so ignored", trace_.file,
                                                            counted_noun(unmatched_ends_, "end"))});
    }
  }

 private:
  using Key = std::pair<std::uint32_t, std::uint32_t>;
  struct Stack {
    std::uint32_t track = 0;
    std::vector<std::size_t> spans;
  };

  /// Ends the innermost span of that name if it is near the top, else the innermost of all.
  void end(std::vector<std::size_t>& stack, const Span& edge) {
    constexpr std::ptrdiff_t deepest_search = 256;
    const auto last = stack.rbegin() + std::min(deepest_search, std::ssize(stack));
    auto found = std::find_if(stack.rbegin(), last,
                              [&](std::size_t span) { return trace_.spans[span].name == edge.name; });
    if (found == last) found = stack.rbegin();
    trace_.spans[*found].when.end = edge.when.end;
    stack.erase(std::next(found).base());
  }

  std::uint32_t free_copy_of(std::uint32_t track) {
    auto& free = free_copies_[track];
    if (free.empty()) {
      trace_.tracks.push_back(Track(trace_.tracks[track]));
      return static_cast<std::uint32_t>(trace_.tracks.size() - 1);
    }
    const std::uint32_t copy = free.back();
    free.pop_back();
    return copy;
  }

  Trace& trace_;
  std::map<Key, Stack> open_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> free_copies_;
  std::size_t unmatched_ends_ = 0;
};

}  // namespace

void add_paired_edges(std::vector<SpanEdge> edges, Trace& trace) {
  if (edges.empty()) return;
  std::ranges::stable_sort(edges, {}, [](const SpanEdge& edge) { return edge.span.when.start; });
  Pairing pairing(trace);
  for (const SpanEdge& edge : edges) pairing.take(edge);
  const Interval last = edges.back().span.when;
  pairing.finish(std::max(last.end, extent_of(trace).value_or(last).end));
}

}  // namespace wattline::formats
