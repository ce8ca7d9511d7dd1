/* Named regions for `wattline record`. Link with -lwattline. */
#ifndef WATTLINE_WATTLINE_H
#define WATTLINE_WATTLINE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Opens and closes a region on the calling thread. Regions nest. Names are matched by content and need only
 * live for the call. Both keep errno, and do nothing unless the program runs under `wattline record`. */
void wattline_begin(const char* name);
void wattline_end(const char* name);

#ifdef __cplusplus
}
#endif

#endif
