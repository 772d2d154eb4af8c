/* What the shim keeps for each thread, in static TLS, so that reaching it costs one instruction. */
#ifndef SHIM_THREAD_H
#define SHIM_THREAD_H

struct thread_state {
    int depth; /* above 0 inside a wrapper: whatever calls cuDNN then is not the program */

    /* Left by the router for the wrapper that it jumps to. */
    struct library *library;
    void *real;

    int stalls;                 /* see trace/tracer.c */
    unsigned long long last_id; /* see trace/operation.c */
    struct client *client;      /* the object that called last; see bind/route.c */
    struct ledger *ledger;      /* see trace/ledger.h */
    char *kept_dlerror;         /* see bind/loader.c */
};

extern __thread struct thread_state this_thread __attribute__((tls_model("initial-exec")));

#endif
