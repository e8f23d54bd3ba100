/* Linked into sanitized programs that load a graphics driver. Mesa and the validation layer leak,
 * and are unloaded by the time of the report, so their leaks cannot be told from others. */
int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return 1;
}
