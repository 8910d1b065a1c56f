#include "host_filter.h"

#include "options.h"

#include <libavutil/avstring.h>
#include <string.h>

typedef struct FilterOption {
    const char *filter, *option;
} FilterOption;

// libavfilter would write over whatever these name.
static const FilterOption table_options[] = {
    {"curves", "plot"},        {"deshake", "filename"},     {"metadata", "file"},
    {"signature", "filename"}, {"vidstabdetect", "result"}, {"vmafmotion", "stats_file"},
};
// These write files whose names are not ours to choose.
static const FilterOption refused_options[] = {
    {"libplacebo", "shader_cache"},
    {"vidstabtransform", "debug"},
};
// These never end at -1, since -t and -frames:v end the input.
static const FilterOption repeat_options[] = {{"loop", "loop"}, {"tpad", "stop"}};

static const char *listed_option(const FilterOption *list, size_t count, const AVFilter *filter)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(list[i].filter, filter->name))
            return list[i].option;
    return "";
}

const AVOption *host_filter_options(const AVFilter *filter)
{
    return filter->priv_class ? filter->priv_class->option : NULL;
}

const AVOption *host_filter_table_option(const AVFilter *filter)
{
    return option_named(host_filter_options(filter),
                        listed_option(table_options, FF_ARRAY_ELEMS(table_options), filter));
}

static int check_pads(const AVFilter *filter, const AVFilterPad *pads, unsigned count,
                      const char *side, const BurnishObserver *observer)
{
    if (count && avfilter_pad_get_type(pads, 0) != AVMEDIA_TYPE_VIDEO)
        return report_error(observer, AVERROR(EINVAL),
                            "%s works on sound, and a chain filters pictures only", filter->name);
    if (count == 1)
        return 0;
    return report_error(observer, AVERROR(EINVAL),
                        "%s has %u %s, and a chain is a row of filters with one input and one "
                        "output each; run such a graph in ffmpeg, and pipe it in or out",
                        filter->name, count, side);
}

int host_filter_admit(const AVFilter *filter, const BurnishObserver *observer)
{
    int status = 0;
    if (!(filter->flags & AVFILTER_FLAG_DYNAMIC_INPUTS))
        status = check_pads(filter, filter->inputs, avfilter_filter_pad_count(filter, false),
                            "inputs", observer);
    if (status >= 0 && !(filter->flags & AVFILTER_FLAG_DYNAMIC_OUTPUTS))
        status = check_pads(filter, filter->outputs, avfilter_filter_pad_count(filter, true),
                            "outputs", observer);
    return status;
}

// One that has its default options and has not been started, in a graph that the caller frees.
static AVFilterContext *create_instance(const AVFilter *filter, AVFilterGraph **graph)
{
    *graph = avfilter_graph_alloc();
    if (!*graph)
        return NULL;
    (*graph)->nb_threads = 1;
    return avfilter_graph_alloc_filter(*graph, filter, filter->name);
}

// Those of all filters, such as `enable`, and those of a library beneath, such as libswscale's.
static bool is_inherited_option(AVFilterContext *instance, const char *name)
{
    const AVClass *class = instance->filter->priv_class;
    return !option_named(host_filter_options(instance->filter), name) &&
           (av_opt_find(instance, name, NULL, 0, 0) ||
            (class &&
             av_opt_find(&class, name, NULL, 0, AV_OPT_SEARCH_CHILDREN | AV_OPT_SEARCH_FAKE_OBJ)));
}

static int take_into(AVFilterContext *instance, Link *link, const char *name, const char *value,
                     const BurnishObserver *observer)
{
    const AVFilter *filter = link->host;
    if (!strcmp(name, listed_option(refused_options, FF_ARRAY_ELEMS(refused_options), filter)))
        return report_error(observer, AVERROR(EINVAL),
                            "%s: %s could write over a file of yours; leave it out", filter->name,
                            name);
    if (!strcmp(name, ENABLE_OPTION) && !(filter->flags & AVFILTER_FLAG_SUPPORT_TIMELINE))
        return report_error(observer, AVERROR(EINVAL), "%s works on all frames, and takes no %s",
                            filter->name, name);
    if (is_inherited_option(instance, name))
        return option_note(NULL, name, value, &link->given, observer);
    if (!filter->priv_class)
        return report_error(observer, AVERROR(EINVAL), "%s has no option '%s', nor any other",
                            filter->name, name);
    // Some filters share a class, which is named after only one of them.
    AVClass named = *filter->priv_class;
    named.class_name = filter->name;
    *(const AVClass **)instance->priv = &named;
    const int status = option_set(instance->priv, name, value, observer);
    *(const AVClass **)instance->priv = filter->priv_class;
    return status < 0 ? status : option_note(instance->priv, name, value, &link->given, observer);
}

int host_filter_take(Link *link, const char *name, const char *value,
                     const BurnishObserver *observer)
{
    AVFilterGraph *graph = NULL;
    AVFilterContext *instance = create_instance(link->host, &graph);
    const int status =
        instance ? take_into(instance, link, name, value, observer) : report_no_memory(observer);
    avfilter_graph_free(&graph);
    return status;
}

static int start(AVFilterContext *instance, AVDictionary **options, const BurnishObserver *observer)
{
    const AVFilter *filter = instance->filter;
    int status = avfilter_init_dict(instance, options);
    if (status < 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s cannot start with these options (%s); see `ffmpeg -h filter=%s`",
                            filter->name, av_err2str(status), filter->name);
    const char *repeat = listed_option(repeat_options, FF_ARRAY_ELEMS(repeat_options), filter);
    int64_t count = 0;
    if (*repeat && av_opt_get_int(instance->priv, repeat, 0, &count) >= 0 && count < 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s would never end, even with -t; give %s a count", filter->name,
                            repeat);
    status = check_pads(filter, instance->input_pads, instance->nb_inputs, "inputs", observer);
    return status < 0 ? status
                      : check_pads(filter, instance->output_pads, instance->nb_outputs, "outputs",
                                   observer);
}

int host_filter_check(const Link *link, const BurnishObserver *observer)
{
    AVFilterGraph *graph = NULL;
    AVDictionary *options = NULL;
    AVFilterContext *instance = create_instance(link->host, &graph);
    const bool is_ready =
        instance && av_dict_copy(&options, link->given, AV_DICT_MATCH_CASE) >= 0 &&
        (!link_table_path(link) ||
         av_dict_set(&options, host_filter_table_option(link->host)->name, NO_FILE, 0) >= 0);
    const int status = is_ready ? start(instance, &options, observer) : report_no_memory(observer);
    av_dict_free(&options);
    avfilter_graph_free(&graph);
    return status;
}

bool host_filter_describe(const Link *link, const AVOption *option, BurnishOptionInfo *info)
{
    AVFilterGraph *graph = NULL;
    AVFilterContext *instance = create_instance(link->host, &graph);
    const char *given = link_given(link, option->name);
    if (instance && given)
        av_opt_set(instance->priv, option->name, given, 0);
    if (instance)
        option_describe(instance->priv, option, info);
    avfilter_graph_free(&graph);
    return instance;
}

int host_filter_reach(const AVFilter *filter)
{
    const int guess = 2;
    const bool takes_single_frames =
        av_match_name(filter->name, "crop,scale,zscale,pad,hflip,vflip,transpose,rotate,format,"
                                    "setsar,setdar,curves,hue,lut3d");
    return takes_single_frames ? 0 : guess;
}
