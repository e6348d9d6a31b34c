/* cost COMMAND...: runs it once, with its output discarded, and prints the milliseconds of
 * processor time that it and its children used, and the peak KiB of the largest of them. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double milliseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: cost COMMAND...");
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvp(argv[1], argv + 1);
        err(1, "%s", argv[1]);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
        errx(1, "%s %s failed", argv[1], argc > 2 ? argv[2] : "");
    printf("%.2f %ld\n", milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime),
           usage.ru_maxrss);
    return 0;
}
