/* replay COUNT FILE...: a target without libFuzzer, for `make test`. It gets each file whole, and
 * COUNT times damaged or cut short, the same way on every run. Prints how many inputs that was. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum {
    INPUT_LIMIT = 1 << 20
};

int main(int argc, char **argv)
{
    static uint8_t whole[INPUT_LIMIT];
    unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0, inputs = 0;
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "re");
        assert(file);
        size_t size = fread(whole, 1, sizeof whole, file);
        fclose(file);
        assert(size > 0 && size < sizeof whole);
        for (unsigned seed = 0; seed <= count; seed++, inputs++) {
            size_t length = seed % 8 == 7 ? (size_t)seed * 7919 % size + 1 : size;
            AUTO_FREE uint8_t *input = xmemdup(whole, length, length);
            if (seed)
                input_damage(input, length, seed);
            LLVMFuzzerTestOneInput(input, length);
        }
    }
    printf("%lu inputs\n", inputs);
    return 0;
}
