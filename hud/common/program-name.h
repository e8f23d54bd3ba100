/* The name by which lists, profiles and file names know this process. */
#pragma once

#include <stddef.h>

/* The name of the program's file, or under Wine of the Windows program's. It never holds an
 * argument, which may be a secret. A long name is cut between UTF-8 characters. */
void gg_program_name(char *name, size_t size);
