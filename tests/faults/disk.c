// Preloaded into an engine under test, it stands between that process and the files of one data directory.
//
// FAULT_DATA     the directory; no other file is touched
// FAULT_LOG      gets a record before each change and after each sync, from which disk.py undoes what was not synced
// FAULT_FULL     a file whose first letter says what fails with ENOSPC: Content, Growth, Writes or Syncs
// FAULT_KILL_AT  the process kills itself before this operation, counted from 1
// FAULT_NO_SYNC  if set, a sync does nothing
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static char *data, *full;
static int log_file, no_sync;
static long operations, kill_at;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void configure(void) {
    log_file = REAL(open)(getenv("FAULT_LOG"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    full = strdup(getenv("FAULT_FULL"));
    kill_at = atol(getenv("FAULT_KILL_AT"));
    no_sync = getenv("FAULT_NO_SYNC") != NULL;
    data = strdup(getenv("FAULT_DATA"));
    unsetenv("LD_PRELOAD");
}

// SQLite's shared memory is rebuilt at each start.
static int is_ours(const char *path) {
    size_t length = data ? strlen(data) : 0;
    return data && !strncmp(path, data, length) && (!path[length] || path[length] == '/') && !strstr(path, "-shm");
}

static int path_of(int file, char *path) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = 0;
    return is_ours(path);
}

static char failing(void) {
    char letter = 0;
    int file = REAL(open)(full, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, &letter, 1) != 1) letter = 0;
        close(file);
    }
    return letter;
}

static void begin(void) {
    pthread_mutex_lock(&lock);
    if (++operations == kill_at) raise(SIGKILL);
}

static long end(long result) {
    pthread_mutex_unlock(&lock);
    return result;
}

static long refuse(void) {
    errno = ENOSPC;
    return end(-1);
}

static void record(char kind, const char *path, int64_t offset, int64_t length, int64_t size, void *old, size_t kept) {
    int64_t head[] = {kind, strlen(path), offset, length, size, kept};
    struct iovec parts[] = {{head, sizeof head}, {(void *)path, strlen(path)}, {old, kept}};
    if (writev(log_file, parts, 3) != (ssize_t)(sizeof head + strlen(path) + kept)) abort();
}

static off_t size_of(int file) {
    struct stat status;
    if (fstat(file, &status)) abort();
    return status.st_size;
}

// Records the size of a file, and the bytes that it has in a range.
static void remember(int file, const char *path, off_t offset, off_t length) {
    off_t size = size_of(file), kept = offset >= size ? 0 : size - offset < length ? size - offset : length;
    char *old = malloc(kept + 1);
    if (kept && pread(file, old, kept, offset) != kept) abort();
    record('W', path, offset, length, size, old, kept);
    free(old);
}

// With a negative offset, it writes at the file's position.
static ssize_t put(int file, const char *path, const void *bytes, size_t length, off_t offset) {
    begin();
    off_t start = offset < 0 ? lseek(file, 0, SEEK_CUR) : offset;
    char letter = failing();
    int grows = start + (off_t)length > size_of(file);
    if (letter == 'W' || (letter == 'G' && grows) || (letter == 'C' && strstr(path + strlen(data), "/content/"))) {
        // A disk fills in the middle of a write, too.
        if (operations % 2 || length < 2) return refuse();
        length /= 2;
    }
    remember(file, path, start, length);
    return end(offset < 0 ? REAL(write)(file, bytes, length) : REAL(pwrite)(file, bytes, length, offset));
}

ssize_t write(int file, const void *bytes, size_t length) {
    char path[PATH_MAX];
    return path_of(file, path) ? put(file, path, bytes, length, -1) : REAL(write)(file, bytes, length);
}

ssize_t pwrite(int file, const void *bytes, size_t length, off_t offset) {
    char path[PATH_MAX];
    return path_of(file, path) ? put(file, path, bytes, length, offset) : REAL(pwrite)(file, bytes, length, offset);
}

int ftruncate(int file, off_t size) {
    char path[PATH_MAX];
    if (!path_of(file, path)) return REAL(ftruncate)(file, size);
    begin();
    remember(file, path, size, size < size_of(file) ? size_of(file) - size : 0);
    return end(REAL(ftruncate)(file, size));
}

static int sync_with(int (*real)(int), int file) {
    char path[PATH_MAX];
    if (!path_of(file, path)) return real(file);
    begin();
    if (failing() == 'S') return refuse();
    if (no_sync) return end(0);
    int result = real(file);
    if (!result) record('S', path, 0, 0, 0, NULL, 0);
    return end(result);
}

int fsync(int file) { return sync_with(REAL(fsync), file); }

int fdatasync(int file) { return sync_with(REAL(fdatasync), file); }

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, int) : 0;
    va_end(rest);
    if (!(flags & O_CREAT) || !is_ours(path) || !access(path, F_OK)) return REAL(open)(path, flags, mode);
    begin();
    record('C', path, 0, 0, 0, NULL, 0);
    return end(REAL(open)(path, flags, mode));
}

int unlink(const char *path) {
    if (!is_ours(path)) return REAL(unlink)(path);
    begin();
    int result = REAL(unlink)(path);
    if (!result) record('D', path, 0, 0, 0, NULL, 0);
    return end(result);
}

int open64(const char *, int, ...) __attribute__((alias("open")));
ssize_t pwrite64(int, const void *, size_t, off64_t) __attribute__((alias("pwrite")));
int ftruncate64(int, off64_t) __attribute__((alias("ftruncate")));
