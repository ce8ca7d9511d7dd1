/* A mock solver with nested regions, and busy and idle phases. It takes about two seconds.
 *
 *   cc example.c -Iinclude -Lbuild/lib -Wl,-rpath,$PWD/build/lib -lwattline -o example
 *   wattline record -- ./example
 */
#include <stdio.h>
#include <time.h>
#include <wattline/wattline.h>

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double compute(double value, double seconds) {
  const double end = now_s() + seconds;
  while (now_s() < end) {
    for (int i = 0; i < 10000; ++i) value = 0.5 * (value + 2 / value);
  }
  return value;
}

static void idle(long milliseconds) {
  const struct timespec pause = {0, milliseconds * 1000000};
  nanosleep(&pause, NULL);
}

int main(void) {
  wattline_begin("setup");
  double value = compute(1, 0.3);
  wattline_end("setup");

  wattline_begin("solve");
  for (int step = 0; step < 3; ++step) {
    wattline_begin("compute");
    value = compute(value, 0.3);
    wattline_end("compute");

    wattline_begin("wait");
    idle(200);
    wattline_end("wait");
  }
  wattline_end("solve");

  /* Energy outside every region is reported as unattributed. */
  value = compute(value, 0.2);
  printf("the square root of 2 is %.6f\n", value);
  return 0;
}
