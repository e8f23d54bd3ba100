/* Linked into the sanitized test games. Mesa and the validation layer leak, and the loader has
 * unloaded them by the time of the report, so their leaks cannot be told from others. */
int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return 1;
}
