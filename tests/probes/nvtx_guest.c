/* Uses NVTX and knows nothing of wattline. With an argument it runs two phases and prints their edges in
 * monotonic nanoseconds; without, it tries every way to open a range. */
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

static void print_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}

static void run_phase(void) {
  const struct timespec length = {1, 500000000};
  print_time();
  nanosleep(&length, NULL);
  print_time();
}

static nvtxEventAttributes_t with_message(nvtxMessageType_t type) {
  nvtxEventAttributes_t attributes = {0};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  attributes.messageType = type;
  return attributes;
}

static void* end_range(void* id) {
  nvtxRangeEnd(*(nvtxRangeId_t*)id);
  return NULL;
}

static int try_every_way(void) {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t registered = with_message(NVTX_MESSAGE_TYPE_REGISTERED);
  char text[] = "registered";
  registered.message.registered = nvtxDomainRegisterStringA(domain, text);
  text[0] = '?';
  nvtxEventAttributes_t wide = with_message(NVTX_MESSAGE_TYPE_UNICODE);
  wide.message.unicode = L"wide \u00e9\u20ac\U0001F50B";
  const nvtxEventAttributes_t unnamed = with_message(NVTX_MESSAGE_UNKNOWN);

  int wrong = nvtxRangePushA("plain") != 0;
  wrong |= nvtxDomainRangePushEx(domain, &registered) != 0;
  wrong |= nvtxRangePushEx(&wide) != 1;
  wrong |= nvtxDomainRangePop(nvtxDomainCreateW(L"solver")) != 0;
  wrong |= nvtxRangePop() != 1;
  wrong |= nvtxRangePop() != 0;
  wrong |= nvtxRangePop() >= 0;
  nvtxRangePushW(L"pushed wide");
  nvtxRangePushPayload(NULL, NULL, 0);
  nvtxRangePop();
  nvtxRangePopPayload(NULL, NULL, 0);
  nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &unnamed));
  nvtxRangeEnd(nvtxRangeStartW(L"started wide"));
  nvtxMarkA("a mark");

  nvtxRangeId_t id = nvtxRangeStartA("across threads");
  pthread_t other;
  pthread_create(&other, NULL, end_range, &id);
  pthread_join(other, NULL);
  return wrong;
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc == 1) return try_every_way();
  nvtxRangePushA("first");
  run_phase();
  const nvtxRangeId_t second = nvtxRangeStartA("second");
  nvtxRangePop();
  run_phase();
  nvtxRangeEnd(second);
  return 0;
}
