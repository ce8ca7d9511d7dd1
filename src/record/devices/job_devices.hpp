#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "model/warning.hpp"
#include "sensors/topology/late_devices.hpp"

namespace wattline {

/// A node's inventory, as it grows with each rank, and which of it is the job's. Each `admit` gives the
/// meters that changed.
class JobDevices {
 public:
  /// `inventory` is what the recorder itself can open.
  JobDevices(Inventory inventory, std::filesystem::path sysroot, bool has_ranks);

  const Inventory& inventory() const { return inventory_; }

  /// Takes what a rank can open, ahead of `admit_rank`.
  Admission admit_view(int launcher_rank, const Inventory& view);
  /// Counts the GPUs and sockets that a rank can use, beside those of the earlier ranks.
  std::vector<Meter> admit_rank(const Environment& environment, const std::vector<int>& cpus);
  /// Counts the devices that ran kernels: a script may choose others than those that `record` was shown.
  std::vector<Meter> admit_used(const std::set<std::string>& device_ids);

  /// The ids of the devices that a process can use. Unset for all.
  std::optional<std::vector<std::string>> visible_to(const Environment& environment) const;
  /// What has not been told yet. Some of it is known only when no further rank can come.
  Warnings take_warnings(bool at_end);

 private:
  const std::vector<Device>& open_to(const Environment& environment) const;
  void note_named_devices(const Environment& environment);
  std::optional<Warning> unread_devices() const;

  Inventory inventory_;
  std::filesystem::path sysroot_;
  bool has_ranks_;
  std::vector<Device> open_to_recorder_;
  std::map<int, std::vector<Device>> open_to_rank_;
  Environment last_rank_;
  std::set<int> cpus_;
  std::set<std::string> used_;        ///< Ids of devices that a rank was given or ran kernels on.
  std::set<std::string> cuda_names_;  ///< What ranks were told to use, and could not open.
  Warnings warnings_;
  std::set<std::string> told_;
};

}  // namespace wattline
