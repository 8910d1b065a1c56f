#include "join.h"

#include "files/observers.h"
#include "input/frame_index.h"
#include "output/sink.h"
#include "splice.h"

#include <libavutil/mem.h>

// The input as the parts saw it.
static BurnishInputParams input_for(const BurnishJoinParams *params, const PartRecord *record)
{
    BurnishInputParams input = params->input;
    input.start_us = record->start_us;
    input.end_us = record->end_us;
    input.frame_limit = record->frame_limit;
    input.frame_rate = record->given_rate;
    return input;
}

static int check_input(const BurnishJoinParams *params, const Part *part)
{
    BurnishInputParams input = input_for(params, &part->record);
    const BurnishObserver quiet = only_errors_of(&params->observer);
    Demuxer demuxer;
    FrameIndex index = {0};
    int status = demuxer_open(&demuxer, &input, interrupt_of(&input), &quiet);
    if (status >= 0)
        status = frame_index_read(&index, &demuxer);
    if (status >= 0 && strcmp(index.fingerprint.text, part->record.input.text) != 0)
        status = report_error(&quiet, AVERROR_INVALIDDATA,
                              "%s was not made from %s, or that has changed since", part->path,
                              demuxer.name);
    frame_index_free(&index);
    demuxer_close(&demuxer);
    return status;
}

static int copy_video_before(Splice *splice, Sink *sink, int64_t time_us)
{
    AVPacket *packet = av_packet_alloc();
    int status = packet ? 0 : report_no_memory(sink->observer);
    while (status >= 0 && splice_next_us(splice) < time_us) {
        status =
            demuxer_is_cancelled(sink->route.input) ? AVERROR_EXIT : splice_read(splice, packet);
        if (status >= 0)
            status = sink_copy(sink, packet);
    }
    av_packet_free(&packet);
    return status;
}

// The input's own video sets the pace, so that the muxer has little to hold.
static int interleave(Demuxer *input, Splice *splice, Sink *sink)
{
    Item item = {.packet = av_packet_alloc()};
    AVPacket *packet = item.packet;
    int status = packet ? 0 : report_no_memory(sink->observer);
    while (status >= 0 && (status = demuxer_read(input, packet)) >= 0) {
        if (packet->stream_index != input->video->index) {
            const int kept = cut_packet(input, packet);
            status = kept < 0 ? report_no_memory(sink->observer)
                     : kept   ? sink_write(sink, &item)
                              : 0;
        } else if (av_sat_sub64(packet_start_us(packet), INTERLEAVE_US) > input->end_us) {
            status = AVERROR_EOF;
        } else {
            status = copy_video_before(splice, sink, packet_start_us(packet));
        }
        av_packet_unref(packet);
    }
    item_free(&item);
    return status == AVERROR_EOF ? copy_video_before(splice, sink, INT64_MAX) : status;
}

static int protect_parts(const BurnishJoinParams *params, const PartSet *set)
{
    FileList parts = {0};
    int status = 0;
    for (int i = 0; i < set->count && status >= 0; i++)
        status = file_list_add(&parts, av_strdup(set->parts[i].path), &params->observer);
    if (status >= 0)
        status = check_outputs(&(FileList){&(char *){(char *)params->output.path}, 1}, &parts, true,
                               &params->observer);
    file_list_free(&parts);
    return status;
}

static int copy_parts(PartSet *set, Demuxer *input, Sink *sink)
{
    const PartRecord *record = &set->parts[0].record;
    Splice splice;
    int status = splice_open(&splice, set, sink->observer);
    if (status >= 0 && record->frame_limit == splice.count)
        input->end_us = FFMIN(input->end_us, splice_end_us(&splice));
    if (status >= 0)
        status = sink_start_copy(sink, splice.file->streams[0], record);
    if (status >= 0)
        status = interleave(input, &splice, sink);
    splice_close(&splice);
    return status;
}

// The output is opened first, since checking the input takes a pass over all of it.
static int write_output(const BurnishJoinParams *params, PartSet *set, Demuxer *input,
                        bool checks_input)
{
    Sink sink;
    int status = sink_open(&sink, &params->output, (const char *[]){params->input.path, NULL},
                           input, &params->observer);
    if (status >= 0 && checks_input)
        status = check_input(params, &set->parts[0]);
    if (status >= 0)
        status = copy_parts(set, input, &sink);
    return sink_close(&sink, status);
}

int join_parts(const BurnishJoinParams *params, bool checks_input)
{
    PartSet set;
    int status = part_set_read(&set, params->parts, &params->observer);
    if (status >= 0)
        status = protect_parts(params, &set);
    if (status >= 0) {
        BurnishInputParams input = input_for(params, &set.parts[0].record);
        Demuxer demuxer;
        status = demuxer_open(&demuxer, &input, interrupt_of(&input), &params->observer);
        if (status >= 0)
            status = write_output(params, &set, &demuxer, checks_input);
        demuxer_close(&demuxer);
    }
    part_set_free(&set);
    return status;
}

int burnish_join(const BurnishJoinParams *params)
{
    return join_parts(params, true);
}
