/* The files that a jar's manifest adds to the class path. */
#pragma once

#include "base/bytes.h"

/* Appends each entry of Class-Path as a path that ends in a zero byte. Nothing for what is not a readable jar. */
void manifest_class_path(const char *jar, struct buffer *paths);
