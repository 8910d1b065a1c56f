// Finds the isolated peaks of the spectrum.

#define LEAST_CELLS 6 // nearer to zero than this is the picture itself
#define DIRECTIONS 16
// Textures make broad peaks too. So they must stand out more, and count only if one is this strong.
#define BROAD_PROMINENCE 10
#define BROAD_AMPLITUDE 1.5f

typedef struct {
    int x, y;
    float power;
    int is_broad; // it stands out from what is far from it, but not from what is near
    float spread; // how far its broad neighbours reach, in turns a pixel
} Candidate;

static float power_around(const Survey *survey, Candidate peak, float2 cells)
{
    const float2 bins = cells * survey->cell + (MOST_POINTS + 0.5f);
    return power_at(survey, peak.x + (int)bins.x, peak.y + (int)bins.y);
}

INLINE bool outranks(Candidate a, Candidate b)
{
    return a.power != b.power ? a.power > b.power : a.y != b.y ? a.y < b.y : a.x < b.x;
}

// The window's side lobes all have something higher within two cells.
INLINE bool is_summit(const Survey *survey, Candidate peak)
{
    const int across = (int)(2 * survey->cell.x + 0.9f), down = (int)(2 * survey->cell.y + 0.9f);
    for (int y = peak.y - down; y <= peak.y + down; y++)
        for (int x = peak.x - across; x <= peak.x + across; x++) {
            const int3 bin = fold(survey->tiling, x, y);
            const Candidate other = {bin.x, bin.y, power_at(survey, x, y)};
            if (outranks(other, peak))
                return false;
        }
    return true;
}

// The highest ridge through a bin. A straight edge in the picture makes one, which goes on to both
// sides; a second peak nearby lies to one side only.
static float ridge_power(const Survey *survey, Candidate peak, float2 stride)
{
    float highest = 0;
    for (uint i = 0; i < DIRECTIONS; i++) {
        const float2 direction = stride * phasor(i * (0x80000000 / DIRECTIONS));
        float ahead = 0, behind = 0;
        for (int step = 3; step < 9; step++) {
            ahead += power_around(survey, peak, direction * step);
            behind += power_around(survey, peak, direction * -step);
        }
        highest = MOST(highest, LEAST(ahead, behind) / 6);
    }
    return highest;
}

CELL_KERNEL
find_peaks(INPUT(power), OUTPUT(candidates), SHARED(counts), Tiling tiling, float prominence,
           float least_frequency)
{
    const Survey survey = make_survey(PLANE(power), tiling);
    global Counts *counts = (global Counts *)PLANE(counts).start;
    EACH_CELL (x, y, survey.power.width, survey.power.height) {
        Candidate peak = {x, y, ((global float *)row_at(survey.power, y))[x]};
        if (peak.power < LEAST_AMPLITUDE * LEAST_AMPLITUDE || fold(tiling, x, y).z < 0)
            continue;
        const float2 frequency = frequency_of(tiling, peak.x, peak.y);
        const float from_zero = sqrt(squared(frequency));
        if (from_zero < least_frequency ||
            squared(frequency * lengths_of(tiling)) < LEAST_CELLS * LEAST_CELLS ||
            !is_summit(&survey, peak))
            continue;
        peak.is_broad = peak.power <= prominence * ridge_power(&survey, peak, 1);
        if (peak.is_broad &&
            peak.power <= BROAD_PROMINENCE * prominence *
                              ridge_power(&survey, peak, from_zero / 16 * lengths_of(tiling)))
            continue;
        ((global Candidate *)PLANE(candidates).start)[atomic_inc(&counts->candidates)] = peak;
        if (peak.is_broad && peak.power > BROAD_AMPLITUDE * BROAD_AMPLITUDE)
            atomic_inc(&counts->strong_and_broad);
    }
}

// Broad candidates near a stronger one are its skirt, and no peaks of their own.
CELL_KERNEL merge_peaks(INPUT(candidates), OUTPUT(merged), SHARED(counts), Tiling tiling)
{
    const global Candidate *candidates = (global Candidate *)PLANE(candidates).start;
    global Counts *counts = (global Counts *)PLANE(counts).start;
    const int count = counts->candidates, rows = get_global_size(1);
    for (int i = get_global_id(0) * rows + get_global_id(1); i < count;
         i += get_global_size(0) * rows) {
        Candidate peak = candidates[i];
        const float2 frequency = frequency_of(tiling, peak.x, peak.y);
        bool is_kept = !peak.is_broad || counts->strong_and_broad;
        for (int j = 0; j < count && is_kept && counts->strong_and_broad; j++) {
            const Candidate other = candidates[j];
            const float apart = separation(frequency, frequency_of(tiling, other.x, other.y));
            if (apart > squared(0.2f * frequency))
                continue;
            is_kept = !(peak.is_broad && outranks(other, peak));
            if (other.is_broad && other.power > peak.power / 100)
                peak.spread = MOST(peak.spread, sqrt(apart));
        }
        if (is_kept)
            ((global Candidate *)PLANE(merged).start)[atomic_inc(&counts->peaks)] = peak;
    }
}
