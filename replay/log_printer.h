/* The observer that prints the VM's own output, such as -verbose:class. */
#pragma once

#include "vm/observer.h"

struct observer log_printer(struct observer *next);
