/* Native code that takes descriptors for its own which it did not open, as one with a stale number does. */
#include <fcntl.h>
#include <jni.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_Neighbour_reuseDescriptors(JNIEnv *env, jclass class)
{
    (void)env;
    (void)class;
    static const char zeros[8192];
    int own = open("own", O_RDWR | O_CREAT, 0600);
    for (int number = 3; number < 64; number++) {
        char link[32], target[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", number);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, "/store")) {
            (void)!pwrite(number, zeros, sizeof zeros, 0);
            dup2(own, number);
        }
    }
}
