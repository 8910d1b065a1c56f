#include "transcoder.h"

#include <libavutil/mem.h>

int transcoder_create(Transcoder **transcoder, size_t size, const Demuxer *input,
                      const AVStream *stream)
{
    const AVCodec *type = avcodec_find_decoder(stream->codecpar->codec_id);
    *transcoder = NULL;
    if (!type)
        return 0;
    Transcoder *self = *transcoder = av_mallocz(size);
    if (!self)
        return report_no_memory(input->observer);
    self->input = input;
    self->index = stream->index;
    self->decoder = avcodec_alloc_context3(type);
    if (!self->decoder || avcodec_parameters_to_context(self->decoder, stream->codecpar) < 0)
        return report_no_memory(input->observer);
    self->decoder->pkt_timebase = stream->time_base;
    const int status = avcodec_open2(self->decoder, type, NULL);
    if (status < 0)
        transcoder_close(transcoder);
    return status == AVERROR(ENOMEM) ? report_no_memory(input->observer) : 0;
}

int transcoder_check(const Transcoder *transcoder, int status)
{
    if (status >= 0)
        return 0;
    return report_error(transcoder->input->observer, status,
                        "%s: cannot convert stream %d: %s; .mkv may hold it as it is",
                        transcoder->input->name, transcoder->index, av_err2str(status));
}

int transcoder_pass_damage(Transcoder *transcoder, int status)
{
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return 0;
    if (status == AVERROR(ENOMEM))
        return report_no_memory(transcoder->input->observer);
    transcoder->damaged++;
    if (!transcoder->input->strict)
        return 0;
    return report_error(transcoder->input->observer, AVERROR_INVALIDDATA,
                        "%s: stream %d is damaged; without --strict the rest is kept",
                        transcoder->input->name, transcoder->index);
}

void transcoder_close(Transcoder **transcoder)
{
    Transcoder *self = *transcoder;
    if (!self)
        return;
    if (self->damaged && !self->input->strict)
        report_warning(self->input->observer, "%s: stream %d has %" PRId64 " damaged packets",
                       self->input->name, self->index, self->damaged);
    if (self->uninit)
        self->uninit(self);
    avcodec_free_context(&self->decoder);
    avcodec_free_context(&self->encoder);
    av_freep(transcoder);
}
