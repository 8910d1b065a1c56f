#include "part_set.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdlib.h>

enum {
    MOST_NAMED = 12
};

// How `part` differs from `model`; NULL if they are of one job.
static const char *job_difference(const PartRecord *part, const PartRecord *model)
{
    if (part->start_us != model->start_us || part->end_us != model->end_us ||
        part->frame_limit != model->frame_limit || part->given_rate.num != model->given_rate.num ||
        part->given_rate.den != model->given_rate.den)
        return "with another -ss, -t, -to, -frames:v or -framerate";
    if (strcmp(part->input.text, model->input.text) != 0)
        return "from another input";
    if (strcmp(part->settings.text, model->settings.text) != 0)
        return "with another chain, other options or another version of Burnish";
    return NULL;
}

bool parts_share_a_job(const PartRecord *a, const PartRecord *b)
{
    return !job_difference(a, b);
}

static const char *difference(const PartRecord *part, const PartRecord *model)
{
    const char *of_job = job_difference(part, model);
    if (of_job)
        return of_job;
    if (part->count != model->count)
        return "as one of another number of parts";
    if (strcmp(part->coding.text, model->coding.text) != 0)
        return "for another container, or by another version of its encoder";
    return NULL;
}

// The stranger is the one that differs from most. Boyer and Moore's vote finds those.
static int check_kinship(const PartSet *set, const BurnishObserver *observer)
{
    const Part *model = set->parts;
    int lead = 0;
    for (const Part *part = set->parts; part < set->parts + set->count; part++) {
        if (!lead)
            model = part;
        lead += difference(&part->record, &model->record) ? -1 : 1;
    }
    for (const Part *part = set->parts; part < set->parts + set->count; part++) {
        const char *how = difference(&part->record, &model->record);
        if (how)
            return report_error(observer, AVERROR_INVALIDDATA,
                                "%s does not belong with %s: it was made %s", part->path,
                                model->path, how);
    }
    return 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return FFDIFFSIGN(((const Part *)a)->record.number, ((const Part *)b)->record.number);
}

static int check_none_missing(const PartSet *set, const BurnishObserver *observer)
{
    const int count = set->parts[0].record.count;
    char names[256] = "";
    int missing = 0;
    for (int number = 1, i = 0; number <= count && missing <= MOST_NAMED; number++) {
        if (i < set->count && set->parts[i].record.number == number)
            i++;
        else if (missing++ < MOST_NAMED)
            av_strlcatf(names, sizeof names, "%s%d/%d", *names ? ", " : "", number, count);
    }
    if (!missing)
        return 0;
    return report_error(observer, AVERROR(ENOENT), "%s %s%s %s missing; `convert --part` makes %s",
                        missing > 1 ? "parts" : "part", names,
                        missing > MOST_NAMED ? " and more" : "", missing > 1 ? "are" : "is",
                        missing > 1 ? "them" : "it");
}

static int check_order(const PartSet *set, const BurnishObserver *observer)
{
    for (const Part *part = set->parts + 1; part < set->parts + set->count; part++) {
        const PartRecord *record = &part->record;
        if (record->number == part[-1].record.number)
            return report_error(observer, AVERROR_INVALIDDATA,
                                "%s and %s are both part %d/%d; name one of them", part[-1].path,
                                part->path, record->number, record->count);
        if (record->number == part[-1].record.number + 1 && record->start != part[-1].record.end)
            return report_error(observer, AVERROR_INVALIDDATA,
                                "%s does not begin where %s ends; make both with the same command "
                                "and version",
                                part->path, part[-1].path);
    }
    return check_none_missing(set, observer);
}

// A pattern such as part*.mkv also finds what a killed worker has left.
static int read_part(Part *part, const BurnishObserver *observer)
{
    const bool may_be_left = strstr(av_basename(part->path), ".partial");
    const int status =
        part_record_read(&part->record, part->path, may_be_left ? &(BurnishObserver){0} : observer);
    if (status >= 0 || !may_be_left)
        return status < 0 ? status : 1;
    part_record_free(&part->record);
    report_warning(observer, "%s is unfinished, and is left out", part->path);
    return 0;
}

int part_set_read(PartSet *set, const char *const paths[], const BurnishObserver *observer)
{
    size_t count = 0;
    while (paths[count])
        count++;
    *set = (PartSet){av_calloc(count + 1, sizeof *set->parts), 0};
    if (!set->parts)
        return report_no_memory(observer);
    for (size_t i = 0; i < count; i++) {
        set->parts[set->count].path = paths[i];
        const int status = read_part(&set->parts[set->count], observer);
        set->count += status != 0;
        if (status < 0)
            return status;
    }
    if (!set->count)
        return report_error(observer, AVERROR(EINVAL), "there is no finished part to join");
    qsort(set->parts, (size_t)set->count, sizeof *set->parts, compare_numbers);
    const int status = check_kinship(set, observer);
    return status < 0 ? status : check_order(set, observer);
}

void part_set_free(PartSet *set)
{
    for (int i = 0; i < set->count; i++)
        part_record_free(&set->parts[i].record);
    av_freep(&set->parts);
}
