#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <functional>
#include <thread>

#include "sensors/simulated_node.hpp"
#include "support/process.hpp"

namespace wattline::test {

using Json = nlohmann::json;

/// Keeps a simulated node's counters moving: calls `update` with the seconds since its construction.
class Ticker {
 public:
  explicit Ticker(const std::function<void(double)>& update) {
    update(0);
    thread_ = std::thread([this, update, start = monotonic_now()] {
      for (; !done_; std::this_thread::sleep_for(std::chrono::milliseconds(3)))
        update(to_seconds(monotonic_now() - start));
    });
  }
  ~Ticker() {
    done_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

/// For a process that is to find the stand-ins in place of NVIDIA's libraries.
inline ProcessOptions with_stand_ins(Environment environment = {}, const std::string& driver = "current") {
  environment["LD_LIBRARY_PATH"] = stand_in_folder(driver);
  return {environment};
}

inline Json json_of(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

inline Json meter_in(const Json& document, const std::string& id) {
  for (const Json& meter : document.at("meters")) {
    if (meter.at("id") == id) return meter;
  }
  throw std::runtime_error("no meter " + id + " in " + document.dump());
}

}  // namespace wattline::test
