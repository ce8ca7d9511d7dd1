// NVTX is a header, so each library that uses it loads this one and has its own slots filled.

#include <initializer_list>

#include "probe/nvtx/nvtx_abi.hpp"
#include "probe/nvtx/texts.hpp"
#include "probe/services.hpp"

namespace wattline::nvtx {
namespace {

using probe::services;
using Domain = const void*;

constexpr const char* no_text = "(unnamed range)";
/// Such a range's text is a field of the program's own structure. It is still pushed, so that pops match.
constexpr const char* payload_text = "(range with a payload)";

std::uint64_t id_of(Domain domain) {
  static const char default_domain = 0;
  return reinterpret_cast<std::uintptr_t>(domain != nullptr ? domain : &default_domain);
}

const char* or_unnamed(const char* text) {
  return text != nullptr && *text != '\0' ? text : no_text;
}

template <typename Use>
auto with_text(const char* text, Use use) {
  return use(or_unnamed(text));
}

template <typename Use>
[[gnu::noinline]] auto with_text(const wchar_t* text, Use use) {
  return use(or_unnamed(Utf8(text).c_str()));
}

template <typename Use>
auto with_text(const EventAttributes* attributes, Use use) {
  const bool whole = attributes != nullptr && attributes->size >= sizeof(EventAttributes);
  const std::int32_t type = whole ? attributes->message_type : 0;
  if (type == wide_message) return with_text(static_cast<const wchar_t*>(attributes->message), use);
  const bool narrow = type == ascii_message || type == registered_message;
  return with_text(narrow ? static_cast<const char*>(attributes->message) : no_text, use);
}

template <typename Text>
int push_in(Domain domain, Text text) {
  return with_text(text, [=](const char* name) { return services()->push(id_of(domain), name); });
}

int pop_in(Domain domain) {
  return services()->pop(id_of(domain));
}

template <typename Text>
std::uint64_t start(Text text) {
  return with_text(text, services()->start_range);
}

void stop(std::uint64_t id) {
  if (id <= UINT32_MAX) services()->stop_range(static_cast<std::uint32_t>(id));
}

template <typename Text>
const void* handle_for(Text text) {
  return with_text(text, interned);
}

struct Handler {
  unsigned slot;
  Function function;

  template <typename Callable>
  Handler(unsigned index, Callable callable) : slot(index), function(reinterpret_cast<Function>(+callable)) {}
};

void fill(const Callbacks& callbacks, int module, std::initializer_list<Handler> handlers) {
  Function** table = nullptr;
  unsigned last_index = 0;
  if (callbacks.module_table(module, &table, &last_index) == 0 || table == nullptr) return;
  for (const auto& [slot, function] : handlers) {
    if (slot <= last_index && table[slot] != nullptr) *table[slot] = function;
  }
}

void fill_slots(const Callbacks& callbacks) {
  using Attributes = const EventAttributes*;
  fill(callbacks, core_module,
       {{start_ex, start<Attributes>},
        {start_a, start<const char*>},
        {start_w, start<const wchar_t*>},
        {range_end, stop},
        {push_ex, [](Attributes text) { return push_in(nullptr, text); }},
        {push_a, [](const char* text) { return push_in(nullptr, text); }},
        {push_w, [](const wchar_t* text) { return push_in(nullptr, text); }},
        {range_pop, [] { return pop_in(nullptr); }}});
  fill(callbacks, domains_module,
       {{domain_start, [](Domain, Attributes text) { return start(text); }},
        {domain_end, [](Domain, std::uint64_t id) { stop(id); }},
        {domain_push, push_in<Attributes>},
        {domain_pop, pop_in},
        {register_a, [](Domain, const char* text) { return handle_for(text); }},
        {register_w, [](Domain, const wchar_t* text) { return handle_for(text); }},
        {create_domain_a, handle_for<const char*>},
        {create_domain_w, handle_for<const wchar_t*>}});
}

void fill_payload_slots(const ExtensionSegment& segment) {
  using Payload = const void*;
  for (const auto& [slot, function] : std::initializer_list<Handler>{
           {push_payload, [](Domain domain, Payload, std::size_t) { return push_in(domain, payload_text); }},
           {pop_payload, [](Domain domain, Payload, std::size_t) { return pop_in(domain); }},
           {start_payload, [](Domain, Payload, std::size_t) { return start(payload_text); }},
           {end_payload, [](Domain, std::uint64_t id, Payload, std::size_t) { stop(id); }}}) {
    if (slot < segment.slot_count) segment.slots[slot] = reinterpret_cast<std::intptr_t>(function);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVTX looks for these names. Zero makes its calls do nothing.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(GetExportTable get_export_table) {
  const auto* callbacks = static_cast<const Callbacks*>(get_export_table(callbacks_table));
  if (services() == nullptr || callbacks == nullptr || callbacks->struct_size < sizeof(Callbacks)) return 0;
  fill_slots(*callbacks);
  return 1;
}

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(const Extension* extension) {
  if (services() == nullptr) return 0;
  const bool known =
      extension->module == payload_extension && extension->compatibility == payload_compatibility;
  if (known && extension->segment_count > 0) fill_payload_slots(extension->segments[0]);
  return 1;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace wattline::nvtx
