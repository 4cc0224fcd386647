// Random functions must leave the same memory behind whether they are compiled or evaluated.
// With two arguments, it tries those seeds instead of the usual ones.
#include "generate.h"
#include "harness.h"
#include "ir/text.h"
#include "opt/passes.h"
#include "x64/features.h"

// Each family is a chain of functions that call the earlier ones, and an entry that calls the last.
enum { FAMILY_COUNT = 100, FAMILY_SIZE = 3, USUAL_SEED_COUNT = 6, MOST_SYMBOLS = 2 * FAMILY_COUNT * FAMILY_SIZE };

typedef struct {
    Workshop shop;
    Generator generator;
    Arena graphs, scratch;
    SectionId text, data;
    SymbolId global, entries[FAMILY_COUNT];
    Func *functions[MOST_SYMBOLS];
} Trial;

static SymbolId define_data(Trial *trial, const char *name, uint64_t size) {
    SymbolId id = object_named_symbol(trial->shop.object, str_from(name));
    ObjSymbol *symbol = object_symbol(trial->shop.object, id);
    symbol->place = SYMBOL_IN_SECTION;
    symbol->section = trial->data;
    symbol->value = object_reserve(trial->shop.object, trial->data, size, 16);
    return id;
}

static SymbolId begin_function(Trial *trial, int family, int member) {
    Generator *g = &trial->generator;
    SymbolId symbol =
        object_private_symbol(trial->shop.object, str_from(arena_format(&trial->shop.arena, "f%d_%d", family, member)));
    g->func = trial->functions[symbol.index] = ir_func_new(&trial->shop.pool);
    ir_begin(g->func, &(FuncHeader){.symbol = symbol,
                                    .section = trial->text,
                                    .alignment = 16 * below(g, 2),
                                    .features = below(g, 2) ? features_of_host() : BASELINE_FEATURES});
    g->global = ir_symbol(trial->global, below(g, 2));
    return symbol;
}

// The families take turns: the quick path, the allocator with almost no passes before it, and all the passes.
static void compile(Trial *trial, int family, Func *func) {
    if (family % 3 == 0 || !graph_can_read(func)) {
        codegen_function(trial->shop.codegen, func);
        return;
    }
    Arena arena = trial->graphs, scratch = trial->scratch;
    Program program = {.options.level = OPT_SPEED};
    Graph *graph = graph_read(&arena, func, scratch);
    if (family % 3 == 1) {
        opt_run(PASS_PROMOTE, graph, &program, scratch);
    } else {
        opt_clean_up(graph, &program, scratch);
        opt_finish(graph, &program, scratch);
    }
    PlanOptions options = {.keeps_frame_pointer = family % 4 == 0};
    codegen_planned_function(trial->shop.codegen, codegen_plan(graph, &options, &arena, scratch));
}

static void generate_family(Trial *trial, int family) {
    Generator *g = &trial->generator;
    Signature signatures[FAMILY_SIZE];
    choose_types(g);
    g->callees = signatures;
    for (int member = 0; member < FAMILY_SIZE; member++) {
        signatures[member] = random_signature(g, begin_function(trial, family, member));
        g->callee_count = (uint32_t)member;
        g->calls_left = member ? MOST_CALLS : 0;
        generate_body(g, &signatures[member]);
        compile(trial, family, g->func);
    }
    trial->entries[family] = begin_function(trial, family, FAMILY_SIZE);
    g->value_count = g->variable_count = 0;
    for (int member = 0; member < FAMILY_SIZE; member++)
        call(g, &signatures[member]);
    ir_return(g->func, IR_VOID, NO_REF, IR_VOID, NO_REF);
    compile(trial, family, g->func);
}

static void build(void *context) {
    Trial *trial = context;
    Object *object = trial->shop.object;
    trial->graphs = arena_new(&trial->shop.pool);
    trial->scratch = arena_new(&trial->shop.pool);
    trial->text = object_section(object, STR(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    trial->data = object_section(object, STR(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    trial->global = define_data(trial, "global", GLOBAL_SIZE);
    uint64_t size = GLOBAL_SIZE, size_at = object_symbol(object, define_data(trial, "global_size", 8))->value;
    memcpy(object_bytes(object, trial->data, size_at), &size, sizeof size);
    uint64_t table = object_symbol(object, define_data(trial, "entries", (FAMILY_COUNT + 1) * sizeof(void *)))->value;
    for (int family = 0; family < FAMILY_COUNT; family++) {
        generate_family(trial, family);
        object_relocate(object, trial->data, table + (size_t)family * sizeof(void *), R_X86_64_64,
                        trial->entries[family], 0);
    }
    save_object(&trial->shop, "random.o");
}

static void print_family(Trial *trial, int family) {
    Bytes text = {0};
    for (uint32_t symbol = trial->entries[family].index - FAMILY_SIZE; symbol <= trial->entries[family].index; symbol++)
        ir_print(trial->functions[symbol], trial->shop.object, &trial->shop.arena, &text);
    fwrite(text.items, 1, text.count, stdout);
}

static bool agrees(Trial *trial, uint64_t seed) {
    run_shell("gcc \"$HERE/inputs/random_main.c\" random.o -o random && ./random >memory");
    FILE *memory = fopen("memory", "rb");
    assert(memory);
    alignas(16) char expected[GLOBAL_SIZE] = {0}, actual[GLOBAL_SIZE];
    World world = {trial->functions, expected};
    int family = 0;
    for (; family < FAMILY_COUNT; family++) {
        Datum results[2];
        evaluate(&world, trial->functions[trial->entries[family].index], NULL, results, trial->shop.arena);
        if (fread(actual, GLOBAL_SIZE, 1, memory) != 1 || memcmp(actual, expected, GLOBAL_SIZE) != 0) {
            print_family(trial, family);
            fprintf(stderr, "seed %llu: family %d left the wrong memory\n", (unsigned long long)seed, family);
            break;
        }
    }
    fclose(memory);
    return family == FAMILY_COUNT;
}

int main(int count, char **arguments) {
    uint64_t first = count == 3 ? strtoull(arguments[1], NULL, 10) : 1;
    uint64_t last = count == 3 ? strtoull(arguments[2], NULL, 10) : USUAL_SEED_COUNT;
    for (uint64_t seed = first; seed <= last; seed++) {
        Trial trial = {.generator = {.state = seed}};
        open_workshop(&trial.shop);
        work_in(&trial.shop, build, &trial);
        bool passes = agrees(&trial, seed);
        close_workshop(&trial.shop);
        if (!passes)
            return 1;
    }
    return 0;
}
