#include "chain_traits.h"

#include "chain/chain.h"
#include "opencl/user_kernel.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <math.h>

// Those of libavfilter's that keep times, and make a frame from itself and at most its neighbours.
// tests/command/test_parts.py holds each to the single run.
#define SAFE_HOST_FILTERS                                                                          \
    "boxblur,bwdif,cas,chromanr,chromashift,colorbalance,colorchannelmixer,colorcontrast,"         \
    "colorcorrect,colorlevels,colormatrix,colorspace,colortemperature,crop,curves,deband,deflate," \
    "delogo,dilation,drawbox,drawgrid,erosion,estdif,exposure,field,fieldorder,fillborders,"       \
    "format,gradfun,hflip,hue,huesaturation,il,inflate,lenscorrection,lut,lut1d,lut3d,lutrgb,"     \
    "lutyuv,monochrome,negate,null,pad,perspective,removegrain,rgbashift,rotate,scale,"            \
    "selectivecolor,setdar,setfield,setparams,setrange,setsar,smartblur,subtitles,tonemap,"        \
    "transpose,vflip,vibrance,w3fdif,yadif,zscale"

// How many frames these make of the earlier ones depends on each one's flags.
#define DEINTERLACERS "bwdif,estdif,w3fdif,yadif"
#define COUNTERS "n,in,on"
#define MEMORIES "random,randomi,st,pos"

static bool has_word(const char *text, const char *words)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
    while (*(text += strcspn(text, letters))) {
        char word[16];
        const size_t length = strspn(text, letters);
        av_strlcpy(word, text, FFMIN(length + 1, sizeof word));
        if (av_match_name(word, words))
            return true;
        text += length;
    }
    return false;
}

static bool remembers(const Link *link, const AVDictionaryEntry *option)
{
    static const struct {
        const char *filter, *options, *words;
    } memories[] = {
        {"crop", "x,y", "x,y"},            // the last frame's place
        {"rotate", "fillcolor,c", "none"}, // whatever the buffer held
        {"scale", "sws_dither,flags,sws_flags", "ed,error_diffusion"},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(memories); i++)
        if (!strcmp(link_name(link), memories[i].filter) &&
            av_match_name(option->key, memories[i].options) &&
            has_word(option->value, memories[i].words))
            return true;
    return has_word(option->value, MEMORIES);
}

// Gives whether it uses the frame's number.
static bool study_option(ChainTraits *traits, const Link *link, const AVDictionaryEntry *option)
{
    if (av_match_name(option->key, "file,filename,f,psfile,fontsdir"))
        return false;
    const bool counts = has_word(option->value, COUNTERS);
    // Only `enable` can be told at which number libavfilter's frames start.
    if (remembers(link, option) ||
        (counts && link->host && strcmp(option->key, ENABLE_OPTION) != 0))
        snprintf(traits->obstacle, sizeof traits->obstacle,
                 "%s's %s depends on the frames before, which a part does not see", link_name(link),
                 option->key);
    return counts;
}

static int settling_frames(const Link *link)
{
    const Settling *settling = &link->filter->settling;
    double units = 0;
    if (settling->option)
        av_opt_get_double(link->options, settling->option, 0, &units);
    return settling->frames + (int)ceil(units * settling->per_unit);
}

static void study_link(ChainTraits *traits, const Link *link, Digester *settings)
{
    bool counts = link->kernel && has_word(link->kernel->text, "number");
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(link->given, "", option, AV_DICT_IGNORE_SUFFIX));) {
        digester_add_file(settings, option->value);
        counts |= study_option(traits, link, option);
    }
    traits->has_host_filter |= link->host != NULL;
    traits->counts_frames |= counts;
    if (counts && traits->deinterlaces)
        snprintf(traits->obstacle, sizeof traits->obstacle,
                 "%s counts frames after a deinterlacer; use t in place of n", link_name(link));
    traits->deinterlaces |= link->host && av_match_name(link_name(link), DEINTERLACERS);
    if (link->host && !av_match_name(link_name(link), SAFE_HOST_FILTERS))
        snprintf(traits->obstacle, sizeof traits->obstacle,
                 "FFmpeg's %s is not known to be safe in parts", link_name(link));
    if (link_table_path(link))
        snprintf(traits->obstacle, sizeof traits->obstacle, "%s writes one file for all frames",
                 link_name(link));
}

int chain_traits_find(ChainTraits *traits, const char *chain, Digester *settings,
                      const BurnishObserver *observer)
{
    *traits = (ChainTraits){0};
    Chain parsed = {0};
    int status = chain_parse(&parsed, chain, observer);
    char *text = status < 0 ? NULL : chain_text(&parsed);
    if (status >= 0 && !text)
        status = report_no_memory(observer);
    digester_add_text(settings, text);
    av_free(text);
    // Recursions in a row settle side by side.
    int settling = 0;
    for (const Link *link = parsed.links; status >= 0 && link < parsed.links + parsed.count;
         link++) {
        study_link(traits, link, settings);
        settling = FFMAX(settling, link->filter ? settling_frames(link) : 0);
    }
    if (status >= 0)
        chain_reach(&parsed, &traits->before, &traits->after);
    traits->before += settling;
    chain_uninit(&parsed);
    return status;
}
