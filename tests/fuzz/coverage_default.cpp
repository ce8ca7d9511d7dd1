// Programs other than the fuzzer link the marked objects too, and ignore the marks.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the compiler gives the name.
extern "C" [[gnu::weak]] void __sanitizer_cov_trace_pc() {}
