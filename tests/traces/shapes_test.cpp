#include <gmock/gmock.h>

#include <algorithm>

#include "base/formatted.hpp"
#include "formats/imported.hpp"
#include "support/scratch.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

formats::Trace trace_of(std::string_view content) {
  const Scratch scratch;
  return import_input(scratch.write("trace", content), {}).traces.at(0);
}

/// Each span as "name start+length", in nanoseconds, with "@device" and "#correlation".
std::vector<std::string> spans_of(const formats::Trace& trace) {
  std::vector<std::string> spans;
  for (const auto& [when, name, track, correlation] : trace.spans) {
    if (name == formats::Span::unnamed) continue;
    std::string& text =
        spans.emplace_back(formatted("{} {}+{}", trace.names[name], when.start, when.length()));
    if (const auto& device = trace.tracks[track].device) text += " @" + *device;
    if (correlation != 0 && correlation < 1'000'000) text += formatted(" #{}", correlation);
  }
  return spans;
}

std::vector<std::string> spans_of(std::string_view content) {
  return spans_of(trace_of(content));
}

std::vector<std::string> codes_of(const formats::Trace& trace) {
  return warning_codes({.warnings = trace.warnings});
}

TEST(ChromeTrace, PairsBeginsAndEndsInAnyOrder) {
  const auto trace =
      trace_of(R"([{"ph":"E","ts":9,"pid":1,"tid":1}, {"name":"outer","ph":"B","ts":1,"pid":1,"tid":1},
    {"name":"inner","ph":"B","ts":"2.5","pid":1,"tid":1}, {"name":"other","ph":"B","ts":3,"pid":1,"tid":2},
    {"ph":"E","ts":4,"pid":1,"tid":1}, {"name":"mark","ph":"i","ts":5}, {"ph":"E","ts":6,"pid":1,"tid":3}])");
  EXPECT_THAT(spans_of(trace), ElementsAre("outer 1000+8000", "inner 2500+1500", "other 3000+6000"));
  EXPECT_THAT(codes_of(trace), ElementsAre("unmatched-begin", "unmatched-end"));
}

TEST(ChromeTrace, AsyncSpansNestByIdAndElseRunSideBySide) {
  const auto trace = trace_of(R"({"traceEvents":[
    {"name":"a","cat":"io","ph":"b","id":"0x1","ts":0,"pid":1,"tid":1},
    {"name":"b","cat":"io","ph":"b","id2":{"local":"0x2"},"ts":1,"pid":1,"tid":1},
    {"name":"part","cat":"io","ph":"b","id":"0x1","ts":2,"pid":1,"tid":2},
    {"name":"part","cat":"io","ph":"e","id":"0x1","ts":3,"pid":1,"tid":1},
    {"name":"a","cat":"io","ph":"e","id":"0x1","ts":4,"pid":1,"tid":3},
    {"name":"b","cat":"io","ph":"e","id2":{"local":"0x2"},"ts":6,"pid":1,"tid":1}]})");
  ASSERT_THAT(spans_of(trace), ElementsAre("a 0+4000", "b 1000+5000", "part 2000+1000"));
  EXPECT_EQ(trace.spans[0].track, trace.spans[2].track);
  EXPECT_NE(trace.spans[0].track, trace.spans[1].track);
}

TEST(ChromeTrace, ACutAnywhereKeepsTheWholeEvents) {
  const std::string first = R"({"traceEvents": [{"name":"a\"]}","ph":"X","ts":1,"dur":2})";
  const std::string whole =
      first + R"(, {"name":"b","ph":"X","ts":3,"dur":25,"args":{"x":[1]}},], "other": 1})";
  for (std::size_t size = first.size(); size <= whole.size(); ++size) {
    const auto trace = trace_of(whole.substr(0, size));
    EXPECT_EQ(trace.spans.size(), size < whole.find(",], ") ? 1 : 2) << size;
    EXPECT_EQ(trace.complete, size == whole.size()) << size;
    EXPECT_EQ(codes_of(trace).size(), trace.complete ? 0 : 1) << size;
  }
  EXPECT_THAT(spans_of(R"([{"name":"a","ph":"X","ts":1,"dur":2},)"), ElementsAre("a 1000+2000"));
}

TEST(ChromeTrace, EventsMaySpanTheReadersBlocks) {
  std::string json = "[";
  const std::string padding(100'003, 'x');
  for (int event = 0; event < 25; ++event)
    json += formatted(R"({{"args":{{"p":"{}"}},"name":"a","ph":"X","ts":{},"dur":1}},)", padding, event);
  EXPECT_EQ(trace_of(json + "]").spans.size(), 25);
}

TEST(PyTorchTrace, KeepsNanosecondsAndCountsOnlyWork) {
  const auto trace =
      trace_of(R"({"schemaVersion": 1, "distributedInfo": {"backend": "nccl", "rank": 3}, "traceEvents": [
    {"ph":"X","cat":"cuda_runtime","name":"launch","pid":9,"tid":9,"ts":4203669603438.301,"dur":1.001,"args":{"correlation":7}},
    {"ph":"X","cat":"kernel","name":"new","pid":1,"tid":7,"ts":4203669603440,"dur":2,"args":{"device":1,"correlation":7}},
    {"ph":"X","cat":"Kernel","name":"old","pid":9,"tid":"stream 7","ts":4203669603450,"dur":2,"args":{"device":0}},
    {"ph":"X","cat":"kernel","name":"unstamped","pid":1,"tid":7,"ts":0,"dur":0},
    {"ph":"X","cat":"gpu_user_annotation","name":"step","pid":1,"tid":7,"ts":4203669603440,"dur":2},
    {"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":1,"tid":7,"ts":4203669603440,"dur":9},
    {"ph":"X","cat":"Trace","name":"PyTorch Profiler","pid":"Spans","tid":"P","ts":4203669603000,"dur":900}
    ], "baseTimeNanoseconds": 1735632360000000000})");
  EXPECT_THAT(spans_of(trace),
              ElementsAre("launch 1739836029603438301+1001 #7", "new 1739836029603440000+2000 @1 #7",
                          "old 1739836029603450000+2000 @0"));
  EXPECT_EQ(trace.clock, formats::TraceClock::unix_time);
  EXPECT_EQ(trace.tracks.at(0).rank, 3);
  EXPECT_THAT(codes_of(trace), ElementsAre("skipped-rows"));
}

TEST(PyTorchTrace, SurvivesTheInvalidJsonThatItWrites) {
  const auto trace = trace_of(
      "[{\"ph\":\"X\",\"name\":\"a\xff\x01z\",\"ts\":1,\"dur\":1},\n"
      R"({"ph":"X","name":"c:\x.py","ts":2,"dur":1},
         {"ph":"X","cat":"gpu_memset","name":"set","pid":0,"tid":7,"ts":3,"dur":0,"args":{"correlation":5,"GB/s":inf}},
         {"ph":"X","name":"a"b",
          "ts":4,"dur":1},
         {"ph":"X","name":"last","ts":5,"dur":1}])");
  EXPECT_THAT(spans_of(trace),
              ElementsAre("a? z 1000+1000", "c:/x.py 2000+1000", "set 3000+0 @0 #5", "last 5000+1000"));
  EXPECT_THAT(trace.warnings.at(0).message, HasSubstr(":5: 1 of 5 events"));
}

TEST(ChromeTrace, JaxStreamsAreADeviceAndTheirSumsAreLeftOut) {
  EXPECT_THAT(
      spans_of(R"json([{"ph":"X","name":"gemm","pid":1,"tid":4,"ts":1,"dur":1,"args":{"correlation_id":"8"}},
    {"ph":"X","name":"dot.1","pid":1,"tid":5,"ts":1,"dur":1},
    {"ph":"M","name":"process_name","pid":1,"args":{"name":"/device:GPU:2"}},
    {"ph":"M","name":"thread_name","pid":1,"tid":4,"args":{"name":"Stream #4(Compute)"}},
    {"ph":"M","name":"thread_name","pid":1,"tid":5,"args":{"name":"XLA Ops"}}])json"),
      ElementsAre("gemm 1000+1000 @2 #8"));
}

TEST(ChromeTrace, RoundedTimesThatOverlapStayOnTheirThread) {
  const Recording recording =
      imported(R"([{"ph":"X","name":"a","ts":0,"dur":11}, {"ph":"X","name":"b","ts":10,"dur":5},
                                           {"ph":"X","name":"a","ts":20,"dur":1}])");
  std::vector<Event> events;
  recording.timeline.events->replay([&](auto batch) { events.assign(batch.begin(), batch.end()); });
  using enum EventType;
  EXPECT_THAT(events, ElementsAre(Event{0, 0, 0, begin}, Event{10'000, 0, 1, begin},
                                  Event{11'000, 0, 0, end_alone}, Event{15'000, 0, 1, end_alone},
                                  Event{20'000, 0, 0, begin}, Event{21'000, 0, 0, end}));
}

TEST(NvprofTrace, EachProcessHasItsOwnUnits) {
  const std::string header = "\"Start\",\"Duration\",\"Grid X\",\"Device\",\"Stream\",\"Name\"\n";
  const auto trace = trace_of("==1== Profiling result:\n" + header + R"csv(ms,us,,,,
1.5,2.000000,,,,"cudaLaunch (k(int, int) [12])"
2.0,3.000000,64,"Tesla K80 (1)","7","k(int, int) [12]"
2.1,1.000000,,"Tesla K80 (1)",,"[Unified Memory GPU page faults]"
==2== Profiling result:
)csv" + header + "s,ms,,,,\n1.0,4.0,,\"Tesla K80 (0)\",\"7\",\"[CUDA memcpy HtoD]\"\n");
  EXPECT_THAT(spans_of(trace), ElementsAre("cudaLaunch 1500000+2000 #12", "k(int, int) 2000000+3000 @1 #12",
                                           "[CUDA memcpy HtoD] 1000000000+4000000 @0"));
  EXPECT_THAT(codes_of(trace), IsEmpty());
  EXPECT_THAT(refusal(header + "1.5,2,64,\"K80 (0)\",7,k\n"), HasSubstr("has no unit"));
}

TEST(NvprofTrace, AnApiTraceHasRanges) {
  EXPECT_THAT(
      spans_of("\"Start\",\"Duration\",\"Name\",\"Correlation_ID\"\nus,us,,\n1,0,\"[Range start] step\",\n"
               "2,1,\"cudaMalloc\",4\n3,0,\"[Marker] here\",\n5,0,\"[Range end] step\",\n"),
      ElementsAre("cudaMalloc 2000+1000 #4", "step 1000+4000"));
}

TEST(NsysTrace, ReadsEachReportOfOneOutput) {
  const auto trace = trace_of(R"csv(Processing [a.sqlite] with [cuda_gpu_trace.py]...
Start (ns),Duration (ns),CorrId,GrdX,Bytes (MB),Device,Ctx,GreenCtx,Strm,Name
1000,50,11,4,,NVIDIA A10G (1),1,,7,"burn(float *, int)"

Processing [a.sqlite] with [cuda_gpu_kern_sum.py]...
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Other,Name
100.0,50,1,50.0,50.0,50,50,0.0,1,"burn(float *, int)"

Start (us),Duration (us),Name,Result,CorrID,Pid,Tid,T-Pri,Thread Name
0.5,0.3,cudaLaunchKernel,0,11,42,42,20,python

Start (ns),End (ns),Duration (ns),DurChild (ns),Name,PID,TID,Lvl,RangeId
400,900,500,0,:step,42,42,0,1
)csv");
  EXPECT_THAT(spans_of(trace), ElementsAre("burn(float *, int) 1000+50 @1 #11",
                                           "cudaLaunchKernel 500+300 #11", "step 400+500"));
  EXPECT_THAT(codes_of(trace), IsEmpty());
}

TEST(NsysTrace, ReadsOldUnitsAndTheReportOfLaunches) {
  EXPECT_THAT(spans_of("Start(sec),Duration(nsec),CorrId,Device,Ctx,Strm,Name\n0.25,70,3,V100 (0),1,7,k\n"),
              ElementsAre("k 250000000+70 @0 #3"));
  const auto trace = trace_of(
      "API Start (ns),API Dur (ns),Queue Start (ns),Kernel Start (ns),Kernel Dur (ns),PID,TID,DevId,API "
      "Function,"
      "Kernel Name\n10,5,None,30,7,1,1,2,cudaLaunchKernel,k\n");
  EXPECT_THAT(spans_of(trace), ElementsAre("k 30+7 @2"));
  EXPECT_EQ(trace.spans.at(0).when.start, 10);
  EXPECT_EQ(trace.spans.at(0).correlation, trace.spans.at(1).correlation);
}

TEST(RocprofTrace, ReadsEachReportAndVersion) {
  EXPECT_THAT(
      spans_of("Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
               "KERNEL_DISPATCH,2,1,17,k,102,1000,1500\n"),
      ElementsAre("k 1000+500 @2 #102"));
  EXPECT_THAT(
      spans_of("Kind,Direction,Stream_Id,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,"
               "End_Timestamp\nMEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,0,Agent 0,Agent 2,3,10,20\n"
               "MEMORY_COPY,DEVICE_TO_HOST,0,Agent 3,Agent 0,4,30,40\n"),
      ElementsAre("MEMORY_COPY_HOST_TO_DEVICE 10+10 @2 #3", "MEMORY_COPY_DEVICE_TO_HOST 30+10 @3 #4"));
  EXPECT_THAT(spans_of("Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
                       "MARKER_CORE_API,roctxGetThreadId,1,1,1,5,6\nMARKER_CORE_API,a mark,1,1,2,7,7\n"
                       "MARKER_CORE_RANGE_API,solve,1,1,3,8,90\n"),
              ElementsAre("solve 8+82 #3"));
  EXPECT_THAT(
      spans_of("Agent_Id,Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp\n1,k,A,5,9\n1,k,B,5,9\n"),
      ElementsAre("k 5+4 @1"));
  EXPECT_THAT(spans_of("Index,KernelName,gpu-id,queue-id,BeginNs,EndNs\n0,\"k(int) [clone .kd]\",2,0,5,9\n"),
              ElementsAre("k(int) 5+4 @2"));
}

TEST(Traces, WhatHasNoTimelineSaysWhatToExport) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,50,1,50.0,k\n", "--report cuda_gpu_trace"},
      {"\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Name\"\n,%,ms,,\nGPU,100,1,1,k\n", "--print-gpu-trace"},
      {"Name,Calls,TotalDurationNs,AverageNs\nk,1,5,5\n", "--kernel-trace"},
      {R"({"rocprofiler-sdk-tool":[{}]})", "--output-format csv"},
      {"SQLite format 3\0\x10"s, "nsys stats"},
      {"Node_Id,Logical_Node_Id,Agent_Type\n1,1,GPU\n", "kernel_trace.csv"},
      {R"({"traceEvents":[]})", "no event with a duration"},
      {R"([{"ph":"X","name":"a","ts":1695835542514261000,"dur":5}])", "in microseconds"},
      {R"([{"ph":"X","args":)" + std::string(200, '['), "nested more than"},
      {"Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp\nk,1,8.1097E+14,8.1098E+14\n", "spreadsheet"}};
  for (const auto& [content, remedy] : cases) EXPECT_THAT(refusal(content), HasSubstr(remedy)) << content;
}

}  // namespace
}  // namespace wattline::test
