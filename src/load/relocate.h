// load/relocate.h: applies the x86-64 relocations of a mapped module, and then protects what they filled in.
#pragma once

#include "load/bind.h"

typedef struct {
    uintptr_t module, offset;
} TlsIndex;

// What relocations ask of the process that the module will run in.
typedef struct {
    // Of a symbol that is not thread-local. It is told of every binding, and may put its own function in the way.
    uintptr_t (*address_of)(const Module *user, Definition definition);
    // How far below the thread pointer the module's data is, in every thread; 0 if it is not there and,
    // with `insists`, cannot be put there.
    size_t (*tls_distance)(Module *module, bool insists);
    void (*lazy_entry)(void); // what a PLT jumps to, having pushed the relocation's index and the module
    void (*static_descriptor)(void), (*dynamic_descriptor)(void), (*absent_descriptor)(void);
} Surroundings;

// Returns NULL, or the reason that it failed, in the module's arena.
const char *relocate_module(const ModuleSet *set, const Surroundings *surroundings, Module *module, bool is_lazy);

// Where a definition is; an indirect function is asked.
uintptr_t definition_address(Definition definition);
