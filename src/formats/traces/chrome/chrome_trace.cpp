#include "formats/traces/chrome/chrome_trace.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/traces/chrome/chrome_spans.hpp"
#include "formats/traces/chrome/json_pieces.hpp"

namespace wattline::formats {
namespace {

using Json = nlohmann::json;

bool is_chrome_trace(std::string_view head) {
  head = trim(head);
  if (head.starts_with('{'))
    return contains(head, R"("traceEvents")") || contains(head, R"("deviceProperties")");
  return head.starts_with('[') && trim(head.substr(1)).starts_with('{') && contains(head, R"("ph")");
}

/// A string or a number as text; empty for anything else.
std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number_integer() ? std::to_string(value.get<std::int64_t>()) : "";
}

std::string text_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() ? "" : text_of(*found);
}

class ChromeReader {
 public:
  explicit ChromeReader(LineReader& lines) : lines_(lines), json_(lines), builder_(lines.file()) {}

  Trace read() && {
    const bool is_whole = json_.take('{') ? read_members() : read_events();
    if (json_.peek())
      throw json_.error("more follows the end of the trace", "keep each trace in its own file");
    Trace& trace = builder_.trace();
    trace.tool = is_pytorch_ ? "PyTorch" : "Chrome";
    trace.session = trace.file;
    trace.complete = is_whole && !lines_.stream_cut();
    drop_unstamped();
    spans_.finish();
    for (Track& track : trace.tracks) track.rank = rank_;
    settle_clock();
    note_flaws();
    return std::move(trace);
  }

 private:
  /// These are false where the input breaks off.
  bool read_members() {
    while (!json_.take('}')) {
      const auto quoted = json_.value();
      if (!quoted) return false;
      const std::string key(*quoted);
      if (!json_.peek()) return false;
      if (!json_.take(':')) throw json_.error("the JSON lacks a ':'", "export the trace again");
      if (!read_member(key)) return false;
    }
    return true;
  }

  bool read_member(const std::string& key) {
    if (key == R"("traceEvents")") return read_events();
    is_pytorch_ = is_pytorch_ || key == R"("schemaVersion")";
    const bool is_base = key == R"("baseTimeNanoseconds")";
    const bool is_rank = key == R"("distributedInfo")";
    const bool is_host = key == R"("host_name")";
    if (!is_base && !is_rank && !is_host && key != R"("deviceProperties")") return json_.skip_value();
    const auto text = json_.value();
    if (!text) return false;
    const Json value = Json::parse(text->data(), text->data() + text->size(), nullptr, false);
    if (is_base) {
      base_ = parse_integer(text_of(value));
    } else if (is_rank) {
      const auto rank = parse_integer(text_at(value, "rank")).value_or(-1);
      if (rank >= 0 && rank <= std::numeric_limits<int>::max()) rank_ = static_cast<int>(rank);
    } else if (is_host) {
      builder_.trace().host = text_of(value);
    } else if (value.is_array()) {
      for (const Json& gpu : value)
        builder_.trace().devices.push_back({text_at(gpu, "id"), text_at(gpu, "name"), text_at(gpu, "uuid")});
    }
    return true;
  }

  bool read_events() {
    if (!json_.peek()) return false;
    if (!json_.take('[')) throw json_.error("traceEvents is no list", "export the trace again");
    ChromeEvent event;
    while (!json_.take(']')) {
      const auto text = json_.value();
      if (!text) return false;
      ++events_;
      if (parse_chrome_event(*text, event) && spans_.add(event)) continue;
      if (skipped_++ == 0) first_skipped_line_ = json_.line();
    }
    return true;
  }

  /// CUPTI leaves the times at zero where it had no room to take them.
  void drop_unstamped() {
    Trace& trace = builder_.trace();
    if (!trace.window || trace.window->start < second) return;
    skipped_ += std::erase_if(trace.spans, [](const Span& span) { return span.when.start <= 0; });
  }

  void settle_clock() {
    Trace& trace = builder_.trace();
    const auto extent = extent_of(trace);
    if (!extent) return;
    if (base_ && extent->start < earliest_unix_time) shift_times(trace, *base_);
    if (extent->start >= earliest_unix_time || base_ >= earliest_unix_time) {
      trace.clock = TraceClock::unix_time;
    } else if (is_pytorch_ && !trace.complete && !base_) {
      trace.clock = TraceClock::pytorch_base;
    }
  }

  void note_flaws() {
    Trace& trace = builder_.trace();
    const std::string place =
        first_skipped_line_ == 0 ? trace.file : formatted("{}:{}", trace.file, first_skipped_line_);
    if (skipped_ > 0 && (trace.spans.empty() || skipped_ > 2 + events_ / 10)) {
      throw Error::in_file(
          place, formatted("{} of {} events are damaged or lack a name or times", skipped_, events_),
          "events need a name, and ts and dur in microseconds");
    }
    if (trace.spans.empty()) {
      throw Error::in_file(trace.file,
                           trace.complete ? "the trace has no event with a duration"
                                          : "the trace breaks off before its first event with a duration",
                           "export it again, from a time in which the profiler was on");
    }
    if (skipped_ > 0) {
      trace.warnings.push_back(
          {"skipped-rows",
           formatted("{}: {} of {} events are damaged or lack a name or times, and are left out", place,
                     skipped_, events_)});
    }
    if (trace.complete) return;
    trace.warnings.push_back(
        {"cut-input",
         formatted("{}: the trace has no end, so it may lack events; the {} that it has are used{}",
                   trace.file, events_, is_pytorch_ ? ", but PyTorch writes the kernels last" : "")});
  }

  LineReader& lines_;
  JsonPieces json_;
  TraceBuilder builder_;
  ChromeSpans spans_{builder_};
  std::optional<Nanos> base_;
  std::optional<int> rank_;
  bool is_pytorch_ = false;
  std::size_t events_ = 0;
  std::size_t skipped_ = 0;
  std::size_t first_skipped_line_ = 0;
};

}  // namespace

std::optional<Trace> read_chrome_trace(LineReader& lines) {
  if (!is_chrome_trace(lines.head())) return std::nullopt;
  return ChromeReader(lines).read();
}

}  // namespace wattline::formats
