#include "formats/traces/chrome/chrome_event.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace wattline::formats {
namespace {

struct Field {
  std::string_view key;
  std::string ChromeEvent::* text;
};

constexpr auto own_fields = std::to_array<Field>({{"ph", &ChromeEvent::phase},
                                                  {"name", &ChromeEvent::name},
                                                  {"cat", &ChromeEvent::category},
                                                  {"pid", &ChromeEvent::process},
                                                  {"tid", &ChromeEvent::thread},
                                                  {"ts", &ChromeEvent::time},
                                                  {"dur", &ChromeEvent::duration},
                                                  {"id", &ChromeEvent::id}});
constexpr auto argument_fields = std::to_array<Field>({{"name", &ChromeEvent::given_name},
                                                       {"device", &ChromeEvent::device},
                                                       {"stream", &ChromeEvent::stream},
                                                       {"correlation", &ChromeEvent::correlation},
                                                       {"correlation_id", &ChromeEvent::correlation}});

/// Takes the calls of nlohmann's SAX parser.
class FieldCollector {
 public:
  explicit FieldCollector(ChromeEvent& event) : event_(event) {
    for (const Field& field : own_fields) (event.*field.text).clear();
    for (const Field& field : argument_fields) (event.*field.text).clear();
  }

  bool key(const std::string& key) {
    target_ = nullptr;
    if (depth_ == 1) {
      in_arguments_ = key == "args";
      in_scoped_id_ = key == "id2";
      aim_at(own_fields, key);
    } else if (depth_ == 2 && in_arguments_) {
      aim_at(argument_fields, key);
    } else if (depth_ == 2 && in_scoped_id_) {
      target_ = &event_.id;
    }
    return true;
  }

  bool string(const std::string& text) {
    if (target_ != nullptr) *target_ = text;
    return true;
  }
  bool number_float(double /*value*/, const std::string& text) { return string(text); }
  bool number_integer(std::int64_t value) { return target_ == nullptr || string(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return target_ == nullptr || string(std::to_string(value)); }
  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return true; }

  bool start_object(std::size_t /*size*/) { return change_depth(+1); }
  bool end_object() { return change_depth(-1); }
  bool start_array(std::size_t /*size*/) { return change_depth(+1); }
  bool end_array() { return change_depth(-1); }
  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const nlohmann::json::exception& /*error*/) {
    return false;
  }

  bool is_in_arguments() const { return in_arguments_ && depth_ >= 2; }

 private:
  void aim_at(const auto& fields, std::string_view key) {
    const auto found = std::ranges::find(fields, key, &Field::key);
    if (found != fields.end()) target_ = &(event_.*found->text);
  }

  bool change_depth(int change) {
    depth_ += change;
    target_ = nullptr;
    return true;
  }

  ChromeEvent& event_;
  std::string* target_ = nullptr;
  int depth_ = 0;
  bool in_arguments_ = false;
  bool in_scoped_id_ = false;
};

bool collect(std::string_view json, ChromeEvent& event) {
  FieldCollector collector(event);
  if (nlohmann::json::sax_parse(json.data(), json.data() + json.size(), &collector)) return true;
  // PyTorch writes the arguments last, and some of them unchecked, such as a bandwidth of `inf`.
  return collector.is_in_arguments() && event.phase == "X" && !event.time.empty() &&
         !event.duration.empty() && !event.name.empty() && !event.process.empty() && !event.thread.empty();
}

}  // namespace

bool parse_chrome_event(std::string_view json, ChromeEvent& event) {
  if (!json.starts_with('{')) return false;
  if (collect(json, event)) return true;
  // PyTorch copies names as they are, with control characters, broken UTF-8 and the backslashes of paths.
  std::string plain(json);
  std::ranges::replace_if(plain, [](unsigned char c) { return c < ' '; }, ' ');
  std::ranges::replace_if(plain, [](unsigned char c) { return c > '~'; }, '?');
  for (std::size_t at = plain.find('\\'); at != std::string::npos; at = plain.find('\\', at + 2)) {
    if (plain[at + 1] != '"' && plain[at + 1] != '\\') plain[at] = '/';
  }
  return collect(plain, event);
}

}  // namespace wattline::formats
