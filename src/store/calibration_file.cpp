#include "store/calibration_file.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view schema_family = "wattline.calibrate/";
constexpr std::int64_t newest_version = 1;
constexpr std::uintmax_t largest_file_bytes = 64 << 20;
constexpr const char* make_one = "make one with 'wattline calibrate -o FILE'";

Json parse_file(const fs::path& path) {
  std::error_code error;
  const bool is_huge = fs::is_regular_file(path, error) && fs::file_size(path, error) > largest_file_bytes;
  if (is_huge || fs::is_character_file(path, error)) return nullptr;
  const auto text = read_file(path);
  if (!text) throw Error::in_file(path.string(), errno_text(errno));
  return Json::parse(*text, nullptr, false);
}

/// Unset for anything but a calibration.
std::optional<std::int64_t> version_of(const Json& document) {
  if (!document.contains("schema") || !document["schema"].is_string()) return std::nullopt;
  const auto schema = document["schema"].get<std::string>();
  return schema.starts_with(schema_family) ? parse_integer(schema.substr(schema_family.size()))
                                           : std::nullopt;
}

class EntryReader {
 public:
  explicit EntryReader(const fs::path& path) : path_(path) {}

  Calibration read(const Json& document) const {
    Calibration calibration;
    for (const Json& meter : list(document, "meters")) {
      for (const Json& channel : list(meter, "channels")) {
        if (text(channel, "verdict") != "undecided") calibration.push_back(entry(meter, channel));
      }
    }
    return calibration;
  }

 private:
  Error damaged(const char* key, std::string_view wanted) const {
    return Error::in_file(path_.string(),
                          formatted("the calibration is damaged: '{}' is not {}", key, wanted), make_one);
  }

  static bool has(const Json& object, const char* key) {
    return object.contains(key) && !object[key].is_null();
  }

  const Json& list(const Json& object, const char* key) const {
    if (!has(object, key) || !object[key].is_array()) throw damaged(key, "a list");
    return object[key];
  }

  std::string text(const Json& object, const char* key) const {
    if (!has(object, key)) return "";
    if (!object[key].is_string()) throw damaged(key, "text");
    return object[key];
  }

  double number(const Json& object, const char* key, double least, double most) const {
    if (!has(object, key) || !object[key].is_number() || object[key] < least || object[key] > most)
      throw damaged(key, formatted("a number from {} to {}", least, most));
    return object[key];
  }

  ChannelCalibration entry(const Json& meter, const Json& channel) const {
    // Far beyond any sensor, and short enough for a fit to get through.
    constexpr double longest = 600;
    const auto seconds = [&](const char* key) { return number(channel, key, 0, longest); };
    const std::string kind = text(channel, "kind");
    if (kind != "counter" && kind != "gauge") throw damaged("kind", "counter or gauge");
    const bool is_counter = kind == "counter";
    return {.meter = text(meter, "id"),
            .channel = text(channel, "name"),
            .device_name = text(meter, "device_name"),
            .device_uuid = text(meter, "device_uuid"),
            .is_counter = is_counter,
            .update_period_s = has(channel, "update_period_s") ? seconds("update_period_s") : 0,
            .response = {is_counter ? 0 : seconds("window_s"), seconds("lag_s"),
                         number(channel, "delay_s", -longest, longest)},
            .error = {is_counter ? 0 : seconds("window_error_s"), seconds("lag_error_s"),
                      seconds("delay_error_s")},
            .residual_w = number(channel, "residual_w", 0, 1e9),
            .explained = number(channel, "explained", 0, 1)};
  }

  const fs::path& path_;
};

}  // namespace

Calibration read_calibration_file(const fs::path& path) {
  const Json document = parse_file(path);
  const auto version = version_of(document);
  if (!version || *version < 1)
    throw Error::in_file(path.string(), "it is not a wattline calibration, or is cut short", make_one);
  if (*version > newest_version) {
    throw Error::in_file(path.string(),
                         formatted("it is a calibration of version {}, from a newer wattline", *version),
                         "use that release, or calibrate again");
  }
  Calibration calibration = EntryReader(path).read(document);
  if (calibration.empty())
    throw Error::in_file(path.string(), "the calibration holds no sensor's response", make_one);
  return calibration;
}

void check_calibration_target(const fs::path& path) {
  constexpr const char* remedy = "choose another file with -o";
  if (!path.has_filename()) throw Error(formatted("-o '{}' names no file", path.string()), remedy);
  std::error_code error;
  // An empty file is what mktemp leaves.
  if (fs::exists(path, error) &&
      (!fs::is_regular_file(path, error) || (!fs::is_empty(path, error) && !version_of(parse_file(path))))) {
    throw Error::in_file(path.string(), "it exists and is not a calibration, so it is left alone", remedy);
  }
  if (::access((path.parent_path() / ".").c_str(), W_OK | X_OK) != 0)
    throw Error::in_file(path.string(), errno_text(errno), remedy);
}

void write_calibration_file(const fs::path& path, std::string_view document) {
  check_calibration_target(path);
  // A link is written through, not replaced.
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (!replace_file(error ? path : real, document)) throw Error::in_file(path.string(), errno_text(errno));
}

}  // namespace wattline
