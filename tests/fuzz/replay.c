// Replaces libFuzzer in the ordinary tests: runs a target on the files that patterns match.
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

static void replay_file(const char *path) {
    static uint8_t data[1 << 16];
    puts(path);
    fflush(stdout);
    FILE *file = fopen(path, "re");
    REQUIRE(file);
    size_t size = fread(data, 1, sizeof data, file);
    REQUIRE(feof(file));
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        glob_t matches;
        REQUIRE(glob(argv[i], 0, nullptr, &matches) == 0);
        for (size_t j = 0; j < matches.gl_pathc; j++) {
            replay_file(matches.gl_pathv[j]);
        }
        globfree(&matches);
    }
}
