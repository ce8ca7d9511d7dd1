#include "base/formatted.hpp"
#include "base/text.hpp"
#include "checks.hpp"
#include "store/run_folder.hpp"

namespace wattline::gpu_check {
namespace {

std::string milliseconds(const Json& seconds) {
  return seconds.is_null() ? "?" : formatted("{:.1f}", 1e3 * seconds.get<double>());
}

std::string figures_of(const Json& channel) {
  return formatted("{} ({}): period {}, window {}, lag {}, delay {} ms",
                   channel.at("name").get<std::string>(), channel.at("verdict").get<std::string>(),
                   milliseconds(channel.at("update_period_s")), milliseconds(channel.at("window_s")),
                   milliseconds(channel.at("lag_s")), milliseconds(channel.at("delay_s")));
}

}  // namespace

Verdict check_calibration(Rig& rig) {
  // An earlier check in the same folder has left one.
  const std::string run = rig.run_folder("calibration");
  clear_run_folder(run);
  const Json calibration =
      rig.wattline_json("calibration", {"calibrate", "--device", rig.device().at("pci_address"), "--duration",
                                        formatted("{}", 2 * rig.phase_s() + 5), "--keep-run", run});
  const Json& meter = row_with(calibration.at("meters"), "id", rig.gpu_meter().at("id"));
  Words figures;
  for (const Json& channel : meter.at("channels")) figures.push_back(figures_of(channel));
  for (const Json& warning : calibration.at("warnings")) {
    if (warning.at("code") == "device-busy") figures.push_back(warning.at("message"));
  }
  return passes_if(meter.at("verdict") == "decided", join(figures, "; "));
}

}  // namespace wattline::gpu_check
