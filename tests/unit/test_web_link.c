#include "shared/cli/web_link.h"
#include "tests/support/test.h"

#include <string.h>

TestSuite(web_link, .timeout = TEST_TIMEOUT);

Test(web_link, keeps_a_host_that_a_phone_can_use)
{
    cr_expect_str_eq(web_link_make("192.168.1.20:7340", 80, false).text, "http://192.168.1.20:80/");
    cr_expect_str_eq(web_link_make("hall.example", 7340, false).text, "http://hall.example:7340/");
}

Test(web_link, gives_one_address_for_every_name_of_this_machine)
{
    web_link wanted = web_link_make("0.0.0.0", 7340, false);
    cr_expect_null(strstr(wanted.text, "//0.0.0.0"));
    cr_expect_str_eq(web_link_make("127.0.1.1:9", 7340, false).text, wanted.text);
    cr_expect_str_eq(web_link_make("LocalHost", 7340, false).text, wanted.text);
    cr_expect_str_eq(web_link_make(NULL, 7340, false).text, wanted.text);
}

Test(web_link, stays_on_loopback_if_the_server_does)
{
    web_link link = web_link_make("127.0.1.1:9", 7340, true);
    cr_expect_str_eq(link.text, "http://127.0.1.1:7340/");
    cr_expect(link.local);
    cr_expect_str_eq(web_link_make(NULL, 80, true).text, "http://127.0.0.1:80/");
    cr_expect_not(web_link_make("192.168.1.20", 80, false).local);
}

#ifndef WITHOUT_WEB
Test(web_link, the_longest_has_a_code_with_a_light_margin)
{
    web_link longest = {0};
    memset(longest.text, 'x', sizeof longest.text - 1);
    qr_code code;
    cr_assert(qr_code_make(&code, longest.text));
    int last = code.side - 1 - QR_MARGIN;
    cr_expect(code.dark[QR_MARGIN][last] && code.dark[last][QR_MARGIN]);
    cr_expect_not(code.dark[QR_MARGIN][last + 1] || code.dark[last][QR_MARGIN - 1]);
}
#endif
