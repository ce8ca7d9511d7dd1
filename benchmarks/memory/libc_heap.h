// glibc's allocator under its own names, which no tool replaces.
#pragma once

#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc names these.
void* __libc_malloc(size_t bytes);
void* __libc_realloc(void* block, size_t bytes);
void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
