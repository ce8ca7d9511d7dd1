#include <cstring>
#include <string_view>

#include "probe/runtime/public_api.hpp"
#include "probe/runtime/runtime.hpp"

namespace {

using wattline::probe::record_event;
using wattline::probe::switched_off;
using wattline::wire::NameKind;
using wattline::wire::Tag;

const char* c_name(const char* name) {
  return name != nullptr ? name : "(null)";
}

std::string_view fortran_name(const char* name, unsigned length) {
  std::size_t used = name != nullptr ? ::strnlen(name, length) : 0;
  while (used > 0 && name[used - 1] == ' ') --used;
  return {name, used};
}

}  // namespace

extern "C" {

int wattline_switched_off = 0;

void wattline_begin(const char* name) {
  if (!switched_off()) record_event<Tag::begin>(NameKind::region, c_name(name));
}

void wattline_end(const char* name) {
  if (!switched_off()) record_event<Tag::end>(NameKind::region, c_name(name));
}

// Fortran compilers add an underscore and pass the length last. Some pass 32 bits of it and some 64.
// NOLINTBEGIN(readability-identifier-naming)
[[gnu::visibility("default")]] void wattline_begin_(const char* name, unsigned length) {
  if (!switched_off()) record_event<Tag::begin>(NameKind::region, fortran_name(name, length));
}

[[gnu::visibility("default")]] void wattline_end_(const char* name, unsigned length) {
  if (!switched_off()) record_event<Tag::end>(NameKind::region, fortran_name(name, length));
}
// NOLINTEND(readability-identifier-naming)
}
