#include "commands.h"
#include "job.h"
#include "player.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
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
    else if (av_match_ext(input, kept) && !outcome->is_live)
        ending = strrchr(input, '.');
    char name[sizeof outcome->stem + 32];
    snprintf(name, sizeof name, "%s-burnished%s", outcome->stem, ending);
    add_word(line, "-o");
    add_word(line, name);
}

static void print_command(const Arguments *arguments, const PlayerOutcome *outcome)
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
    add_output(&line, arguments->operands[0], outcome);
    if (av_bprint_is_complete(&line))
        puts(line.str);
    av_bprint_finalize(&line, NULL);
}

int run_play(Arguments *arguments)
{
    arguments->input.more_paths = arguments->operands + 1;
    Job job;
    const int failure = job_start(&job, arguments, true);
    if (failure)
        return failure;
    job_catch_interrupts(&job);
    PlayerOutcome outcome;
    const int status = player_run(
        &(PlayerParams){arguments->input, arguments->engine, arguments->paused, arguments->loop},
        &outcome);
    if (outcome.chain)
        print_command(arguments, &outcome);
    av_free(outcome.chain);
    return job_finish(&job, status);
}
