/* The heap verifier, for -XX:+VerifyBeforeGC and -XX:+VerifyAfterGC. */
#pragma once

/* Traces the heap with tables of its own, and ends the machine with a description of the first fault: a reference that
 * leads outside allocated memory, to no class, into another object or to an old copy; or a card that is wrongly clean.
 */
void verifier_check(const char *when, const char *cause);
