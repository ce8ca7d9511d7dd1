// AddressSanitizer ends a program in which any library is preloaded ahead of its own. `record` allows that
// through ASAN_OPTIONS; this serves where a script replaces the variable, or a container lacks it.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer names it.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
