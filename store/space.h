/* The disk space of a store. */
#pragma once

#include "store/database.h"

/* Keeps some disk space aside, if there is any; and gives it up, since LMDB needs room even to delete. */
void database_fill_reserve(struct store *store);
void database_release_reserve(struct store *store);
