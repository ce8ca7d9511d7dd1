#include "sensors/visibility.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"

namespace wattline {
namespace {

/// NVML's indices run against PCI order.
const std::vector<Device> nvidia{
    {"c", "", "NVIDIA", "H100", "GPU-c3c3", "0000:c1:00.0", 0},
    {"b", "", "NVIDIA", "H100", "GPU-ab22", "0000:41:00.0", 1, {"MIG-1111", "MIG-2222"}},
    {"a", "", "NVIDIA", "H100", "GPU-ab11", "0000:1a:00.0", 2}};

const std::vector<Device> amd{{"p", "", "AMD", "MI300X", "GPU-00aa", "", 0},
                              {"q", "", "AMD", "MI300X", "GPU-00bb", "", 1},
                              {"r", "", "AMD", "MI300X", "GPU-00cc", "", 2}};

std::string seen(const std::vector<Device>& devices, const Environment& environment) {
  const auto ids = visible_devices(devices, environment);
  return ids ? join(*ids, "") : "all";
}

std::string seen_by_cuda(const std::string& list) {
  return seen(nvidia, {{"CUDA_VISIBLE_DEVICES", list}});
}

TEST(Visibility, UnsetIsAllAndEmptyIsNone) {
  EXPECT_EQ(seen(nvidia, {{"ROCR_VISIBLE_DEVICES", "0"}}), "all");
  EXPECT_EQ(seen_by_cuda(""), "");
  EXPECT_EQ(seen_by_cuda("NoDevFiles"), "");
}

TEST(Visibility, CudaIndicesFollowPciOrderNotNvmls) {
  EXPECT_EQ(seen_by_cuda("0"), "a");
  EXPECT_EQ(seen_by_cuda("2, 0"), "ca");
}

TEST(Visibility, TheFirstInvalidEntryEndsTheList) {
  EXPECT_EQ(seen_by_cuda("0,-1,1"), "a");
  EXPECT_EQ(seen_by_cuda("1,3,0"), "b");
  EXPECT_EQ(seen_by_cuda("GPU-c3,GPU-ab,0"), "c");
  EXPECT_EQ(seen_by_cuda("GPU-"), "");
}

TEST(Visibility, UuidsMayBeShortenedAndMigInstancesNameTheirCardOnce) {
  EXPECT_EQ(seen_by_cuda("GPU-ab2,GPU-c3c3"), "bc");
  EXPECT_EQ(seen_by_cuda("MIG-2222,MIG-1111"), "b");
  EXPECT_EQ(seen_by_cuda("MIG-GPU-ab22/1/0"), "b");
  EXPECT_EQ(seen_by_cuda("MIG-9999"), "");
}

TEST(Visibility, IndicesAmongDifferentModelsNeedAKnownOrder) {
  std::vector<Device> mixed = nvidia;
  mixed[2].name = "T400";
  EXPECT_EQ(seen(mixed, {{"CUDA_VISIBLE_DEVICES", "0"}}), "abc");
  EXPECT_EQ(seen(mixed, {{"CUDA_VISIBLE_DEVICES", "0"}, {"CUDA_DEVICE_ORDER", "PCI_BUS_ID"}}), "a");
  EXPECT_EQ(seen(mixed, {{"CUDA_VISIBLE_DEVICES", "GPU-c3"}}), "c");
}

TEST(Visibility, HipIndexesWhatRocrLetsThrough) {
  EXPECT_EQ(seen(amd, {{"ROCR_VISIBLE_DEVICES", "2,GPU-00aa"}}), "rp");
  EXPECT_EQ(seen(amd, {{"ROCR_VISIBLE_DEVICES", "2,1"}, {"HIP_VISIBLE_DEVICES", "1"}}), "q");
  EXPECT_EQ(seen(amd, {{"CUDA_VISIBLE_DEVICES", "1"}}), "q");
  EXPECT_EQ(seen(amd, {{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", "2"}}), "r");
}

}  // namespace
}  // namespace wattline
