#include "read/text.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK (128 << 10)          /* small enough to stay in the cache */
#define ROOM_FOR_CHUNK (2 * CHUNK) /* UTF-16 can grow by half, and a reader may add a zero */
#define GZIP_ONLY (16 + MAX_WBITS)
#define UNITS_TO_JUDGE 64
#define REPLACEMENT 0xFFFD

enum encoding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
};

struct text_source {
    int file;
    struct meter *meter;
    bool ended, gzip, in_member;
    z_stream stream; /* its input is what is left of `packed`, gzip or not */
    enum encoding encoding;
    char *window;
    size_t capacity;
    unsigned char packed[CHUNK], wide[CHUNK];
};

/* Short only at the end. */
static size_t read_file(struct text *text, void *bytes, size_t size)
{
    struct text_source *source = text->source;
    size_t done = 0;
    while (done < size && !source->ended) {
        ssize_t count = TEMP_FAILURE_RETRY(read(source->file, (char *)bytes + done, size - done));
        if (count < 0)
            text->damage = g_strerror(errno);
        source->ended = count <= 0;
        done += (size_t)MAX(count, 0);
    }
    meter_advance(source->meter, done);
    return done;
}

static bool refill(struct text *text)
{
    z_stream *stream = &text->source->stream;
    stream->next_in = text->source->packed;
    stream->avail_in = (uInt)read_file(text, stream->next_in, CHUNK);
    return stream->avail_in;
}

/* A gzip file may be several, one after another. */
static size_t unpack(struct text *text, void *bytes)
{
    struct text_source *source = text->source;
    z_stream *stream = &source->stream;
    stream->next_out = bytes;
    stream->avail_out = CHUNK;
    while (stream->avail_out && !text->damage) {
        if (!stream->avail_in && !refill(text) && !source->in_member)
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        source->in_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK && !text->damage)
            text->damage =
                status == Z_BUF_ERROR ? "its gzip data is cut off" : "its gzip data is corrupt";
    }
    return CHUNK - stream->avail_out;
}

/* Up to CHUNK bytes, and fewer only at the end. */
static size_t read_chunk(struct text *text, void *bytes)
{
    z_stream *stream = &text->source->stream;
    if (text->source->gzip)
        return unpack(text, bytes);
    size_t waiting = stream->avail_in;
    stream->avail_in = 0;
    memcpy(bytes, text->source->packed, waiting);
    return waiting ? waiting : read_file(text, bytes, CHUNK);
}

static gunichar unit_at(const unsigned char *at, enum encoding encoding)
{
    return encoding == UTF16_BIG ? at[0] << 8 | at[1] : at[1] << 8 | at[0];
}

/* A surrogate pair that straddles two chunks is replaced, as a stray half is. */
static void append_wide(struct text *text, size_t size)
{
    enum encoding encoding = text->source->encoding;
    for (const unsigned char *at = text->source->wide, *end = at + size; at + 2 <= end; at += 2) {
        gunichar unit = unit_at(at, encoding), next = at + 4 <= end ? unit_at(at + 2, encoding) : 0;
        if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            unit = 0x10000 + ((unit & 0x3FF) << 10) + (next & 0x3FF);
            at += 2;
        }
        if (unit < 0x80)
            *text->end++ = (char)unit;
        else
            text->end +=
                g_unichar_to_utf8(g_unichar_validate(unit) ? unit : REPLACEMENT, text->end);
    }
}

/* Without a byte order mark, UTF-16 shows by the zero in every other byte of ASCII. */
static enum encoding encoding_of(const unsigned char *bytes, size_t size)
{
    for (enum encoding wide = UTF16_LITTLE; size >= 2 && wide <= UTF16_BIG; wide++) {
        size_t units = MIN(size / 2, UNITS_TO_JUDGE), ascii = 0;
        for (size_t i = 0; i < units; i++)
            ascii += unit_at(bytes + 2 * i, wide) - 1 < 0x7F;
        if (unit_at(bytes, wide) == 0xFEFF || ascii > units / 2)
            return wide;
    }
    return UTF8;
}

struct text *text_open(int file, struct meter *meter)
{
    struct text *text = g_new0(struct text, 1);
    struct text_source *source = text->source = g_new0(struct text_source, 1);
    source->file = file;
    source->meter = meter;
    source->capacity = ROOM_FOR_CHUNK;
    text->at = text->end = source->window = g_malloc(source->capacity);
    source->gzip = refill(text) && memcmp(source->packed, "\x1f\x8b", 2) == 0 &&
                   inflateInit2(&source->stream, GZIP_ONLY) == Z_OK;

    size_t size = read_chunk(text, source->wide);
    source->encoding = encoding_of(source->wide, size);
    if (source->encoding == UTF8)
        text->end = mempcpy(text->at, source->wide, size);
    else
        append_wide(text, size);
    if (text->end - text->at >= 3 && memcmp(text->at, "\xef\xbb\xbf", 3) == 0)
        text->at += 3;
    return text;
}

bool text_more(struct text *text)
{
    struct text_source *source = text->source;
    if (text_is_full(text))
        return false;
    size_t kept = (size_t)(text->end - text->at);
    if (text->at != source->window)
        memmove(source->window, text->at, kept);
    if (kept + ROOM_FOR_CHUNK > source->capacity) {
        source->capacity = 2 * kept + ROOM_FOR_CHUNK;
        source->window = g_realloc(source->window, source->capacity);
    }
    text->at = source->window;
    text->end = text->at + kept;
    if (source->encoding == UTF8)
        text->end += read_chunk(text, text->end);
    else
        append_wide(text, read_chunk(text, source->wide));
    return text->end > text->at + kept;
}

void text_close(struct text *text)
{
    if (text->source->gzip)
        inflateEnd(&text->source->stream);
    g_free(text->source->window);
    g_free(text->source);
    g_free(text);
}
