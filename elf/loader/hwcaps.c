#include "elf/loader/hwcaps.h"

#include <sys/auxv.h>

#include "base/alloc.h"

enum {
    FIRST_WITH_LEVELS = 33,
    LAST_WITH_LEGACY = 36
};

#define LE32 ELFCLASS32, ELFDATA2LSB
#define LE64 ELFCLASS64, ELFDATA2LSB
#define BE64 ELFCLASS64, ELFDATA2MSB

static const struct architecture architectures[] = {
    {EM_X86_64, LE64, 0, 0, 0x303, "x86_64", "/lib64/ld-linux-x86-64.so.2", "x86_64"},
    {EM_X86_64, LE32, 0, 0, 0x803, "x86_64", "/libx32/ld-linux-x32.so.2", "x32"},
    {EM_386, LE32, 0, 0, 0x003, "i686", "/lib/ld-linux.so.2", "i386"},
    {EM_AARCH64, LE64, 0, 0, 0xa03, "aarch64", "/lib/ld-linux-aarch64.so.1", "aarch64"},
    {EM_ARM, LE32, EF_ARM_ABI_FLOAT_HARD, EF_ARM_ABI_FLOAT_HARD, 0x903, "v7l",
     "/lib/ld-linux-armhf.so.3", "armhf"},
    {EM_ARM, LE32, 0, 0, 0xb03, "v5l", "/lib/ld-linux.so.3", "arm"},
    {EM_PPC64, LE64, 0, 0, 0x503, "power8", "/lib64/ld64.so.2", "powerpc64le"},
    {EM_PPC64, BE64, 0, 0, 0x503, NULL, "/lib64/ld64.so.1", "powerpc64"},
    {EM_S390, BE64, 0, 0, 0x403, "z900", "/lib/ld64.so.1", "s390x"},
    {EM_RISCV, LE64, 0, 0, 0x1003, NULL, "/lib/ld-linux-riscv64-lp64d.so.1", "riscv64"},
};

const struct architecture *architecture_of(const GElf_Ehdr *header)
{
    static const struct architecture unknown = {.cache_flags = 0x003};
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        const struct architecture *row = &architectures[i];
        if (row->machine == header->e_machine && row->class == header->e_ident[EI_CLASS] &&
            row->byte_order == header->e_ident[EI_DATA] &&
            (header->e_flags & row->flags_mask) == row->flags)
            return row;
    }
    return &unknown;
}

static void add_legacy(struct hwcaps *hwcaps, struct strlist *legacy, const char *name, int bit)
{
    strlist_add(legacy, name);
    hwcaps->legacy_bits |= UINT64_C(1) << bit;
}

#if defined __x86_64__
#include <cpuid.h>
#include <sys/platform/x86.h>

#define HAS CPU_FEATURE_ACTIVE

static bool processor_is_intel(void)
{
    unsigned highest, ebx, ecx, edx;
    __cpuid(0, highest, ebx, ecx, edx);
    return ebx == signature_INTEL_ebx;
}

static void add_processor(struct hwcaps *hwcaps, struct strlist *legacy, GElf_Half machine)
{
    if (machine != EM_X86_64)
        return;
    bool haswell = HAS(AVX2) && HAS(FMA) && HAS(BMI1) && HAS(BMI2) && HAS(LZCNT) && HAS(MOVBE);
    bool avx512 = HAS(AVX512CD) && HAS(AVX512BW) && HAS(AVX512DQ) && HAS(AVX512VL);
    bool v2 = HAS(CMPXCHG16B) && HAS(LAHF64_SAHF64) && HAS(POPCNT) && HAS(SSE3) && HAS(SSSE3) &&
              HAS(SSE4_1) && HAS(SSE4_2);
    bool v3 = v2 && haswell && HAS(AVX) && HAS(F16C);
    if (v3 && avx512 && HAS(AVX512F))
        strlist_add(&hwcaps->levels, "x86-64-v4");
    if (v3)
        strlist_add(&hwcaps->levels, "x86-64-v3");
    if (v2)
        strlist_add(&hwcaps->levels, "x86-64-v2");
    if (!haswell || !processor_is_intel())
        return;
    bool is_phi = HAS(AVX512CD) && HAS(AVX512ER) && HAS(AVX512PF);
    hwcaps->platform = is_phi ? "xeon_phi" : "haswell";
    hwcaps->legacy_bits |= UINT64_C(1) << (is_phi ? 51 : 50);
    if (avx512)
        add_legacy(hwcaps, legacy, "avx512_1", 2);
}
#elif defined __aarch64__
static void add_processor(struct hwcaps *hwcaps, struct strlist *legacy, GElf_Half machine)
{
    if (machine == EM_AARCH64 && (getauxval(AT_HWCAP) & HWCAP_ATOMICS))
        add_legacy(hwcaps, legacy, "atomics", 8);
}
#else
#define add_processor(hwcaps, legacy, machine) ((void)0)
#endif

/* Every selection of the names, counting down in binary with the first name as the top bit. */
static void add_combinations(struct strlist *subdirectories, const struct strlist *names)
{
    for (size_t mask = ((size_t)1 << names->count) - 1; mask; mask--) {
        AUTO_STRLIST struct strlist chosen = {0};
        for (size_t i = 0; i < names->count; i++)
            if (mask >> (names->count - 1 - i) & 1)
                strlist_add(&chosen, names->items[i]);
        strlist_take(subdirectories, strlist_join(&chosen, "/"));
    }
}

void hwcaps_init(struct hwcaps *hwcaps, const struct architecture *architecture, int minor)
{
    *hwcaps = (struct hwcaps){.platform = architecture->platform};
    AUTO_STRLIST struct strlist features = {0}, legacy = {0};
    add_processor(hwcaps, &features, architecture->machine);
    if (architecture->machine == EM_X86_64)
        add_legacy(hwcaps, &features, "x86_64", 1);
    if (architecture->machine == EM_386) {
        add_legacy(hwcaps, &features, "sse2", 0);
        hwcaps->legacy_bits |= UINT64_C(1) << 49; /* i686 */
    }
    add_legacy(hwcaps, &legacy, "tls", 63);
    if (hwcaps->platform)
        strlist_add(&legacy, hwcaps->platform);
    strlist_add_vector(&legacy, features.items);

    if (minor < FIRST_WITH_LEVELS)
        strlist_free(&hwcaps->levels);
    for (size_t i = 0; i < hwcaps->levels.count; i++)
        strlist_take(&hwcaps->subdirectories,
                     concat("glibc-hwcaps/", hwcaps->levels.items[i], NULL));
    if (minor <= LAST_WITH_LEGACY)
        add_combinations(&hwcaps->subdirectories, &legacy);
    else
        hwcaps->legacy_bits = 0;
}

void hwcaps_keep_baseline(struct hwcaps *hwcaps)
{
    hwcaps_free(hwcaps);
    *hwcaps = (struct hwcaps){.platform = hwcaps->platform};
}

void hwcaps_free(struct hwcaps *hwcaps)
{
    strlist_free(&hwcaps->levels);
    strlist_free(&hwcaps->subdirectories);
}
