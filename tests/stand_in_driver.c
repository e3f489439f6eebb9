// A stand-in for NVIDIA's driver, libcuda.so.1, under which the real cuda-core runs whole hunts.
// `stand_in.py` builds it, and describes the folder and the variables that control it.
//
// A launch runs at once on the CPU, from the kernels' own source, and the card then counts as busy
// for as long as its speed says. A modelled card skips the work of breeding's large launches, and
// only takes their time. Either way a card does one launch at a time.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { OK = 0, OUT_OF_MEMORY = 2, NO_CONTEXT = 201, ILLEGAL_ADDRESS = 700, NOT_SUPPORTED = 801 };
enum { MOST_CARDS = 8, ISLAND_GAMES = 1 << 16, ISLANDS_IN_A_MULTIPROCESSOR = 256 };

typedef struct {
    int number;
    double free_at;
} Card;

typedef struct {
    Card *card;
    double done_at;
    bool is_modelled;  // its present group, to which the next three fields belong
    int islands, rounds_left, last_rounds;
} Stream;

typedef struct {
    double time;
} Event;

typedef struct {
    const char *name, *library;
    int arguments;
} Kernel;

static Kernel kernels[] = {
    {"clear", "breed", 3},      {"plant", "breed", 9},     {"grow", "breed", 10},
    {"play_ahead", "breed", 6}, {"play_back", "breed", 7}, {"deal", "plain", 6},
    {"screen", "plain", 6},     {"measure", "census", 6},
};
static Card cards[MOST_CARDS];
static __thread Card *current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int stuck_error;  // once set, every launch and wait of this process returns it
static bool hangs, is_wrong;

// ---- Settings, files and time

static double setting(const char *name, double otherwise) {
    const char *text = getenv(name);
    return text ? atof(text) : otherwise;
}

// Returns a card's games a second, or 0 past the last card.
static double speed_of(int number) {
    char *rest = getenv("STAND_IN_SPEEDS");
    double speed = 0;
    for (int card = 0; rest && card <= number; card++) speed = strtod(rest, &rest);
    return speed;
}

// A modelled card has as many as a real one of its speed: 170 for the 1.5e10 of an RTX 5090.
static int multiprocessors_of(int number) {
    return setting("STAND_IN_IS_MODELLED", 0) ? ceil(speed_of(number) / 8.83e7) : 1;
}

static char *path_of(const char *name, const char *ending) {
    static __thread char path[4096];
    snprintf(path, sizeof path, "%s/%s%s", getenv("STAND_IN_FOLDER"), name, ending);
    return path;
}

static char *file_of_the_card(const char *name) {
    char ending[] = {'-', '0' + current->number, 0};
    return path_of(name, ending);
}

static bool is_ordered(const char *fault) { return unlink(file_of_the_card(fault)) == 0; }

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int sleep_until(double end) {
    while (hangs) sleep(1);
    for (double left; (left = end - now()) > 0;) usleep(left * 1e6 + 1);
    return stuck_error;
}

// ---- Cards and contexts

#define ANSWER(place, value) return *(place) = (value), OK

int cuInit(unsigned flags) { return OK; }
int cuDriverGetVersion(int *version) { ANSWER(version, setting("STAND_IN_CUDA", 13000)); }
int cuDeviceGet(int *card, int number) { ANSWER(card, number); }
int cuDeviceGetName(char *name, int room, int card) { return strcpy(name, "Stand-in"), OK; }

int cuDeviceGetCount(int *count) {
    for (*count = 0; *count < MOST_CARDS && speed_of(*count);) ++*count;
    return OK;
}

int cuDeviceGetAttribute(int *value, int attribute, int card) {
    enum { MULTIPROCESSORS = 16, UNIFIED_ADDRESSES = 41, MAJOR = 75, MINOR = 76, POOLS = 115 };
    int capability = setting("STAND_IN_CAPABILITY", 90);
    if (attribute == MULTIPROCESSORS) ANSWER(value, multiprocessors_of(card));
    if (attribute == MAJOR) ANSWER(value, capability / 10);
    if (attribute == MINOR) ANSWER(value, capability % 10);
    ANSWER(value, attribute == UNIFIED_ADDRESSES || attribute == POOLS);
}

int cuDevicePrimaryCtxRetain(Card **card, int number) {
    cards[number].number = number;
    ANSWER(card, cards + number);
}

int cuDevicePrimaryCtxRelease(int number) { return OK; }
int cuCtxSetCurrent(Card *card) { ANSWER(&current, card); }
int cuCtxGetCurrent(Card **card) { ANSWER(card, current); }
int cuCtxGetDevice(int *number) { return current ? *number = current->number, OK : NO_CONTEXT; }
int cuCtxGetStreamPriorityRange(int *least, int *most) { ANSWER(least, *most = 0); }
int cuThreadExchangeStreamCaptureMode(int *mode) { return OK; }

// ---- Streams and events

static bool is_made_here(Stream *stream) { return (uintptr_t)stream > 2; }  // and not a default one

int cuStreamCreateWithPriority(Stream **stream, unsigned flags, int priority) {
    if (!current) return NO_CONTEXT;
    *stream = calloc(1, sizeof(Stream));
    ANSWER(&(*stream)->card, current);
}

int cuStreamDestroy(Stream *stream) { return OK; }
int cuStreamIsCapturing(Stream *stream, int *answer) { ANSWER(answer, 0); }
int cuStreamGetCtx(Stream *it, Card **card) { ANSWER(card, is_made_here(it) ? it->card : current); }
int cuStreamSynchronize(Stream *it) { return is_made_here(it) ? sleep_until(it->done_at) : OK; }

int cuEventCreate(Event **event, unsigned flags) {
    enum { BLOCKING = 1 };  // without it, a real driver keeps a core busy while it waits
    if (!current || !(flags & BLOCKING)) return NO_CONTEXT;
    ANSWER(event, calloc(1, sizeof(Event)));
}

int cuEventDestroy(Event *event) { return free(event), OK; }
int cuEventRecord(Event *it, Stream *on) { ANSWER(&it->time, on->done_at > now() ? on->done_at : now()); }
int cuEventSynchronize(Event *event) { return sleep_until(event->time); }
int cuEventElapsedTime(float *ms, Event *one, Event *other) { ANSWER(ms, 1e3 * (other->time - one->time)); }

// ---- Memory

int cuDeviceGetMemPool(void **pool, int number) { ANSWER(pool, cards + number); }
int cuMemPoolGetAttribute(void *pool, int attribute, uint64_t *value) { ANSWER(value, 0); }
int cuMemPoolSetAttribute(void *pool, int attribute, void *value) { return OK; }
int cuMemFreeAsync(void *memory, Stream *stream) { return free(memory), OK; }

int cuMemAllocFromPoolAsync(void **memory, size_t size, void *pool, Stream *stream) {
    if (is_ordered("allocation")) return OUT_OF_MEMORY;
    ANSWER(memory, malloc(size));
}

int cuMemcpyAsync(void *target, void *source, size_t size, Stream *stream) {
    int error = sleep_until(stream->done_at);
    memcpy(target, source, size);
    return error;
}

// ---- Kernels

int cuLibraryLoadData(void **library, const char *code) {
    bool is_ptx = code[0] == '/';
    fclose(fopen(path_of("loaded-", is_ptx ? "ptx" : "cubin"), "w"));
    ANSWER(library, kernels);
}

int cuLibraryUnload(void *library) { return OK; }

int cuLibraryGetKernel(Kernel **kernel, void *library, const char *name) {
    for (*kernel = kernels; strcmp((*kernel)->name, name);) ++*kernel;
    return OK;
}

static void run(Kernel *kernel, uint32_t threads, uint64_t *words) {
    void *library = dlopen(path_of(is_wrong ? "wrong" : kernel->library, ".so"), RTLD_NOW);
    void (*launch)(void *, uint32_t, uint64_t *) = dlsym(library, "launch");
    launch(dlsym(library, kernel->name), threads, words);
}

// The records of `islands.c`, and the counts of its kernels on the standard deck.
typedef struct {
    uint32_t leavers, lasting, candidates, waiting, unfinished, rounds;
} Counts;

typedef struct {
    uint32_t row[4], island, cards;
} Leaver;

enum { ROUNDS_OF_AN_ISLAND = 9100, ROUNDS_THAT_FILL_THE_QUEUE = 1410, SAMPLES = 4096 };

static void model_growing(Stream *stream, int most_rounds, Counts *counts) {
    int rounds = most_rounds < stream->rounds_left ? most_rounds : stream->rounds_left;
    if (rounds > ROUNDS_THAT_FILL_THE_QUEUE) rounds = ROUNDS_THAT_FILL_THE_QUEUE;
    stream->rounds_left -= rounds;
    counts->rounds = stream->last_rounds = rounds;
    counts->unfinished = stream->rounds_left ? stream->islands : 0;
}

// Sends real games, from a file of long ones, so that the host has its usual rewinding to do.
static void model_candidates(Stream *stream, int min_cards, Leaver *candidates, Counts *counts) {
    static Leaver samples[SAMPLES];
    if (!samples[SAMPLES - 1].cards) {
        FILE *file = fopen(path_of("candidates", ""), "rb");
        if (fread(samples, sizeof samples, 1, file) != 1) abort();
        fclose(file);
    }
    double share = (double)stream->last_rounds / ROUNDS_OF_AN_ISLAND;
    double of_an_island = 64 * fmin(exp((1700 - min_cards) / 205.0), 1);
    counts->candidates = of_an_island * stream->islands * share + drand48();
    for (uint32_t index = 0; index < counts->candidates; index++) {
        candidates[index] = samples[rand() % SAMPLES];
        candidates[index].island = rand() % stream->islands;
        candidates[index].cards = min_cards;
    }
}

// A round takes as long however few of the islands that the card holds are in use.
static double seconds_for(int rounds) {
    double islands = multiprocessors_of(current->number) * ISLANDS_IN_A_MULTIPROCESSOR;
    return islands * ISLAND_GAMES / speed_of(current->number) * rounds / ROUNDS_OF_AN_ISLAND;
}

static void keep_the_card_busy(Stream *stream, double seconds) {
    pthread_mutex_lock(&lock);
    double start = current->free_at > now() ? current->free_at : now();
    stream->done_at = current->free_at = start + seconds;
    FILE *log = fopen(file_of_the_card("launches"), "a");
    fprintf(log, "%d %f %f\n", getpid(), start, seconds);
    fclose(log);
    pthread_mutex_unlock(&lock);
}

typedef struct {
    uint32_t grid[3], block[3], shared_bytes;
    Stream *stream;
} Launch;

int cuLaunchKernelEx(Launch *launch, Kernel *kernel, uint64_t **arguments, void **extra) {
    Stream *stream = launch->stream;
    if (current != stream->card) return NO_CONTEXT;
    bool is_grow = !strcmp(kernel->name, "grow");
    if (is_grow && is_ordered("error")) stuck_error = ILLEGAL_ADDRESS;
    if (is_grow && is_ordered("hang")) hangs = true;
    if (is_grow && is_ordered("wrong")) is_wrong = true;
    if (stuck_error) return stuck_error;

    uint64_t words[12] = {0};
    for (int index = 0; index < kernel->arguments; index++) words[index] = *arguments[index];
    if (!strcmp(kernel->name, "clear")) {
        stream->islands = words[2] / ISLAND_GAMES;
        stream->is_modelled = setting("STAND_IN_IS_MODELLED", 0) && stream->islands > 2;
        stream->rounds_left = ROUNDS_OF_AN_ISLAND;
    }
    if (!stream->is_modelled)
        run(kernel, launch->grid[0] * launch->block[0], words);
    else if (is_grow)
        model_growing(stream, words[5], (Counts *)words[9]);
    else if (!strcmp(kernel->name, "play_back"))
        model_candidates(stream, words[1], (Leaver *)words[5], (Counts *)words[6]);
    if (is_grow) keep_the_card_busy(stream, seconds_for(((Counts *)words[9])->rounds));
    return OK;
}

// ---- Errors, and finding these functions

int cuGetErrorName(int error, const char **name) {
    if (error == OUT_OF_MEMORY) ANSWER(name, "CUDA_ERROR_OUT_OF_MEMORY");
    ANSWER(name, error == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_UNKNOWN");
}

int cuGetErrorString(int error, const char **text) { ANSWER(text, "the stand-in has failed"); }

int cuGetExportTable(void **table, const void *id) { return NOT_SUPPORTED; }  // NVRTC asks
static int missing(void) { return NOT_SUPPORTED; }

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *status) {
    Dl_info this_library;
    dladdr(missing, &this_library);
    void *found = dlsym(dlopen(this_library.dli_fname, RTLD_NOW), name);
    *function = version > setting("STAND_IN_CUDA", 13000) ? NULL : found ? found : missing;
    if (status) *status = OK;
    return OK;
}
