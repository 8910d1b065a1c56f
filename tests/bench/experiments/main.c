// The measurements of tests/bench/run.py that need C.
#include "experiments.h"

#include <libavutil/log.h>
#include <stdio.h>
#include <stdlib.h>

static const char USAGE[] = "experiments DEVICE NAME PICTURE NUMBER PREFIX\n"
                            "experiments DEVICE chains|compile [PICTURE CHAIN]...\n"
                            "experiments DEVICE sweep|warm CLIP WxH:FORMAT[:i],... CHAIN...\n";

static const struct {
    const char *name;
    void (*run)(Lab *lab);
} experiments[] = {
    {"gaussian", try_gaussian}, {"sums", try_window_sums},    {"transfers", try_transfers},
    {"queues", try_queues},     {"unrolling", try_unrolling}, {"atomics", try_atomics},
    {"link", try_link},
};

// Each pair is reported under its number. One that fails does not stop the others.
static void time_chains(Lab *lab, char **pairs, int count)
{
    int failure = 0;
    for (int i = 0; i < count; i++, pairs += 2) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        if (lab_load(lab, pairs[0]))
            lab_report(lab, name, time_chain(lab, pairs[1]), NULL);
        failure = FFMIN(failure, lab->pass.status);
        lab->pass.status = 0;
    }
    lab_check(lab, failure);
}

static bool run(Lab *lab, const char *name, char **words, int count)
{
    if (!strcmp(name, "compile") || !strcmp(name, "warm"))
        lab->patience = 0;
    if ((!strcmp(name, "sweep") || !strcmp(name, "warm")) && count >= 3) {
        sweep(lab, words[0], words[1], words + 2, count - 2);
        return true;
    }
    if (!strcmp(name, "compile") || !strcmp(name, "chains")) {
        time_chains(lab, words, count / 2);
        return count % 2 == 0;
    }
    for (size_t i = 0; i < FF_ARRAY_ELEMS(experiments) && count == 3; i++) {
        if (strcmp(name, experiments[i].name) != 0)
            continue;
        lab->number = (int)strtol(words[1], NULL, 10);
        lab->prefix = words[2];
        if (lab->number > 0 && lab_load(lab, words[0]))
            experiments[i].run(lab);
        return lab->number > 0;
    }
    return false;
}

int main(int argc, char **argv)
{
    av_log_set_level(AV_LOG_ERROR);
    bool understood = argc >= 3;
    Lab lab = {0};
    if (understood && lab_open(&lab, argv[1]))
        understood = run(&lab, argv[2], argv + 3, argc - 3);
    if (!understood)
        fputs(USAGE, stderr);
    lab_close(&lab);
    return !understood ? 2 : lab.pass.status < 0;
}
