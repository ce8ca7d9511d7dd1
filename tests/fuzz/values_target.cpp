#include <array>
#include <cstring>

#include "base/text.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/units.hpp"
#include "fuzz/targets.hpp"
#include "record/launchers/launch_line.hpp"
#include "record/tracing/containers.hpp"
#include "sensors/amd/gpu_metrics.hpp"
#include "sensors/gpu_metrics_tables.hpp"
#include "sensors/visibility.hpp"
#include "store/calibration_file.hpp"
#include "wire/ring_reader.hpp"

namespace wattline::fuzz {
namespace {

void parse_times(std::string_view text) {
  if (const auto duration = parse_duration(text)) format_duration(to_seconds(*duration));
  parse_utc_offset(text);
  if (const auto date = parse_date(text, std::nullopt)) format_utc(*date);
  parse_date(text, 3600 * second);
}

void parse_cell(std::string_view text) {
  using formats::DecimalMark;
  std::string storage;
  for (const DecimalMark mark :
       {formats::decimal_mark_shown_by(text), DecimalMark::point, DecimalMark::comma}) {
    const auto number = formats::split_number(text, mark, storage);
    if (!number) continue;
    formats::unit_named(number->unit);
    formats::exact_time(number->digits, formats::time_unit_named(number->unit).value_or(second));
  }
  shell_quoted(printable(valid_utf8(text)));
}

void parse_calibration(std::string_view text) {
  read_calibration_file(scratch().write("calibration", text));
}

void parse_gpu_metrics(std::string_view table) {
  amd::parse_gpu_metrics(table);
}

void parse_visible_devices(std::string_view list) {
  const std::vector<Device> devices{{.id = "a", .vendor = nvidia_vendor, .uuid = "GPU-a1", .index = 0},
                                    {.id = "b", .vendor = amd_vendor, .uuid = "GPU-b2", .index = 0}};
  for (const char* variable : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"})
    visible_devices(devices, {{variable, std::string(list)}});
}

void parse_command(std::string_view text) {
  Words line;
  for (const std::string_view word : split(text, ' ')) line.emplace_back(word);
  container_started_by(line);
  if (!is_launcher(line.front())) return;
  with_prefix(line, read_launch_line(line, [](const std::string& word) { return word == "app"; }),
              {"record"});
  may_leave_this_node(line, {});
}

/// Uses what the reader vouches for, as the recorder does.
struct RingVisitor {
  std::vector<std::string> names;

  void name(wire::NameKind /*kind*/, std::string_view text) { names.emplace_back(text); }
  void event(wire::Tag tag, std::uint32_t subject, std::uint64_t /*ticks*/) {
    if (tag == wire::Tag::begin || tag == wire::Tag::end || tag == wire::Tag::end_alone)
      names.at(subject).clear();
  }
  void span(const wire::Span& span) { names.at(span.name).swap(names.at(span.device)); }
  static void fact(wire::Fact /*fact*/, std::uint64_t /*value*/) {}
  static void warning(std::string_view payload) { printable(payload); }
};

/// The first word is how far the program claims to have written. It is read in two steps, the second of which
/// may wrap.
void parse_ring(std::string_view bytes) {
  std::vector<std::uint64_t> words(1 + 4096);
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof words[0]);
  wire::RingHeader header{};
  wire::RingReader reader({&header, &words[1], words.size() - 1}, 1000);
  RingVisitor visitor;
  constexpr std::uint64_t latest_ticks = std::uint64_t{1} << 50U;
  if (reader.read(words[0], latest_ticks, visitor)) reader.read(2 * words[0], latest_ticks, visitor);
}

std::string ring_seed() {
  using namespace wire;
  const auto words = std::to_array<std::uint64_t>({13, long_record_word(LongType::name, 0, 1), 'a',
                                                   event_word(Tag::begin, 0, 5), id_word(Tag::launch, 1, 1),
                                                   time_step_word(9), event_word(Tag::end, 0, 5),
                                                   long_record_word(LongType::span, 0, sizeof(Span)), 0, 0, 1,
                                                   2, long_record_word(LongType::fact, 1, 8), 3});
  return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

struct Parser {
  void (*parse)(std::string_view);
  std::vector<std::string> seeds;
};

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all{
      {parse_times,
       {"1h30m", "1.5ms", "-05:30", "2026-03-29T02:30:00.25+01:00", "31.01.2026 12:00:00",
        "Sat Jan 31 12:00:00 PM UTC 2026"}},
      {parse_cell, {"1.234,5 kWh", "-1,234.5e3ms", "12 \u00b5s"}},
      {parse_calibration,
       {R"({"schema":"wattline.calibrate/1","meters":[{"id":"gpu0","channels":[{"name":"power","kind":"gauge",
          "update_period_s":0.1,"window_s":0.025,"lag_s":0,"delay_s":0.01,"window_error_s":0,"lag_error_s":0,
          "delay_error_s":0,"residual_w":1,"explained":0.9}]}]})"}},
      {parse_gpu_metrics,
       {test::gpu_metrics_table(3), test::gpu_metrics_table(6), test::gpu_metrics_table(9)}},
      {parse_visible_devices, {"0,GPU-a1,MIG-GPU-a1/1/0,-1"}},
      {parse_command,
       {"srun -N2 -n 4 --nodelist=n[1-2] -- app", "mpirun -np 2 -x A app : --mca a b -n 1 app x"}},
      {parse_ring, {ring_seed()}}};
  return all;
}

}  // namespace

void run_value(std::string_view input) {
  if (!input.empty())
    parsers()[static_cast<std::uint8_t>(input[0]) % parsers().size()].parse(input.substr(1));
}

std::vector<std::string> value_seeds() {
  std::vector<std::string> seeds;
  for (char choice = 0; const Parser& parser : parsers()) {
    for (const std::string& seed : parser.seeds) seeds.push_back(choice + seed);
    ++choice;
  }
  return seeds;
}

}  // namespace wattline::fuzz
