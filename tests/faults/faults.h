// Makes one chosen call fail. The linker sends the library's calls through wrappers.c.
#ifndef BURNISH_FAULTS_H
#define BURNISH_FAULTS_H

#include <stdatomic.h>

typedef enum FaultKind {
    FAULT_NONE,
    FAULT_OPENCL,
    FAULT_WRITE,
    FAULT_MEMORY,
    FAULT_NEVER, // for calls that are only counted
} FaultKind;

// The `countdown`th call of that kind from now on fails, and sets `failed_call`.
extern _Atomic FaultKind fault_kind;
extern atomic_int countdown;
extern const char *_Atomic failed_call;

// OpenCL objects that have been created and not released.
extern atomic_int live_objects;

#endif
