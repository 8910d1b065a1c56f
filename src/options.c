// The table of options, and what each does with its value.
#include "arguments.h"
#include "messages.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/parseutils.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *field(Arguments *arguments, const Option *option)
{
    return (char *)arguments + option->offset;
}

static bool refuse(const Option *option, const char *value, const char *expected)
{
    print_error("%s takes %s, not '%s'", option->spelling, expected, value);
    return false;
}

static bool set_switch(Arguments *arguments, const Option *option, const char *value)
{
    (void)value;
    *(bool *)field(arguments, option) = true;
    return true;
}

static bool set_text(Arguments *arguments, const Option *option, const char *value)
{
    const char **text = field(arguments, option);
    if (*text) {
        print_error("%s is given twice, as '%s' and '%s'; give it once", option->spelling, *text,
                    value);
        return false;
    }
    *text = value;
    return true;
}

static bool add_operand(Arguments *arguments, const Option *option, const char *value)
{
    (void)option;
    arguments->operands[arguments->operand_count++] = value;
    return true;
}

static bool parse_count(const char *text, int64_t most, int64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return !errno && !*end && *count >= 1 && *count <= most;
}

static bool set_count(Arguments *arguments, const Option *option, const char *value)
{
    return parse_count(value, INT64_MAX, field(arguments, option)) ||
           refuse(option, value, "a whole number above 0");
}

static bool set_start(Arguments *arguments, const Option *option, const char *value)
{
    int64_t *time = field(arguments, option);
    return (av_parse_time(time, value, 1) >= 0 && *time >= 0) ||
           refuse(option, value, "a time such as 90.5 or 1:30.5");
}

static bool set_end(Arguments *arguments, const Option *option, const char *value)
{
    return set_start(arguments, option, value) &&
           (*(int64_t *)field(arguments, option) > 0 || refuse(option, value, "a time above 0"));
}

static bool set_rate(Arguments *arguments, const Option *option, const char *value)
{
    return av_parse_video_rate(field(arguments, option), value) >= 0 ||
           refuse(option, value, "a rate such as 18 or 30000/1001");
}

static bool set_size(Arguments *arguments, const Option *option, const char *value)
{
    return av_parse_video_size(&arguments->input.width, &arguments->input.height, value) >= 0 ||
           refuse(option, value, "a size such as 1280x720");
}

static bool set_up_to(int *target, int most, const Option *option, const char *value)
{
    int64_t count = 0;
    char expected[64];
    snprintf(expected, sizeof expected, "a number from 1 to %d", most);
    if (!parse_count(value, most, &count))
        return refuse(option, value, expected);
    *target = (int)count;
    return true;
}

static bool set_queues(Arguments *arguments, const Option *option, const char *value)
{
    return set_up_to(&arguments->engine.queues, BURNISH_MAX_QUEUES, option, value);
}

static bool set_jobs(Arguments *arguments, const Option *option, const char *value)
{
    return set_up_to(&arguments->jobs, BURNISH_MAX_JOBS, option, value);
}

static bool set_part(Arguments *arguments, const Option *option, const char *value)
{
    char *slash = NULL;
    const long long part = strtoll(value, &slash, 10);
    int64_t parts = 0;
    if (*slash != '/' || !parse_count(slash + 1, BURNISH_MAX_PARTS, &parts) || part < 1 ||
        part > parts)
        return refuse(option, value, "K/N with K from 1 to N, as in 3/8");
    arguments->part = (int)part;
    arguments->parts = (int)parts;
    return true;
}

static bool add_devices(Arguments *arguments, const Option *option, const char *value)
{
    int count = 0;
    while (arguments->devices[count])
        count++;
    for (const char *choice = value;; choice++) {
        const size_t length = strcspn(choice, ",");
        if (!length || count == MOST_DEVICES)
            return refuse(option, value, "up to 16 devices with commas between, as in 0,1");
        arguments->devices[count] = av_strndup(choice, length);
        if (!arguments->devices[count++]) {
            print_error("out of memory");
            return false;
        }
        choice += length;
        if (!*choice)
            return true;
    }
}

static bool set_amount(Arguments *arguments, const Option *option, const char *value)
{
    char *end = NULL;
    const double amount = *(double *)field(arguments, option) = strtod(value, &end);
    return (end != value && !*end && isfinite(amount) && amount >= 0) ||
           refuse(option, value, "a number that is not negative");
}

static bool set_gain(Arguments *arguments, const Option *option, const char *value)
{
    return set_amount(arguments, option, value) &&
           (arguments->gain > 0 || refuse(option, value, "a number above 0"));
}

static bool set_fields(Arguments *arguments, const Option *option, const char *value)
{
    static const char *const names[] = {[BURNISH_FIELDS_AUTO] = "auto",
                                        [BURNISH_FIELDS_PROGRESSIVE] = "progressive",
                                        [BURNISH_FIELDS_TOP_FIRST] = "tff",
                                        [BURNISH_FIELDS_BOTTOM_FIRST] = "bff"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        if (!strcmp(value, names[i])) {
            arguments->input.fields = (BurnishFields)i;
            return true;
        }
    }
    return refuse(option, value, "auto, progressive, tff or bff");
}

static bool add_entry(AVDictionary **dictionary, const char *key, size_t length, const char *value)
{
    char *name = av_strndup(key, length);
    if (name && av_dict_set(dictionary, name, value, AV_DICT_DONT_STRDUP_KEY) >= 0)
        return true;
    print_error("out of memory");
    return false;
}

static bool add_pair(Arguments *arguments, const Option *option, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return refuse(option, value, "KEY=VALUE");
    return add_entry(field(arguments, option), value, (size_t)(equals - value), equals + 1);
}

// "-b:v" sets the encoder's option "b".
static bool add_named(Arguments *arguments, const Option *option, const char *value)
{
    const char *key = option->spelling + 1;
    return add_entry(field(arguments, option), key, strcspn(key, ":"), value);
}

enum {
    READING = CONVERT | PLAY | BENCH,
    ALL = READING | JOIN | DIFF | FILTERS | DEVICES
};

#define AT(member) offsetof(Arguments, member)

static const Option options[] = {
    {"-i", "INPUT", READING | JOIN, add_operand, 0,
     "a file, folder, camera or URL; the -i may be left out"},
    {"-vf", "CHAIN", READING, set_text, AT(engine.chain), "filters, as in median=2,gblur=sigma=3"},
    {"-o", "OUTPUT", CONVERT | JOIN | DIFF, set_text, AT(output.path),
     "a file; for convert, also a folder, a virtual camera, or -"},
    {"-y", NULL, CONVERT | JOIN | PLAY | DIFF, set_switch, AT(output.overwrite),
     "replace existing files"},
    {"-f", "FORMAT", CONVERT | JOIN | DIFF, set_text, AT(output.format),
     "the output's format; null discards"},
    {"-c:v", "ENCODER", CONVERT | DIFF, set_text, AT(output.encoder), "such as libx264 or ffv1"},
    {"-crf", "N", CONVERT, add_named, AT(encoder_options), "quality; lower is better"},
    {"-preset", "NAME", CONVERT, add_named, AT(encoder_options), "the encoder's speed"},
    {"-b:v", "RATE", CONVERT, add_named, AT(encoder_options), "bit rate, such as 8M"},
    {"-pix_fmt", "NAME", CONVERT | DIFF, set_text, AT(output.pixel_format),
     "the output's pixel format"},
    {"--enc", "KEY=VALUE", CONVERT, add_pair, AT(encoder_options), "any other encoder option"},
    {"-c:a", "ENCODER", CONVERT | JOIN, set_text, AT(output.audio_encoder),
     "such as flac, or copy"},
    {"-an", NULL, CONVERT | JOIN, set_switch, AT(output.no_audio), "leave out the sound"},
    {"-sn", NULL, CONVERT | JOIN, set_switch, AT(output.no_subtitles), "leave out the subtitles"},
    {"-ss", "TIME", READING, set_start, AT(input.start_us), "start there, as in 90.5 or 1:30.5"},
    {"-t", "TIME", READING, set_end, AT(duration_us), "stop after that long"},
    {"-to", "TIME", READING, set_end, AT(input.end_us), "stop there"},
    {"-framerate", "RATE", READING, set_rate, AT(input.frame_rate),
     "a camera's; or make pictures one clip"},
    {"--size", "WxH", READING, set_size, 0, "a camera's, as in 1280x720"},
    {"--mic", "NAME", CONVERT, set_text, AT(input.microphone),
     "record sound too; a name, or default"},
    {"--strict", NULL, READING | JOIN, set_switch, AT(input.strict), "make damaged input an error"},
    {"-frames:v", "N", READING | DIFF, set_count, AT(input.frame_limit), "stop after N frames"},
    {"--input-format", "NAME", READING | JOIN, set_text, AT(input.format),
     "instead of probing; or a camera's, such as mjpeg"},
    {"--demux", "KEY=VALUE", READING | JOIN, add_pair, AT(demuxer_options), "any demuxer option"},
    {"--fields", "ORDER", READING, set_fields, 0, "auto, progressive, tff or bff"},
    {"--device", "LIST", READING, add_devices, 0,
     "a number, gpu, cpu or part of a name; streams spread over several"},
    {"--queues", "N", READING, set_queues, 0, "OpenCL queues in the ring"},
    {"--hwdec", "NAME", CONVERT | PLAY, set_text, AT(input.hwdec),
     "decode in hardware: auto, none, or such as cuda or vaapi"},
    {"--jobs", "N", CONVERT, set_jobs, 0, "convert N parts of a video, or N files, at once"},
    {"--part", "K/N", CONVERT, set_part, 0, "make only the K-th of N stretches, for join"},
    {"--loop", NULL, PLAY, set_switch, AT(loop), "start again at the end"},
    {"--paused", NULL, PLAY, set_switch, AT(paused), "start paused"},
    {"--preview", NULL, CONVERT, set_switch, AT(preview), "show the picture while it encodes"},
    {"--stats", NULL, CONVERT | PLAY, set_switch, AT(stats), "print where the time went"},
    {"--trace", "FILE", CONVERT | PLAY, set_text, AT(trace), "write a timeline for Perfetto"},
    {"--quiet", NULL, READING | JOIN, set_switch, AT(quiet), "print only warnings and errors"},
    {"--json", NULL, BENCH | DIFF, set_switch, AT(json), "print the figures as JSON"},
    {"--gain", "G", DIFF, set_gain, AT(gain), "multiply the difference that -o draws"},
    {"--tolerance", "N", DIFF, set_amount, AT(tolerance), "accept up to N 8-bit levels"},
    {"--markdown", NULL, FILTERS, set_switch, AT(markdown), "print the reference in Markdown"},
    {"--help", NULL, ALL, set_switch, AT(help), "print this"},
    {"-h", NULL, ALL, set_switch, AT(help), NULL},
};

_Static_assert(FF_ARRAY_ELEMS(options) <= MOST_OPTIONS, "the parser has room for them");

const Option *command_option_at(int index)
{
    return (size_t)index < FF_ARRAY_ELEMS(options) ? &options[index] : NULL;
}
