#include "commands.h"
#include "job.h"
#include "messages.h"
#include "player.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/cpu.h>
#include <stdio.h>
#include <string.h>

// For a POSIX shell.
static void add_word(AVBPrint *line, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=@%";
    av_bprint_chars(line, ' ', 1);
    if (*word && *word != '=' && !word[strspn(word, plain)])
        av_bprintf(line, "%s", word);
    else
        av_bprint_escape(line, word, NULL, AV_ESCAPE_MODE_QUOTE, 0);
}

// A file may be named "-a"; a terminal's text is often passed on, so a password is left out.
static void add_input(AVBPrint *line, const char *path)
{
    char *hidden = burnish_hide_credentials(path);
    if (path[0] == '-' && path[1])
        add_word(line, "-i");
    add_word(line, hidden ? hidden : "");
    av_free(hidden);
}

static void add_output(AVBPrint *line, const char *input, const PlayerOutcome *outcome)
{
    const char *kept = outcome->is_still ? "png,jpg,jpeg,tif,tiff,webp,dpx" : "mp4,mov,webm";
    const char *ending = outcome->is_still ? ".png" : ".mkv";
    if (outcome->is_album)
        ending = "/";
    else if (av_match_ext(input, kept) && !outcome->has_live_input)
        ending = strrchr(input, '.');
    char name[sizeof outcome->stem + 32];
    snprintf(name, sizeof name, "%s-burnished%s", outcome->stem, ending);
    add_word(line, "-o");
    add_word(line, name);
}

static void print_command(const Arguments *arguments, bool is_grid, const PlayerOutcome *outcome)
{
    AVBPrint line;
    av_bprint_init(&line, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&line, "burnish convert");
    for (int i = 0; i < arguments->operand_count; i++)
        add_input(&line, arguments->operands[i]);
    for (const char **word = arguments->input_words; *word; word++)
        add_word(&line, *word);
    if (*outcome->chain) {
        add_word(&line, "-vf");
        add_word(&line, outcome->chain);
    }
    if (is_grid)
        av_bprintf(&line, " -o burnished/");
    else
        add_output(&line, arguments->operands[0], outcome);
    if (av_bprint_is_complete(&line))
        puts(line.str);
    av_bprint_finalize(&line, NULL);
}

// Pictures alone are one input: an album, or a clip. Returns how many inputs there are.
static int list_inputs(const Arguments *arguments, BurnishInputParams *inputs)
{
    bool are_pictures = true;
    for (int i = 0; i < arguments->operand_count; i++) {
        are_pictures &= burnish_names_pictures(arguments->operands[i]);
        inputs[i] = arguments->input;
        inputs[i].path = arguments->operands[i];
        inputs[i].more_paths = NULL;
        inputs[i].cores = (av_cpu_count() - 1) / arguments->operand_count + 1;
    }
    if (are_pictures)
        inputs[0] = arguments->input;
    return are_pictures ? 1 : arguments->operand_count;
}

static int play(const Arguments *arguments, BurnishDevice *const *devices)
{
    BurnishInputParams *inputs = av_calloc((size_t)arguments->operand_count, sizeof *inputs);
    if (!inputs) {
        print_error("out of memory");
        return AVERROR(ENOMEM);
    }
    const PlayerParams params = {inputs,
                                 list_inputs(arguments, inputs),
                                 devices,
                                 arguments->engine,
                                 arguments->paused,
                                 arguments->loop};
    PlayerOutcome outcome;
    const int status = player_run(&params, &outcome);
    if (outcome.chain)
        print_command(arguments, params.input_count > 1, &outcome);
    av_free(outcome.chain);
    av_free(inputs);
    return status;
}

int run_play(Arguments *arguments)
{
    arguments->input.more_paths = arguments->operands + 1;
    Job job;
    const int failure = job_start(&job, arguments, true);
    if (failure)
        return failure;
    job_catch_interrupts(&job);
    return job_finish(&job, play(arguments, job.devices));
}
