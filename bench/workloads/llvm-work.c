// Has LLVM compile a function that returns 42, and prints the assembly. Starting every target draws in most of LLVM.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdio.h>

static LLVMModuleRef build_module(void) {
    LLVMModuleRef module = LLVMModuleCreateWithName("answer");
    LLVMValueRef function = LLVMAddFunction(module, "answer", LLVMFunctionType(LLVMInt32Type(), NULL, 0, false));
    LLVMBuilderRef builder = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, "entry"));
    LLVMBuildRet(builder, LLVMConstInt(LLVMInt32Type(), 42, false));
    return module;
}

int main(void) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMInitializeAllDisassemblers();

    const char *triple = "x86_64-linux-gnu";
    char *problem;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &problem))
        return 1;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault,
                                                           LLVMRelocDefault, LLVMCodeModelDefault);
    LLVMMemoryBufferRef text;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, build_module(), LLVMAssemblyFile, &problem, &text))
        return 1;
    fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stdout);
    return 0;
}
