/* Tunes the compilers as REPRISE_COMPILE_AFTER and REPRISE_COMPILER say. docs/compiler.md lists the settings. */
#pragma once

/* Fails, with a message, if one is wrong. */
void compiler_setup_from_environment(void);
