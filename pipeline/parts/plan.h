// How one job is cut into parts. Every machine makes the same plan from the same command.
#ifndef BURNISH_PLAN_H
#define BURNISH_PLAN_H

#include "chain_traits.h"
#include "input/frame_index.h"
#include "input/stretch.h"
#include "output/part_record.h"

// It must not move while it is in use.
typedef struct Plan {
    BurnishConvertParams params;
    char obstacle[512];    // why it must run as one job; empty if it can be cut
    BurnishObserver quiet; // the parts themselves meet whatever there is to warn of
    Demuxer input;         // until the plan is complete
    double pixels;         // in all frames, as far as the header tells
    ChainTraits chain;
    FrameIndex index;
    int frames; // in the job: all of the index, or up to a frame limit
    AVRational time_base, input_rate;
    Digest settings;
    const AVOutputFormat *container;
    bool is_discarded; // so parts have no files
    // The whole job's first result, for which every part sets up its encoder.
    AVFrame *first;
    AVRational result_rate;
    int part_count;
    int cut_slack; // how far a cut may move to save decoding
} Plan;

// The first reads a header and tries the output, and the second reads all packets. Needs
// plan_free() whatever they return.
int plan_begin(Plan *plan, const BurnishConvertParams *params);
int plan_complete(Plan *plan);
void plan_free(Plan *plan);

// Parts of nearly equal length, for machines that take one each.
void plan_divide_evenly(Plan *plan, int count);

// For workers that each take the next part. With a `count` of 0 it chooses.
void plan_divide_among(Plan *plan, int workers, int count);

// Parts count from 0 here. Each further `attempt` starts to decode earlier.
Stretch plan_stretch(const Plan *plan, int part, int attempt);
int plan_frames_in(const Plan *plan, int part);

// Without its frames and their coding.
PartRecord plan_record(const Plan *plan, int part);

#endif
