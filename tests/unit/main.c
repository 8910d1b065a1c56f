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
        {"chain", run_chain_tests},     {"display", run_display_tests},
        {"gblur", run_gblur_tests},     {"layout", run_layout_tests},
        {"median", run_median_tests},   {"network", run_network_tests},
        {"program", run_program_tests}, {"ring", run_ring_tests},
        {"avgblur", run_avgblur_tests}, {"showhist", run_showhist_tests},
        {"tone", run_tone_tests},       {"weighted", run_weighted_tests},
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
