#include "bare_reader.hpp"

#include <otf2/otf2.h>

#include <vector>

namespace wattline::benchmarks {
namespace {

OTF2_CallbackCode add_one(void* count) {
  ++*static_cast<std::uint64_t*>(count);
  return OTF2_CALLBACK_SUCCESS;
}

/// Opens the archive with every location selected and its local definitions read.
OTF2_Reader* open_archive(const std::filesystem::path& anchor, std::vector<OTF2_LocationRef>& locations) {
  OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
  OTF2_Reader_SetSerialCollectiveCallbacks(reader);
  OTF2_GlobalDefReader* global = OTF2_Reader_GetGlobalDefReader(reader);
  OTF2_GlobalDefReaderCallbacks* callbacks = OTF2_GlobalDefReaderCallbacks_New();
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
      callbacks, [](void* found, OTF2_LocationRef self, auto...) {
        static_cast<std::vector<OTF2_LocationRef>*>(found)->push_back(self);
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_Reader_RegisterGlobalDefCallbacks(reader, global, callbacks, &locations);
  OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
  std::uint64_t read = 0;
  OTF2_Reader_ReadAllGlobalDefinitions(reader, global, &read);

  for (const auto location : locations) OTF2_Reader_SelectLocation(reader, location);
  OTF2_Reader_OpenDefFiles(reader);
  OTF2_Reader_OpenEvtFiles(reader);
  for (const auto location : locations) {
    OTF2_Reader_GetEvtReader(reader, location);
    OTF2_DefReader* local = OTF2_Reader_GetDefReader(reader, location);
    OTF2_Reader_ReadAllLocalDefinitions(reader, local, &read);
    OTF2_Reader_CloseDefReader(reader, local);
  }
  OTF2_Reader_CloseDefFiles(reader);
  return reader;
}

}  // namespace

std::uint64_t count_in_time_order(const std::filesystem::path& anchor) {
  std::vector<OTF2_LocationRef> locations;
  OTF2_Reader* reader = open_archive(anchor, locations);
  const auto on_event = [](OTF2_LocationRef, OTF2_TimeStamp, void* count, auto...) { return add_one(count); };
  OTF2_GlobalEvtReaderCallbacks* callbacks = OTF2_GlobalEvtReaderCallbacks_New();
  OTF2_GlobalEvtReaderCallbacks_SetEnterCallback(callbacks, on_event);
  OTF2_GlobalEvtReaderCallbacks_SetLeaveCallback(callbacks, on_event);
  OTF2_GlobalEvtReaderCallbacks_SetMetricCallback(callbacks, on_event);
  std::uint64_t count = 0;
  std::uint64_t read = 0;
  OTF2_GlobalEvtReader* events = OTF2_Reader_GetGlobalEvtReader(reader);
  OTF2_Reader_RegisterGlobalEvtCallbacks(reader, events, callbacks, &count);
  OTF2_Reader_ReadAllGlobalEvents(reader, events, &read);
  OTF2_GlobalEvtReaderCallbacks_Delete(callbacks);
  OTF2_Reader_Close(reader);
  return count;
}

std::uint64_t count_by_location(const std::filesystem::path& anchor) {
  std::vector<OTF2_LocationRef> locations;
  OTF2_Reader* reader = open_archive(anchor, locations);
  const auto on_event = [](OTF2_LocationRef, OTF2_TimeStamp, std::uint64_t, void* count, auto...) {
    return add_one(count);
  };
  OTF2_EvtReaderCallbacks* callbacks = OTF2_EvtReaderCallbacks_New();
  OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_event);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_event);
  OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_event);
  std::uint64_t count = 0;
  for (const auto location : locations) {
    std::uint64_t read = 0;
    OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader, location);
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &count);
    OTF2_Reader_ReadAllLocalEvents(reader, events, &read);
  }
  OTF2_EvtReaderCallbacks_Delete(callbacks);
  OTF2_Reader_Close(reader);
  return count;
}

}  // namespace wattline::benchmarks
