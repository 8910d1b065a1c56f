#include "host_commands.h"

#include <libavutil/avstring.h>
#include <libavutil/file.h>
#include <libavutil/mem.h>
#include <string.h>

#define SPACES " \f\t\n\r"

// libavfilter's filters share a graph unless one of ours stands between them.
static bool share_graph(const Link *first, const Link *second)
{
    for (const Link *link = FFMIN(first, second); link <= FFMAX(first, second); link++)
        if (!link->host)
            return false;
    return true;
}

static int check_target(const Chain *chain, const Link *sender, const char *target,
                        const BurnishObserver *observer)
{
    if (!strcmp(target, "all"))
        return 0;
    const char *reason = "the chain has no filter of that name";
    for (const Link *link = chain->links; link < chain->links + chain->count; link++) {
        if (!strcmp(target, link_name(link)) && share_graph(sender, link))
            return 0;
        if (!strcmp(target, link_name(link)) && link->host)
            reason = "one of Burnish's filters stands between them; put sendcmd next to it";
        else if (!strcmp(target, link_name(link)))
            reason = "Burnish's own filters take no commands; give it once for each setting, with "
                     "enable='between(t,START,END)'";
        else if (link->preset && !strcmp(target, link->preset))
            reason = "a preset takes no commands";
    }
    return report_error(observer, AVERROR(EINVAL), "sendcmd cannot reach %s: %s", target, reason);
}

static const char *skip_comments(const char *text)
{
    for (text += strspn(text, SPACES); *text == '#'; text += strspn(text, SPACES))
        text += strcspn(text, "\n");
    return text;
}

// sendcmd has accepted the syntax: TIMES [FLAGS] TARGET COMMAND ARGUMENT, [FLAGS] TARGET ...; TIMES
static int check_script(const Chain *chain, const Link *sender, const char *text,
                        const BurnishObserver *observer)
{
    int status = 0;
    for (char separator = ';'; status >= 0 && *(text = skip_comments(text));) {
        if (separator == ';')
            text = skip_comments(text + strcspn(text, SPACES));
        if (*text == '[')
            text += strcspn(text, "]");
        text += *text == ']';
        for (int word = 0; word < 3 && status >= 0; word++) {
            char *token = av_get_token(&text, SPACES ",;");
            if (!token)
                status = report_no_memory(observer);
            else if (word == 0 && *token)
                status = check_target(chain, sender, token, observer);
            av_free(token);
        }
        text += strspn(text, SPACES);
        separator = *text;
        text += separator != '\0';
    }
    return status;
}

static int check_sender(const Chain *chain, const Link *sender, const BurnishObserver *observer)
{
    const char *path = link_given(sender, "filename");
    const char *commands = link_given(sender, "commands");
    if (!path)
        return commands ? check_script(chain, sender, commands, observer) : 0;
    uint8_t *bytes = NULL;
    size_t size = 0;
    int status = av_file_map(path, &bytes, &size, 0, NULL);
    if (status < 0)
        return report_error(observer, status, "sendcmd cannot read %s: %s", path,
                            av_err2str(status));
    char *text = av_strndup(size ? (const char *)bytes : "", size);
    av_file_unmap(bytes, size);
    status = text ? check_script(chain, sender, text, observer) : report_no_memory(observer);
    av_free(text);
    return status;
}

int commands_check(const Chain *chain, const BurnishObserver *observer)
{
    int status = 0;
    for (const Link *link = chain->links; link < chain->links + chain->count && status >= 0; link++)
        if (link->host && !strcmp(link_name(link), "sendcmd"))
            status = check_sender(chain, link, observer);
    return status;
}
