// A separate program, embedded in the library. It does what supervise.sh does, with the same
// arguments and files, at half the cost of starting Bash and timeout(1). It also copies the
// command's stdout to the file, and so sees a failed write that the command would ignore.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int LOCK_FD = 3; // inherited, and held until this process exits
constexpr int STATUS_TIMED_OUT = 124;
constexpr int STATUS_NOT_STARTED = 127;
constexpr int STATUS_CANCELED = -1;
constexpr unsigned MIN_FREE_BLOCKS = 64;
constexpr double GRACE_SECONDS = 2;

typedef struct {
    int pipe_fd, file_fd;
    bool has_failed;
} Relay;

static bool redirect_fd(int target, const char *name, int flags) {
    int fd = open(name, flags, 0666);
    return fd >= 0 && dup2(fd, target) == target;
}

[[noreturn]] static void exec_command(char **argv, int stdout_fd, const sigset_t *blocked) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_UNBLOCK, blocked, nullptr);
    char directory[PATH_MAX];
    if (redirect_fd(STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC) &&
        dup2(stdout_fd, STDOUT_FILENO) >= 0 && redirect_fd(STDIN_FILENO, "stdin", O_RDONLY) &&
        getcwd(directory, sizeof directory)) {
        setenv("PWD", directory, 1);
        closefrom(LOCK_FD);
        execvp(argv[0], argv);
    }
    fprintf(stderr, "cannot start %s: %s\n", argv[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

// 0 sets none.
static void set_alarm(double seconds) {
    long long microseconds =
        seconds > 0 ? 1 + (long long)(1e6 * (seconds < 1e9 ? seconds : 1e9)) : 0;
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

// Copies what the pipe holds now. After a failed write, the rest is discarded.
static void relay_output(Relay *relay) {
    static char block[1 << 16];
    int pending_size = 0;
    ioctl(relay->pipe_fd, FIONREAD, &pending_size);
    for (ssize_t size; pending_size > 0 && (size = read(relay->pipe_fd, block, sizeof block)) > 0;
         pending_size -= (int)size) {
        relay->has_failed = relay->has_failed || write(relay->file_fd, block, size) != size;
    }
}

// Returns the command's exit status, STATUS_TIMED_OUT or STATUS_CANCELED.
static int wait_for_command(pid_t command, int signal_fd, Relay *relay) {
    int status = 0;
    siginfo_t info = {};
    // It stays a zombie, so that its group id cannot be reused.
    while (waitid(P_PID, (id_t)command, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid) {
        struct pollfd fds[] = {{signal_fd, POLLIN, 0}, {relay->pipe_fd, POLLIN, 0}};
        poll(fds, 2, -1);
        relay_output(relay);
        struct signalfd_siginfo received;
        if (fds[0].revents && read(signal_fd, &received, sizeof received) > 0 &&
            received.ssi_signo != SIGCHLD && received.ssi_signo != SIGXFSZ) {
            kill(-command, status ? SIGKILL : SIGTERM);
            if (!status) {
                status = received.ssi_signo == SIGALRM ? STATUS_TIMED_OUT : STATUS_CANCELED;
            }
            set_alarm(GRACE_SECONDS);
        }
    }
    return status ? status : info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
}

static bool is_disk_full(void) {
    struct statvfs disk;
    return statvfs(".", &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail <= MIN_FREE_BLOCKS;
}

int main(int argc, char **argv) {
    static const int SIGNALS[] = {SIGCHLD, SIGALRM, SIGTERM, SIGHUP, SIGINT, SIGXFSZ};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        sigaddset(&signals, SIGNALS[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    prctl(PR_SET_NAME, "supervise");
    int signal_fd = signalfd(-1, &signals, 0);
    int pipe_fds[2]; // the write end stays open here, so poll() never reports a hang-up
    if (argc < 3 || signal_fd < 0 || pipe(pipe_fds) != 0 ||
        open(".started", O_WRONLY | O_CREAT | O_EXCL, 0666) < 0) {
        return EXIT_FAILURE;
    }
    Relay relay = {pipe_fds[0], open("stdout", O_WRONLY | O_CREAT | O_TRUNC, 0666), false};
    pid_t command = relay.file_fd < 0 ? -1 : fork();
    if (command == 0) {
        exec_command(argv + 2, pipe_fds[1], &signals);
    }
    if (command < 0) {
        return EXIT_FAILURE;
    }
    setpgid(command, command);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    dprintf(LOCK_FD, "%d %d %s\n", getpid(), command, host);
    set_alarm(strtod(argv[1], nullptr));
    int status = wait_for_command(command, signal_fd, &relay);
    kill(-command, SIGKILL);
    waitpid(command, nullptr, 0);
    relay_output(&relay);
    // A full disk says nothing about the point. Without a status, the trial is run again.
    if (close(relay.file_fd) == 0 && !relay.has_failed && status != STATUS_CANCELED &&
        (status == 0 || !is_disk_full())) {
        dprintf(open(".status", O_WRONLY | O_CREAT | O_EXCL, 0666), "%d\nstdout complete\n",
                status);
    }
    return EXIT_SUCCESS;
}
