/* For the targets that read a binary format: most mutations keep the file's shape. */
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    if (seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, limit);
    input_damage(data, size, seed);
    return size;
}
