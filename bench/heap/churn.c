/* churn trees|mixed COUNT: makes and frees about COUNT blocks, and prints a checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PLAIN
#define hsrts_init(argc, argv)
#define hsrts_exit()
#define hsrts_malloc malloc
#define hsrts_free free
#else
#include <hsrts.h>
#endif

enum {
    DEPTH = 14,
    SLOTS = 4096
};

struct node {
    struct node *left, *right;
};

static struct node *tree_make(int depth)
{
    struct node *node = hsrts_malloc(sizeof *node);
    node->left = depth ? tree_make(depth - 1) : NULL;
    node->right = depth ? tree_make(depth - 1) : NULL;
    return node;
}

static long tree_free(struct node *node)
{
    long count = node->left ? 1 + tree_free(node->left) + tree_free(node->right) : 1;
    hsrts_free(node);
    return count;
}

/* Blocks of 8 to 263 bytes replace each other at random. */
static long mixed_run(long count)
{
    static char *slots[SLOTS];
    unsigned random = 1;
    long sum = 0;
    while (count--) {
        random = random * 1664525 + 1013904223;
        size_t slot = random >> 20, size = 8 + (random >> 8 & 255);
        sum += slots[slot] ? slots[slot][7] : 0;
        hsrts_free(slots[slot]);
        slots[slot] = memset(hsrts_malloc(size), (int)size, size);
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        hsrts_free(slots[slot]);
    return sum;
}

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10), sum = 0;
    if (!strcmp(argv[1], "mixed"))
        sum = mixed_run(count);
    else
        while (sum < count)
            sum += tree_free(tree_make(DEPTH));
    printf("%ld\n", sum);
    hsrts_exit();
    return 0;
}
