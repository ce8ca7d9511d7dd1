/* Named regions for `wattline record`. Link with -lwattline. */
#ifndef WATTLINE_WATTLINE_H
#define WATTLINE_WATTLINE_H

/* Saves a jump on each call, which is much of its cost without the recorder. */
#if defined(__GNUC__) && __GNUC__ >= 6 && defined(__has_attribute)
#if __has_attribute(noplt)
#define WATTLINE_DIRECT_CALL __attribute__((noplt))
#endif
#endif
#ifndef WATTLINE_DIRECT_CALL
#define WATTLINE_DIRECT_CALL
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Opens and closes a region on the calling thread. Regions nest. Names are matched by content and need only
 * live for the call. Both keep errno, and do nothing unless the program runs under `wattline record`. */
WATTLINE_DIRECT_CALL void wattline_begin(const char* name);
WATTLINE_DIRECT_CALL void wattline_end(const char* name);

#ifdef __cplusplus
}
#endif

#endif
