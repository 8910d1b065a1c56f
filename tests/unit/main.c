// unit_tests [SUITE [PATTERN]]
#include "support.h"

#include <libavutil/log.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } suites[] = {
#define SUITE(name) {#name, run_##name##_tests},
#include "suites.h"
#undef SUITE
    };
    av_log_set_level(AV_LOG_QUIET);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    int failures = 0;
    bool ran = false;
    for (int i = 0; i < COUNT(suites); i++) {
        if (argc > 1 && strcmp(argv[1], suites[i].name) != 0)
            continue;
        failures += suites[i].run();
        ran = true;
    }
    close_test_devices();
    if (!ran)
        fprintf(stderr, "there is no suite '%s'\n", argv[1]);
    return failures || !ran;
}
