// Decodes into Burnish's pool, filters, and prints each result's checksum: decode FILE CHAIN
#include <burnish.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/adler32.h>
#include <libavutil/imgutils.h>
#include <stdio.h>

static void print(void *opaque, BurnishLevel level, const char *text)
{
    fprintf(opaque, "%s: %s\n", level == BURNISH_ERROR ? "error" : "warning", text);
}

static int use_result(BurnishEngine *engine, AVFrame *result)
{
    const int status = burnish_engine_receive(engine, result, true);
    if (status < 0)
        return status == AVERROR(EAGAIN) ? 0 : status;
    const int bytes = av_image_get_linesize(result->format, result->width, 0);
    AVAdler sum = 0;
    for (ptrdiff_t y = 0; y < result->height; y++)
        sum = av_adler32_update(sum, result->data[0] + y * result->linesize[0], (size_t)bytes);
    printf("%.3f 0x%08x\n", (double)result->pts * av_q2d(result->time_base), sum);
    return 0;
}

// At the end of the stream the frame is left empty.
static int decode(AVFormatContext *file, AVStream *video, AVCodecContext *decoder, AVFrame *frame)
{
    AVPacket *packet = av_packet_alloc();
    int status = packet ? 0 : AVERROR(ENOMEM);
    while (status >= 0 && (status = avcodec_receive_frame(decoder, frame)) == AVERROR(EAGAIN)) {
        const bool has_ended = av_read_frame(file, packet) < 0;
        status = has_ended || packet->stream_index == video->index
                     ? avcodec_send_packet(decoder, has_ended ? NULL : packet)
                     : 0;
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    frame->time_base = video->time_base;
    return status == AVERROR_EOF ? 0 : status;
}

static int run(AVFormatContext *file, AVStream *video, AVCodecContext *decoder,
               BurnishEngine *engine)
{
    AVFrame *frame = av_frame_alloc();
    AVFrame *result = av_frame_alloc();
    int status = frame && result ? decode(file, video, decoder, frame) : AVERROR(ENOMEM);
    while (status >= 0) {
        // Receiving only when the engine is full keeps several frames under way.
        status = burnish_engine_send(engine, frame->buf[0] ? frame : NULL);
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF)
            status = use_result(engine, result);
        else if (status >= 0)
            status = decode(file, video, decoder, frame);
    }
    av_frame_free(&frame);
    av_frame_free(&result);
    return status == AVERROR_EOF ? 0 : status;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    BurnishEngineParams params = {.chain = argv[2], .observer = {print, .opaque = stderr}};
    BurnishEngine *engine = NULL;
    BurnishPool *pool = NULL;
    AVFormatContext *file = NULL;
    AVCodecContext *decoder = NULL;
    const AVCodec *codec = NULL;
    int status = burnish_device_open(&params.device, NULL, &params.observer);
    if (status >= 0 && (status = avformat_open_input(&file, argv[1], NULL, NULL)) >= 0 &&
        (status = avformat_find_stream_info(file, NULL)) >= 0)
        status = av_find_best_stream(file, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    AVStream *video = status >= 0 ? file->streams[status] : NULL;
    if (status >= 0) {
        params.frame_rate = av_guess_frame_rate(file, video, NULL);
        decoder = avcodec_alloc_context3(codec);
        status = decoder ? avcodec_parameters_to_context(decoder, video->codecpar) : -1;
    }
    if (status >= 0 && (status = burnish_engine_open(&engine, &params)) >= 0 &&
        (status = burnish_pool_open(&pool, params.device, &params.observer)) >= 0) {
        burnish_pool_attach(pool, decoder);
        status = avcodec_open2(decoder, codec, NULL);
    }
    if (status >= 0)
        status = run(file, video, decoder, engine);
    if (status < 0)
        fprintf(stderr, "%s: %s\n", argv[1], av_err2str(status));
    avcodec_free_context(&decoder);
    avformat_close_input(&file);
    burnish_pool_close(&pool);
    burnish_engine_close(&engine);
    burnish_device_close(&params.device);
    return status < 0;
}
