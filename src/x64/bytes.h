// x64/bytes.h: the prefixes and fields of an instruction (Intel's manual, volume 2, chapter 2).
#pragma once

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { MOD_DISPLACEMENT_8 = 0x40, MOD_DISPLACEMENT_32 = 0x80, MOD_REGISTER = 0xc0, RM_SIB = 4, RM_NO_BASE = 5 };
enum { ES_PREFIX = 0x26, CS_PREFIX = 0x2e, SS_PREFIX = 0x36, DS_PREFIX = 0x3e, FS_PREFIX = 0x64, GS_PREFIX = 0x65 };
enum { OPERAND_PREFIX = 0x66, ADDRESS_PREFIX = 0x67, LOCK_PREFIX = 0xf0, REPNZ_PREFIX = 0xf2, REPZ_PREFIX = 0xf3 };
enum { FWAIT = 0x9b, LONGEST_INSTRUCTION = 15 };
