/* Read by LeakSanitizer alone. SDL reaches the screen saver through libdbus, which keeps a table
 * of its own until the program ends. Fontconfig, under Pango, holds its tables by offsets, which do
 * not look like pointers. */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libdbus-1.so\nleak:libfontconfig.so\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
