#pragma once

#include <string>
#include <string_view>

namespace wattline::formats {

/// The fields of a trace event that matter, as written; empty where it lacks one. Numbers stay text, since a
/// double cannot hold a Unix time to the nanosecond.
struct ChromeEvent {
  std::string phase;
  std::string name;
  std::string category;
  std::string process;
  std::string thread;
  std::string time;
  std::string duration;
  std::string id;

  // From its `args`.
  std::string given_name;
  std::string device;
  std::string stream;
  std::string correlation;
};

/// Replaces the content of `event`. False for text that is no JSON object.
bool parse_chrome_event(std::string_view json, ChromeEvent& event);

}  // namespace wattline::formats
