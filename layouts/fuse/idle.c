#include "layouts/fuse/idle.h"

#include "base/text.h"

/* x86-64 code from glibc's crti.o and gcc's crtbeginS.o. A dot stands for any byte. */
#define ANY4 "...."
/* Starts the profiler if there is one, as the program's own _init does too. */
static const char init[] = "\x48\x83\xec\x08\x48\x8b\x05" ANY4 "\x48\x85\xc0\x74\x02\xff\xd0"
                           "\x48\x83\xc4\x08\xc3";
static const char fini[] = "\x48\x83\xec\x08\x48\x83\xc4\x08\xc3";
/* Returns at once if its two addresses, the ends of a table of transactional clones, are equal. */
static const char register_clones[] =
    "\x48\x8d\x3d" ANY4 "\x48\x8d\x35" ANY4 "\x48\x29\xfe\x48\x89"
    "\xf0\x48\xc1\xee\x3f\x48\xc1\xf8\x03\x48\x01\xc6\x48\xd1\xfe\x74";
static const char deregister_clones[] = "\x48\x8d\x3d" ANY4 "\x48\x8d\x05" ANY4 "\x48\x39\xf8\x74";
/* Runs what the library registered with __cxa_atexit, then calls deregister_clones. */
static const char run_destructors[] =
    "\x80\x3d" ANY4 "\x00\x75.\x55\x48\x83\x3d" ANY4 "\x00\x48\x89"
    "\xe5\x74\x0c\x48\x8b\x3d" ANY4 "\xe8" ANY4 "\xe8" ANY4 "\xc6\x05" ANY4 "\x01\x5d\xc3";
enum {
    DEREGISTER_CALL_END = 40,
    LEA_SIZE = 7
};

#define MATCHES(canvas, address, pattern) matches(canvas, address, pattern, sizeof(pattern) - 1)

static bool matches(const struct canvas *canvas, GElf_Addr address, const char *pattern,
                    size_t size)
{
    if (address > canvas->size || size > canvas->size - address)
        return false;
    for (size_t i = 0; i < size; i++)
        if (pattern[i] != '.' && canvas->memory[address + i] != (unsigned char)pattern[i])
            return false;
    return true;
}

/* What an instruction that ends at `end` with a 32-bit distance refers to. */
static GElf_Addr target_of(const struct canvas *canvas, GElf_Addr end)
{
    int32_t distance;
    memcpy(&distance, canvas->memory + end - sizeof distance, sizeof distance);
    return end + (GElf_Addr)distance;
}

static bool has_no_clones(const struct canvas *canvas, GElf_Addr function)
{
    return (MATCHES(canvas, function, register_clones) ||
            MATCHES(canvas, function, deregister_clones)) &&
           target_of(canvas, function + LEA_SIZE) == target_of(canvas, function + 2 * LEA_SIZE);
}

static bool registers_handlers(const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (!symbol.defined &&
            (text_after(symbol.name, "__cxa_at") || text_equal(symbol.name, "__register_atfork")))
            return true;
    }
    return false;
}

bool idle_function(const struct canvas *canvas, GElf_Addr function, const struct symbols *symbols)
{
    if (canvas->machine->number != EM_X86_64)
        return false;
    if (MATCHES(canvas, function, "\xf3\x0f\x1e\xfa")) /* endbr64 */
        function += 4;
    if (MATCHES(canvas, function, "\xe9" ANY4))
        return has_no_clones(canvas, target_of(canvas, function + 5));
    if (MATCHES(canvas, function, run_destructors))
        return has_no_clones(canvas, target_of(canvas, function + DEREGISTER_CALL_END)) &&
               !registers_handlers(symbols);
    return MATCHES(canvas, function, init) || MATCHES(canvas, function, fini);
}
