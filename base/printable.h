/* Text that came from a recording or a program must be printed through these functions: it may be any bytes, and must
 * neither steer a terminal nor break a JSON document. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Prints one line's worth of text, with ASCII's controls and bytes that are not UTF-8 written as \xNN, and other
 * controls and invisible characters as \uNNNN. */
void printable_print(FILE *stream, const char *text);
/* The same, but line feeds and tabs pass. */
void printable_print_lines(FILE *stream, const char *text);
/* Whether printable_print would escape nothing. */
bool printable_as_it_is(const char *text);

/* A JSON string of any bytes; those that are not UTF-8 become U+FFFD. */
json_t *printable_json_bytes(const void *bytes, size_t length);
/* JSON's null for NULL. */
json_t *printable_json(const char *text);
/* A 64-bit pattern as 16 hexadecimal digits, since many readers of JSON round large numbers. */
json_t *printable_json_hex(uint64_t bits);
