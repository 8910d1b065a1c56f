#include "dv.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/timecode.h>

enum {
    // A frame is a row of sequences, each of which starts with a header block, two of subcode and
    // three of video notes. Those hold packs: a type and four bytes.
    BLOCK_BYTES = 80,
    SEQUENCE_BYTES = 150 * BLOCK_BYTES,
    BLOCK_HEADER_BYTES = 3,
    PACK_BYTES = 5,
    SUBCODE_STEP = 8,
    PACK_TIMECODE = 0x13,
    PACK_DATE = 0x62,
    PACK_TIME = 0x63,
    FIRST_YEAR = 1975, // years have two digits
    TALLEST_TAPE = 576,
    STEREO_SAMPLE_BYTES = 4,
};

bool dv_holds_sound(const AVFormatContext *format, const AVStream *video)
{
    // An AVI with a sound stream of its own gives that stream a tag.
    const AVCodecParameters *last = format->streams[format->nb_streams - 1]->codecpar;
    return video->codecpar->codec_id == AV_CODEC_ID_DVVIDEO &&
           video->codecpar->height <= TALLEST_TAPE && last->codec_id == AV_CODEC_ID_PCM_S16LE &&
           !last->codec_tag && av_match_name(format->iformat->name, "dv,avi");
}

int dv_sound_rate(const AVPacket *sound, AVRational frame_rate)
{
    const double rate = sound->size * av_q2d(frame_rate) / STEREO_SAMPLE_BYTES;
    if (rate < (32000 + 44100) / 2.0)
        return 32000;
    return rate < (44100 + 48000) / 2.0 ? 44100 : 48000;
}

// The four bytes of the first pack of this type; NULL if there is none.
static const uint8_t *find_pack(const AVPacket *frame, int type)
{
    for (int start = 0; start + SEQUENCE_BYTES <= frame->size; start += SEQUENCE_BYTES) {
        for (int block = 1; block <= 5; block++) {
            const uint8_t *data = &frame->data[start + block * BLOCK_BYTES];
            const int step = block <= 2 ? SUBCODE_STEP : PACK_BYTES;
            for (int end = BLOCK_HEADER_BYTES + step; end <= BLOCK_BYTES; end += step)
                if (data[end - PACK_BYTES] == type)
                    return &data[end - PACK_BYTES + 1];
        }
    }
    return NULL;
}

// Negative unless it is a decimal number up to `most`; a clock that was never set writes ones.
static int decimal(int bits, int most)
{
    const int value = (bits >> 4) * 10 + (bits & 15);
    return (bits & 15) <= 9 && value <= most ? value : -1;
}

static int read_date(const AVPacket *frame, AVDictionary **tags)
{
    const uint8_t *date = find_pack(frame, PACK_DATE);
    const uint8_t *time = find_pack(frame, PACK_TIME);
    if (!date || !time)
        return 0;
    const int year = decimal(date[3], 99);
    const int month = decimal(date[2] & 0x1f, 12);
    const int day = decimal(date[1] & 0x3f, 31);
    const int hour = decimal(time[3] & 0x3f, 23);
    const int minute = decimal(time[2] & 0x7f, 59);
    const int second = decimal(time[1] & 0x7f, 59);
    if (year < 0 || month < 1 || day < 1 || hour < 0 || minute < 0 || second < 0)
        return 0;
    char text[96];
    snprintf(text, sizeof text, "%d-%02d-%02dT%02d:%02d:%02dZ",
             year + (1900 + year < FIRST_YEAR ? 2000 : 1900), month, day, hour, minute, second);
    return av_dict_set(tags, "creation_time", text, 0);
}

int dv_read_tags(const AVPacket *frame, AVRational frame_rate, AVDictionary **tags)
{
    const uint8_t *code = find_pack(frame, PACK_TIMECODE);
    int status = read_date(frame, tags);
    if (status >= 0 && code && decimal(code[1] & 0x7f, 59) >= 0) {
        char text[AV_TIMECODE_STR_SIZE];
        const bool never_drops = frame_rate.den == 1; // PAL uses that bit for something else
        av_timecode_make_smpte_tc_string2(text, frame_rate, AV_RB32(code), never_drops, 1);
        status = av_dict_set(tags, "timecode", text, 0);
    }
    return status;
}
