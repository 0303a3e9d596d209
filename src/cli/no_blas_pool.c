// While it is loaded, OpenBLAS starts a thread for each core, which we never use. Each spins for a
// while and maps 128 MB, and under `ulimit -v` they hang the program. No setting can be made that
// early, so the program interposes the function with which OpenBLAS counts the cores.
[[gnu::visibility("default")]] int get_num_procs(void);

int get_num_procs(void) {
    return 1;
}
