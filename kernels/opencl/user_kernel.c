#include "user_kernel.h"

#include <errno.h>
#include <float.h>
#include <libavutil/avstring.h>
#include <libavutil/hash.h>
#include <libavutil/mem.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define KEYWORDS                                                                                   \
    "auto,bool,break,case,char,const,constant,continue,default,do,double,else,enum,extern,false,"  \
    "float,for,generic,global,goto,half,if,inline,int,kernel,local,long,pipe,private,register,"    \
    "restrict,return,short,signed,sizeof,static,struct,switch,true,typedef,union,unsigned,void,"   \
    "volatile,while"

enum {
    MAX_FILE_BYTES = 1 << 20
};

static int read_text(UserKernel *kernel, const BurnishObserver *observer)
{
    const char *path = kernel->path;
    const bool exists = stat(path, &kernel->seen) == 0;
    if (exists && (!S_ISREG(kernel->seen.st_mode) || kernel->seen.st_size > MAX_FILE_BYTES))
        return report_error(observer, AVERROR(EINVAL),
                            "opencl: %s is not a kernel's source, which is a file of up to 1 MB",
                            path);
    FILE *file = fopen(path, "rb");
    if (!file)
        return report_error(observer, AVERROR(EINVAL), "opencl: cannot read '%s': %s", path,
                            av_err2str(AVERROR(errno)));
    char *text = kernel->text = av_mallocz((size_t)kernel->seen.st_size + 1);
    const size_t length = text ? fread(text, 1, (size_t)kernel->seen.st_size, file) : 0;
    fclose(file);
    if (!text)
        return report_no_memory(observer);
    if (strlen(text) < length)
        return report_error(observer, AVERROR(EINVAL), "opencl: %s is not text; save it as UTF-8",
                            path);
    const char *start = text;
    av_strstart(text, BYTE_ORDER_MARK, &start);
    memmove(text, start, strlen(start) + 1);
    return 0;
}

static bool take_word(const char **text, const char *word)
{
    return av_strstart(*text + strspn(*text, BLANKS), word, text);
}

// A comma, and a number as C spells it.
static bool take_number(const char **text, double *number)
{
    if (!take_word(text, ","))
        return false;
    char *end = NULL;
    *number = strtod(*text, &end);
    const bool is_number = end != *text && fabs(*number) <= FLT_MAX;
    *text = end + (*end == 'f');
    return is_number;
}

// What follows "PARAMETER(".
static bool parse_parameter(const char *text, Parameter *parameter)
{
    int length = 0;
    if (sscanf(text, " %31[A-Za-z0-9_]%n", parameter->name, &length) != 1)
        return false;
    text += length;
    if (!take_number(&text, &parameter->value) || !take_number(&text, &parameter->min) ||
        !take_number(&text, &parameter->max))
        return false;
    sscanf(text, " , \"%127[^\"\r\n]", parameter->help);
    return take_word(&text, ",") || take_word(&text, ")");
}

// NULL if it has none.
static const char *fault_of(const UserKernel *kernel, const Parameter *parameter)
{
    if (!(parameter->min <= parameter->value && parameter->value <= parameter->max))
        return "the default must lie between the least and the most, which follow it";
    const char *name = parameter->name;
    if (av_isdigit(*name))
        return "a name cannot start with a digit";
    bool is_taken = name[strlen(name) - 1] == '_' ||
                    av_match_name(name, KEYWORDS "," KERNEL_FILE_OPTION "," TABLE_OPTION
                                                 ",enable,width,height,time,number");
    for (int i = 0; i < kernel->parameter_count; i++)
        is_taken |= !av_strcasecmp(kernel->parameters[i].name, name);
    if (is_taken)
        return "that name is taken; choose another";
    return kernel->parameter_count == MAX_PARAMETERS ? "a kernel has at most 16 parameters" : NULL;
}

// Returns the line's fault, or NULL.
static const char *read_line(UserKernel *kernel, const char *text)
{
    // A change in another file would go unseen by the cache and by the player.
    if (take_word(&text, "#"))
        return take_word(&text, "include") ? "a kernel is one file; paste in what it includes"
                                           : NULL;
    if (!take_word(&text, "PARAMETER") || !take_word(&text, "("))
        return NULL;
    Parameter parameter = {0};
    if (!parse_parameter(text, &parameter))
        return "write PARAMETER(name, default, least, most, \"help\"), with plain numbers";
    const char *fault = fault_of(kernel, &parameter);
    if (!fault)
        kernel->parameters[kernel->parameter_count++] = parameter;
    return fault;
}

// Goes to the end of the line, and notes whether a block comment is open there.
static const char *skip_line(const char *text, bool *is_in_comment)
{
    const char *end = text + strcspn(text, "\r\n");
    for (bool is_in_string = false; text < end; text++) {
        if (!*is_in_comment && !is_in_string && av_strstart(text, "//", NULL))
            break;
        if (!is_in_string && av_strstart(text, *is_in_comment ? "*/" : "/*", NULL)) {
            *is_in_comment = !*is_in_comment;
            text++;
        } else if (!*is_in_comment && *text == '"') {
            is_in_string = !is_in_string;
        }
    }
    return end;
}

static int find_parameters(UserKernel *kernel, const BurnishObserver *observer)
{
    const char *text = kernel->text;
    bool is_in_comment = false;
    for (int line = 1; *text; line++) {
        const char *fault = is_in_comment ? NULL : read_line(kernel, text);
        if (fault)
            return report_error(observer, AVERROR(EINVAL), "%s:%d: %s", kernel->path, line, fault);
        text = skip_line(text, &is_in_comment);
        text += *text == '\r';
        text += *text == '\n';
    }
    return 0;
}

static int take_digest(UserKernel *kernel, const BurnishObserver *observer)
{
    struct AVHashContext *hash = NULL;
    if (av_hash_alloc(&hash, "SHA256") < 0)
        return report_no_memory(observer);
    av_hash_init(hash);
    av_hash_update(hash, (const uint8_t *)kernel->text, strlen(kernel->text));
    av_hash_final_hex(hash, (uint8_t *)kernel->digest, sizeof kernel->digest);
    av_hash_freep(&hash);
    return 0;
}

int user_kernel_read(UserKernel **kernel, const char *path, const BurnishObserver *observer)
{
    UserKernel *self = *kernel = av_mallocz(sizeof *self);
    if (!self || !(self->path = av_strdup(path)))
        return report_no_memory(observer);
    int status = read_text(self, observer);
    if (status >= 0)
        status = find_parameters(self, observer);
    if (status >= 0 && !strstr(self->text, "filter"))
        status = report_error(observer, AVERROR(EINVAL),
                              "%s must define float4 filter(Frame frame, int x, int y)", path);
    return status < 0 ? status : take_digest(self, observer);
}

void user_kernel_free(UserKernel **kernel)
{
    if (*kernel) {
        av_free((*kernel)->path);
        av_free((*kernel)->text);
    }
    av_freep(kernel);
}

bool user_kernel_has_changed(UserKernel *kernel)
{
    // An editor may take the file away for a moment while it saves.
    struct stat now;
    if (stat(kernel->path, &now) != 0)
        return false;
    const struct stat seen = kernel->seen;
    kernel->seen = now;
    return now.st_ino != seen.st_ino || now.st_size != seen.st_size ||
           now.st_mtim.tv_sec != seen.st_mtim.tv_sec || now.st_mtim.tv_nsec != seen.st_mtim.tv_nsec;
}
