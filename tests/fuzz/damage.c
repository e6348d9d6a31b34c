#include "tests/fuzz/fuzz.h"

#include <string.h>

static uint64_t number_near(uint64_t old, uint64_t other, size_t size, unsigned *seed)
{
    uint64_t small = (uint64_t)rand_r(seed) % 33, bit = UINT64_C(1) << rand_r(seed) % 64;
    const uint64_t choices[] = {0,   small,   -small, old + small,   old - small,  old ^ bit,
                                bit, bit - 1, other,  other + small, size - small, old + size};
    return choices[(size_t)rand_r(seed) % COUNT_OF(choices)];
}

/* Headers and tables are mostly at the two ends of a file, and padding is zero. */
static size_t place_pick(const uint8_t *data, size_t size, size_t width, unsigned *seed)
{
    static const uint8_t zeros[sizeof(uint64_t)];
    size_t count = size / width, at = 0;
    for (int tries = 0; tries < 4; tries++) {
        size_t step = (size_t)rand_r(seed) % ((count - 1) / (1 + rand_r(seed) % 2 * 15) + 1);
        at = (rand_r(seed) % 3 ? step : count - 1 - step) * width;
        if (memcmp(data + at, zeros, width) != 0)
            break;
    }
    return at;
}

void input_damage(uint8_t *data, size_t size, unsigned seed)
{
    for (int left = 1 + rand_r(&seed) % 3; left > 0 && size >= sizeof(uint64_t); left--) {
        size_t width = (size_t)1 << rand_r(&seed) % 4, at = place_pick(data, size, width, &seed);
        uint64_t value = 0, other = 0;
        memcpy(&value, data + at, width);
        memcpy(&other, data + place_pick(data, size, width, &seed), width);
        value = number_near(value, other, size, &seed);
        memcpy(data + at, &value, width);
    }
}
