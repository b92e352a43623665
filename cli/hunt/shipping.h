/* What a node needs in order to run JAVA_ARGS without this host's files: the class library, and what the paths name. */
#pragma once

#include "cli/java/word_list.h"
#include "cluster/file_bundle.h"

#include <limits.h>

/* Start with the bundle's store set, and the rest zero. */
struct shipment {
    struct file_bundle bundle;
    struct word_list words; /* the caller's, and then JAVA_ARGS with its paths relative to `directory` */
    char directory[PATH_MAX];
    const char *java_home; /* points into the arguments */
    struct blob_set code;  /* the hashes of the paths whose manifests have been followed */
    const char *input;     /* as in the message Hunt */
};

/* `arguments` are as java_arguments_prepare gives them. What the host implied is left for the node to imply. */
bool shipping_add_program(struct shipment *shipment, const char *const *arguments, size_t count,
                          struct problem *problem);
/* After that, any other file or directory. */
bool shipping_add_file(struct shipment *shipment, const char *path, struct problem *problem);
/* Standard input, if it is a file. */
bool shipping_add_input(struct shipment *shipment, struct problem *problem);
void shipping_free(struct shipment *shipment);
