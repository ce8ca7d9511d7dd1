#include <gmock/gmock.h>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "formats/imported.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr std::int64_t new_year_s = 1'767'225'600;

std::vector<std::string> codes_of(const json& report) {
  std::vector<std::string> codes;
  for (const json& warning : report.at("warnings")) codes.push_back(warning.at("code"));
  return codes;
}

std::string refusal_of(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "report");
  const Outcome outcome = run_wattline(arguments);
  EXPECT_EQ(outcome.status, 2);
  return outcome.err;
}

json row_of(const json& report, std::string_view name) {
  for (const json& region : report.at("regions")) {
    if (region.at("name").get<std::string>() == name) return region;
  }
  return nullptr;
}

class TraceJoules : public testing::Test {
 protected:
  /// The first 20 s of 2026 in UTC, in which GPU n draws 100 (n + 1) W.
  std::string log(int gpus, int hour = 0) {
    std::string table = "timestamp, index, pci.bus_id, power.draw.instant [W]\n";
    for (int tenth = 0; tenth <= 200; ++tenth) {
      for (int gpu = 0; gpu < gpus; ++gpu) {
        table += formatted("2026/01/01 {:02}:00:{:02}.{}00, {}, 00000000:C{}:00.0, {}.00 W\n", hour,
                           tenth / 10, tenth % 10, gpu, gpu, 100 * (gpu + 1));
      }
    }
    return scratch.write("gpu.csv", table);
  }

  /// "step" launches two kernels that overlap from 5 s to 6 s, long after it has closed.
  static std::string pytorch_json(int rank) {
    return formatted(R"({{"schemaVersion":1, "distributedInfo":{{"rank":{}}}, "traceEvents":[
      {{"ph":"X","cat":"user_annotation","name":"step","pid":9,"tid":9,"ts":36289000000,"dur":500000}},
      {{"ph":"X","cat":"cuda_runtime","name":"cudaGraphLaunch","pid":9,"tid":9,"ts":36289100000,"dur":9,"args":{{"correlation":5}}}},
      {{"ph":"X","cat":"kernel","name":"_Z4gemmPf","pid":0,"tid":7,"ts":36290000000,"dur":4000000,"args":{{"correlation":5}}}},
      {{"ph":"X","cat":"kernel","name":"relu","pid":0,"tid":7,"ts":36293000000,"dur":3000000,"args":{{"correlation":5}}}},
      {{"ph":"X","cat":"gpu_user_annotation","name":"step","pid":0,"tid":7,"ts":36290000000,"dur":6000000}}
      ], "baseTimeNanoseconds": 1767189312000000000}})",
                     rank);
  }
  std::string pytorch(int rank = 0) {
    return scratch.write(formatted("rank{}.json", rank), pytorch_json(rank));
  }

  /// One kernel from 2 s to 5 s on the trace's clock.
  std::string nsys(const std::string& name = "run") {
    return scratch.write(name + "_cuda_gpu_trace.csv",
                         formatted("Start (ns),Duration (ns),CorrId,Device,Strm,Name\n"
                                   "2000000000,3000000000,8,A100 (0),7,{}\n",
                                   name));
  }

  /// A kernel from 502 s to 505 s after boot on the GPU at c1:00.0, launched inside "solve".
  std::string rocprof_folder() {
    const std::string calls =
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
    scratch.write("out/n1/7_marker_api_trace.csv",
                  calls + "MARKER_CORE_API,solve,7,7,1,501000000000,501500000000\n");
    scratch.write("out/n1/7_hip_api_trace.csv",
                  calls + "HIP_RUNTIME_API,hipLaunchKernel,7,7,2,501100000000,501100005000\n");
    scratch.write("out/n1/7_kernel_stats.csv", "Name,Calls,TotalDurationNs\nk,1,3000000000\n");
    scratch.write("out/n1/7_agent_info.csv",
                  "Node_Id,Logical_Node_Id,Agent_Type,Location_Id,Domain\n0,0,CPU,0,0\n1,1,GPU,49408,0\n2,2,"
                  "GPU,49152,0\n");
    scratch.write(
        "out/n1/7_kernel_trace.csv",
        "Kind,Agent_Id,Queue_Id,Thread_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        "KERNEL_DISPATCH,Agent 1,1,7,_Z1kPf.kd,2,502000000000,505000000000\n");
    return scratch / "out";
  }

  /// Ten seconds from 500 s after boot, with the GPUs of `log`.
  std::string run() {
    Inventory inventory;
    for (const char* gpu : {"0", "1"}) {
      const std::string meter = formatted("gpu{}", gpu);
      inventory.devices.push_back(
          {.id = gpu, .meter = meter, .pci_address = formatted("0000:c{}:00.0", gpu)});
      inventory.meters.push_back({.id = meter, .kind = MeterKind::gpu});
      inventory.channels.push_back(
          {.meter = meter, .name = "counter", .quantity = Quantity::energy, .scale = 1e-3});
    }
    NodeEncoder encoder({.node = "n1"}, inventory);
    encoder.add_clock_pair(Clock::unix_time, new_year_s * second, 500 * second);
    encoder.mark_start(500 * second);
    for (std::int64_t ms = 0; ms <= 10'000; ms += 20) {
      encoder.add_reading(0, 500 * second + ms * millisecond, 100 * ms);
      encoder.add_reading(1, 500 * second + ms * millisecond, 200 * ms);
    }
    encoder.mark_end(510 * second, 0);
    encoder.mark_complete();
    create_run_folder(scratch / "run");
    scratch.write(node_file_path(scratch / "run", "0", "n1"), encoder.take_bytes());
    return scratch / "run";
  }

  Scratch scratch;
  const std::string utc = "--utc-offset=+00:00";
};

TEST_F(TraceJoules, KernelsShareTheirDeviceAndCountTowardsTheirLaunchers) {
  for (const json& report : {report_of({pytorch(), log(1), utc}), report_of({log(1), pytorch(), utc}),
                             report_of({"--regions", pytorch(), log(1), utc})}) {
    EXPECT_NEAR(report.at("energy_j"), 2000, 5);
    EXPECT_NEAR(region_figure(report, "gemm(float*)"), 350, 0.1);
    EXPECT_NEAR(region_figure(report, "relu"), 250, 0.1);
    EXPECT_NEAR(region_figure(report, "step"), 600, 0.1);
    EXPECT_EQ(region_figure(report, "step", "exclusive_j"), 0);
    EXPECT_EQ(region_figure(report, "step", "calls"), 1);
    EXPECT_EQ(row_of(report, "relu").at("kind"), "kernel");
  }
}

TEST_F(TraceJoules, TheBackwardPassCountsTowardsTheMainThreadsRange) {
  const std::string trace = scratch.write("trace", R"([
    {"ph":"X","cat":"cpu_op","name":"autograd::engine::evaluate_function: Mm","pid":9,"tid":12,"ts":1767225601100000,"dur":900},
    {"ph":"X","cat":"cuda_runtime","name":"launch","pid":9,"tid":12,"ts":1767225601100100,"dur":9,"args":{"correlation":5}},
    {"ph":"X","cat":"user_annotation","name":"backward","pid":9,"tid":9,"ts":1767225601000000,"dur":500000},
    {"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1767225602000000,"dur":4000000,"args":{"correlation":5}}])");
  EXPECT_NEAR(region_figure(report_of({trace, log(1), utc}), "backward"), 400, 0.1);
}

TEST_F(TraceJoules, ATraceAloneGivesTimesAndNoEnergy) {
  const json report = report_of({pytorch()});
  EXPECT_TRUE(report.at("energy_j").is_null());
  EXPECT_TRUE(row_of(report, "relu").at("energy_j").is_null());
  EXPECT_EQ(region_figure(report, "relu", "time_s"), 3);
}

TEST_F(TraceJoules, ALogInAnotherZoneGetsItsOffset) {
  EXPECT_THAT(refusal_of({pytorch(), log(1, 5), utc}), HasSubstr("--utc-offset +05:00"));
  EXPECT_THAT(refusal_of({pytorch(), log(1), "--utc-offset=+05:30"}), HasSubstr("--utc-offset +00:00"));
  EXPECT_NEAR(region_figure(report_of({pytorch(), log(1, 5), "--utc-offset=+05:00"}), "relu"), 250, 0.1);
}

TEST_F(TraceJoules, ALogThatWouldMeetTheTraceInSeveralZonesSaysSo) {
  const std::string wide =
      scratch.write("wide.csv", "time,energy_j\n2025-12-30 00:00:00,0\n2026-01-03 00:00:00,9\n");
  EXPECT_THAT(codes_of(report_of({pytorch(), wide})), Contains("assumed-zone"));
  EXPECT_THAT(codes_of(report_of({pytorch(), wide, utc})), Not(Contains("assumed-zone")));
}

TEST_F(TraceJoules, ACutTraceStillFindsItsDate) {
  const std::string whole = pytorch_json(0);
  const json report = report_of({scratch.write("cut", whole.substr(0, whole.find("relu"))), log(1), utc});
  EXPECT_NEAR(region_figure(report, "gemm(float*)"), 400, 0.1);
  EXPECT_THAT(codes_of(report), testing::IsSupersetOf({"cut-input", "assumed-clock"}));
  EXPECT_EQ(report.at("complete"), false);
}

TEST_F(TraceJoules, ADeviceNumberIsNeverTakenForAGpusIndex) {
  const json unsure = report_of({pytorch(), log(2), utc});
  EXPECT_TRUE(row_of(unsure, "relu").at("energy_j").is_null());
  EXPECT_THAT(unsure.at("warnings").dump(), HasSubstr("--trace-device"));
  EXPECT_NEAR(region_figure(report_of({pytorch(), log(2), utc, "--trace-device", "same"}), "relu"), 250, 0.1);
  EXPECT_NEAR(region_figure(report_of({pytorch(), log(2), utc, "--trace-device", "0=1"}), "relu"), 500, 0.1);
  EXPECT_THAT(refusal_of({pytorch(), log(2), utc, "--trace-device", "0=gpu7"}), HasSubstr("gpu0, gpu1"));
  EXPECT_THAT(refusal_of({pytorch(), log(2), utc, "--trace-device", "4=gpu0"}), HasSubstr("for no device"));
}

TEST_F(TraceJoules, EachRanksTraceHasItsOwnGpu) {
  const json report =
      report_of({pytorch(1), log(2), pytorch(10), utc, "--trace-device", "rank1:0=gpu0,rank10:0=gpu1"});
  EXPECT_NEAR(region_figure(report, "step"), 1800, 0.1);
  EXPECT_EQ(report.at("ranks").at(1).at("rank"), 10);
  EXPECT_NEAR(report.at("ranks").at(1).at("energy_j"), 1200, 0.1);
  EXPECT_THAT(codes_of(report_of({pytorch(1), pytorch(10), log(1), utc})), Contains("assumed-device"));
  EXPECT_THAT(refusal_of({pytorch(), pytorch(), log(1), utc}), HasSubstr("count twice"));
}

TEST_F(TraceJoules, AClockWithoutADateNeedsAFlag) {
  EXPECT_THAT(refusal_of({nsys(), log(1), utc}), HasSubstr("--trace-zero"));
  EXPECT_THAT(refusal_of({run(), "--regions", nsys()}), HasSubstr("--trace-zero"));
  // The last second of the kernel lies beyond the log.
  for (const char* flag :
       {"--trace-zero=2026-01-01 00:00:16", "--trace-zero=1767225616", "--trace-start=1767225618"})
    EXPECT_NEAR(region_figure(report_of({nsys(), log(1), utc, flag}), "run"), 200, 5) << flag;
  EXPECT_THAT(refusal_of({nsys("a"), nsys("b"), log(1), utc, "--trace-zero=1767225600"}),
              HasSubstr("FILE=TIME"));
  const json both = report_of(
      {nsys("a"), nsys("b"), log(1), utc, "--trace-zero=a=1767225600", "--trace-zero=b=1767225609"});
  EXPECT_NEAR(region_figure(both, "b"), 300, 0.1);
}

TEST_F(TraceJoules, WithoutDatesOnEitherSideTheAssumptionIsShown) {
  const std::string meter = scratch.write("meter.csv", "time_s,energy_j\n0,0\n2,10\n5,70\n6,80\n");
  const json report = report_of({nsys(), meter, "--method=integrate"});
  EXPECT_NEAR(region_figure(report, "run"), 60, 0.1);
  EXPECT_THAT(codes_of(report), Contains("assumed-clock"));
  EXPECT_THAT(refusal_of({pytorch(), meter}), HasSubstr("--trace-start"));
}

TEST_F(TraceJoules, RocprofMeetsARunByItsClockAndBusIds) {
  const json report = report_of({run(), "--regions", rocprof_folder()});
  EXPECT_NEAR(region_figure(report, "k(float*)"), 600, 0.1);
  EXPECT_NEAR(region_figure(report, "solve"), 600, 0.1);

  const json without_calls = report_of({scratch / "run", "--regions", scratch / "out/n1/7_kernel_trace.csv",
                                        "--regions", scratch / "out/n1/7_marker_api_trace.csv"});
  EXPECT_NEAR(region_figure(without_calls, "k(float*)"), 600, 0.1);
  EXPECT_TRUE(row_of(without_calls, "solve").at("energy_j").is_null());
  EXPECT_THAT(codes_of(without_calls), Contains("unlinked-kernels"));
}

TEST_F(TraceJoules, AnIdThatTwoProcessesUsedLinksToNeither) {
  const std::string header = "Start (ns),Duration (ns),Name,CorrID,Pid,Tid\n2000000900,5,first,8,1,1\n";
  const auto report_with = [&](const std::string& calls) {
    return report_of(
        {nsys(), scratch.write("run_cuda_api_trace.csv", calls), log(1), utc, "--trace-zero=1767225600"});
  };
  // The device's clock is 900 ns behind.
  EXPECT_NEAR(region_figure(report_with(header), "first"), 300, 0.1);
  EXPECT_TRUE(row_of(report_with(header + "1000,5,second,8,2,2\n"), "first").at("energy_j").is_null());
}

class RealTraces : public testing::Test {
 protected:
  void SetUp() override {
    if (!real_data("traces") || !real_data("counters")) GTEST_SKIP() << "WATTLINE_TEST_DATA has no traces";
  }

  static std::string file(const char* name) { return real_data(name).value_or(name); }

  static double kernels_sum(const json& report, const char* key) {
    double sum = 0;
    for (const json& region : report.at("regions")) {
      if (region.at("kind") == "kernel") sum += region.at(key).get<double>();
    }
    return sum;
  }

  Scratch scratch;
};

TEST_F(RealTraces, GiveTheCallsAndTimesThatPythonFinds) {
  const std::vector<std::tuple<const char*, int, double>> cases{
      {"traces/pytorch/alexnet.json.gz", 98, 66203e-6},
      {"traces/pytorch/mi250.json.gz", 16, 149.042e-6},
      {"counters/nvprof/transpose_trace.csv", 825, 0.192277282},
      {"counters/rocprofv3/decode_kernel_trace.csv", 144, 0.001857381}};
  for (const auto& [name, calls, seconds] : cases) {
    const json report = report_of({file(name)});
    EXPECT_EQ(kernels_sum(report, "calls"), calls) << name;
    EXPECT_NEAR(kernels_sum(report, "time_s"), seconds, 1e-9) << name;
    EXPECT_TRUE(report.at("energy_j").is_null()) << name;
    EXPECT_THAT(codes_of(report), testing::ElementsAre("no-energy-metric", "no-energy")) << name;
  }
}

TEST_F(RealTraces, AllOfAlexNetsKernelsCountTowardsItsOutermostRange) {
  std::string table = "time_s,power_w\n";
  for (int time = 1'695'835'540; time < 1'695'835'590; ++time) table += formatted("{},250\n", time);
  const json report =
      report_of({file("traces/pytorch/alexnet.json.gz"), scratch.write("log", table), "--method=integrate"});
  EXPECT_NEAR(kernels_sum(report, "energy_j"), 250 * 66141e-6, 1e-3);
  EXPECT_NEAR(region_figure(report, "[param|cuda]"), 250 * 66141e-6, 1e-3);
}

TEST_F(RealTraces, BurstsAsKernelsAreFittedToWhatTheExternalMeterSaw) {
  const auto folder = real_data("metered/a100-square");
  if (!folder) GTEST_SKIP() << "WATTLINE_TEST_DATA has no metered recordings";
  const std::string regions = read_file(*folder / "regions.csv").value_or("");
  std::string trace = "Start (s),Duration (s),Device,Strm,Name\n";
  for (const std::string_view row : split(regions, '\n')) {
    const auto cells = split(row, ',');
    if (cells.front() != "load") continue;
    const double length = parse_double(cells[2]).value_or(0) - parse_double(cells[1]).value_or(0);
    trace += formatted("{},{:.6f},A100 (0),7,burst\n", cells[1], length);
  }
  const json report =
      report_of({scratch.write("trace", trace), *folder / "nvidia-smi.csv", "--utc-offset=+01:00"});
  EXPECT_NEAR(region_figure(report, "burst"), 722.9, 722.9 * 0.02);
  EXPECT_EQ(row_of(report, "burst").at("verdict"), "fitted");
}

#ifdef WATTLINE_HAS_OTF2
TEST_F(RealTraces, TheMi300aTraceGivesEachApusEnergyAndTheKernelsTimes) {
  const json report = report_of({file("traces/mi300a-otf2")});
  for (std::size_t apu = 0; const double joules : {2237.4, 1874.2, 881.6, 904.4})
    EXPECT_NEAR(report.at("meters").at(apu++).at("energy_j"), joules, joules * 0.002);
  EXPECT_NEAR(region_figure(report, "heavy_kernel(float*, float const*)", "time_s"), 4.735, 0.001);
  EXPECT_NEAR(region_figure(report, "light_kernel(float*, float const*)", "time_s"), 1.628, 0.001);
}
#endif

}  // namespace
}  // namespace wattline::test
