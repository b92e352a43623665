/* The rolling hash by which a replay notices that it has left its recording. Add only what is the same under every
 * collector, observer and build. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void digest_add(uint64_t word);
void digest_add_bytes(const void *bytes, size_t length);
