/* Undoes what jlink's --compress did to a resource of a JDK's image. */
#pragma once

#include "base/bytes.h"
#include "vm/classfile/jimage.h"

/* If the resource is packed, puts its content into `plain`, in place of what that held, and makes the resource point
 * there. False if it is damaged, or was packed by a method that OpenJDK does not have. */
bool packed_resource_unpack(const struct jimage *image, struct jimage_resource *resource, struct buffer *plain);
