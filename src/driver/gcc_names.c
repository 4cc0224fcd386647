#include "driver/gcc_names.h"

#include <string.h>

const char gcc_c_warnings[] =
    "NSObject-attribute abi abi=* absolute-value address address-of-packed-member aggregate-return "
    "aggressive-loop-optimizations alloc-size-larger-than=* alloc-zero alloca alloca-larger-than=* analyzer-* "
    "arith-conversion array-bounds array-bounds=* array-compare array-parameter array-parameter=* attribute-alias "
    "attribute-alias=* attribute-warning attributes bad-function-cast bidi-chars bidi-chars=* bool-compare "
    "bool-operation builtin-declaration-mismatch builtin-macro-redefined c++-compat c11-c2x-compat c90-c99-compat "
    "c99-c11-compat cannot-profile cast-align cast-align=strict cast-function-type cast-qual char-subscripts "
    "clobbered comment comments conversion coverage-invalid-line-number coverage-mismatch cpp dangling-else "
    "dangling-pointer dangling-pointer=* date-time declaration-after-statement deprecated deprecated-declarations "
    "designated-init disabled-optimization discarded-array-qualifiers discarded-qualifiers div-by-zero "
    "double-promotion duplicate-decl-specifier duplicated-branches duplicated-cond empty-body endif-labels "
    "enum-compare enum-conversion expansion-to-defined fatal-errors float-conversion float-equal format "
    "format-contains-nul format-diag format-extra-args format-nonliteral format-overflow format-overflow=* "
    "format-security format-signedness format-truncation format-truncation=* format-y2k format-zero-length format=* "
    "frame-address frame-larger-than=* free-nonheap-object hsa if-not-aligned ignored-attributes ignored-qualifiers "
    "implicit implicit-fallthrough implicit-fallthrough=* implicit-function-declaration implicit-int import "
    "incompatible-pointer-types infinite-recursion init-self inline int-conversion int-in-bool-context "
    "int-to-pointer-cast invalid-memory-model invalid-pch jump-misses-init larger-than-* larger-than=* "
    "logical-not-parentheses logical-op long-long lto-type-mismatch main maybe-uninitialized memset-elt-size "
    "memset-transposed-args misleading-indentation mismatched-dealloc missing-attributes missing-braces "
    "missing-declarations missing-field-initializers missing-format-attribute missing-include-dirs missing-noreturn "
    "missing-parameter-type missing-profile missing-prototypes multichar multistatement-macros narrowing "
    "nested-externs nonnull nonnull-compare normalized normalized=* null-dereference odr old-style-declaration "
    "old-style-definition openacc-parallelism openmp-simd overflow overlength-strings override-init "
    "override-init-side-effects packed packed-bitfield-compat packed-not-aligned padded parentheses pointer-arith "
    "pointer-compare pointer-sign pointer-to-int-cast pragmas prio-ctor-dtor psabi redundant-decls restrict "
    "return-local-addr return-type scalar-storage-order sequence-point shadow shadow-compatible-local shadow-local "
    "shadow=compatible-local shadow=global shadow=local shift-count-negative shift-count-overflow "
    "shift-negative-value shift-overflow shift-overflow=* sign-compare sign-conversion sizeof-array-argument "
    "sizeof-array-div sizeof-pointer-div sizeof-pointer-memaccess stack-protector stack-usage=* strict-aliasing "
    "strict-aliasing=* strict-overflow strict-overflow=* strict-prototypes string-compare stringop-overflow "
    "stringop-overflow=* stringop-overread stringop-truncation suggest-attribute=* suggest-final-methods "
    "suggest-final-types switch switch-bool switch-default switch-enum switch-outside-range switch-unreachable "
    "sync-nand tautological-compare traditional traditional-conversion trampolines trigraphs trivial-auto-var-init "
    "tsan type-limits undef uninitialized unknown-pragmas unreachable-code unsafe-loop-optimizations "
    "unsuffixed-float-constants unused unused-but-set-parameter unused-but-set-variable unused-const-variable "
    "unused-const-variable=* unused-function unused-label unused-local-typedefs unused-macros unused-parameter "
    "unused-result unused-value unused-variable use-after-free use-after-free=* varargs variadic-macros "
    "vector-operation-performance vla vla-larger-than=* vla-parameter volatile-register-var write-strings "
    "zero-length-bounds ";

const char gcc_cxx_warnings[] =
    "abi-tag aligned-new* c++0x-compat c++11-compat c++11-extensions c++14-compat c++14-extensions c++17-compat "
    "c++17-extensions c++1z-compat c++20-compat c++20-extensions c++23-extensions c++2a-compat catch-value* "
    "class-conversion class-memaccess comma-subscript conditionally-supported conversion-null ctad-maybe-unsupported "
    "ctor-dtor-privacy delete-incomplete delete-non-virtual-dtor deprecated-copy deprecated-copy-dtor "
    "deprecated-enum-enum-conversion deprecated-enum-float-conversion effc++ exceptions extra-semi inaccessible-base "
    "inherited-variadic-ctor init-list-lifetime interference-size invalid-imported-macros invalid-offsetof "
    "literal-suffix mismatched-new-delete mismatched-tags missing-requires missing-template-keyword "
    "multiple-inheritance namespaces noexcept noexcept-type non-template-friend non-virtual-dtor old-style-cast "
    "overloaded-virtual pessimizing-move placement-new* pmf-conversions range-loop-construct redundant-move "
    "redundant-tags register reorder sign-promo sized-deallocation strict-null-sentinel subobject-linkage "
    "suggest-override synth templates terminate useless-cast vexing-parse virtual-inheritance virtual-move-assign "
    "volatile zero-as-null-pointer-constant ";

const char gcc_harmless_switches[] =
    "fabi-version=* faggressive-loop-optimizations falign-functions falign-functions=* falign-jumps falign-jumps=* "
    "falign-labels falign-labels=* falign-loops falign-loops=* fallocation-dce "
    "fallow-parameterless-variadic-functions fallow-store-data-races fargument-alias fargument-noalias* fauto-inc-dec "
    "fauto-profile* fbit-tests fbranch-count-reg fbranch-probabilities fbranch-target-load-optimize* "
    "fbtr-bb-exclusive fcaller-saves fcanonical-system-headers fcheck-data-deps fcheck-new fchecking* fcode-hoisting "
    "fcombine-stack-adjustments fcompare-debug* fcompare-elim fconserve-stack fcprop-registers fcrossjumping "
    "fcse-follow-jumps fcse-skip-blocks fcx-fortran-rules fdce fdebug-types-section fdefer-pop fdelayed-branch "
    "fdelete-dead-exceptions fdelete-null-pointer-checks fdevirtualize fdevirtualize-at-ltrans "
    "fdevirtualize-speculatively fdiagnostics-column-* fdiagnostics-escape-format=* "
    "fdiagnostics-minimum-margin-width=* fdiagnostics-path-format=* fdiagnostics-show-* fdiagnostics-urls=* fdse "
    "fdwarf2-cfi-asm fearly-inlining feliminate-dwarf2-dups feliminate-unused-debug-symbols "
    "feliminate-unused-debug-types femit-class-debug-always femit-struct-debug-* fexcess-precision=* "
    "fexpensive-optimizations ffat-lto-objects ffinite-loops ffloat-store fforce-addr fforward-propagate "
    "ffp-contract=* ffp-int-builtin-inexact ffunction-cse fgcse fgcse-after-reload fgcse-las fgcse-lm fgcse-sm "
    "fgnu-unique fgraphite fgraphite-identity fguess-branch-probability fhoist-adjacent-loads fident fif-conversion "
    "fif-conversion2 findirect-inlining finline finline-atomics finline-functions finline-functions-called-once "
    "finline-limit-* finline-limit=* finline-small-functions fipa-bit-cp fipa-cp fipa-cp-alignment fipa-cp-clone "
    "fipa-icf fipa-icf-functions fipa-icf-variables fipa-matrix-reorg fipa-modref fipa-profile fipa-pta "
    "fipa-pure-const fipa-ra fipa-reference fipa-reference-addressable fipa-sra fipa-stack-alignment "
    "fipa-strict-aliasing fipa-struct-reorg fipa-vrp fira-algorithm=* fira-hoist-pressure fira-loop-pressure "
    "fira-region=* fira-share-save-slots fira-share-spill-slots fisolate-erroneous-paths-attribute "
    "fisolate-erroneous-paths-dereference fivopts fjump-tables fkeep-gc-roots-live fkeep-static-consts "
    "flarge-source-files flax-vector-conversions flifetime-dse flifetime-dse=* flimit-function-alignment "
    "flive-range-shrinkage floop-block floop-flatten floop-interchange floop-nest-optimize floop-optimize "
    "floop-parallelize-all floop-strip-mine floop-unroll-and-jam flra-remat flto flto-compression-level=* "
    "flto-odr-type-merging flto-partition=* flto=* fmerge-all-constants fmerge-constants fmerge-debug-strings "
    "fmessage-length=* fmodulo-sched fmodulo-sched-allow-regmoves fmove-loop-invariants fmove-loop-stores "
    "fomit-frame-pointer fopenmp-simd fopt-info* foptimize-register-move foptimize-sibling-calls foptimize-strlen "
    "fpartial-inlining fpch-deps fpch-preprocess fpeel-loops fpeephole fpeephole2 fplt fpredictive-commoning "
    "fprefetch-loop-arrays fprintf-return-value fprofile-abs-path fprofile-correction fprofile-dir=* "
    "fprofile-exclude-files=* fprofile-filter-files=* fprofile-partial-training fprofile-prefix-* "
    "fprofile-reorder-functions fprofile-reproducible=* fprofile-update=* fprofile-use* frandom-seed frandom-seed=* "
    "frecord-gcc-switches free fregmove frename-registers freorder-blocks freorder-blocks-algorithm=* "
    "freorder-blocks-and-partition freorder-functions freport-bug frerun-cse-after-loop frerun-loop-opt "
    "freschedule-modulo-scheduled-loops fsanitize-address-use-after-scope fsanitize-recover* "
    "fsanitize-undefined-trap-on-error fsched-critical-path-heuristic fsched-dep-count-heuristic "
    "fsched-group-heuristic fsched-interblock fsched-last-insn-heuristic fsched-pressure fsched-rank-heuristic "
    "fsched-spec fsched-spec-insn-heuristic fsched-spec-load fsched-spec-load-dangerous fsched-stalled-insns "
    "fsched-stalled-insns-dep fsched-stalled-insns-dep=* fsched-stalled-insns=* fsched2-use-superblocks "
    "fsched2-use-traces fschedule-fusion fschedule-insns fschedule-insns2 fsection-anchors fsee fsel-sched-pipelining "
    "fsel-sched-pipelining-outer-loops fsel-sched-reschedule-pipelined fselective-scheduling fselective-scheduling2 "
    "fsemantic-interposition fshow-column fshrink-wrap fshrink-wrap-separate fsimd-cost-model=* "
    "fsplit-ivs-in-unroller fsplit-loops fsplit-paths fsplit-wide-types fsplit-wide-types-early fssa-backprop "
    "fssa-phiopt fstack-reuse=* fstdarg-opt fstore-merging fstrength-reduce "
    "fstrict-volatile-bitfields fsync-libcalls ftabstop=* fthread-jumps ftls-model=* ftoplevel-reorder ftracer "
    "ftrack-macro-expansion* ftrampolines ftree-bit-ccp ftree-builtin-call-dce ftree-ccp ftree-ch "
    "ftree-coalesce-inlined-vars ftree-coalesce-vars ftree-copy-prop ftree-copyrename ftree-cselim ftree-dce "
    "ftree-dominator-opts ftree-dse ftree-forwprop ftree-fre ftree-loop-distribute-patterns ftree-loop-distribution "
    "ftree-loop-if-convert ftree-loop-if-convert-stores ftree-loop-im ftree-loop-ivcanon ftree-loop-linear "
    "ftree-loop-optimize ftree-loop-vectorize ftree-lrs ftree-parallelize-loops=* ftree-partial-pre ftree-phiprop "
    "ftree-pre ftree-pta ftree-reassoc ftree-salias ftree-scev-cprop ftree-sink ftree-slp-vectorize ftree-slsr "
    "ftree-sra ftree-store-ccp ftree-store-copy-prop ftree-switch-conversion ftree-tail-merge ftree-ter "
    "ftree-vect-loop-version ftree-vectorize ftree-vectorizer-verbose=* ftree-vrp funconstrained-commons "
    "funit-at-a-time funroll-all-loops funroll-completely-grow-size funroll-loops funsafe-loop-optimizations "
    "funswitch-loops fuse-linker-plugin fvar-tracking fvar-tracking-assignments fvar-tracking-assignments-toggle "
    "fvar-tracking-uninit fvariable-expansion-in-unroller fvect-cost-model fvect-cost-model=* fverbose-asm "
    "fversion-loops-for-strides fvpt fweb fwhole-program fwrapv-pointer fzee fzero-initialized-in-bss "
    "gas-loc-support gas-locview-support gcolumn-info gdescribe-dies gdwarf32 ggnu-pubnames ginline-points "
    "ginternal-reset-location-views gpubnames grecord-gcc-switches gstatement-frontiers gstrict-dwarf "
    "gvariable-location-views m8bit-idiv maccumulate-outgoing-args malign-data=* malign-functions=* malign-jumps=* "
    "malign-loops=* malign-stringops mavx256-split-unaligned-load mavx256-split-unaligned-store mbranch-cost=* mcld "
    "mcpu=* mdispatch-scheduler mfancy-math-387 mforce-drap mfused-madd mieee-fp minline-all-stringops "
    "minline-stringops-dynamically mlarge-data-threshold=* mmemcpy-strategy=* mmemset-strategy=* mmove-max=* "
    "momit-leaf-frame-pointer mprefer-avx128 mpush-args mrecip mrecip=* mrelax-cmpxchg-loop mskip-rax-setup msse2avx "
    "mstore-max=* mstringop-strategy=* mstv mtls-direct-seg-refs mtune-ctrl=* mveclibabi=* mvzeroupper ";

const char gcc_missing_switches[] =
    "fanalyzer fanalyzer-* fcall-saved-* fcall-used-* fcallgraph-info* fcond-mismatch fdebug-cpp "
    "fdiagnostics-format=* fdiagnostics-generate-patch fdiagnostics-parseable-fixits fdirectives-only fdump-* "
    "fexec-charset=* ffixed-* fgnu-tm fharden-compares fharden-conditional-branches finput-charset=* "
    "fkeep-inline-functions fkeep-static-functions fleading-underscore flive-patching* fmax-include-depth=* "
    "fmem-report fnon-call-exceptions fopenacc fopenmp fpack-struct fpack-struct=* fpatchable-function-entry=* "
    "fpcc-struct-return fplan9-extensions fplugin=* fprofile-arcs fprofile-generate* fprofile-values "
    "fsanitize-coverage=* fsanitize=* fsingle-precision-constant fsplit-stack fsso-struct=* fstack-check "
    "fstack-check=* fstack-limit* fstack-usage ftest-coverage ftime-report ftrapv ftrivial-auto-var-init=* "
    "funsigned-bitfields fwide-exec-charset=* fzero-call-used-regs=* gbtf gctf gdwarf64 gsplit-dwarf gstabs* gtoggle "
    "m16 m32 m96bit-long-double mabi=* malign-double masm=* mcmodel=* mfentry mforce-indirect-call mfpmath=* "
    "mfunction-return=* mharden-sls=* mincoming-stack-boundary=* mindirect-branch* mlong-double-128 mlong-double-64 "
    "mmanual-endbr mms-bitfields mmusl mnop-mcount mpc32 mpc64 mpreferred-stack-boundary=* mrecord-mcount mregparm=* "
    "mrtd mstack-protector-guard* muclibc mx32 ";

const char gcc_cxx_switches[] =
    "faligned-new fchar8_t fconcepts fcoroutines fenforce-eh-specs ffold-simple-inlines fimplicit-templates "
    "fnothrow-opt foperator-names fpermissive frtti fsized-deallocation fstrict-enums ftemplate-depth* "
    "fthreadsafe-statics fuse-cxa-atexit fvisibility-inlines-hidden ";

const char gcc_harmless_options[] =
    "Qn Qy fdiagnostics-format=text fdollars-in-identifiers "
    "fexec-charset=UTF-8 fexec-charset=utf-8 fextended-identifiers finput-charset=UTF-8 finput-charset=utf-8 "
    "freg-struct-return fsigned-bitfields fstack-check=no "
    "fzero-call-used-regs=skip gz gz=* m128bit-long-double m64 mabi=sysv masm=att mcmodel=small mdirect-extern-access "
    "mfpmath=sse mfunction-return=keep mglibc mindirect-branch=keep mlong-double-80 mno-red-zone "
    "mprefer-vector-width=* mpreferred-stack-boundary=4 mred-zone mstack-protector-guard=tls mtls-dialect=gnu "
    "mtls-dialect=gnu2 no-canonical-prefixes nostdinc++ pass-exit-codes pipe static-libstdc++ ";

const char gcc_missing_options[] =
    "-coverage -specs=* A* aux-info* coverage dU fno-dollars-in-identifiers fno-signed-bitfields "
    "mno-direct-extern-access p pg remap specs=* traditional traditional-cpp ";

bool gcc_names_have(const char *list, const char *name) {
    for (; *list; list = strchr(list, ' ') + 1) {
        const char *rest = name;
        for (; *list != ' ' && *list == *rest; list++)
            rest++;
        if (*list == '*' || (*list == ' ' && !*rest))
            return true;
    }
    return false;
}
