/* Output to a reader that stalls and later catches up. */
#include "shared/cli/printer.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(printer, .timeout = TEST_TIMEOUT);

Test(printer, an_unread_one_holds_a_megabyte_and_then_gives_every_line_that_it_took)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    printer *out = printer_open(ends[1]);
    char line[32];
    long taken = 0;
    while (taken < 1 << 20 && snprintf(line, sizeof line, "%ld", taken) > 0 &&
           printer_line(out, line)) {
        taken++;
    }
    cr_expect_leq(printer_backlog(out), 1 << 20);
    FILE *reader = fdopen(ends[0], "r");
    long in_order = 0;
    while (in_order < taken && fgets(line, sizeof line, reader) &&
           strtol(line, NULL, 10) == in_order) {
        in_order++;
    }
    cr_expect_eq(in_order, taken);
    cr_expect(printer_line(out, "there is room again"));
    printer_close(out);
    fclose(reader);
    close(ends[1]);
}
