/* Holds no code: it fails to compile when hsrts.h and abi.def disagree, or a slot has moved. */

#include <hsrts.h>

enum {
#define HSRTS_ABI(slot, name, result, parameters) POSITION_##name,
#include "rts/abi.def"
#undef HSRTS_ABI
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of a type. */
#define HSRTS_ABI(slot, name, result, parameters)                                                  \
    typedef result type_##name parameters;                                                         \
    _Static_assert(POSITION_##name == (slot), "hsrts_" #name " is not in its slot");               \
    _Static_assert(_Generic(&hsrts_##name, type_##name * : 1, default : 0),                        \
                   "hsrts.h and abi.def give hsrts_" #name " different types");
/* NOLINTEND(bugprone-macro-parentheses) */
#include "rts/abi.def"
