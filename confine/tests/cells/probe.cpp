// Tries one thing, and exits with 0 if the system said that it worked.
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

static void *rest(void *) {
    for (;;) pause();
}

int main(int count, char **arguments) {
    auto is = [&](const char *action) { return strcmp(arguments[1], action) == 0; };
    const char *path = arguments[count - 1];
    int number = atoi(path);
    if (is("read")) return open(path, O_RDONLY) < 0;
    if (is("empty")) return open(path, O_RDONLY | O_TRUNC) < 0 && truncate(path, 0) < 0;
    if (is("signal")) return kill(number, 0) < 0;
    if (is("trace")) return ptrace(PTRACE_SEIZE, number, 0, 0) < 0;
    if (is("renice")) return setpriority(PRIO_PROCESS, number, 5) < 0;
    if (is("share")) return shmget(IPC_PRIVATE, 4096, 0600) < 0;
    if (is("abort")) abort();
    if (is("connect")) {
        sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}, {}};
        return connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&address, sizeof address) < 0;
    }
    if (is("map")) {
        volatile char *bytes = (char *)mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
        bytes[0] = bytes[0] + 1;
        return 0;
    }
    if (is("hoard") || is("hoard-shared")) {
        int sharing = is("hoard") ? MAP_PRIVATE : MAP_SHARED;
        memset(mmap(0, number << 20, PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0), 1, number << 20);
    } else if (is("threads")) {
        pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 17);
        for (pthread_t thread; number--;) pthread_create(&thread, &small, rest, 0);
    } else if (is("multiply")) {
        while (number--) fork();
    } else if (is("escape")) {
        if (fork()) return usleep(50000);
        setsid();
        setpgid(0, 0);
        dprintf(1, "%d", getpid());
    } else {
        return 2;
    }
    rest(0);
}
