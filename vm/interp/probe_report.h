/* How C code that reads or writes Java's memory lets probes hear of it. */
#pragma once

#include "vm/inspect/probes.h"

/* Tells the observers of an access, if its kind is selected. */
void probe_report(const struct access *access);
void probe_report_elements(jref array, int32_t first, int32_t count, bool write);
void probe_report_fence(enum access_mode mode);
void probe_report_look(jref object);
struct access probe_describe_elements(jref array, int32_t first, int32_t count, bool write);
