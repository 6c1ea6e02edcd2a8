// Gives each invocation a stack of its own, so that it can suspend anywhere with a request to the runner.
#define _GNU_SOURCE
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 1 << 20, MOST_CALLS = 64, FINISHED = 0 };

struct fiber {
    // fibers.py mirrors these four.
    int request;  // or FINISHED, or a signal's number negated
    int depth;
    void* payload;
    uintptr_t calls[MOST_CALLS];  // return addresses, innermost first

    void (*entry)(void*);
    void *words, *stack, *outermost_frame;
    bool failed_last;
    ucontext_t context;
};

static struct fiber* running;
static ucontext_t scheduler;

static void begin(void) {
    running->outermost_frame = __builtin_frame_address(0);
    running->entry(running->words);
    running->request = FINISHED;
}

static void on_fault(int number) {
    if (!running) {
        signal(number, SIG_DFL);
        return;
    }
    running->request = -number;
    setcontext(&scheduler);
}

void stand_in_catch_faults(void) {
    static char spare_stack[1 << 16];  // the fault may be an overflow
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const int faults[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
}

struct fiber* stand_in_new(void (*entry)(void*), void* words) {
    void* stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct fiber* made = stack == MAP_FAILED ? NULL : calloc(1, sizeof *made);
    if (!made) return NULL;
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    made->entry = entry, made->words = words, made->stack = stack;
    getcontext(&made->context);
    made->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    made->context.uc_link = &scheduler;
    makecontext(&made->context, begin, 0);
    return made;
}

void stand_in_free(struct fiber* fiber) {
    munmap(fiber->stack, STACK_BYTES);
    free(fiber);
}

void stand_in_resume(struct fiber* fiber) {
    running = fiber;
    swapcontext(&scheduler, &fiber->context);
    running = NULL;
}

// The shader calls these two.

void stand_in_ask(int request, void* payload) {
    running->request = request, running->payload = payload, running->depth = 0;
    void** frame = __builtin_frame_address(0);
    for (; frame != running->outermost_frame && running->depth < MOST_CALLS; frame = frame[0])
        running->calls[running->depth++] = (uintptr_t)frame[1];
    swapcontext(&running->context, &scheduler);
}

bool stand_in_fails_spuriously(void) { return running->failed_last = !running->failed_last; }
