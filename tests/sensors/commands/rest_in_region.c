#include <unistd.h>
#include <wattline/wattline.h>

int main(void) {
  wattline_begin("work");
  sleep(2);
  wattline_end("work");
  return 0;
}
