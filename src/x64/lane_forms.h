// x64/lane_forms.h: the forms of x64/forms.h that work on each lane of a vector.
//
// All are SSE2's, but for those whose opcode starts with 0x38 or 0x3a: these need AVX2, and have only a VEX form.
#pragma once

// Where several differ only in their lanes, they stand in the order of their sizes.
// clang-format off
#define X64_LANE_FORMS(X)                                                      \
    X(PADDB,        "paddb",        R_RM,      FIXED, 0x66, 0x0ffc, 0)         \
    X(PADDW,        "paddw",        R_RM,      FIXED, 0x66, 0x0ffd, 0)         \
    X(PADDD,        "paddd",        R_RM,      FIXED, 0x66, 0x0ffe, 0)         \
    X(PADDQ,        "paddq",        R_RM,      FIXED, 0x66, 0x0fd4, 0)         \
    X(PSUBB,        "psubb",        R_RM,      FIXED, 0x66, 0x0ff8, 0)         \
    X(PSUBW,        "psubw",        R_RM,      FIXED, 0x66, 0x0ff9, 0)         \
    X(PSUBD,        "psubd",        R_RM,      FIXED, 0x66, 0x0ffa, 0)         \
    X(PSUBQ,        "psubq",        R_RM,      FIXED, 0x66, 0x0ffb, 0)         \
    X(PMULLW,       "pmullw",       R_RM,      FIXED, 0x66, 0x0fd5, 0)         \
    X(PMULLD,       "pmulld",       R_RM,      FIXED, 0x66, 0x3840, 0)         \
    X(PMULUDQ,      "pmuludq",      R_RM,      FIXED, 0x66, 0x0ff4, 0)         \
    X(PMADDWD,      "pmaddwd",      R_RM,      FIXED, 0x66, 0x0ff5, 0)         \
    X(PSADBW,       "psadbw",       R_RM,      FIXED, 0x66, 0x0ff6, 0)         \
    X(PAND,         "pand",         R_RM,      FIXED, 0x66, 0x0fdb, 0)         \
    X(POR,          "por",          R_RM,      FIXED, 0x66, 0x0feb, 0)         \
    X(PXOR,         "pxor",         R_RM,      FIXED, 0x66, 0x0fef, 0)         \
    X(PCMPEQB,      "pcmpeqb",      R_RM,      FIXED, 0x66, 0x0f74, 0)         \
    X(PCMPEQW,      "pcmpeqw",      R_RM,      FIXED, 0x66, 0x0f75, 0)         \
    X(PCMPEQD,      "pcmpeqd",      R_RM,      FIXED, 0x66, 0x0f76, 0)         \
    X(PCMPGTB,      "pcmpgtb",      R_RM,      FIXED, 0x66, 0x0f64, 0)         \
    X(PCMPGTW,      "pcmpgtw",      R_RM,      FIXED, 0x66, 0x0f65, 0)         \
    X(PCMPGTD,      "pcmpgtd",      R_RM,      FIXED, 0x66, 0x0f66, 0)         \
    X(PUNPCKLBW,    "punpcklbw",    R_RM,      FIXED, 0x66, 0x0f60, 0)         \
    X(PUNPCKLWD,    "punpcklwd",    R_RM,      FIXED, 0x66, 0x0f61, 0)         \
    X(PUNPCKLDQ,    "punpckldq",    R_RM,      FIXED, 0x66, 0x0f62, 0)         \
    X(PACKSSWB,     "packsswb",     R_RM,      FIXED, 0x66, 0x0f63, 0)         \
    X(PACKSSDW,     "packssdw",     R_RM,      FIXED, 0x66, 0x0f6b, 0)         \
    X(ADDPS,        "addps",        R_RM,      FIXED, 0,    0x0f58, 0)         \
    X(ADDPD,        "addpd",        R_RM,      FIXED, 0x66, 0x0f58, 0)         \
    X(SUBPS,        "subps",        R_RM,      FIXED, 0,    0x0f5c, 0)         \
    X(SUBPD,        "subpd",        R_RM,      FIXED, 0x66, 0x0f5c, 0)         \
    X(MULPS,        "mulps",        R_RM,      FIXED, 0,    0x0f59, 0)         \
    X(MULPD,        "mulpd",        R_RM,      FIXED, 0x66, 0x0f59, 0)         \
    X(DIVPS,        "divps",        R_RM,      FIXED, 0,    0x0f5e, 0)         \
    X(DIVPD,        "divpd",        R_RM,      FIXED, 0x66, 0x0f5e, 0)         \
    X(CMPPS,        "cmpps",        R_RM_I8,   FIXED, 0,    0x0fc2, 0)         \
    X(CMPPD,        "cmppd",        R_RM_I8,   FIXED, 0x66, 0x0fc2, 0)         \
    X(SHUFPS,       "shufps",       R_RM_I8,   FIXED, 0,    0x0fc6, 0)         \
    X(PERM2I128,    "perm2i128",    R_RM_I8,   FIXED, 0x66, 0x3a46, 0)         \
    X(PSLLW,        "psllw",        RM_I8,     FIXED, 0x66, 0x0f71, 6)         \
    X(PSLLD,        "pslld",        RM_I8,     FIXED, 0x66, 0x0f72, 6)         \
    X(PSLLQ,        "psllq",        RM_I8,     FIXED, 0x66, 0x0f73, 6)         \
    X(PSRLW,        "psrlw",        RM_I8,     FIXED, 0x66, 0x0f71, 2)         \
    X(PSRLD,        "psrld",        RM_I8,     FIXED, 0x66, 0x0f72, 2)         \
    X(PSRLQ,        "psrlq",        RM_I8,     FIXED, 0x66, 0x0f73, 2)         \
    X(PSRLDQ,       "psrldq",       RM_I8,     FIXED, 0x66, 0x0f73, 3)         \
    X(PSRAW,        "psraw",        RM_I8,     FIXED, 0x66, 0x0f71, 4)         \
    X(PSRAD,        "psrad",        RM_I8,     FIXED, 0x66, 0x0f72, 4)         \
    /* From here on, they have one source. */                                  \
    X(PSHUFD,       "pshufd",       R_RM_I8,   FIXED, 0x66, 0x0f70, 0)         \
    X(SQRTPS,       "sqrtps",       R_RM,      FIXED, 0,    0x0f51, 0)         \
    X(SQRTPD,       "sqrtpd",       R_RM,      FIXED, 0x66, 0x0f51, 0)         \
    X(CVTDQ2PS,     "cvtdq2ps",     R_RM,      FIXED, 0,    0x0f5b, 0)         \
    X(CVTDQ2PD,     "cvtdq2pd",     R_HALF_RM, FIXED, 0xf3, 0x0fe6, 0)         \
    X(CVTTPS2DQ,    "cvttps2dq",    R_RM,      FIXED, 0xf3, 0x0f5b, 0)         \
    X(CVTTPD2DQ,    "cvttpd2dq",    HALF_R_RM, FIXED, 0x66, 0x0fe6, 0)         \
    X(CVTPS2PD,     "cvtps2pd",     R_HALF_RM, FIXED, 0,    0x0f5a, 0)         \
    X(CVTPD2PS,     "cvtpd2ps",     HALF_R_RM, FIXED, 0x66, 0x0f5a, 0)         \
    X(PBROADCASTB,  "pbroadcastb",  R_HALF_RM, FIXED, 0x66, 0x3878, 0)         \
    X(PBROADCASTW,  "pbroadcastw",  R_HALF_RM, FIXED, 0x66, 0x3879, 0)         \
    X(PBROADCASTD,  "pbroadcastd",  R_HALF_RM, FIXED, 0x66, 0x3858, 0)         \
    X(PBROADCASTQ,  "pbroadcastq",  R_HALF_RM, FIXED, 0x66, 0x3859, 0)         \
    X(PMOVSXBW,     "pmovsxbw",     R_HALF_RM, FIXED, 0x66, 0x3820, 0)         \
    X(PMOVSXWD,     "pmovsxwd",     R_HALF_RM, FIXED, 0x66, 0x3823, 0)         \
    X(PMOVSXDQ,     "pmovsxdq",     R_HALF_RM, FIXED, 0x66, 0x3825, 0)         \
    X(PMOVZXBW,     "pmovzxbw",     R_HALF_RM, FIXED, 0x66, 0x3830, 0)         \
    X(PMOVZXWD,     "pmovzxwd",     R_HALF_RM, FIXED, 0x66, 0x3833, 0)         \
    X(PMOVZXDQ,     "pmovzxdq",     R_HALF_RM, FIXED, 0x66, 0x3835, 0)
// clang-format on
