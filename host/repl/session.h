/* Compiles phrases to modules, loads them and runs them. A phrase that fails changes nothing. The
 * session lasts as long as the process, like the modules that it loads. */
#ifndef SOFLAV_HOST_REPL_SESSION_H
#define SOFLAV_HOST_REPL_SESSION_H

#include "host/repl/compiler.h"
#include "host/repl/scope.h"

/* How the names of the phrases' modules start. */
#define SESSION_MODULE "repl_phrase_"

struct session {
    struct compiler compiler;
    struct scope scope;
    struct strlist types; /* words that the compiler has confirmed as names of types */
    unsigned count;
};

/* Runs each phrase of the text, up to the first that fails. The compiler's messages go to
 * `messages`, if it fails, and to standard error before the phrase runs, if not. */
bool session_run(struct session *session, const char *text, struct strlist *messages,
                 struct error *error);

#endif
