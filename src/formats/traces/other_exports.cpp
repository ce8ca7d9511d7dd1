#include "formats/traces/other_exports.hpp"

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattline::formats {
namespace {

constexpr std::string_view nsys_export =
    "export one with: nsys stats --format csv --output . --report "
    "cuda_gpu_trace,cuda_api_trace,nvtx_pushpop_trace "
    "FILE";
constexpr std::string_view nvprof_export = "write one with: nvprof --print-gpu-trace --csv --log-file FILE";
constexpr std::string_view rocprof_export = "write one with: rocprofv3 --kernel-trace --output-format csv";

struct OtherExport {
  std::array<std::string_view, 2> signs;
  std::string_view cause;
  std::string_view remedy;
};

constexpr auto other_exports = std::to_array<OtherExport>({
    {{"NVIDIA Tegra Profiler Report"}, "is an Nsight Systems report, not a CSV timeline", nsys_export},
    {{"SQLite format 3", "rocpd_"},
     "is a rocprofv3 database, not a CSV timeline",
     "export one with: rocpd convert -i FILE --output-format csv"},
    {{"SQLite format 3"},
     "is an SQLite database, not a CSV timeline",
     "export one with 'nsys stats --format csv --report cuda_gpu_trace FILE' or 'nvprof -i FILE "
     "--print-gpu-trace --csv'"},
    {{R"("rocprofiler-sdk-tool")"}, "is rocprofv3's JSON, not a CSV timeline", rocprof_export},
    {{"TotalDurationNs", "Calls"}, "is a summary from rocprof, with no timeline", rocprof_export},
    {{"Start (ns)", "Strm "}, "is an Nsight Systems table for reading, not a CSV timeline", nsys_export},
    {{"Total Time (", "StdDev"}, "is a summary from Nsight Systems, with no timeline", nsys_export},
    {{"Time (%)", "Total Time"}, "is a summary from Nsight Systems, with no timeline", nsys_export},
    {{"Time(%)", "Total Time"}, "is a summary from Nsight Systems, with no timeline", nsys_export},
    {{"Time(%)", "Calls"}, "is a summary from nvprof, with no timeline", nvprof_export},
    {{"Profiling result:", "Grid Size"},
     "is nvprof's table for reading, whose times are rounded",
     nvprof_export},
    {{"Invocations", "Metric Name"}, "holds nvprof's counters, with no timeline", nvprof_export},
    {{"Kernel Name", "Process ID"},
     "holds Nsight Compute's counters, with no timeline",
     "trace the program with nsys and export its cuda_gpu_trace as CSV"},
    {{"Self CPU %", "# of Calls"},
     "is a summary from PyTorch's profiler, with no timeline",
     "write one with export_chrome_trace()"},
});

}  // namespace

void refuse_other_exports(const LineReader& lines) {
  for (const auto& [signs, cause, remedy] : other_exports) {
    if (contains(lines.head(), signs[0]) && contains(lines.head(), signs[1]))
      throw Error::in_file(lines.file(), cause, remedy);
  }
}

}  // namespace wattline::formats
