/* How the parser and the verifier pass a refusal up: each step returns false once the error is set. */
#pragma once

#define TRY(step)         \
    do {                  \
        if (!(step))      \
            return false; \
    } while (0)
