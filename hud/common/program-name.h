/* This process's name, as used in allow and skip lists, profiles and file names. */
#pragma once

#include <stddef.h>

/* The executable's file name, or under Wine the Windows program's. It never includes arguments,
 * which may hold secrets. A long name is truncated at a UTF-8 character boundary. */
void gg_program_name(char *name, size_t size);
