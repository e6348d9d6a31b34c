#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void input_write(const char *path, const void *data, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
    if (fd < 0 || write(fd, data, size) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0)
        abort();
    close(fd);
}

char *input_text(const uint8_t *data, size_t size)
{
    return xmemdup(data, size, size + 1);
}

void input_lines(struct strlist *words, const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_text(data, size);
    strlist_add_fields(words, text, "\n");
}

void text_touch(const char *text)
{
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}
