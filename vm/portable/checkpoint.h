/* Beginning a machine at a portable checkpoint. vm/portable.h is for saving one. */
#pragma once

#include "vm/portable.h"

/* In place of boot_prepare. False if the machine failed, or gave up for want of heap. */
bool portable_restore(struct portable_source *source);
