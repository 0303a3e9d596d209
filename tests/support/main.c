#include "support/suite.h"

#include <stdlib.h>

int main(int, char **argv) {
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 0); // Meson's time-out guards against hangs
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
